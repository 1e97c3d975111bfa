// A program's modules and their kernels: what each needs of the GPU model, and so which launches the model would take.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "counts/gpus/gpu_model.hpp"
#include "cuda_backend/toolkit.hpp"
#include "emulator/exec/device.hpp"
#include "emulator/exec/loaded_module.hpp"

namespace wc::engine {

/// Device code as a program hands it over. It is read only when something in it is first needed.
class Module {
 public:
  /// Gives one text, or several to be linked.
  using Reader = std::function<std::vector<Ptx>()>;

  Module(Reader read, exec::Device& device) : read_(std::move(read)), device_(&device) {}

  /// Throws InputError if the code cannot be read.
  exec::LoadedModule& loaded();
  /// The text that holds a kernel, as ptxas can take it.
  const Ptx& fileOf(const std::string& entry);
  /// For a new device, on which variables start afresh.
  void moveTo(exec::Device& device);

 private:
  Reader read_;
  exec::Device* device_;
  std::shared_ptr<const ptx::Module> syntax_;
  std::vector<Ptx> linkedFiles_;  ///< If `syntax_` joins several.
  exec::LoadedModule* loaded_ = nullptr;
};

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
