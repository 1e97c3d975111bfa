#include <climits>
#include <cstdio>
#include <utility>
#include <vector>

#include <cuda.h>

#include "engine/device/kernel.hpp"
#include "frontends/cudart/cuda_api.hpp"

namespace wc::cudart {
namespace {

struct TextureLimit {
  cudaDeviceAttr attribute;
  int* property;
  int value;
};

/// As an H200 gave them.
std::vector<TextureLimit> textureLimits(cudaDeviceProp& gpu) {
  return {
      {cudaDevAttrMaxTexture1DWidth, &gpu.maxTexture1D, 131072},
      {cudaDevAttrMaxTexture2DWidth, &gpu.maxTexture2D[0], 131072},
      {cudaDevAttrMaxTexture2DHeight, &gpu.maxTexture2D[1], 65536},
      {cudaDevAttrMaxTexture3DWidth, &gpu.maxTexture3D[0], 16384},
      {cudaDevAttrMaxTexture3DHeight, &gpu.maxTexture3D[1], 16384},
      {cudaDevAttrMaxTexture3DDepth, &gpu.maxTexture3D[2], 16384},
      {cudaDevAttrMaxTexture1DLayeredWidth, &gpu.maxTexture1DLayered[0], 32768},
      {cudaDevAttrMaxTexture1DLayeredLayers, &gpu.maxTexture1DLayered[1], 2048},
      {cudaDevAttrMaxTexture2DLayeredWidth, &gpu.maxTexture2DLayered[0], 32768},
      {cudaDevAttrMaxTexture2DLayeredHeight, &gpu.maxTexture2DLayered[1], 32768},
      {cudaDevAttrMaxTexture2DLayeredLayers, &gpu.maxTexture2DLayered[2], 2048},
      {cudaDevAttrMaxTextureCubemapWidth, &gpu.maxTextureCubemap, 32768},
      {cudaDevAttrMaxTextureCubemapLayeredWidth, &gpu.maxTextureCubemapLayered[0], 32768},
      {cudaDevAttrMaxTextureCubemapLayeredLayers, &gpu.maxTextureCubemapLayered[1], 2046},
      {cudaDevAttrMaxTexture2DLinearWidth, &gpu.maxTexture2DLinear[0], 131072},
      {cudaDevAttrMaxTexture2DLinearHeight, &gpu.maxTexture2DLinear[1], 65000},
      {cudaDevAttrMaxTexture2DLinearPitch, &gpu.maxTexture2DLinear[2], 2097120},
      {cudaDevAttrMaxTexture2DGatherWidth, &gpu.maxTexture2DGather[0], 32768},
      {cudaDevAttrMaxTexture2DGatherHeight, &gpu.maxTexture2DGather[1], 32768},
      {cudaDevAttrMaxTexture3DWidthAlt, &gpu.maxTexture3DAlt[0], 8192},
      {cudaDevAttrMaxTexture3DHeightAlt, &gpu.maxTexture3DAlt[1], 8192},
      {cudaDevAttrMaxTexture3DDepthAlt, &gpu.maxTexture3DAlt[2], 32768},
      {cudaDevAttrMaxSurface1DWidth, &gpu.maxSurface1D, 32768},
      {cudaDevAttrMaxSurface2DWidth, &gpu.maxSurface2D[0], 131072},
      {cudaDevAttrMaxSurface2DHeight, &gpu.maxSurface2D[1], 65536},
      {cudaDevAttrMaxSurface3DWidth, &gpu.maxSurface3D[0], 16384},
      {cudaDevAttrMaxSurface3DHeight, &gpu.maxSurface3D[1], 16384},
      {cudaDevAttrMaxSurface3DDepth, &gpu.maxSurface3D[2], 16384},
      {cudaDevAttrMaxSurface1DLayeredWidth, &gpu.maxSurface1DLayered[0], 32768},
      {cudaDevAttrMaxSurface1DLayeredLayers, &gpu.maxSurface1DLayered[1], 2048},
      {cudaDevAttrMaxSurface2DLayeredWidth, &gpu.maxSurface2DLayered[0], 32768},
      {cudaDevAttrMaxSurface2DLayeredHeight, &gpu.maxSurface2DLayered[1], 32768},
      {cudaDevAttrMaxSurface2DLayeredLayers, &gpu.maxSurface2DLayered[2], 2048},
      {cudaDevAttrMaxSurfaceCubemapWidth, &gpu.maxSurfaceCubemap, 32768},
      {cudaDevAttrMaxSurfaceCubemapLayeredWidth, &gpu.maxSurfaceCubemapLayered[0], 32768},
      {cudaDevAttrMaxSurfaceCubemapLayeredLayers, &gpu.maxSurfaceCubemapLayered[1], 2046},
  };
}

}  // namespace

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

  for (const TextureLimit& limit : textureLimits(gpu)) *limit.property = limit.value;

  // The share of L2 is an H200's.
  if (model.computeCapability >= 80) {
    gpu.persistingL2CacheMaxSize = gpu.l2CacheSize / 8 * 5;
    gpu.accessPolicyMaxWindowSize = 128 << 20;
  }
  gpu.clusterLaunch = model.computeCapability >= 90 ? 1 : 0;
  gpu.deviceNumaId = -1;

  // What the stand-in can do, whatever the model.
  gpu.unifiedAddressing = gpu.managedMemory = gpu.concurrentManagedAccess = gpu.memoryPoolsSupported = 1;
  gpu.canMapHostMemory = gpu.hostRegisterSupported = gpu.canUseHostPointerForRegisteredMem = 1;
  gpu.concurrentKernels = gpu.asyncEngineCount = gpu.streamPrioritiesSupported = gpu.cooperativeLaunch = 1;
  gpu.ipcEventSupported = gpu.hostRegisterReadOnlySupported = 1;
  gpu.globalL1CacheSupported = gpu.localL1CacheSupported = gpu.computePreemptionSupported = 1;
  return gpu;
}

std::optional<int> attributeOf(const counts::GpuModel& model, cudaDeviceAttr attribute) {
  cudaDeviceProp gpu = propertiesOf(model);
  for (const TextureLimit& limit : textureLimits(gpu)) {
    if (limit.attribute == attribute) return limit.value;
  }
  // Only the driver has names for these.
  const auto number = static_cast<int>(attribute);
  if (number == CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED ||
      number == CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED)
    return 1;
  if (number == CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED) return model.computeCapability >= 80 ? 1 : 0;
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
    case cudaDevAttrMaxTexture1DLinearWidth: return 1 << 28;
    case cudaDevAttrMaxPersistingL2CacheSize: return gpu.persistingL2CacheMaxSize;
    case cudaDevAttrMaxAccessPolicyWindowSize: return gpu.accessPolicyMaxWindowSize;
    case cudaDevAttrClusterLaunch: return gpu.clusterLaunch;
    case cudaDevAttrNumaId: return gpu.deviceNumaId;
    case cudaDevAttrHostRegisterReadOnlySupported: return gpu.hostRegisterReadOnlySupported;
    case cudaDevAttrIpcEventSupport: return gpu.ipcEventSupported;
    // From the programming guide's table of throughputs.
    case cudaDevAttrSingleToDoublePrecisionPerfRatio:
      return gpu.minor == 0 && gpu.major <= 10 ? 2 : gpu.major < 8 ? 32 : 64;
    default: return attribute > 0 && attribute < cudaDevAttrMax ? std::optional(0) : std::nullopt;
  }
}

}  // namespace wc::cudart
