// What each thread of a workgroup knows to have happened, at one moment. An access keeps the outlook that it was made
// under, and so can be judged later. Barriers of the whole workgroup are not in here: they end a phase.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "emulator/checks/clock.hpp"
#include "emulator/exec/lane_mask.hpp"

namespace wc::checks {

/// What the threads of a circle have learnt from others, and what they would pass on.
struct Knowledge {
  /// What a fence of theirs has released: a strong store or atomic now hands it to whoever reads the value.
  struct Release {
    Clock clock;
    uint32_t ownTime = 0;  ///< Each thread also releases its own accesses before this time.
    bool operator==(const Release&) const = default;
  };

  // Each includes the one before.
  Clock acquired;
  Clock seenNearby;  ///< Behind flags that the workgroup raised, so that any fence will acquire it.
  Clock seen;        ///< Behind any flag, so that a fence of device scope will.

  Release toWorkgroup, toDevice;

  void see(const Clock& clock, bool nearby, bool acquires);
  void join(const Knowledge& other);
  bool operator==(const Knowledge&) const = default;
};

/// The lanes of one warp that know the same.
struct Circle {
  uint32_t lanes = exec::wholeWarp;
  Knowledge knowledge;
};
using Circles = std::vector<Circle>;

/// How an earlier access stands to a later one.
enum class Tie : uint8_t { none, notAcquired, ordered };

struct Outlook {
  /// `thread` is numbered as in a Clock, and did something at `time`.
  Tie tieTo(uint32_t lane, uint64_t thread, uint32_t time) const;

  uint64_t firstThread = 0;                        ///< Of this workgroup.
  std::array<uint32_t, exec::maxWarps> warpMet{};  ///< When all of a warp's lanes last met.
  Clock common;                                    ///< What all had acquired at the last barrier.
  /// For each warp, or none while nobody has learnt or released anything. Null stands for one empty circle.
  std::vector<std::shared_ptr<const Circles>> warps;
};

}  // namespace wc::checks
