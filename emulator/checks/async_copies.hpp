// A workgroup's cp.async copies. One may happen at any moment from its issue to the wait that covers it, so until then
// it races with every thread, its own included, and no barrier orders it. Bulk groups and wgmma groups end in the same
// way.
#pragma once

#include <deque>
#include <vector>

#include "emulator/checks/vector_clock.hpp"
#include "emulator/exec/lane_mask.hpp"

namespace wc::checks {

class AsyncCopies {
 public:
  static constexpr uint32_t notYet = UINT32_MAX;

  /// Lanes part company only where they commit or wait apart.
  struct Part {
    exec::LaneMask lanes;
    uint32_t commits = 0;           ///< Since its issue.
    uint32_t landedAt = notYet;     ///< When its thread saw it done.
    uint32_t signalledAt = notYet;  ///< When it was tied to an mbarrier, which alone then tells that it is done.
  };

  struct Copy {
    uint32_t issuedAt = 0;
    std::vector<Part> parts;
  };

  void clear() {
    if (empty()) return;
    copies_.clear();
    forgottenBefore_ = 0;
    firstInFlight_ = firstUnsignalled_ = 0;
  }
  bool empty() const { return copies_.empty() && forgottenBefore_ == 0; }
  bool anyInFlight() const { return firstInFlight_ < copies_.size(); }
  /// Null for one that was forgotten.
  const Copy* issuedAt(uint32_t time) const;
  /// Likewise, the part of it that has this lane.
  const Part* partOf(uint32_t time, uint32_t lane) const;

  /// Whether one was asked for that had to make room before a barrier told everyone of it.
  bool wasForgetful() const { return wasForgetful_; }

  void issue(const exec::LaneMask& lanes, uint32_t time);
  void commit(const exec::LaneMask& lanes);
  /// Lands all but the newest `pendingGroups` committed groups of these lanes.
  void wait(const exec::LaneMask& lanes, uint32_t pendingGroups, uint32_t time);
  void signal(const exec::LaneMask& lanes, uint32_t time);
  /// At a full barrier, which tells everyone of the signals that anyone has acquired.
  void landAcquired(const VectorClock& acquired, uint64_t firstThread, uint32_t time);
  /// Those that landed before a full barrier are of no more interest.
  void forgetLanded();

 private:
  /// Calls `change` on the parts in flight that `chosen` accepts, split so that only `lanes` change.
  template <class Chosen, class Change>
  void changeParts(size_t first, const exec::LaneMask& lanes, Chosen&& chosen, Change&& change);

  std::deque<Copy> copies_;
  size_t firstInFlight_ = 0, firstUnsignalled_ = 0;
  uint32_t forgottenBefore_ = 0;
  mutable bool wasForgetful_ = false;
};

}  // namespace wc::checks
