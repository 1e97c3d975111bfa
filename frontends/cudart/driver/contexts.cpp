// The driver's start, its device and contexts, and how programs find its functions. All contexts share the one device.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>

#include <dlfcn.h>

#include "frontends/cudart/driver/driver.hpp"
#include "frontends/cudart/generated.hpp"

namespace wc::cudart {
namespace {

std::atomic<bool> driverIsStarted = false;
std::atomic<int> primaryRetains = 0;

CUcontext primaryContext() { return reinterpret_cast<CUcontext>(0x100); }

struct ContextStack {
  std::array<CUcontext, 64> entries;
  size_t count = 0;
};

thread_local ContextStack contextStack;

cudaError_t pushContext(CUcontext context) {
  if (context == nullptr || contextStack.count == contextStack.entries.size()) return cudaErrorInvalidValue;
  contextStack.entries[contextStack.count++] = context;
  return cudaSuccess;
}

cudaError_t popContext(CUcontext* popped) {
  CUcontext context = currentContext();
  if (popped != nullptr) *popped = context;
  if (contextStack.count != 0) {
    --contextStack.count;
  } else {
    threadState().hasUsedDevice = false;
  }
  return context != nullptr ? cudaSuccess : cudaErrorDeviceUninitialized;
}

cudaError_t setContext(CUcontext context) {
  popContext(nullptr);
  return context != nullptr ? pushContext(context) : cudaSuccess;
}

cudaError_t onDevice(CUdevice device, cudaError_t status) { return device == 0 ? status : cudaErrorInvalidDevice; }

cudaError_t createContext(CUcontext* context, CUdevice device) {
  if (device != 0 || context == nullptr) return onDevice(device, cudaErrorInvalidValue);
  return pushContext(*context = reinterpret_cast<CUcontext>(engine::newHandle()));
}

cudaError_t destroyContext(CUcontext context) {
  if (context == nullptr) return cudaErrorInvalidValue;
  cudaDeviceSynchronize();
  return context == currentContext() ? popContext(nullptr) : cudaSuccess;
}

cudaError_t readProperties(CUdevice device, const std::function<void(const cudaDeviceProp&)>& read) {
  return serve(Needs::nothing, [&](Runtime& runtime) {
    require(device == 0, cudaErrorInvalidDevice);
    read(propertiesOf(runtime.device.gpu()));
  });
}

cudaError_t errorText(CUresult status, const char** text, bool wantsName) {
  const auto known = std::ranges::find(driverErrorNames(), static_cast<int>(status), &ErrorText::status);
  const bool isKnown = known != driverErrorNames().end();
  const cudaError_t answered = answer(text, !isKnown    ? nullptr
                                            : wantsName ? known->name
                                                        : cudaGetErrorString(static_cast<cudaError_t>(status)));
  return isKnown ? answered : cudaErrorInvalidValue;
}

template <class Outcome>
cudaError_t findFunction(const char* name, void** function, int version, Outcome* outcome) {
  if (name == nullptr || function == nullptr || version > CUDA_VERSION) return cudaErrorInvalidValue;
  static void* const ours = [] {
    Dl_info library{};
    dladdr(&driverIsStarted, &library);
    return dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  *function = nullptr;
  CUdriverProcAddressQueryResult found = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  for (const DriverFunction& row : driverFunctions()) {
    if (std::strcmp(row.name, name) != 0) continue;
    if (void* address = row.version <= version ? dlsym(ours, row.symbol) : nullptr) *function = address;
    found = *function != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
  }
  if (outcome != nullptr) *outcome = static_cast<Outcome>(found);
  return cudaSuccess;
}

/// Those tables are NVIDIA's private interface. Only its own runtime asks for them, which its libraries hold
/// statically.
cudaError_t refuseExportTable(const void** table) {
  if (table != nullptr) *table = nullptr;
  const CallStack::Entry caller = CallStack::here().entry();
  constexpr std::array<std::string_view, 4> nvidiaStarts = {"libcu", "libnpp", "libnv", "libnccl"};
  const bool isNvidias =
      std::ranges::any_of(nvidiaStarts, [&](std::string_view start) { return caller.file.starts_with(start); });
  if (caller.file.starts_with("libcurand") || caller.file.starts_with("libnvrtc") ||
      caller.file.starts_with("libnvJitLink") || caller.file.starts_with("libnvidia-ml"))
    return cudaErrorNotSupported;  // These work on the host without it.
  if (isNvidias)
    return failMissingCall((caller.function.empty() ? caller.file : caller.function + " of " + caller.file).c_str());
  serve(Needs::nothing, [&](Runtime& runtime) {
    runtime.notify(Finding{FindingKind::incomplete, Severity::warning,
                           cause::NothingChecked{cause::NothingChecked::Reason::staticRuntime, caller.file}});
  });
  return cudaErrorNotSupported;
}

}  // namespace

CUcontext currentContext() {
  if (contextStack.count != 0) return contextStack.entries[contextStack.count - 1];
  return threadState().hasUsedDevice ? primaryContext() : nullptr;
}

CUresult asDriver(const char* call, After needed, const std::function<cudaError_t()>& work) {
  if (threadState().hasUsedDevice) driverIsStarted = true;
  if (needed != After::nothing && !driverIsStarted) return CUDA_ERROR_NOT_INITIALIZED;
  if (needed == After::context && currentContext() == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  const cudaError_t status = onBehalfOf(call, work);
  // The driver has no last error to forget to ask for.
  if (threadState().hasRefusedLaunch && status != cudaSuccess) cudaPeekAtLastError();
  return status == cudaErrorInvalidPitchValue || status == cudaErrorInvalidChannelDescriptor ? CUDA_ERROR_INVALID_VALUE
         : status == cudaErrorInvalidDeviceFunction                                          ? CUDA_ERROR_INVALID_HANDLE
                                                    : static_cast<CUresult>(status);
}

// clang-format off
DRIVER_CALL(nothing, cuInit, (unsigned flags),
            flags != 0 ? cudaErrorInvalidValue : serve(Needs::nothing, [](Runtime&) { driverIsStarted = true; }))
DRIVER_CALL(nothing, cuDriverGetVersion, (int* version), answer(version, CUDA_VERSION))
DRIVER_CALL(nothing, cuGetErrorName, (CUresult status, const char** text), errorText(status, text, true))
DRIVER_CALL(nothing, cuGetErrorString, (CUresult status, const char** text), errorText(status, text, false))
DRIVER_CALL(nothing, cuGetExportTable, (const void** table, const CUuuid*), refuseExportTable(table))
DRIVER_CALL(nothing, cuGetProcAddress,
            (const char* name, void** function, int version, cuuint64_t, CUdriverProcAddressQueryResult* outcome),
            findFunction(name, function, version, outcome))
DRIVER_CALL(nothing, cuModuleGetLoadingMode, (CUmoduleLoadingMode* mode), answer(mode, CU_MODULE_LAZY_LOADING))
// The log stays empty.
DRIVER_CALL(nothing, cuLogsRegisterCallback, (CUlogsCallback, void*, CUlogsCallbackHandle* handle),
            answer(handle, respelled<CUlogsCallbackHandle>(engine::newHandle())), cudaSuccess)
DRIVER_CALL(nothing, cuLogsUnregisterCallback, (CUlogsCallbackHandle), cudaSuccess)
DRIVER_CALL(init, cuProfilerStart, (), cudaSuccess)
DRIVER_CALL(init, cuProfilerStop, (), cudaSuccess)

DRIVER_CALL(init, cuDeviceGet, (CUdevice* device, int number), onDevice(number, answer(device, 0)))
DRIVER_CALL(init, cuDeviceGetCount, (int* count), answer(count, 1))
DRIVER_CALL(init, cuDeviceGetAttribute, (int* value, CUdevice_attribute which, CUdevice device),
            via(cudaDeviceGetAttribute, value, which, device))
DRIVER_CALL(init, cuDeviceGetName, (char* name, int bytes, CUdevice device),
            readProperties(device,
                [&](const auto& gpu) { std::snprintf(&output(name), std::max(bytes, 0), "%s", gpu.name); }))
DRIVER_CALL(init, cuDeviceGetUuid, (CUuuid* uuid, CUdevice device),
            readProperties(device, [&](const auto& gpu) { output(uuid) = gpu.uuid; }))
DRIVER_CALL(init, cuDeviceTotalMem, (size_t* bytes, CUdevice device),
            readProperties(device, [&](const auto& gpu) { output(bytes) = gpu.totalGlobalMem; }))
DRIVER_CALL(init, cuDeviceComputeCapability, (int* major, int* minor, CUdevice device),
            readProperties(device, [&](const auto& gpu) { output(major) = gpu.major, output(minor) = gpu.minor; }))
DRIVER_CALL(init, cuDeviceGetPCIBusId, (char* text, int bytes, CUdevice device),
            cudaDeviceGetPCIBusId(text, bytes, device))
DRIVER_CALL(init, cuDeviceCanAccessPeer, (int* can, CUdevice device, CUdevice peer),
            cudaDeviceCanAccessPeer(can, device, peer))

DRIVER_CALL(init, cuDevicePrimaryCtxRetain, (CUcontext* context, CUdevice device),
            onDevice(device, (++primaryRetains, answer(context, primaryContext()))))
DRIVER_CALL(init, cuDevicePrimaryCtxRelease, (CUdevice device), onDevice(device, (--primaryRetains, cudaSuccess)))
DRIVER_CALL(init, cuDevicePrimaryCtxReset, (CUdevice device), device == 0 ? cudaDeviceReset() : cudaErrorInvalidDevice)
DRIVER_CALL(init, cuDevicePrimaryCtxSetFlags, (CUdevice device, unsigned flags),
            onDevice(device, cudaSetDeviceFlags(flags)))
DRIVER_CALL(init, cuDevicePrimaryCtxGetState, (CUdevice device, unsigned* flags, int* isActive),
            onDevice(device, (cudaGetDeviceFlags(flags),
                answer(isActive, primaryRetains > 0 || threadState().hasUsedDevice))))

DRIVER_CALL(init, cuCtxCreate, (CUcontext* context, CUctxCreateParams*, unsigned, CUdevice device),
            createContext(context, device))
DRIVER_CALL(init, cuCtxCreate_v2, (CUcontext* context, unsigned, CUdevice device), createContext(context, device))
DRIVER_CALL(init, cuCtxDestroy, (CUcontext context), destroyContext(context))
DRIVER_CALL(init, cuCtxDetach, (CUcontext context), destroyContext(context))
DRIVER_CALL(init, cuCtxPushCurrent, (CUcontext context), pushContext(context))
DRIVER_CALL(init, cuCtxPopCurrent, (CUcontext* context), popContext(context))
DRIVER_CALL(init, cuCtxSetCurrent, (CUcontext context), setContext(context))
DRIVER_CALL(init, cuCtxGetCurrent, (CUcontext* context), answer(context, currentContext()))
DRIVER_CALL(init, cuCtxGetApiVersion, (CUcontext, unsigned* version), answer(version, 3020))
DRIVER_CALL(init, cuCtxGetId, (CUcontext context, unsigned long long* id),
            answer(id, addressOf(context != nullptr ? context : currentContext())))
DRIVER_CALL(init, cuCtxGetDevice_v2, (CUdevice* device, CUcontext), answer(device, 0))
DRIVER_CALL(init, cuCtxSynchronize_v2, (CUcontext), cudaDeviceSynchronize())
DRIVER_CALL(init, cuStreamGetCtx, (CUstream, CUcontext* context),
            answer(context, currentContext() != nullptr ? currentContext() : primaryContext()))
DRIVER_CALL(context, cuCtxGetDevice, (CUdevice* device), answer(device, 0))
DRIVER_CALL(context, cuCtxSynchronize, (), cudaDeviceSynchronize())
DRIVER_CALL(context, cuCtxGetFlags, (unsigned* flags), cudaGetDeviceFlags(flags))
DRIVER_CALL(context, cuCtxSetLimit, (CUlimit limit, size_t value), via(cudaDeviceSetLimit, limit, value))
DRIVER_CALL(context, cuCtxGetLimit, (size_t* value, CUlimit limit), via(cudaDeviceGetLimit, value, limit))
DRIVER_CALL(context, cuCtxSetCacheConfig, (CUfunc_cache preference), via(cudaDeviceSetCacheConfig, preference))
DRIVER_CALL(context, cuCtxGetCacheConfig, (CUfunc_cache* preference), via(cudaDeviceGetCacheConfig, preference))
DRIVER_CALL(context, cuCtxGetStreamPriorityRange, (int* least, int* greatest),
            cudaDeviceGetStreamPriorityRange(least, greatest))
// clang-format on

extern "C" {

/// cuGetProcAddress as CUDA 11 had it, which is the one that loaders ask for first.
CUresult firstGetProcAddress(const char* name, void** function, int version, cuuint64_t flags) asm("cuGetProcAddress");
CUresult firstGetProcAddress(const char* name, void** function, int version, cuuint64_t flags) {
  const CUresult status = cuGetProcAddress(name, function, version, flags, nullptr);
  return status == CUDA_SUCCESS && *function == nullptr ? CUDA_ERROR_NOT_FOUND : status;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long /*flags*/, cudaDriverEntryPointQueryResult* outcome) {
  driverIsStarted = true;
  const cudaError_t status = findFunction(name, function, static_cast<int>(version), outcome);
  return status == cudaSuccess ? status : failWith(status);
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* outcome) {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  return cudaGetDriverEntryPointByVersion(name, function, version, flags, outcome);
}

}  // extern "C"

}  // namespace wc::cudart
