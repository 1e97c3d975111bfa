// The driver's calls on modules, kernels, streams, events and captured graphs.
#include <algorithm>

#include <fcntl.h>

#include "base/files.hpp"
#include "frontends/cudart/driver/driver.hpp"
#include "frontends/cudart/images.hpp"

namespace wc::cudart {
namespace {

cudaError_t loadModule(void* module, const void* image) {
  return via(cudaLibraryLoadData, module, image, nullptr, nullptr, 0, nullptr, nullptr, 0);
}

cudaError_t loadModuleFile(void* module, const char* path) {
  return via(cudaLibraryLoadFromFile, module, path, nullptr, nullptr, 0, nullptr, nullptr, 0);
}

/// No compiler runs, so its logs are empty.
cudaError_t clearLogs(unsigned count, const CUjit_option* options, void** values) {
  for (unsigned index = 0; index < count; ++index) {
    const bool isLog = options[index] == CU_JIT_INFO_LOG_BUFFER || options[index] == CU_JIT_ERROR_LOG_BUFFER;
    if (isLog && values[index] != nullptr) *static_cast<char*>(values[index]) = '\0';
  }
  return cudaSuccess;
}

std::string& imageBehind(CUlinkState link) { return *reinterpret_cast<std::string*>(link); }

cudaError_t addToLink(CUlinkState link, std::string_view input) {
  return serve(Needs::nothing, [&](Runtime&) {
    require(link != nullptr, cudaErrorInvalidResourceHandle);
    // The device runtime's library is the usual archive here, and the engine has its own.
    require(input.starts_with("!<arch>") || addToImage(imageBehind(link), input), cudaErrorNoKernelImageForDevice);
  });
}

cudaError_t addFileToLink(CUlinkState link, const char* path) {
  std::string input;
  return path != nullptr && Descriptor(open(path, O_RDONLY | O_CLOEXEC)).readToEnd(input) ? addToLink(link, input)
                                                                                          : cudaErrorFileNotFound;
}

cudaError_t readFunctionAttribute(int* value, CUfunction_attribute which, const void* function) {
  cudaFuncAttributes all{};
  if (const cudaError_t status = cudaFuncGetAttributes(&all, function); status != cudaSuccess) return status;
  const auto narrow = [](size_t bytes) { return static_cast<int>(bytes); };
  const std::array<int, CU_FUNC_ATTRIBUTE_MAX> inOrder = {all.maxThreadsPerBlock,
                                                          narrow(all.sharedSizeBytes),
                                                          narrow(all.constSizeBytes),
                                                          narrow(all.localSizeBytes),
                                                          all.numRegs,
                                                          all.ptxVersion,
                                                          all.binaryVersion,
                                                          all.cacheModeCA,
                                                          all.maxDynamicSharedSizeBytes,
                                                          all.preferredShmemCarveout};
  return which < inOrder.size() ? answer(value, inOrder[which]) : cudaErrorInvalidValue;
}

/// The block that keeps the most threads resident, and of those the largest.
cudaError_t findBestBlock(int* blocks, int* threads, CUfunction function, CUoccupancyB2DSize sharedFor,
                          size_t sharedBytes, int limit) {
  int most = 0, multiprocessors = 0, bestResident = 0;
  if (const cudaError_t status = readFunctionAttribute(&most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
      status != cudaSuccess)
    return status;
  if (blocks == nullptr || threads == nullptr || limit < 0) return cudaErrorInvalidValue;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  *blocks = *threads = 0;
  constexpr int warp = lanesPerWarp;
  for (int size = limit != 0 ? std::min(limit, most) : most; size > 0; size = (size - 1) / warp * warp) {
    int fitting = 0;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&fitting, function, size,
                                                  sharedFor != nullptr ? sharedFor(size) : sharedBytes);
    if (fitting * size <= bestResident) continue;
    bestResident = fitting * size;
    *blocks = fitting * multiprocessors;
    *threads = size;
  }
  return cudaSuccess;
}

cudaError_t launchWith(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra) {
  if (config == nullptr) return cudaErrorInvalidValue;
  static_assert(sizeof(CUlaunchAttribute) == sizeof(cudaLaunchAttribute));
  return serveLaunch({{config->gridDimX, config->gridDimY, config->gridDimZ},
                      {config->blockDimX, config->blockDimY, config->blockDimZ},
                      config->sharedMemBytes,
                      config->hStream,
                      reinterpret_cast<cudaLaunchAttribute*>(config->attrs),
                      config->numAttrs},
                     function, arguments, extra, false);
}

}  // namespace

// clang-format off
DRIVER_CALL(context, cuModuleLoad, (CUmodule* module, const char* path), loadModuleFile(module, path))
DRIVER_CALL(context, cuModuleLoadData, (CUmodule* module, const void* image), loadModule(module, image))
DRIVER_CALL(context, cuModuleLoadFatBinary, (CUmodule* module, const void* image), loadModule(module, image))
DRIVER_CALL(context, cuModuleLoadDataEx,
            (CUmodule* module, const void* image, unsigned count, CUjit_option* options, void** values),
            clearLogs(count, options, values), loadModule(module, image))
DRIVER_CALL(init, cuModuleUnload, (CUmodule module), via(cudaLibraryUnload, module))
DRIVER_CALL(init, cuModuleGetFunction, (CUfunction* function, CUmodule module, const char* name),
            via(cudaLibraryGetKernel, function, module, name))
DRIVER_CALL(init, cuModuleGetFunctionCount, (unsigned* count, CUmodule module),
            via(cudaLibraryGetKernelCount, count, module))
DRIVER_CALL(init, cuModuleEnumerateFunctions, (CUfunction* functions, unsigned room, CUmodule module),
            via(cudaLibraryEnumerateKernels, functions, room, module))
DRIVER_CALL(init, cuModuleGetGlobal, (CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name),
            via(cudaLibraryGetGlobal, address, bytes, module, name))
DRIVER_CALL(init, cuLibraryLoadData,
            (CUlibrary* library, const void* image, CUjit_option*, void**, unsigned, CUlibraryOption*, void**,
                unsigned),
            loadModule(library, image))
DRIVER_CALL(init, cuLibraryLoadFromFile,
            (CUlibrary* library, const char* path, CUjit_option*, void**, unsigned, CUlibraryOption*, void**, unsigned),
            loadModuleFile(library, path))
DRIVER_CALL(init, cuLibraryUnload, (CUlibrary library), via(cudaLibraryUnload, library))
DRIVER_CALL(init, cuLibraryGetModule, (CUmodule* module, CUlibrary library),
            answer(module, respelled<CUmodule>(library)))
DRIVER_CALL(init, cuLibraryGetKernel, (CUkernel* kernel, CUlibrary library, const char* name),
            via(cudaLibraryGetKernel, kernel, library, name))
DRIVER_CALL(init, cuLibraryGetKernelCount, (unsigned* count, CUlibrary library),
            via(cudaLibraryGetKernelCount, count, library))
DRIVER_CALL(init, cuLibraryEnumerateKernels, (CUkernel* kernels, unsigned room, CUlibrary library),
            via(cudaLibraryEnumerateKernels, kernels, room, library))
DRIVER_CALL(init, cuLibraryGetGlobal, (CUdeviceptr* address, size_t* bytes, CUlibrary library, const char* name),
            via(cudaLibraryGetGlobal, address, bytes, library, name))
DRIVER_CALL(init, cuLibraryGetManaged, (CUdeviceptr* address, size_t* bytes, CUlibrary library, const char* name),
            via(cudaLibraryGetManaged, address, bytes, library, name))

DRIVER_CALL(context, cuLinkCreate, (unsigned count, CUjit_option* options, void** values, CUlinkState* link),
            clearLogs(count, options, values),
                link == nullptr ? cudaErrorInvalidValue : answer(link, respelled<CUlinkState>(new std::string)))
DRIVER_CALL(init, cuLinkAddData,
            (CUlinkState link, CUjitInputType, void* data, size_t bytes, const char*, unsigned, CUjit_option*, void**),
            addToLink(link, {static_cast<const char*>(data), bytes}))
DRIVER_CALL(init, cuLinkAddFile,
            (CUlinkState link, CUjitInputType, const char* path, unsigned, CUjit_option*, void**),
            addFileToLink(link, path))
DRIVER_CALL(init, cuLinkComplete, (CUlinkState link, void** image, size_t* bytes),
            answer(bytes, imageBehind(link).size() + 1), answer(image, imageBehind(link).data()))
DRIVER_CALL(init, cuLinkDestroy, (CUlinkState link), delete respelled<std::string*>(link), cudaSuccess)

DRIVER_CALL(init, cuKernelGetFunction, (CUfunction* function, CUkernel kernel),
            answer(function, respelled<CUfunction>(kernel)))
DRIVER_CALL(init, cuFuncGetName, (const char** name, CUfunction function), cudaFuncGetName(name, function))
DRIVER_CALL(init, cuKernelGetName, (const char** name, CUkernel kernel), cudaFuncGetName(name, kernel))
DRIVER_CALL(init, cuFuncGetParamInfo, (CUfunction function, size_t index, size_t* offset, size_t* bytes),
            cudaFuncGetParamInfo(function, index, offset, bytes))
DRIVER_CALL(init, cuKernelGetParamInfo, (CUkernel kernel, size_t index, size_t* offset, size_t* bytes),
            cudaFuncGetParamInfo(kernel, index, offset, bytes))
DRIVER_CALL(init, cuFuncGetAttribute, (int* value, CUfunction_attribute which, CUfunction function),
            readFunctionAttribute(value, which, function))
DRIVER_CALL(init, cuKernelGetAttribute, (int* value, CUfunction_attribute which, CUkernel kernel, CUdevice),
            readFunctionAttribute(value, which, kernel))
DRIVER_CALL(init, cuFuncSetAttribute, (CUfunction function, CUfunction_attribute which, int value),
            via(cudaFuncSetAttribute, function, which, value))
DRIVER_CALL(init, cuKernelSetAttribute, (CUfunction_attribute which, int value, CUkernel kernel, CUdevice),
            via(cudaFuncSetAttribute, kernel, which, value))
DRIVER_CALL(init, cuFuncSetCacheConfig, (CUfunction function, CUfunc_cache preference),
            via(cudaFuncSetCacheConfig, function, preference))
DRIVER_CALL(init, cuKernelSetCacheConfig, (CUkernel kernel, CUfunc_cache preference, CUdevice),
            via(cudaFuncSetCacheConfig, kernel, preference))
// PyCUDA calls these before each cuLaunchKernel, which overrides them.
DRIVER_CALL(init, cuFuncSetBlockShape, (CUfunction function, int, int, int), cudaFuncSetCacheConfig(function, cudaFuncCachePreferNone))
DRIVER_CALL(init, cuFuncSetSharedSize, (CUfunction function, unsigned), cudaFuncSetCacheConfig(function, cudaFuncCachePreferNone))
DRIVER_CALL(init, cuFuncLoad, (CUfunction function), cudaFuncSetCacheConfig(function, cudaFuncCachePreferNone))
DRIVER_CALL(init, cuOccupancyMaxActiveBlocksPerMultiprocessor,
            (int* blocks, CUfunction function, int threads, size_t shared),
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared))
DRIVER_CALL(init, cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
            (int* blocks, CUfunction function, int threads, size_t shared, unsigned flags),
            cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared, flags))
