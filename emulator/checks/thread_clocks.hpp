// What each thread of a workgroup knows to have happened, beyond the last barrier of the whole workgroup.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "emulator/checks/vector_clock.hpp"
#include "emulator/exec/lane_mask.hpp"

namespace wc::checks {

/// What a thread has learnt from others, and what it would pass on.
struct ThreadClocks {
  /// What a fence has released: a strong store or atomic now hands it to whoever reads the value.
  struct Release {
    VectorClock clock;
    uint32_t ownTime = 0;  ///< The thread also releases its own accesses before this time.

    bool empty() const { return ownTime == 0 && clock.empty(); }
    bool operator==(const Release&) const = default;
  };

  // Each includes the one before.
  VectorClock acquired;
  VectorClock seenNearby;  ///< Behind flags that the workgroup raised, so that any fence will acquire it.
  VectorClock seen;        ///< Behind any flag, so that a fence of device scope will.
  Release toWorkgroup, toDevice;

  void see(const VectorClock& clock, bool nearby, bool acquires);
  void join(const ThreadClocks& other);
  bool operator==(const ThreadClocks&) const = default;
};

/// The lanes of one warp that know the same.
struct LaneGroup {
  uint32_t lanes = exec::wholeWarp;
  ThreadClocks clocks;
};
using LaneGroups = std::vector<LaneGroup>;

/// Copied before it is changed if an access that is yet to be checked still points to it.
struct WorkgroupClocks {
  /// Always covers all 32 lanes.
  const LaneGroups& groupsOf(uint32_t warp) const;

  std::array<uint32_t, exec::maxWarps> warpMet{};  ///< When all of a warp's lanes last met.
  std::vector<std::shared_ptr<LaneGroups>> warps;  ///< Empty, or null for a warp, while it knows nothing.
};

/// Where a workgroup stands. Time counts its synchronizing events, and a phase lasts from one full barrier to the next.
struct Moment {
  uint32_t workgroup = 0;  ///< Counted from the first that runs.
  uint32_t time = 0, phaseStart = 0;
  std::shared_ptr<WorkgroupClocks> clocks;  ///< Null while no thread knows more than the last barrier told it.

  uint64_t firstThread() const { return uint64_t{workgroup} << workgroupBits; }
};

}  // namespace wc::checks
