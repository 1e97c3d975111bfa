// Launches, kernels' attributes and occupancy.
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

std::vector<Scalar> argumentsOf(const ptx::Function& kernel, void** values) {
  require(values != nullptr || kernel.parameters.empty());
  std::vector<Scalar> arguments;
  arguments.reserve(kernel.parameters.size());
  for (const uint32_t parameter : kernel.parameters) {
    const auto* value = static_cast<const std::byte*>(*values++);
    arguments.push_back({{value, value + kernel.variables[parameter].bytes}});
  }
  return arguments;
}

/// Fails only if the launch is refused. A fault in the kernel shows at the next synchronization.
cudaError_t serveLaunch(const cudaLaunchConfig_t& config, const void* function, void** arguments, bool cooperative) {
  const dim3 &grid = config.gridDim, &block = config.blockDim;
  const auto sharedBytes = static_cast<uint32_t>(std::min<size_t>(config.dynamicSmemBytes, UINT32_MAX));
  return serve(Needs::device, [&](Runtime& runtime) {
    engine::command::Launch launch{.geometry = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, sharedBytes},
                                   .cooperative = cooperative};
    if (runtime.registry.functions.contains(function)) {
      launch.kernel = runtime.registry.function(function).kernel;
      launch.arguments = argumentsOf(launch.kernel->syntax(), arguments);
    }
    runtime.device.submit(handleOf(config.stream), std::move(launch));
  });
}

cudaError_t serveKernel(const void* function, const std::function<void(engine::Kernel&, Runtime&)>& work) {
  return serve(Needs::device, [&](Runtime& runtime) { work(*runtime.registry.function(function).kernel, runtime); });
}

}  // namespace

extern "C" {

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t stream) {
  return serveLaunch({grid, block, sharedBytes, stream}, function, arguments, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t sharedBytes, cudaStream_t stream) {
  return serveLaunch({grid, block, sharedBytes, stream}, function, arguments, true);
}

/// The attributes that are not named here are hints, or concern an overlap that we never have.
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
  if (config == nullptr) return threadErrors().last = cudaErrorInvalidValue;
  bool cooperative = false;
  for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
    if (attribute.id == cudaLaunchAttributeCooperative) cooperative = attribute.val.cooperative != 0;
    if (attribute.id != cudaLaunchAttributeClusterDimension) continue;
    const auto& cluster = attribute.val.clusterDim;
    if (cluster.x * cluster.y * cluster.z > 1) return failMissingCall("cudaLaunchKernelExC with clusters");
  }
  return serveLaunch(*config, function, arguments, cooperative);
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* function) {
  return serve(Needs::nothing, [&](Runtime& runtime) {
    runtime.registry.function(function);
    output(kernel) = static_cast<cudaKernel_t>(const_cast<void*>(function));
  });
}

cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return serveKernel(function, [&](engine::Kernel& kernel, Runtime&) { output(name) = kernel.entry().c_str(); });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return serveKernel(function, [&](engine::Kernel& kernel, Runtime& runtime) {
    cudaFuncAttributes& found = output(attributes) = {};
    found.maxThreadsPerBlock = static_cast<int>(kernel.mostThreadsPerBlock());
    found.numRegs = static_cast<int>(kernel.registers());
    found.sharedSizeBytes = kernel.staticSharedBytes();
    found.maxDynamicSharedSizeBytes = static_cast<int>(kernel.dynamicSharedLimit());
    found.preferredShmemCarveout = runtime.registry.function(function).preferredCarveout;
    found.ptxVersion = static_cast<int>(kernel.module().loaded().syntax().target);
    found.binaryVersion = static_cast<int>(runtime.device.gpu().computeCapability);
    for (const exec::Region& constant : kernel.module().loaded().constants()) found.constSizeBytes += constant.bytes;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return serveKernel(function, [&](engine::Kernel& kernel, Runtime& runtime) {
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
      require(value >= 0);
      kernel.setDynamicSharedLimit(value);
    } else {
      require(attribute == cudaFuncAttributePreferredSharedMemoryCarveout && value >= -1 && value <= 100);
      runtime.registry.function(function).preferredCarveout = value;
    }
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache preference) {
  return serveKernel(function, [&](engine::Kernel&, Runtime&) { require(preference <= cudaFuncCachePreferEqual); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig /*banks*/) {
  return cudaFuncSetCacheConfig(function, cudaFuncCachePreferNone);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int blockThreads,
                                                                   size_t sharedBytes, unsigned flags) {
  return serveKernel(function, [&](engine::Kernel& kernel, Runtime&) {
    require(blockThreads > 0 && flags <= cudaOccupancyDisableCachingOverride);
    const bool fits =
        blockThreads <= static_cast<int>(kernel.mostThreadsPerBlock()) && sharedBytes <= kernel.dynamicSharedLimit();
    output(blocks) = fits ? static_cast<int>(kernel.blocksPerMultiprocessor(blockThreads, sharedBytes)) : 0;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int blockThreads,
                                                          size_t sharedBytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, blockThreads, sharedBytes, 0);
}

}  // extern "C"

}  // namespace wc::cudart