DRIVER_CALL(init, cuOccupancyAvailableDynamicSMemPerBlock,
            (size_t* bytes, CUfunction function, int blocks, int threads),
            cudaOccupancyAvailableDynamicSMemPerBlock(bytes, function, blocks, threads))
DRIVER_CALL(init, cuOccupancyMaxPotentialBlockSize,
            (int* blocks, int* threads, CUfunction function, CUoccupancyB2DSize sharedFor, size_t shared, int limit),
            findBestBlock(blocks, threads, function, sharedFor, shared, limit))
DRIVER_CALL(init, cuOccupancyMaxPotentialBlockSizeWithFlags,
            (int* blocks, int* threads, CUfunction function, CUoccupancyB2DSize sharedFor, size_t shared, int limit,
                unsigned),
            findBestBlock(blocks, threads, function, sharedFor, shared, limit))

DRIVER_CALL(init, cuLaunchKernel,
            (CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned x, unsigned y, unsigned z,
             unsigned shared, CUstream stream, void** arguments, void** extra),
            serveLaunch({{gridX, gridY, gridZ}, {x, y, z}, shared, stream}, function, arguments, extra, false))
DRIVER_CALL(init, cuLaunchCooperativeKernel,
            (CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned x, unsigned y, unsigned z,
             unsigned shared, CUstream stream, void** arguments),
            serveLaunch({{gridX, gridY, gridZ}, {x, y, z}, shared, stream}, function, arguments, nullptr, true))
