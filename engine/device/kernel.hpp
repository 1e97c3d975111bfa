// A kernel of a module: what it needs of the GPU model, and so which launches of it the model would take.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "counts/gpus/gpu_model.hpp"
#include "cuda_backend/toolkit.hpp"
#include "engine/device/module.hpp"

namespace wc::engine {

/// What a block may have unless its kernel opts in to more.
inline uint32_t usualSharedBytes(const counts::GpuModel& gpu) { return std::min(48U << 10, gpu.sharedBytesPerBlock); }

/// The first question about its code decodes it, and throws InputError if it uses PTX that we lack.
class Kernel {
 public:
  Kernel(Module& module, std::string entry, const counts::GpuModel& gpu);

  Module& module() const { return module_; }
  const std::string& entry() const { return entry_; }
  const std::string& name() const { return name_; }
  const ptx::Function& syntax() const;
  uint32_t staticSharedBytes() const;

  uint32_t dynamicSharedLimit() const;
  /// Opts in to more than the usual, or with nothing returns to that.
  void setDynamicSharedLimit(std::optional<uint32_t> bytes);

  /// What ptxas says, if it is installed. The first call takes as long as compiling the kernel.
  const std::optional<cuda::KernelResources>& resources();
  uint32_t registers() { return resources() ? resources()->registers : 0; }
  uint32_t mostThreadsPerBlock();
  uint32_t blocksPerMultiprocessor(uint32_t blockThreads, uint64_t dynamicSharedBytes);

  /// Why a GPU would not start such a launch.
  std::optional<cause::RefusedLaunch> refusalOf(const Geometry& geometry, bool cooperative);

 private:
  uint32_t threadsAllowedByRegisters();

  Module& module_;
  const counts::GpuModel& gpu_;
  std::string entry_, name_;
  std::optional<uint32_t> dynamicSharedLimit_;
  bool askedPtxas_ = false;
  std::optional<cuda::KernelResources> resources_;
};

}  // namespace wc::engine
