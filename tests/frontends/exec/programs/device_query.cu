// What the device says of itself, by its properties and by its attributes.
#include "check.cuh"

#define BOTH(property, attribute)                                   \
  CHECK(cudaDeviceGetAttribute(&value, cudaDevAttr##attribute, 0)); \
  agree = agree && value == static_cast<int>(properties.property);  \
  std::printf("%s %d\n", #property, value)

__global__ void idle() {}

int main() {
  cudaDeviceProp properties;
  CHECK(cudaGetDeviceProperties(&properties, 0));
  int value;
  bool agree = true;
  BOTH(major, ComputeCapabilityMajor);
  BOTH(minor, ComputeCapabilityMinor);
  BOTH(multiProcessorCount, MultiProcessorCount);
  BOTH(warpSize, WarpSize);
  BOTH(maxThreadsPerBlock, MaxThreadsPerBlock);
  BOTH(maxThreadsDim[2], MaxBlockDimZ);
  BOTH(maxGridSize[0], MaxGridDimX);
  BOTH(maxGridSize[1], MaxGridDimY);
  BOTH(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor);
  BOTH(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor);
  BOTH(regsPerBlock, MaxRegistersPerBlock);
  BOTH(regsPerMultiprocessor, MaxRegistersPerMultiprocessor);
  BOTH(sharedMemPerBlock, MaxSharedMemoryPerBlock);
  BOTH(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin);
  BOTH(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor);
  BOTH(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock);
  BOTH(totalConstMem, TotalConstantMemory);
  BOTH(l2CacheSize, L2CacheSize);
  BOTH(memPitch, MaxPitch);
  BOTH(managedMemory, ManagedMemory);
  BOTH(concurrentManagedAccess, ConcurrentManagedAccess);
  BOTH(unifiedAddressing, UnifiedAddressing);
  BOTH(canMapHostMemory, CanMapHostMemory);
  BOTH(memoryPoolsSupported, MemoryPoolsSupported);
  BOTH(integrated, Integrated);
  CHECK(cudaDeviceGetAttribute(&value, cudaDevAttrComputeMode, 0));
  std::printf("computeMode %d\n", value);

  int grid, block;
  CHECK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, idle));
  std::printf("best launch: %d blocks of %d\n", grid, block);

  size_t stack, printfBytes, heap, before, after, total;
  void* memory;
  CHECK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  CHECK(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize));
  CHECK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
  CHECK(cudaDeviceGetLimit(&printfBytes, cudaLimitPrintfFifoSize));
  std::printf("heap %zu, stack %zu\n", heap, stack);
  CHECK(cudaMemGetInfo(&before, &total));
  CHECK(cudaMalloc(&memory, 64 << 20));
  CHECK(cudaMemGetInfo(&after, &total));
  std::printf("allocating took %zu MB\n", (before - after) >> 20);
  return verdict(agree && printfBytes > 0 && total == properties.totalGlobalMem);
}