DRIVER_CALL(init, cuLaunchKernelEx, (const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra),
            launchWith(config, function, arguments, extra))
DRIVER_CALL(init, cuLaunchHostFunc, (CUstream stream, CUhostFn function, void* data),
            cudaLaunchHostFunc(stream, function, data))

DRIVER_CALL(context, cuStreamCreate, (CUstream* stream, unsigned flags), cudaStreamCreateWithFlags(stream, flags))
DRIVER_CALL(context, cuStreamCreateWithPriority, (CUstream* stream, unsigned flags, int priority),
            cudaStreamCreateWithPriority(stream, flags, priority))
DRIVER_CALL(init, cuStreamDestroy, (CUstream stream), cudaStreamDestroy(stream))
DRIVER_CALL(init, cuStreamSynchronize, (CUstream stream), cudaStreamSynchronize(stream))
DRIVER_CALL(init, cuStreamQuery, (CUstream stream), cudaStreamQuery(stream))
DRIVER_CALL(init, cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags),
            cudaStreamWaitEvent(stream, event, flags))
DRIVER_CALL(init, cuStreamGetFlags, (CUstream stream, unsigned* flags), cudaStreamGetFlags(stream, flags))
DRIVER_CALL(init, cuStreamGetPriority, (CUstream stream, int* priority), cudaStreamGetPriority(stream, priority))
DRIVER_CALL(init, cuStreamGetId, (CUstream stream, unsigned long long* id), cudaStreamGetId(stream, id))
DRIVER_CALL(init, cuStreamGetDevice, (CUstream stream, CUdevice* device), cudaStreamGetDevice(stream, device))
DRIVER_CALL(init, cuStreamAddCallback, (CUstream stream, CUstreamCallback callback, void* data, unsigned flags),
            via(cudaStreamAddCallback, stream, callback, data, flags))
