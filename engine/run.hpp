// The one way to run a launch, for the commands, the lessons, the runtime stand-in and the public library.
#pragma once

#include <memory>
#include <vector>

#include "cuda_backend/gpu.hpp"
#include "emulator/exec/device.hpp"
#include "engine/results/result.hpp"

namespace wc::engine {

struct RunOptions {
  exec::EmulationOptions emulation;
  bool counts = true;
  bool checks = true;                     ///< For races and unwritten reads. Bounds are always checked.
  std::vector<exec::Analysis*> analyses;  ///< The caller's own, which watch beside those.
};

/// Emulates a launch on a fresh device, in place on its buffers and symbols.
/// Throws InputError if the launch is impossible or the PTX unsupported. A faulty kernel is a finding.
LaunchResult runLaunch(std::shared_ptr<const ptx::Module> module, Launch& launch, const RunOptions& options = {});

/// Likewise on a device that outlives the launch and already holds the arguments.
LaunchResult runLaunch(exec::Device& device, exec::LoadedModule& module, const exec::DeviceLaunch& launch,
                       const RunOptions& options = {});

/// Runs the launch on a real GPU instead, also in place. Throws as Gpu does.
DeviceResult runLaunch(cuda::Gpu& gpu, const Ptx& ptx, Launch& launch, const cuda::MeasureOptions& options = {});

}  // namespace wc::engine
