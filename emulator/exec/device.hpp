// The emulated GPU. It owns allocations, modules and worker threads, and outlives launches.
// One host thread uses a Device at a time; separate Devices share nothing.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "emulator/exec/global_memory.hpp"
#include "emulator/exec/observer.hpp"
#include "emulator/exec/options.hpp"
#include "emulator/ptx/module.hpp"

namespace wc::exec {

class LoadedModule;
class PatternStores;
class WorkerPool;

/// A launch whose arguments are already on the device.
struct DeviceLaunch {
  std::string_view kernel;
  Geometry geometry;
  std::vector<Scalar> arguments;
  uint64_t environment = 0;  ///< %envreg1 is its high half and %envreg2 its low half.
};

/// What kernels have taken with malloc.
struct DeviceHeap {
  uint64_t bytesLeft = uint64_t{8} << 20;  ///< CUDA's default.
  std::set<uint64_t> addresses;
};

class Device {
 public:
  Device();
  ~Device();

  GlobalMemory& memory() { return memory_; }
  DeviceHeap& heap() { return heap_; }
  /// The environment of a launch that may call grid.sync(), made ready for one more.
  uint64_t gridBarrier();

  /// Gives the module's __device__ and __constant__ variables their place and first values.
  LoadedModule& load(std::shared_ptr<const ptx::Module> module);

  /// Throws InputError if the launch is impossible or the kernel uses PTX that we lack. A faulty kernel is a finding.
  Emulation launch(LoadedModule& module, const DeviceLaunch& launch, const EmulationOptions& options,
                   std::span<Analysis* const> analyses);
  /// Likewise in place on the launch's buffers and symbols, which are on the device only meanwhile.
  Emulation launch(LoadedModule& module, Launch& launch, const EmulationOptions& options,
                   std::span<Analysis* const> analyses);

 private:
  GlobalMemory memory_;
  DeviceHeap heap_;
  Region* gridBarrier_ = nullptr;
  std::vector<std::unique_ptr<LoadedModule>> modules_;
  std::unique_ptr<WorkerPool> pool_;
  std::unique_ptr<PatternStores> patterns_;
};

/// Gives the launch's buffers device addresses, in place. Its symbols are left to the caller.
DeviceLaunch attachArguments(GlobalMemory& memory, Launch& launch);

/// Runs one such launch on a fresh Device.
Emulation emulate(std::shared_ptr<const ptx::Module> module, Launch& launch, const EmulationOptions& options = {},
                  std::span<Analysis* const> analyses = {});

}  // namespace wc::exec
