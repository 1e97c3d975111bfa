// The part of cuda.h and cublas_api.h that we use, declared here so that a build needs no toolkit.
//
// Functions go by the names that the libraries export, which cuda.h hides behind macros: cuMemAlloc is cuMemAlloc_v2.
// Each returns a status, and an enumeration is an int. A test holds every row and constant against the headers.
#pragma once

#include <cstddef>
#include <cstdint>

struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUmod_st;
struct CUstream_st;
struct CUtensorMap_st;
struct cublasContext;

namespace wc::cuda::cu {

using Address = unsigned long long;
using Context = CUctx_st*;
using Event = CUevent_st*;
using Function = CUfunc_st*;
using Module = CUmod_st*;
using Stream = CUstream_st*;
using BlasHandle = cublasContext*;

// Statuses.
inline constexpr int success = 0, invalidValue = 1, outOfMemory = 2, noDevice = 100, invalidImage = 200;
inline constexpr int noBinaryForGpu = 209, invalidPtx = 218, jitCompilerNotFound = 221, unsupportedPtxVersion = 222;
inline constexpr int notFound = 500, launchOutOfResources = 701, cooperativeLaunchTooLarge = 720;
// Attributes of a device, and of a function.
inline constexpr int clockRate = 13, multiprocessorCount = 16, l2CacheSize = 38;
inline constexpr int capabilityMajor = 75, capabilityMinor = 76;
inline constexpr int maxThreadsPerBlock = 0, maxDynamicSharedBytes = 8;
inline constexpr int requiredClusterWidth = 11, nonPortableClusterAllowed = 14;  // Height and depth follow the width.
// Options of the PTX compiler.
inline constexpr int jitErrorLog = 5, jitErrorLogBytes = 6, jitOptimizationLevel = 7;
// cuBLAS.
inline constexpr int notTransposed = 0, defaultMath = 0;

}  // namespace wc::cuda::cu

// CALL(our name, exported name, parameters...)
// clang-format off
#define WARPCOUNT_DRIVER_CALLS(CALL) \
  CALL(init, cuInit, unsigned) \
  CALL(getVersion, cuDriverGetVersion, int*) \
  CALL(getErrorName, cuGetErrorName, int, const char**) \
  CALL(getErrorString, cuGetErrorString, int, const char**) \
  CALL(getDevice, cuDeviceGet, int*, int) \
  CALL(getDeviceName, cuDeviceGetName, char*, int, int) \
  CALL(getDeviceAttribute, cuDeviceGetAttribute, int*, int, int) \
  CALL(retainContext, cuDevicePrimaryCtxRetain, cu::Context*, int) \
  CALL(releaseContext, cuDevicePrimaryCtxRelease_v2, int) \
  CALL(pushContext, cuCtxPushCurrent_v2, cu::Context) \
  CALL(popContext, cuCtxPopCurrent_v2, cu::Context*) \
  CALL(loadModule, cuModuleLoadDataEx, cu::Module*, const void*, unsigned, int*, void**) \
  CALL(unloadModule, cuModuleUnload, cu::Module) \
  CALL(getFunction, cuModuleGetFunction, cu::Function*, cu::Module, const char*) \
  CALL(getVariable, cuModuleGetGlobal_v2, cu::Address*, size_t*, cu::Module, const char*) \
  CALL(getFunctionAttribute, cuFuncGetAttribute, int*, int, cu::Function) \
  CALL(setFunctionAttribute, cuFuncSetAttribute, cu::Function, int, int) \
  CALL(getParameter, cuFuncGetParamInfo, cu::Function, size_t, size_t*, size_t*) \
  CALL(allocate, cuMemAlloc_v2, cu::Address*, size_t) \
  CALL(deallocate, cuMemFree_v2, cu::Address) \
  CALL(copyToDevice, cuMemcpyHtoD_v2, cu::Address, const void*, size_t) \
  CALL(copyToHost, cuMemcpyDtoH_v2, void*, cu::Address, size_t) \
  CALL(queueCopy, cuMemcpyDtoDAsync_v2, cu::Address, cu::Address, size_t, cu::Stream) \
  CALL(createStream, cuStreamCreate, cu::Stream*, unsigned) \
  CALL(destroyStream, cuStreamDestroy_v2, cu::Stream) \
  CALL(synchronize, cuStreamSynchronize, cu::Stream) \
  CALL(createEvent, cuEventCreate, cu::Event*, unsigned) \
  CALL(destroyEvent, cuEventDestroy_v2, cu::Event) \
  CALL(recordEvent, cuEventRecord, cu::Event, cu::Stream) \
  CALL(getElapsedTime, cuEventElapsedTime_v2, float*, cu::Event, cu::Event) \
  CALL(queueHostFunction, cuLaunchHostFunc, cu::Stream, void (*)(void*), void*) \
  CALL(encodeTiledMap, cuTensorMapEncodeTiled, CUtensorMap_st*, int, uint32_t, void*, const uint64_t*, \
       const uint64_t*, const uint32_t*, const uint32_t*, int, int, int, int) \
  CALL(encodeIm2colMap, cuTensorMapEncodeIm2col, CUtensorMap_st*, int, uint32_t, void*, const uint64_t*, \
       const uint64_t*, const int*, const int*, uint32_t, uint32_t, const uint32_t*, int, int, int, int) \
  CALL(launch, cuLaunchKernel, cu::Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
       cu::Stream, void**, void**) \
  CALL(launchCooperative, cuLaunchCooperativeKernel, cu::Function, unsigned, unsigned, unsigned, unsigned, unsigned, \
       unsigned, unsigned, cu::Stream, void**)

#define WARPCOUNT_CUBLAS_CALLS(CALL) \
  CALL(create, cublasCreate_v2, cu::BlasHandle*) \
  CALL(destroy, cublasDestroy_v2, cu::BlasHandle) \
  CALL(setStream, cublasSetStream_v2, cu::BlasHandle, cu::Stream) \
  CALL(setMathMode, cublasSetMathMode, cu::BlasHandle, int) \
  CALL(sgemm, cublasSgemm_v2, cu::BlasHandle, int, int, int, int, int, const float*, const float*, int, const float*, \
       int, const float*, float*, int)
// clang-format on
