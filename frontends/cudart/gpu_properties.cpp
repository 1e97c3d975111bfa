#include <climits>
#include <cstdio>
#include <utility>

#include "engine/device/kernel.hpp"
#include "frontends/cudart/cuda_api.hpp"

namespace wc::cudart {

cudaDeviceProp propertiesOf(const counts::GpuModel& model) {
  const Limits limits = model.limits();
  cudaDeviceProp gpu{};
  std::snprintf(gpu.name, sizeof gpu.name, "%s (emulated)", model.name.c_str());
  gpu.major = static_cast<int>(model.computeCapability / 10);
  gpu.minor = static_cast<int>(model.computeCapability % 10);
  gpu.totalGlobalMem = size_t{model.memoryMiB} << 20;
  gpu.l2CacheSize = static_cast<int>(model.l2Bytes);
  gpu.memoryBusWidth = static_cast<int>(model.memoryBusBits);
  gpu.multiProcessorCount = static_cast<int>(limits.multiprocessors);
  gpu.maxThreadsPerBlock = static_cast<int>(limits.threadsPerBlock);
  gpu.maxThreadsPerMultiProcessor = static_cast<int>(limits.threadsPerMultiprocessor);
  gpu.maxBlocksPerMultiProcessor = static_cast<int>(limits.blocksPerMultiprocessor);
  gpu.regsPerBlock = gpu.regsPerMultiprocessor = static_cast<int>(model.registersPerSm);
  gpu.sharedMemPerBlock = engine::usualSharedBytes(model);
  gpu.sharedMemPerBlockOptin = limits.sharedBytesPerBlock;
  gpu.sharedMemPerMultiprocessor = model.sharedBytesPerSm;
  gpu.reservedSharedMemPerBlock = model.reservedSharedBytes;
  for (const auto& [extents, most] :
       {std::pair{gpu.maxThreadsDim, limits.block}, std::pair{gpu.maxGridSize, limits.grid}}) {
    extents[0] = static_cast<int>(most.x);
    extents[1] = static_cast<int>(most.y);
    extents[2] = static_cast<int>(most.z);
  }

  // The same on every GPU that CUDA 13 supports.
  gpu.warpSize = lanesPerWarp;
  gpu.totalConstMem = 64 << 10;
  gpu.memPitch = INT_MAX;
  gpu.textureAlignment = gpu.surfaceAlignment = 512;
  gpu.texturePitchAlignment = 32;

  gpu.maxTexture1D = gpu.maxTexture2D[0] = gpu.maxSurface2D[0] = gpu.maxTexture2DLinear[0] = 131072;
  gpu.maxTexture2D[1] = gpu.maxSurface2D[1] = 65536;
  gpu.maxTexture2DLinear[1] = 65000;
  gpu.maxTexture2DLinear[2] = 2097120;
  gpu.maxTexture3D[0] = gpu.maxTexture3D[1] = gpu.maxTexture3D[2] = 16384;
  gpu.maxTextureCubemap = gpu.maxSurface1D = gpu.maxTexture1DLayered[0] = gpu.maxTexture2DLayered[0] =
      gpu.maxTexture2DLayered[1] = 32768;
  gpu.maxTexture1DLayered[1] = gpu.maxTexture2DLayered[2] = 2048;

  // What the stand-in can do, whatever the model.
  gpu.unifiedAddressing = gpu.managedMemory = gpu.concurrentManagedAccess = gpu.memoryPoolsSupported = 1;
  gpu.canMapHostMemory = gpu.hostRegisterSupported = gpu.canUseHostPointerForRegisteredMem = 1;
  gpu.concurrentKernels = gpu.asyncEngineCount = gpu.streamPrioritiesSupported = gpu.cooperativeLaunch = 1;
  gpu.globalL1CacheSupported = gpu.localL1CacheSupported = gpu.computePreemptionSupported = 1;
  return gpu;
}

std::optional<int> attributeOf(const counts::GpuModel& model, cudaDeviceAttr attribute) {
  const cudaDeviceProp gpu = propertiesOf(model);
  const auto narrow = [](size_t value) { return static_cast<int>(value); };
  switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor: return gpu.major;
    case cudaDevAttrComputeCapabilityMinor: return gpu.minor;
    case cudaDevAttrMultiProcessorCount: return gpu.multiProcessorCount;
    case cudaDevAttrClockRate: return narrow(size_t{model.clockMHz} * 1000);
    case cudaDevAttrMemoryClockRate: return narrow(model.memoryClockKHz());
    case cudaDevAttrGlobalMemoryBusWidth: return gpu.memoryBusWidth;
    case cudaDevAttrL2CacheSize: return gpu.l2CacheSize;
    case cudaDevAttrWarpSize: return gpu.warpSize;
    case cudaDevAttrMaxThreadsPerBlock: return gpu.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX: return gpu.maxThreadsDim[0];
    case cudaDevAttrMaxBlockDimY: return gpu.maxThreadsDim[1];
    case cudaDevAttrMaxBlockDimZ: return gpu.maxThreadsDim[2];
    case cudaDevAttrMaxGridDimX: return gpu.maxGridSize[0];
    case cudaDevAttrMaxGridDimY: return gpu.maxGridSize[1];
    case cudaDevAttrMaxGridDimZ: return gpu.maxGridSize[2];
    case cudaDevAttrMaxThreadsPerMultiProcessor: return gpu.maxThreadsPerMultiProcessor;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return gpu.maxBlocksPerMultiProcessor;
    case cudaDevAttrMaxRegistersPerBlock: return gpu.regsPerBlock;
    case cudaDevAttrMaxRegistersPerMultiprocessor: return gpu.regsPerMultiprocessor;
    case cudaDevAttrMaxSharedMemoryPerBlock: return narrow(gpu.sharedMemPerBlock);
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return narrow(gpu.sharedMemPerBlockOptin);
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return narrow(gpu.sharedMemPerMultiprocessor);
    case cudaDevAttrReservedSharedMemoryPerBlock: return narrow(gpu.reservedSharedMemPerBlock);
    case cudaDevAttrTotalConstantMemory: return narrow(gpu.totalConstMem);
    case cudaDevAttrMaxPitch: return narrow(gpu.memPitch);
    case cudaDevAttrTextureAlignment: return narrow(gpu.textureAlignment);
    case cudaDevAttrTexturePitchAlignment: return narrow(gpu.texturePitchAlignment);
    case cudaDevAttrSurfaceAlignment: return narrow(gpu.surfaceAlignment);
    case cudaDevAttrUnifiedAddressing: return gpu.unifiedAddressing;
    case cudaDevAttrManagedMemory: return gpu.managedMemory;
    case cudaDevAttrConcurrentManagedAccess: return gpu.concurrentManagedAccess;
    case cudaDevAttrMemoryPoolsSupported: return gpu.memoryPoolsSupported;
    case cudaDevAttrCanMapHostMemory: return gpu.canMapHostMemory;
    case cudaDevAttrHostRegisterSupported: return gpu.hostRegisterSupported;
    case cudaDevAttrCanUseHostPointerForRegisteredMem: return gpu.canUseHostPointerForRegisteredMem;
    case cudaDevAttrConcurrentKernels: return gpu.concurrentKernels;
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrAsyncEngineCount: return gpu.asyncEngineCount;
    case cudaDevAttrStreamPrioritiesSupported: return gpu.streamPrioritiesSupported;
    case cudaDevAttrCooperativeLaunch: return gpu.cooperativeLaunch;
    case cudaDevAttrGlobalL1CacheSupported: return gpu.globalL1CacheSupported;
    case cudaDevAttrLocalL1CacheSupported: return gpu.localL1CacheSupported;
    case cudaDevAttrComputePreemptionSupported: return gpu.computePreemptionSupported;
    case cudaDevAttrMaxTexture1DWidth: return gpu.maxTexture1D;
    case cudaDevAttrMaxTexture1DLinearWidth: return 1 << 28;
    case cudaDevAttrMaxTexture2DWidth: return gpu.maxTexture2D[0];
    case cudaDevAttrMaxTexture2DHeight: return gpu.maxTexture2D[1];
    case cudaDevAttrMaxTexture3DWidth:
    case cudaDevAttrMaxTexture3DHeight:
    case cudaDevAttrMaxTexture3DDepth: return gpu.maxTexture3D[0];
    // From the programming guide's table of throughputs.
    case cudaDevAttrSingleToDoublePrecisionPerfRatio:
      return gpu.minor == 0 && gpu.major <= 10 ? 2 : gpu.major < 8 ? 32 : 64;
    default: return attribute > 0 && attribute < cudaDevAttrMax ? std::optional(0) : std::nullopt;
  }
}

}  // namespace wc::cudart
