#include "frontends/cudart/kernel_facts.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "counts/gpus/occupancy.hpp"
#include "emulator/exec/launch_bounds.hpp"
#include "emulator/exec/loaded_module.hpp"
#include "emulator/exec/program/program.hpp"
#include "frontends/cudart/gpu_properties.hpp"

namespace wc::cudart {
namespace {

Kernel& registeredKernel(Runtime& runtime, const void* hostFunction) {
  Kernel* kernel = runtime.registry.findKernel(hostFunction);
  require(kernel != nullptr, cudaErrorInvalidDeviceFunction);
  return *kernel;
}

}  // namespace

KernelFacts::KernelFacts(Runtime& runtime, const void* hostFunction)
    : gpu_(runtime.parent.settings().gpu),
      kernel_(registeredKernel(runtime, hostFunction)),
      module_(runtime.registry.load(*kernel_.binary, runtime.context().device)) {}

const ptx::Function& KernelFacts::syntax() const {
  return module_.syntax().functions[module_.program(kernel_.entry).kernel];
}

uint32_t KernelFacts::staticSharedBytes() const {
  return static_cast<uint32_t>(module_.program(kernel_.entry).staticSharedBytes);
}

uint32_t KernelFacts::dynamicSharedLimit() const {
  const auto usual = static_cast<uint32_t>(propertiesOf(gpu_).sharedMemPerBlock);
  return kernel_.dynamicSharedLimit.value_or(usual - std::min(usual, staticSharedBytes()));
}

const std::optional<cuda::KernelResources>& KernelFacts::resources() const {
  if (!std::exchange(kernel_.askedPtxas, true)) {
    kernel_.resources =
        cuda::kernelResources(kernel_.binary->fileOf(kernel_.entry), kernel_.entry, gpu_.computeCapability);
  }
  return kernel_.resources;
}

uint32_t KernelFacts::blocksPerMultiprocessor(uint32_t blockThreads, uint64_t dynamicSharedBytes) const {
  counts::BlockNeeds needs{.threads = blockThreads, .sharedBytes = staticSharedBytes() + dynamicSharedBytes};
  if (registers() != 0) needs.registers = registers();
  return counts::occupancyOf(needs, gpu_).blocksPerSm;
}

uint32_t KernelFacts::threadsAllowedByRegisters() const {
  uint32_t threads = gpu_.threadsPerBlock;
  while (threads > lanesPerWarp && blocksPerMultiprocessor(threads, 0) == 0) threads -= lanesPerWarp;
  return threads;
}

cudaFuncAttributes KernelFacts::attributes() const {
  cudaFuncAttributes attributes{};
  const auto& bounds = syntax().requiredThreads ? syntax().requiredThreads : syntax().maxThreads;
  attributes.maxThreadsPerBlock =
      static_cast<int>(std::min<uint64_t>(threadsAllowedByRegisters(), bounds ? bounds->volume() : UINT64_MAX));
  attributes.numRegs = static_cast<int>(registers());
  attributes.sharedSizeBytes = staticSharedBytes();
  attributes.maxDynamicSharedSizeBytes = static_cast<int>(dynamicSharedLimit());
  attributes.preferredShmemCarveout = kernel_.preferredCarveout;
  attributes.ptxVersion = static_cast<int>(module_.syntax().target);
  attributes.binaryVersion = static_cast<int>(gpu_.computeCapability);
  for (const exec::Region& constant : module_.constants()) attributes.constSizeBytes += constant.bytes;
  return attributes;
}

// The statuses are those that CUDA 13 gives. Earlier runtimes said cudaErrorInvalidConfiguration for most.
std::optional<Refusal> KernelFacts::refusalOf(const Geometry& geometry, bool cooperative) const {
  const uint32_t staticShared = staticSharedBytes();
  try {
    checkGeometry(geometry, staticShared, gpu_.limits());
    exec::checkLaunchBounds(syntax(), geometry.block);
  } catch (const InputError& error) {
    return Refusal{cudaErrorInvalidValue, error.what()};
  }
  if (geometry.dynamicSharedBytes > dynamicSharedLimit()) {
    return Refusal{cudaErrorInvalidValue,
                   fmt::format("it asks for {} of dynamic shared memory, but may have {} until cudaFuncSetAttribute "
                               "allows more",
                               counted(geometry.dynamicSharedBytes, "byte"), grouped(dynamicSharedLimit()))};
  }
  const auto threads = static_cast<uint32_t>(geometry.block.volume());
  // ptxas is slow, and need not be asked about a block that fits whatever it says.
  if (!cooperative && counts::occupancyOf({threads, gpu_.registersPerThread}, gpu_).blocksPerSm > 0)
    return std::nullopt;
  const uint64_t resident =
      uint64_t{blocksPerMultiprocessor(threads, geometry.dynamicSharedBytes)} * gpu_.multiprocessors;
  if (resident == 0) {
    return Refusal{cudaErrorLaunchOutOfResources,
                   fmt::format("with {} registers a thread, a block may have {} threads, not {}", registers(),
                               threadsAllowedByRegisters(), threads)};
  }
  if (cooperative && geometry.grid.volume() > resident) {
    return Refusal{cudaErrorCooperativeLaunchTooLarge,
                   fmt::format("a cooperative grid must be resident at once, and {} of its {} blocks fit",
                               grouped(resident), grouped(geometry.grid.volume()))};
  }
  return std::nullopt;
}

}  // namespace wc::cudart
