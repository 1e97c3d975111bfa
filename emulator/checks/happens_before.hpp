// Happens-before for one workgroup: turns barriers, fences and flags into clocks.
//
// An access at time t is known to whoever has a later time than t for its thread. Barriers of whole workgroups and
// whole warps only note the time; vector clocks come in with anything finer.
//
// More lenient than the manual in one way: a barrier passes on the half of a release or acquire pattern that one thread
// has done, for another to finish. `store; __threadfence(); __syncthreads();` and then one thread's atomic is how
// everybody writes it.
#pragma once

#include <map>

#include "emulator/checks/sync_clocks.hpp"
#include "emulator/checks/thread_clocks.hpp"
#include "emulator/exec/observer.hpp"

namespace wc::checks {

class HappensBefore {
 public:
  /// `deviceFlags` is null unless workgroups can order each other's accesses.
  HappensBefore(const exec::LaunchView& launch, SyncClocks* deviceFlags);

  void beginWorkgroup(uint32_t workgroup);
  /// After that, if flags in shared memory are the whole cluster's. What threads have acquired then outlasts barriers.
  void joinCluster(SyncClocks& flags, uint32_t rank, bool hasPeers);

  const Moment& now() const { return now_; }
  bool hasWholeWarps(const exec::LaneMask& lanes) const {
    uint32_t absent = 0;
    for (const uint32_t warp : exec::SetBits(lanes.warps())) absent |= lanes.warp(warp) ^ allLanes_.warp(warp);
    return absent == 0;
  }
  bool hasFenced() const { return hasFenced_; }
  /// A hash of the synchronization in this phase so far. Equal signatures mean equal order within the workgroup.
  uint64_t signature() const { return signature_; }
  bool wasLenient() const { return ownFlags_.wasLenient(); }
  /// All that any of its threads has acquired.
  VectorClock acquiredByAny() const;
  /// Those of these lanes that know what `thread` did at `time`.
  uint32_t lanesKnowing(uint32_t warp, uint32_t lanes, uint64_t thread, uint32_t time) const;
  /// All that they know between them.
  VectorClock knownTo(uint32_t warp, uint32_t lanes) const { return brought(warp, lanes).acquired; }

  /// Marks an event that orders something, and returns the time after it.
  uint32_t tick(exec::Site site, const exec::LaneMask& lanes, uint32_t detail = 0);
  void meetAll();
  void meetInWarps(const exec::Synchronization& event);
  void arrive(const exec::Synchronization& event);
  void meetAtBarrier(const exec::Synchronization& event);
  void fence(const exec::Synchronization& event);
  /// For a strong access.
  void communicate(const exec::Access& access);
  /// Arrivals at an mbarrier or at the cluster's barrier reach nobody before their phase completes. `token` goes with
  /// them.
  void completePhase(const exec::Synchronization& event, const VectorClock& token);
  /// For an arrival at the cluster's barrier, or the end of a wait for it.
  void passClusterBarrier(const exec::Synchronization& event);

 private:
  WorkgroupClocks& edit();
  std::vector<std::shared_ptr<LaneGroups>>& editWarps();
  LaneGroups& editGroups(uint32_t warp);
  void forgetClocks();
  const LaneGroups& groupsOf(uint32_t warp) const;
  /// Calls `change` on the clocks of each group among these lanes, and splits those that change only in part.
  template <class Change>
  void update(uint32_t warp, uint32_t lanes, Change&& change);
  void assign(uint32_t warp, uint32_t lanes, const ThreadClocks& clocks);

  uint64_t threadOf(uint32_t warp) const { return now_.firstThread() + warp * lanesPerWarp; }
  /// Adds what the barriers of the workgroup and of the warp have ordered.
  VectorClock withBarriers(const VectorClock& clock, uint32_t warp) const;
  VectorClock releasedBy(const ThreadClocks::Release& release, uint32_t warp, uint32_t lanes) const;
  /// All that these lanes know between them, less what they did themselves.
  ThreadClocks pooled(uint32_t warp, uint32_t lanes) const;
  /// What these lanes bring to a meeting.
  ThreadClocks brought(uint32_t warp, uint32_t lanes) const;
  uint32_t lanesThatRelease(const exec::Access& access, uint32_t warp) const;
  SyncClocks& flagsIn(Space space) {
    return space == Space::shared && clusterFlags_ != nullptr ? *clusterFlags_ : ownFlags_;
  }
  uint64_t sharedAddress(uint32_t peer, uint64_t offset) const;
  void readFlag(const exec::Access& access, uint64_t address, uint32_t warp, uint32_t lanes);
  void writeFlag(const exec::Access& access, uint64_t address, uint32_t warp, uint32_t lanes);

  exec::LaneMask allLanes_;
  bool usesSignature_;  ///< Only shared memory does.
  SyncClocks* deviceFlags_;
  bool deviceFlagsSuffice_;  ///< No scope tells the workgroup's view of a global flag from the device's.
  SyncClocks ownFlags_;
  SyncClocks* clusterFlags_ = nullptr;
  uint32_t rank_ = 0;
  bool hasPeers_ = false;
  Moment now_;
  std::shared_ptr<WorkgroupClocks> spareClocks_;
  std::vector<std::shared_ptr<LaneGroups>> spareGroups_;
  uint64_t signature_ = 0;
  bool hasFenced_ = false;
  std::map<std::pair<uint32_t, uint32_t>, ThreadClocks> arrivals_;  ///< By barrier and warp.
};

}  // namespace wc::checks