DRIVER_CALL(init, cuStreamAttachMemAsync, (CUstream stream, CUdeviceptr pointer, size_t bytes, unsigned flags),
            via(cudaStreamAttachMemAsync, stream, pointer, bytes, flags))
DRIVER_CALL(context, cuEventCreate, (CUevent* event, unsigned flags), cudaEventCreateWithFlags(event, flags))
DRIVER_CALL(init, cuEventDestroy, (CUevent event), cudaEventDestroy(event))
DRIVER_CALL(init, cuEventRecord, (CUevent event, CUstream stream), cudaEventRecord(event, stream))
DRIVER_CALL(init, cuEventRecordWithFlags, (CUevent event, CUstream stream, unsigned flags),
            cudaEventRecordWithFlags(event, stream, flags))
DRIVER_CALL(init, cuEventSynchronize, (CUevent event), cudaEventSynchronize(event))
DRIVER_CALL(init, cuEventQuery, (CUevent event), cudaEventQuery(event))
DRIVER_CALL(init, cuEventElapsedTime, (float* ms, CUevent start, CUevent stop), cudaEventElapsedTime(ms, start, stop))

DRIVER_CALL(init, cuStreamBeginCapture, (CUstream stream, CUstreamCaptureMode mode),
            via(cudaStreamBeginCapture, stream, mode))
DRIVER_CALL(init, cuStreamEndCapture, (CUstream stream, CUgraph* graph), cudaStreamEndCapture(stream, graph))
DRIVER_CALL(init, cuStreamIsCapturing, (CUstream stream, CUstreamCaptureStatus* status),
            via(cudaStreamIsCapturing, stream, status))
DRIVER_CALL(init, cuStreamGetCaptureInfo,
            (CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph, const CUgraphNode** after,
             const CUgraphEdgeData** edgeData, size_t* count),
            via(cudaStreamGetCaptureInfo, stream, status, id, graph, after, edgeData, count))
DRIVER_CALL(init, cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode* mode),
            via(cudaThreadExchangeStreamCaptureMode, mode))
DRIVER_CALL(init, cuGraphCreate, (CUgraph* graph, unsigned flags), cudaGraphCreate(graph, flags))
DRIVER_CALL(init, cuGraphDestroy, (CUgraph graph), cudaGraphDestroy(graph))
DRIVER_CALL(init, cuGraphGetNodes, (CUgraph graph, CUgraphNode* nodes, size_t* count),
            cudaGraphGetNodes(graph, nodes, count))
DRIVER_CALL(init, cuGraphNodeGetType, (CUgraphNode node, CUgraphNodeType* type), via(cudaGraphNodeGetType, node, type))
DRIVER_CALL(init, cuGraphInstantiateWithFlags, (CUgraphExec* exec, CUgraph graph, unsigned long long flags),
            cudaGraphInstantiateWithFlags(exec, graph, flags))
DRIVER_CALL(init, cuGraphInstantiateWithParams,
            (CUgraphExec* exec, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS* parameters),
            via(cudaGraphInstantiateWithParams, exec, graph, parameters))
DRIVER_CALL(init, cuGraphExecUpdate, (CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo* outcome),
            via(cudaGraphExecUpdate, exec, graph, outcome))
DRIVER_CALL(init, cuGraphUpload, (CUgraphExec exec, CUstream stream), cudaGraphUpload(exec, stream))
DRIVER_CALL(init, cuGraphLaunch, (CUgraphExec exec, CUstream stream), cudaGraphLaunch(exec, stream))
DRIVER_CALL(init, cuGraphExecDestroy, (CUgraphExec exec), cudaGraphExecDestroy(exec))
// clang-format on

}  // namespace wc::cudart
