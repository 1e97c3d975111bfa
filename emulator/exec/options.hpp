// How to emulate a launch, and what came of it.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/launch/finding.hpp"
#include "emulator/launch/limits.hpp"

namespace wc::exec {

enum class SimdLevel : uint8_t { portable, avx2, avx512 };

/// The levels that this build has and this CPU runs, best last.
std::vector<SimdLevel> supportedSimdLevels();
std::string_view nameOf(SimdLevel level);

/// The order of a workgroup's warps between barriers.
struct Schedule {
  enum class Kind : uint8_t {
    lockstep,  ///< All together.
    forward,   ///< One at a time, lowest first.
    reverse,
    random,
    stale,  ///< Lockstep, but a shared store lands only at the next barrier, even for its writer.
  };

  Kind kind = Kind::lockstep;
  uint64_t seed = 0;
};

/// As --schedule takes it: "lockstep", "random:7".
std::string nameOf(const Schedule& schedule);

struct WorkgroupRange {
  uint64_t first = 0, count = 0;
};

struct EmulationOptions {
  uint32_t threads = 0;  ///< 0 for every core.
  Schedule schedule;
  bool referencePath = false;     ///< Keep every register dense and use no vector loop.
  std::optional<SimdLevel> simd;  ///< The best that the CPU has, if not given.
  bool roundFmaTwice = false;     ///< Run fma.rn.f32 as a rounded product and a rounded sum.
  bool anyOrder =
      false;  ///< Workgroups that only take tickets may run on all cores, and so get other tickets each time.
  std::optional<WorkgroupRange> workgroups;
  std::optional<double> timeoutSeconds;
  const std::atomic<bool>* interrupt = nullptr;  ///< Once true, the launch stops as if its time were up.
  Limits limits;
  uint64_t recursionBytes = UINT64_MAX;  ///< The stack that a thread has for calls that recurse.
  /// Asked before a kernel that waits for memory is called deadlocked, and told whether it has moved since it last
  /// asked. The callee may let others use the device meanwhile, and gives true for the threads to look again.
  std::function<bool(bool hasMoved)> stalled;
  /// Called on the launching thread, about ten times a second.
  std::function<void(uint64_t workgroupsDone, uint64_t workgroupCount)> progress;
  /// Takes each function after each pass, if this launch is the one that decodes the kernel.
  std::function<void(std::string_view text)> dumpIr;
  bool fuse = false;  ///< Round as the normal build does, which contracts a multiply and an add.
};

struct Emulation {
  std::vector<Finding> findings;
  std::string printed;  ///< What the kernel's printf wrote, in workgroup order.
  double seconds = 0;   ///< Wall time of the launch alone.
  uint64_t workgroups = 0;
  uint32_t staticSharedBytes = 0;
};

}  // namespace wc::exec
