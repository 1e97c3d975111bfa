// Happens-before for one workgroup: turns barriers, fences and flags into an Outlook.
//
// Time counts the workgroup's synchronizing events. An access at time t is known to whoever has a later time than t for
// its thread. Barriers of whole workgroups and whole warps only note the time; clocks come in with anything finer.
//
// More lenient than the manual in one way: a barrier passes on the half of a release or acquire pattern that one thread
// has done, for another to finish. `store; __threadfence(); __syncthreads();` and then one thread's atomic is how
// everybody writes it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "emulator/checks/flags.hpp"
#include "emulator/checks/outlook.hpp"
#include "emulator/exec/observer.hpp"

namespace wc::checks {

class Ordering {
 public:
  /// `deviceFlags` is null unless workgroups can order each other's accesses.
  Ordering(const exec::LaunchView& launch, Flags* deviceFlags);

  void beginWorkgroup(uint64_t workgroup);

  uint32_t now() const { return now_; }
  uint32_t phaseStart() const { return phaseStart_; }
  bool hasFenced() const { return hasFenced_; }
  /// Null while no thread knows more than the last barrier told it.
  const std::shared_ptr<Outlook>& outlook() const { return outlook_; }
  /// A hash of all the synchronization in this phase so far. Equal signatures mean equal order within the workgroup.
  uint64_t signature() const { return signature_; }

  /// Marks an event that orders something, and returns the time after it.
  uint32_t tick(const exec::Synchronization& event);

  void meetAll();
  void meetInWarps(const exec::Synchronization& event);
  void arrive(const exec::Synchronization& event);
  void meetAtBarrier(const exec::Synchronization& event);
  void fence(const exec::Synchronization& event);
  /// For a strong access. A reduction does not `observe` the value that it updates (manual, 8.11.1).
  void communicate(const exec::Access& access, bool observes);

 private:
  Outlook& edit();
  const Circles& circlesOf(uint32_t warp) const;
  /// Calls `change(knowledge, lanes)` on a copy of what each circle among these lanes knows, and keeps the outcome.
  template <class Change>
  void update(uint32_t warp, uint32_t lanes, Change&& change);

  ThreadSet lanesOf(uint32_t warp, uint32_t lanes) const;
  /// Adds what the barriers of the workgroup and of the warp have ordered.
  Clock withBarriers(const Clock& clock, uint32_t warp) const;
  /// All that these lanes know between them, less what they did themselves.
  Knowledge pooled(uint32_t warp, uint32_t lanes) const;
  /// What these lanes bring to a meeting.
  Knowledge brought(uint32_t warp, uint32_t lanes) const;
  void communicateThrough(const exec::Access& access, bool observes, uint64_t address, uint32_t warp, uint32_t lanes);

  Flags* deviceFlags_;
  exec::LaneMask allLanes_;
  uint64_t firstWorkgroup_;
  ThreadSet workgroup_;

  uint32_t now_ = 0, phaseStart_ = 0;
  uint64_t signature_ = 0;
  bool hasFenced_ = false;
  std::shared_ptr<Outlook> outlook_;
  Flags ownFlags_;
  std::map<std::pair<uint32_t, uint32_t>, Knowledge> arrivals_;  ///< By barrier and warp.
};

}  // namespace wc::checks
