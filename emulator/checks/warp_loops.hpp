// Spares shared memory's shadow the turns of a loop whose only order is __syncwarp(), which has no barrier to end its
// phase.
//
// Take the accesses since the warps last met. If the phase has had the same ones before and no race came of them, then
// none can now: other warps are as unordered as they were, and the warp's own past is as ordered. Once the warps meet
// again, the old records stand for the new. If anything else happens first, the skipped accesses are checked after all.
#pragma once

#include <utility>
#include <vector>

#include "emulator/checks/word_map.hpp"
#include "emulator/exec/observer.hpp"

namespace wc::checks {

/// `check` is a function that takes an access which was skipped.
class WarpLoops {
 public:
  void beginPhase() {
    if (meetings_ >= fewestMeetings) forget();
    meetings_ = unmetWarps_ = 0;
  }

  /// For a plain access. `races` counts those of the workgroup so far.
  template <class Check>
  bool skips(const exec::Access& access, uint64_t races, Check&& check) {
    unmetWarps_ |= access.lanes->warps();
    if (meetings_ < fewestMeetings || isLost_) return false;
    path_ = mixHash(path_ + access.footprint * 0xA0761D6478BD642F + access.base,
                    uint64_t{access.site.blame} << 32 | access.site.instruction);
    isLost_ = access.footprint == 0 || (access.lanes->warps() & staleWarps_) != 0 || races != races_;
    uint32_t* const times = isLost_ ? nullptr : paths_.find(path_);
    // Only a store's second record shows that the first was overwritten.
    if (times != nullptr && *times == 2) {
      skipped_.push_back(access);
      return true;
    }
    catchUp(check);
    if (times != nullptr) ++*times;
    if (times == nullptr && !isLost_ && paths_.size() < mostPaths) paths_.add(path_, 1);
    return false;
  }

  /// Before whole warps meet.
  template <class Check>
  void meet(uint32_t warps, uint64_t races, Check&& check) {
    unmetWarps_ &= ~warps;
    if ((unmetWarps_ & ~staleWarps_) != 0) catchUp(check);
    if (std::exchange(races_, races) != races) interrupt(check);
    skipped_.clear();
    staleWarps_ = unmetWarps_;
    path_ = 0;
    isLost_ = false;
    meetings_ += meetings_ < fewestMeetings ? 1 : 0;
  }

  /// Before any other access to shared memory, or any other order.
  template <class Check>
  void interrupt(Check&& check) {
    if (std::exchange(meetings_, 0) < fewestMeetings) return;
    catchUp(check);
    forget();
  }

  /// For those other accesses.
  void note(const exec::Access& access) { unmetWarps_ |= access.lanes->warps(); }

 private:
  /// A short phase is better left to the cache of verdicts.
  static constexpr uint32_t fewestMeetings = 16, mostPaths = 1 << 14;

  template <class Check>
  void catchUp(Check&& check) {
    for (const exec::Access& access : skipped_) check(access);
    skipped_.clear();
  }
  void forget() {
    paths_.clear();
    skipped_.clear();
  }

  uint32_t meetings_ = 0;
  uint32_t unmetWarps_ = 0;  ///< Those that have made an access since they last met.
  uint32_t staleWarps_ = 0;  ///< The same, as of the last meeting.
  uint64_t races_ = 0;
  uint64_t path_ = 0;        ///< A hash of the accesses since the last meeting.
  bool isLost_ = false;      ///< One of them cannot be part of a path.
  WordMap<uint32_t> paths_;  ///< How often each was checked.
  std::vector<exec::Access> skipped_;
};

}  // namespace wc::checks
