// What a kernel needs of the GPU model, and so which launches of it the model would take.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {

/// Why a GPU would not start a launch.
struct Refusal {
  cudaError_t status;
  std::string reason;
};

class KernelFacts {
 public:
  /// Fails if the address is no kernel's.
  KernelFacts(Runtime& runtime, const void* hostFunction);

  Kernel& kernel() const { return kernel_; }
  exec::LoadedModule& module() const { return module_; }
  const ptx::Function& syntax() const;

  /// What ptxas says, if it is installed. The first call takes as long as compiling the kernel.
  const std::optional<cuda::KernelResources>& resources() const;
  uint32_t staticSharedBytes() const;
  uint32_t dynamicSharedLimit() const;
  uint32_t blocksPerMultiprocessor(uint32_t blockThreads, uint64_t dynamicSharedBytes) const;
  cudaFuncAttributes attributes() const;

  std::optional<Refusal> refusalOf(const Geometry& geometry, bool cooperative) const;

 private:
  uint32_t registers() const { return resources() ? resources()->registers : 0; }
  uint32_t threadsAllowedByRegisters() const;

  const counts::GpuModel& gpu_;
  Kernel& kernel_;
  exec::LoadedModule& module_;
};

}  // namespace wc::cudart
