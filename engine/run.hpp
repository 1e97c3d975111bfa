// The one way to load a file and run a launch, for the commands, the lessons, the runtime stand-in and the library.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cuda_backend/toolkit.hpp"
#include "emulator/exec/device.hpp"
#include "emulator/ptx/module.hpp"
#include "engine/results/result.hpp"

namespace wc::engine {

struct LoadedFile {
  std::shared_ptr<const ptx::Module> module;
  std::string compilerWarnings;  ///< What nvcc printed.
};

bool isCudaSource(const std::string& path);

/// What ends in .ptx is read as it is, and CUDA source goes through nvcc.
/// Throws InputError for a file that is unreadable or wrong, and MissingError for source without nvcc.
LoadedFile loadFile(const std::string& path, const cuda::CompileOptions& options = {});

/// As loadFileWith, but source is compiled for the GPU's own architecture if this kernel of it needs that.
LoadedFile loadKernel(const std::string& path, const std::string& kernel, const cuda::CompileOptions& options);

struct RunOptions {
  exec::EmulationOptions emulation;
  bool counts = true;
  bool checks = true;                     ///< For races and unwritten reads. Bounds are always checked.
  bool leaks = false;                     ///< Memory that is never freed is a finding.
  std::vector<exec::Analysis*> analyses;  ///< The caller's own, which watch beside those.
  bool buffers = false;                   ///< Global accesses are also counted for each buffer.
  bool predict = true;                    ///< With the counts, an Estimate.
  const counts::GpuModel* gpu = nullptr;  ///< What that is for, if not the default model.
  /// What ptxas says of the kernel. It is asked after the launch, and only for an Estimate.
  std::function<std::optional<cuda::KernelResources>()> resources;
  bool trustsAsync = false;  ///< See checks::Checks.
  std::string kernelName;    ///< As the source has it, if the caller knows: demangling is slow beside a small launch.
};

/// Emulates a launch on a fresh device, in place on its buffers and symbols.
/// Throws InputError if the launch is impossible or the PTX unsupported. A faulty kernel is a finding.
LaunchResult runLaunch(std::shared_ptr<const ptx::Module> module, Launch& launch, const RunOptions& options = {});

/// Likewise on a device that outlives the launch. That is a Launch, or a const DeviceLaunch, whose arguments are there.
template <class AnyLaunch>
LaunchResult runLaunch(exec::Device& device, exec::LoadedModule& module, AnyLaunch& launch,
                       const RunOptions& options = {});

/// What kernels have taken with malloc and not given back, if anything.
std::optional<Finding> leakOfHeap(exec::Device& device);

}  // namespace wc::engine
