// The one device, its limits, and the program's errors.
#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "frontends/cudart/cuda_api.hpp"
#include "frontends/cudart/generated.hpp"
#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

cudaError_t serveDevice(int device, const std::function<void(const counts::GpuModel&)>& work = {}) {
  return serve(Needs::nothing, [&](Runtime& runtime) {
    require(device == 0, cudaErrorInvalidDevice);
    if (work) work(runtime.device.gpu());
  });
}

cudaError_t serveNumber(int* result, int value) {
  return serve(Needs::nothing, [&](Runtime&) { output(result) = value; });
}

size_t& limitIn(Preferences& preferences, int limit) {
  // An H200's defaults, in the order of cudaLimit.
  constexpr std::array<size_t, 7> defaults = {1024, 8650752, 8388608, 0, 2048, 64, 0};
  require(limit >= 0 && static_cast<size_t>(limit) < defaults.size());
  return preferences.limits.try_emplace(static_cast<cudaLimit>(limit), defaults.at(limit)).first->second;
}

ErrorText textsOfError(int status) {
  const auto texts = errorTexts();
  const auto found = std::ranges::find(texts, status, &ErrorText::status);
  return found != texts.end() ? *found : texts.front();
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) { return serveNumber(count, 1); }

cudaError_t cudaGetDevice(int* device) { return serveNumber(device, 0); }

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) { return serveNumber(device, 0); }

cudaError_t cudaRuntimeGetVersion(int* version) {
  return serve(Needs::nothing, [&](Runtime& runtime) { output(version) = runtime.version; });
}

cudaError_t cudaDriverGetVersion(int* version) { return serveNumber(version, CUDART_VERSION); }

cudaError_t cudaSetDevice(int device) {
  return serveDevice(device, [](const counts::GpuModel&) { threadState().hasUsedDevice = true; });
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  if (count < 0 || count > 1 || (count == 1 && devices == nullptr)) return failWith(cudaErrorInvalidValue);
  return serveDevice(count == 1 ? *devices : 0);
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int bytes, int device) {
  return serveDevice(
      device, [&](const counts::GpuModel&) { std::snprintf(&output(text), std::max(bytes, 0), "0000:00:00.0"); });
}

/// No memory persists in a cache that we lack.
cudaError_t cudaCtxResetPersistingL2Cache() { return serveDevice(0); }

cudaError_t cudaInitDevice(int device, unsigned /*deviceFlags*/, unsigned /*flags*/) { return serveDevice(device); }

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return serveDevice(device | peer, [&](const counts::GpuModel&) { output(can) = 0; });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  return failWith(peer == 0 ? cudaErrorPeerAccessUnsupported : cudaErrorInvalidDevice);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return serveDevice(device, [&](const counts::GpuModel& gpu) { output(properties) = propertiesOf(gpu); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return serveDevice(device, [&](const counts::GpuModel& gpu) {
    const std::optional<int> found = attributeOf(gpu, attribute);
    require(found.has_value());
    output(value) = *found;
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return serve(Needs::nothing, [&](Runtime& runtime) {
    require((flags & ~cudaDeviceMask) == 0);
    runtime.preferences.flags = flags;
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return serve(Needs::nothing,
               [&](Runtime& runtime) { output(flags) = runtime.preferences.flags | cudaDeviceMapHost; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return serve(Needs::device, [&](Runtime& runtime) {
    limitIn(runtime.preferences, limit) = value;
    if (limit == cudaLimitStackSize) runtime.device.stackBytes() = value;
    if (limit != cudaLimitMallocHeapSize) return;
    exec::DeviceHeap& heap = runtime.device.heap();
    require(heap.addresses.empty());
    heap.bytesLeft = value;
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(limit != cudaLimitDevRuntimeSyncDepth || runtime.device.gpu().computeCapability < 90,
            cudaErrorUnsupportedLimit);
    output(value) = limitIn(runtime.preferences, limit);
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return serve(Needs::device, [&](Runtime& runtime) { runtime.preferences.cache = preference; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return serve(Needs::device, [&](Runtime& runtime) { output(preference) = runtime.preferences.cache; });
}

/// Banks are four bytes wide on every GPU that CUDA 13 supports, whatever a program asks for.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) { return cudaSuccess; }

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return serve(Needs::device, [&](Runtime&) { output(banks) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceSynchronize() {
  return serve(Needs::results, [](Runtime& runtime) { runtime.waitFor(runtime.device.endOfAll()); });
}

cudaError_t cudaDeviceReset() {
  return serve(Needs::nothing, [](Runtime& runtime) { runtime.reset(); });
}

/// With no profiler attached, these do nothing on a GPU either.
// Their header is a package of its own, which neither conda's compiler nor pip's brings along.
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }

cudaError_t cudaPeekAtLastError() {
  if (std::exchange(threadState().hasRefusedLaunch, false)) {
    serve(Needs::nothing, [](Runtime& runtime) { runtime.notify(engine::notice::RefusalsChecked{}); });
  }
  return threadState().lastError;
}

cudaError_t cudaGetLastError() {
  cudaPeekAtLastError();
  return std::exchange(threadState().lastError, cudaSuccess);
}

const char* cudaGetErrorName(cudaError_t status) { return textsOfError(status).name; }

const char* cudaGetErrorString(cudaError_t status) { return textsOfError(status).meaning; }

}  // extern "C"

}  // namespace wc::cudart
