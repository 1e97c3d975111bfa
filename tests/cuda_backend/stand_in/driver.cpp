// The stand-in driver's device, memory, streams and events. Its modules and launches are in modules.cpp.
#include <cstdio>
#include <cstring>
#include <utility>

#include "tests/cuda_backend/stand_in/behaviour.hpp"
#include "tests/cuda_backend/stand_in/machine.hpp"

struct CUevent_st {
  float ms = 0;
};

namespace wc::test {
namespace {

constexpr int invalidContext = 201;

int copyChecked(void* target, const void* source, size_t bytes, cu::Address onDevice) {
  if (standInMachine().currentContexts == 0) return invalidContext;
  if (!standInMachine().holds(onDevice, bytes)) return cu::invalidValue;
  std::memcpy(target, source, bytes);
  return cu::success;
}

}  // namespace

STAND_IN_EXPORT int cuInit(unsigned /*flags*/) { return injectedFailure(__func__); }

STAND_IN_EXPORT int cuDriverGetVersion(int* version) {
  *version = 12040;
  return injectedFailure(__func__);
}

STAND_IN_EXPORT int cuGetErrorName(int /*status*/, const char** name) {
  *name = "CUDA_ERROR_STAND_IN";
  return injectedFailure(__func__);
}

STAND_IN_EXPORT int cuGetErrorString(int /*status*/, const char** meaning) {
  *meaning = "a made-up failure";
  return injectedFailure(__func__);
}

STAND_IN_EXPORT int cuTensorMapEncodeTiled(CUtensorMap_st*, int, uint32_t, void*, const uint64_t*, const uint64_t*,
                                           const uint32_t*, const uint32_t*, int, int, int, int) {
  return injectedFailure(__func__);
}

STAND_IN_EXPORT int cuTensorMapEncodeIm2col(CUtensorMap_st*, int, uint32_t, void*, const uint64_t*, const uint64_t*,
                                            const int*, const int*, uint32_t, uint32_t, const uint32_t*, int, int, int,
                                            int) {
  return injectedFailure(__func__);
}

STAND_IN_EXPORT int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return injectedFailure(__func__);
}

STAND_IN_EXPORT int cuDeviceGetName(char* name, int length, int /*device*/) {
  std::snprintf(name, length, "%s", isStandInT4() ? "Tesla T4" : standInName);
  return injectedFailure(__func__);
}

STAND_IN_EXPORT int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  const std::map<int, int> attributes = {{cu::capabilityMajor, standInArchitecture() / 10},
                                         {cu::capabilityMinor, standInArchitecture() % 10},
                                         {cu::clockRate, 1000000},
                                         {cu::multiprocessorCount, 132},
                                         {cu::l2CacheSize, 1 << 20}};
  *value = attributes.at(attribute);
  return injectedFailure(__func__);
}

STAND_IN_EXPORT int cuDevicePrimaryCtxRetain(cu::Context* context, int /*device*/) {
  STAND_IN_MAY_FAIL(int);
  return openHandle(context);
}

STAND_IN_EXPORT int cuDevicePrimaryCtxRelease_v2(int /*device*/) { return closeHandle(); }

STAND_IN_EXPORT int cuCtxPushCurrent_v2(cu::Context /*context*/) {
  STAND_IN_MAY_FAIL(int);
  ++standInMachine().currentContexts;
  return cu::success;
}

STAND_IN_EXPORT int cuCtxPopCurrent_v2(cu::Context* /*context*/) {
  --standInMachine().currentContexts;
  return cu::success;
}

STAND_IN_EXPORT int cuMemAlloc_v2(cu::Address* address, size_t bytes) {
  STAND_IN_MAY_FAIL(int);
  if (standInMachine().currentContexts == 0) return invalidContext;
  if (bytes == 0) return cu::invalidValue;
  *address = standInMachine().allocate(Bytes(bytes, std::byte{0xcd}));
  return cu::success;
}

STAND_IN_EXPORT int cuMemFree_v2(cu::Address address) {
  if (standInMachine().currentContexts == 0) return invalidContext;
  return standInMachine().allocations.erase(address) == 1 ? cu::success : cu::invalidValue;
}

STAND_IN_EXPORT int cuMemcpyHtoD_v2(cu::Address target, const void* source, size_t bytes) {
  STAND_IN_MAY_FAIL(int);
  return copyChecked(reinterpret_cast<void*>(target), source, bytes, target);
}

STAND_IN_EXPORT int cuMemcpyDtoH_v2(void* target, cu::Address source, size_t bytes) {
  STAND_IN_MAY_FAIL(int);
  return copyChecked(target, reinterpret_cast<const void*>(source), bytes, source);
}

STAND_IN_EXPORT int cuMemcpyDtoDAsync_v2(cu::Address target, cu::Address source, size_t bytes, cu::Stream /*stream*/) {
  STAND_IN_MAY_FAIL(int);
  if (!standInMachine().holds(source, bytes)) return cu::invalidValue;
  if (!standInMachine().queueWork()) return cu::success;
  return copyChecked(reinterpret_cast<void*>(target), reinterpret_cast<const void*>(source), bytes, target);
}

STAND_IN_EXPORT int cuStreamCreate(cu::Stream* stream, unsigned /*flags*/) {
  STAND_IN_MAY_FAIL(int);
  return openHandle(stream);
}

STAND_IN_EXPORT int cuStreamSynchronize(cu::Stream /*stream*/) {
  for (const auto& function : std::exchange(standInMachine().hostFunctions, {})) function();
  STAND_IN_MAY_FAIL(int);
  return std::exchange(standInMachine().fault, cu::success);
}

STAND_IN_EXPORT int cuStreamDestroy_v2(cu::Stream /*stream*/) {
  for (const auto& function : std::exchange(standInMachine().hostFunctions, {})) function();
  return closeHandle();
}

STAND_IN_EXPORT int cuLaunchHostFunc(cu::Stream /*stream*/, void (*function)(void*), void* argument) {
  STAND_IN_MAY_FAIL(int);
  standInMachine().hostFunctions.emplace_back([=] { function(argument); });
  return cu::success;
}

STAND_IN_EXPORT int cuEventCreate(cu::Event* event, unsigned /*flags*/) {
  STAND_IN_MAY_FAIL(int);
  *event = new CUevent_st;
  ++standInMachine().liveHandles;
  return cu::success;
}

STAND_IN_EXPORT int cuEventDestroy_v2(cu::Event event) {
  delete event;
  return closeHandle();
}

STAND_IN_EXPORT int cuEventRecord(cu::Event event, cu::Stream /*stream*/) {
  event->ms = standInMachine().clockMs;
  return injectedFailure(__func__);
}

// As in a real driver of CUDA 12.4, there is no cuEventElapsedTime_v2.
STAND_IN_EXPORT int cuEventElapsedTime(float* ms, cu::Event start, cu::Event stop) {
  *ms = stop->ms - start->ms;
  return injectedFailure(__func__);
}

}  // namespace wc::test
