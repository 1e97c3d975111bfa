// Launches, kernels' attributes and occupancy.
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "emulator/exec/program/program.hpp"
#include "frontends/cudart/commands.hpp"

namespace wc::cudart {
namespace {

/// The buffer that a list of `extra` options names: pairs of a key and a value, up to a null key.
std::span<const std::byte> packedArguments(void** extra) {
  constexpr uint64_t bufferKey = 1, sizeKey = 2;
  const std::byte* buffer = nullptr;
  size_t bytes = 0;
  for (; extra != nullptr && extra[0] != nullptr; extra += 2) {
    require(addressOf(extra[0]) <= sizeKey && extra[1] != nullptr);
    if (addressOf(extra[0]) == bufferKey) buffer = static_cast<const std::byte*>(extra[1]);
    if (addressOf(extra[0]) == sizeKey) bytes = *static_cast<const size_t*>(extra[1]);
  }
  return {buffer, buffer != nullptr ? bytes : 0};
}

uint64_t parameterBytes(const engine::Kernel& kernel, size_t index) {
  return kernel.syntax().variables[kernel.syntax().parameters[index]].bytes;
}

cudaError_t serveKernel(const void* function, const std::function<void(engine::Kernel&, Runtime&)>& work) {
  return serve(Needs::device, [&](Runtime& runtime) { work(runtime.registry.function(function), runtime); });
}

}  // namespace

Geometry geometryOf(dim3 grid, dim3 block, size_t sharedBytes) {
  return {{grid.x, grid.y, grid.z},
          {block.x, block.y, block.z},
          static_cast<uint32_t>(std::min<size_t>(sharedBytes, UINT32_MAX))};
}

engine::command::Launch launchCommand(Runtime& runtime, const void* function, const Geometry& geometry,
                                      void** arguments, void** extra) {
  const auto found = runtime.registry.functions.find(function);
  if (found == runtime.registry.functions.end()) return {.geometry = geometry};
  engine::command::Launch launch{found->second, geometry};
  const std::vector<uint32_t>& offsets = launch.kernel->program().parameterOffsets;
  const std::span<const std::byte> packed = packedArguments(extra);
  require(arguments == nullptr || extra == nullptr);
  launch.arguments.reserve(offsets.size());
  for (size_t index = 0; index < offsets.size(); ++index) {
    const uint64_t bytes = parameterBytes(*launch.kernel, index);
    require(arguments != nullptr ? arguments[index] != nullptr : offsets[index] + bytes <= packed.size());
    const auto* value =
        arguments != nullptr ? static_cast<const std::byte*>(arguments[index]) : &packed[offsets[index]];
    launch.arguments.push_back({{value, value + bytes}});
  }
  return launch;
}

/// Fails only if the launch is refused. A fault in the kernel shows at the next synchronization. The attributes that
/// are not named here are hints, or concern an overlap that we never have.
cudaError_t serveLaunch(const cudaLaunchConfig_t& config, const void* function, void** arguments, void** extra,
                        bool cooperative) {
  Geometry geometry = geometryOf(config.gridDim, config.blockDim, config.dynamicSmemBytes);
  for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    if (attribute.id == cudaLaunchAttributeCooperative) cooperative = attribute.val.cooperative != 0;
    if (attribute.id != cudaLaunchAttributeClusterDimension) continue;
    const auto& cluster = attribute.val.clusterDim;
    if (cluster.x != 0 || cluster.y != 0 || cluster.z != 0) geometry.cluster = Dim3{cluster.x, cluster.y, cluster.z};
  }
  return serve(Needs::device, [&](Runtime& runtime) {
    engine::Command command = launchCommand(runtime, function, geometry, arguments, extra);
    auto& launch = std::get<engine::command::Launch>(command);
    launch.cooperative = cooperative;
    try {
      runtime.device.submit(handleOf(config.stream), command);
    } catch (const engine::Failure& failure) {
      const bool isOldRuntime = runtime.version < CUDART_VERSION && threadState().outerCall == nullptr;
      require(!isOldRuntime || failure.status != engine::Status::invalidValue ||
                  geometry.dynamicSharedBytes > launch.kernel->dynamicSharedLimit(),
              cudaErrorInvalidConfiguration);
      throw;
    }
  });
}

extern "C" {

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t stream) {
  return serveLaunch({grid, block, sharedBytes, stream}, function, arguments, nullptr, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t sharedBytes, cudaStream_t stream) {
  return serveLaunch({grid, block, sharedBytes, stream}, function, arguments, nullptr, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
  return config != nullptr ? serveLaunch(*config, function, arguments, nullptr, false)
                           : failWith(cudaErrorInvalidValue);
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* symbol) {
  return cudaGetKernel(reinterpret_cast<cudaKernel_t*>(function), symbol);
}

cudaError_t cudaFuncGetParamInfo(const void* function, size_t index, size_t* offset, size_t* bytes) {
  return serveKernel(function, [&](engine::Kernel& kernel, Runtime&) {
    require(index < kernel.syntax().parameters.size());
    output(offset) = kernel.program().parameterOffsets[index];
    if (bytes != nullptr) *bytes = parameterBytes(kernel, index);
  });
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
    found.preferredShmemCarveout = kernel.preferredCarveout;
    found.localSizeBytes = kernel.localBytes();
    found.ptxVersion = static_cast<int>(kernel.module().loaded().syntax().target);
    found.binaryVersion = static_cast<int>(runtime.device.gpu().computeCapability);
    for (const exec::Region& constant : kernel.module().loaded().constants()) found.constSizeBytes += constant.bytes;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return serveKernel(function, [&](engine::Kernel& kernel, Runtime&) {
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
      require(value >= 0);
      kernel.setDynamicSharedLimit(value);
    } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
      require(value >= -1 && value <= 100);
      kernel.preferredCarveout = value;
    } else {
      require(attribute == cudaFuncAttributeNonPortableClusterSizeAllowed ||
              attribute == cudaFuncAttributeClusterSchedulingPolicyPreference);
    }
  });
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute, int value, int device) {
  return device == 0 ? cudaFuncSetAttribute(kernel, attribute, value) : failWith(cudaErrorInvalidDevice);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* function, int blocks,
                                                      int blockThreads) {
  return serveKernel(function, [&](engine::Kernel& kernel, Runtime& runtime) {
    const auto fits = [&](size_t dynamic) {
      return static_cast<int>(kernel.blocksPerMultiprocessor(blockThreads, dynamic)) >= blocks;
    };
    require(blocks > 0 && blockThreads > 0 && fits(0));
    const size_t unit = runtime.device.gpu().sharedUnit;
    size_t& most = output(bytes) = kernel.dynamicSharedLimit();
    while (!fits(most)) most -= std::min(most, (most + kernel.staticSharedBytes() - 1) % unit + 1);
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
