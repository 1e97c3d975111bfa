// A program's modules and their kernels: what each needs of the GPU model, and so which launches the model would take.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "counts/gpus/gpu_model.hpp"
#include "cuda_backend/ptxas.hpp"
#include "emulator/exec/device.hpp"
#include "emulator/exec/loaded_module.hpp"
#include "engine/results/result.hpp"

namespace wc::engine {

/// Device code as a program hands it over. It is read only when something in it is first needed.
class Module {
 public:
  /// Gives one text, or several to be linked.
  using Reader = std::function<std::vector<Ptx>()>;

  Module(Reader read, exec::Device& device) : read_(std::move(read)), device_(&device) {}

  /// Throws InputError if the code cannot be read.
  exec::LoadedModule& loaded();
  const cuda::PtxasReport& askPtxas(const std::string& entry, uint32_t architecture,
                                    const cuda::PtxasPatience& patience);
  bool usesDeviceRuntime() const { return usesDeviceRuntime_; }
  /// For a new device, on which variables start afresh.
  void moveTo(exec::Device& device);
  /// Decodes on first use. Throws InputError.
  const exec::Program& program(const std::string& entry);
  /// The text that holds a kernel, as ptxas can take it.
  const Ptx& fileOf(const std::string& entry);

 private:
  Reader read_;
  exec::Device* device_;
  std::shared_ptr<const ptx::Module> syntax_;
  std::vector<Ptx> linkedFiles_;  ///< If `syntax_` joins several.
  exec::LoadedModule* loaded_ = nullptr;
  bool usesDeviceRuntime_ = false;
  std::map<const std::string*, const exec::Program*> programs_;  ///< By the address of a Kernel's name.
  cuda::Ptxas ptxas_;
};

/// What a block may have unless its kernel opts in to more.
inline uint32_t usualSharedBytes(const counts::GpuModel& gpu) { return std::min(48U << 10, gpu.sharedBytesPerBlock); }

/// For a launch that has run, although the model has too few registers for one of its blocks.
std::optional<Finding> refusalOfFit(const std::string& kernel, const GpuFit& fit);

/// Why registers are unknown although there is a ptxas, if they are.
std::optional<std::string> warningOf(const cuda::PtxasReport& report, const counts::GpuModel& gpu);

/// The first question about its code decodes it, and throws InputError if it uses PTX that we lack.
class Kernel {
 public:
  Kernel(Module& module, std::string entry, const counts::GpuModel& gpu, const cuda::PtxasPatience& patience = {});

  Module& module() const { return module_; }
  const std::string& entry() const { return entry_; }
  const std::string& name() const { return name_; }
  const ptx::Function& syntax() const;
  const exec::Program& program() const;
  uint32_t staticSharedBytes() const;
  /// Of its own frame, with what ptxas spills.
  uint32_t localBytes();

  uint32_t dynamicSharedLimit() const;
  /// Opts in to more than the usual, or with nothing returns to that.
  void setDynamicSharedLimit(std::optional<uint32_t> bytes);

  /// A framework knows its kernels by other names than the PTX's, and may have asked a ptxas of its own.
  void describe(std::string name, const std::optional<cuda::KernelResources>& resources);
  Variant variant;

  /// The share of an SM's shared memory that it prefers, in percent, or -1.
  int preferredCarveout = -1;

  /// What ptxas says, if it is installed. The first call takes as long as compiling the kernel.
  const cuda::PtxasReport& ptxasReport();
  const std::optional<cuda::KernelResources>& resources() { return ptxasReport().resources; }
  uint32_t registers() { return resources() ? resources()->registers : 0; }
  uint32_t mostThreadsPerBlock();
  uint32_t blocksPerMultiprocessor(uint32_t blockThreads, uint64_t dynamicSharedBytes);

  /// Why a GPU would not start such a launch.
  std::optional<cause::RefusedLaunch> refusalOf(const Geometry& geometry, bool cooperative);

 private:
  uint32_t threadsAllowedByRegisters();
  std::optional<cause::RefusedLaunch> findRefusal(const Geometry& geometry, bool cooperative);

  Module& module_;
  const counts::GpuModel& gpu_;
  std::string entry_, name_;
  std::optional<uint32_t> dynamicSharedLimit_;
  std::optional<Geometry> admitted_;  ///< The latest that was, since most launches are like the one before.
  cuda::PtxasPatience patience_;
  const cuda::PtxasReport* ptxasReport_ = nullptr;  ///< The module's, or `described_`.
  std::shared_ptr<const cuda::PtxasReport> described_;
};

}  // namespace wc::engine
