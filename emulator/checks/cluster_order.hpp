// Happens-before among a cluster's threads, bulk copies and wgmma.
//
// An asynchronous access has an end, which is what others must know of: a wait by the thread that issued it, or a phase
// of an mbarrier. A barrier is to a vector clock one more thread, its token, whose time counts its completed phases.
#pragma once

#include <deque>
#include <map>

#include "emulator/checks/async_copies.hpp"
#include "emulator/checks/happens_before.hpp"

namespace wc::checks {

using Agent = cause::AsyncRace::Agent;

/// What one instruction did to the shared memory of a cluster.
struct ClusterAccess {
  cause::AsyncRace::Party party;
  bool isStrong = false;
  uint32_t line = 0;  ///< Into LaunchView::lines.
  uint32_t rank = 0, time = 0;
  uint64_t serial = 0;  ///< Its place among the cluster's accesses and proxy fences.
  uint64_t token = 0;   ///< Of the mbarrier that tells of it, or 0.
  uint32_t phase = 0;
  uint32_t clusterPhase = 0;  ///< The first whose end shows that its thread has gone on.

  bool isAsyncProxy() const { return party.agent == Agent::bulkCopy || party.agent == Agent::product; }
  bool writes() const { return party.kind != AccessKind::load; }
};

class ClusterOrder {
 public:
  struct Member {
    uint32_t workgroup = 0;
    HappensBefore* order = nullptr;  ///< Null before its first turn, and after its last.
    const AsyncCopies* threadCopies = nullptr;
    AsyncCopies bulkCopies, products;
    exec::LaneMask arrived;  ///< At the cluster's barrier.
  };

  explicit ClusterOrder(uint32_t blocks) : members_(blocks) {}

  void join(uint32_t rank, HappensBefore& order, const AsyncCopies& threadCopies);
  Member& operator[](uint32_t rank) { return members_[rank]; }
  const Member& operator[](uint32_t rank) const { return members_[rank]; }

  /// Takes every kind of event from `proxy` on.
  void synchronized(uint32_t rank, const exec::Synchronization& event);

  /// Starts an access of these lanes now. One of the async proxy that has no mbarrier joins its lanes' next group.
  ClusterAccess issue(uint32_t rank, exec::Site site, const exec::LaneMask& lanes, cause::AsyncRace::Party party,
                      uint32_t mbarrierRank, uint32_t mbarrier);

  /// Those of a warp's lanes, in block `rank`, that come after the end of what `lane` did in `earlier`.
  uint32_t lanesAfter(const ClusterAccess& earlier, uint32_t lane, uint32_t rank, uint32_t warp, uint32_t lanes) const;
  /// Whether a proxy fence lies between that store and any of these lanes.
  bool isFenced(const ClusterAccess& store, uint32_t lane, uint32_t rank, uint32_t warp, uint32_t lanes) const;
  /// Those that know the block `other` to have started.
  uint32_t lanesAfterStart(uint32_t other, uint32_t rank, uint32_t warp, uint32_t lanes) const;
  /// Whether any thread of block `rank` knows that the access has reached its memory.
  bool hasArrived(const ClusterAccess& access, uint32_t lane, uint32_t rank) const;
  /// Whether an answer rested on a fence, flag or copy that had to make room, and so may have hidden a race.
  bool wasLenient() const;

 private:
  struct ProxyFence {
    uint64_t serial = 0;
    uint32_t rank = 0, warp = 0, lanes = 0, time = 0;
    VectorClock known;
  };

  uint64_t threadOf(uint32_t rank, uint32_t lane) const {
    return (uint64_t{members_[rank].workgroup} << workgroupBits) + lane;
  }
  /// `offset` is that of an mbarrier, or `none` for the cluster's barrier.
  uint64_t tokenOf(uint32_t rank, uint32_t offset) const;
  void completePhase(uint32_t rank, const exec::Synchronization& event);
  void fenceProxies(uint32_t rank, const exec::Synchronization& event);

  std::vector<Member> members_;
  SyncClocks flags_;
  std::map<uint64_t, uint32_t> completedPhases_;  ///< By token.
  std::deque<ProxyFence> fences_;
  uint64_t serial_ = 0, forgottenSerial_ = 0;
  mutable bool missedFence_ = false;
};

}  // namespace wc::checks
