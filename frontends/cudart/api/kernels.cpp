// Launches, kernels' attributes and occupancy.
#include <span>

#include "frontends/cudart/kernel_facts.hpp"
#include "frontends/cudart/launch.hpp"

namespace wc::cudart {
namespace {

cudaError_t serveKernel(const void* function, const std::function<void(const KernelFacts&, Runtime&)>& work) {
  return serve(Needs::device, [&](Runtime& runtime) { work(KernelFacts(runtime, function), runtime); });
}

}  // namespace

extern "C" {

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t stream) {
  return launchKernel({function, grid, block, arguments, sharedBytes, stream});
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t sharedBytes, cudaStream_t stream) {
  return launchKernel({function, grid, block, arguments, sharedBytes, stream, true});
}

/// The attributes that are not named here are hints, or concern an overlap that we never have.
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
  if (config == nullptr) return threadErrors().last = cudaErrorInvalidValue;
  LaunchRequest request{function,  config->gridDim,          config->blockDim,
                        arguments, config->dynamicSmemBytes, config->stream};
  for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
    if (attribute.id == cudaLaunchAttributeCooperative) request.cooperative = attribute.val.cooperative != 0;
    if (attribute.id != cudaLaunchAttributeClusterDimension) continue;
    const auto& cluster = attribute.val.clusterDim;
    if (cluster.x * cluster.y * cluster.z > 1) return failMissingCall("cudaLaunchKernelExC with clusters");
  }
  return launchKernel(request);
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* function) {
  return serve(Needs::nothing, [&](Runtime& runtime) {
    require(runtime.registry.findKernel(function) != nullptr, cudaErrorInvalidDeviceFunction);
    output(kernel) = static_cast<cudaKernel_t>(const_cast<void*>(function));
  });
}

cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return serveKernel(function,
                     [&](const KernelFacts& facts, Runtime&) { output(name) = facts.kernel().entry.c_str(); });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return serveKernel(function, [&](const KernelFacts& facts, Runtime&) { output(attributes) = facts.attributes(); });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return serveKernel(function, [&](const KernelFacts& facts, Runtime& runtime) {
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
      const size_t most = runtime.parent.settings().gpu.sharedBytesPerBlock;
      require(value >= 0 && size_t{facts.staticSharedBytes()} + value <= most);
      facts.kernel().dynamicSharedLimit = value;
    } else {
      require(attribute == cudaFuncAttributePreferredSharedMemoryCarveout && value >= -1 && value <= 100);
      facts.kernel().preferredCarveout = value;
    }
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache preference) {
  return serveKernel(function, [&](const KernelFacts&, Runtime&) { require(preference <= cudaFuncCachePreferEqual); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig /*banks*/) {
  return cudaFuncSetCacheConfig(function, cudaFuncCachePreferNone);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int blockThreads,
                                                                   size_t sharedBytes, unsigned flags) {
  return serveKernel(function, [&](const KernelFacts& facts, Runtime&) {
    require(blockThreads > 0 && flags <= cudaOccupancyDisableCachingOverride);
    const bool fits =
        blockThreads <= facts.attributes().maxThreadsPerBlock && sharedBytes <= facts.dynamicSharedLimit();
    output(blocks) = fits ? static_cast<int>(facts.blocksPerMultiprocessor(blockThreads, sharedBytes)) : 0;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int blockThreads,
                                                          size_t sharedBytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, blockThreads, sharedBytes, 0);
}

}  // extern "C"

}  // namespace wc::cudart
