// All that the workers of one launch share. Only `stopping`, and the heap in a launch with one worker, ever change.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "emulator/exec/device.hpp"
#include "emulator/exec/loaded_module.hpp"
#include "emulator/exec/program/program.hpp"
#include "emulator/exec/simd/lane_loops.hpp"

namespace wc::exec {

/// What a kernel's address means.
struct Target {
  isa::Space space = isa::Space::global;  ///< Never generic.
  uint64_t address = 0;                   ///< Within that space.
  uint32_t peer = isa::none;              ///< The rank that a shared address names, if it names one.
};

struct LaunchPlan {
  /// Throws InputError if a GPU would refuse the launch.
  LaunchPlan(Device& host, LoadedModule& loaded, const DeviceLaunch& launch, const EmulationOptions& chosen);

  Target targetOf(isa::Space space, uint64_t address) const;
  /// The region that holds the target's first byte, or null. Local memory has none.
  const Region* regionAt(Target target) const;
  /// The region that a stray address most likely belongs to, or null.
  const Region* regionNear(Target target) const;

  bool isInterrupted() const { return options.interrupt != nullptr && *options.interrupt; }
  bool isOutOfTime() const { return isInterrupted() || (deadline && std::chrono::steady_clock::now() > *deadline); }

  Device& device;
  const LoadedModule& module;
  const EmulationOptions& options;
  const Program& program;
  const LaneLoops& loops;

  Geometry geometry;  ///< With the cluster that the kernel asks for.
  uint32_t clusterBlocks = 1;
  uint64_t environment;
  WorkgroupRange workgroups;
  bool signals = false;  ///< Workgroups take turns on one worker.
  uint32_t workers = 1;
  bool canRestart = false;  ///< It can be undone, and an observer may have a reason.
  uint32_t laneCount = 0;
  uint32_t rowLanes = 0;  ///< laneCount in whole warps.

  Bytes parameterBytes;
  Region parameters;
  std::vector<Region> sharedVariables;
  uint32_t sharedBytes = 0;

  std::optional<std::chrono::steady_clock::time_point> deadline;
  mutable std::atomic<bool> stopping = false;
};

}  // namespace wc::exec
