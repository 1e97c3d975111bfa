#include "emulator/checks/cluster_order.hpp"

#include <algorithm>

namespace wc::checks {

void ClusterOrder::join(uint32_t rank, HappensBefore& order, const AsyncCopies& threadCopies) {
  members_[rank] = {order.now().workgroup, &order, &threadCopies};
  order.joinCluster(flags_, rank, members_.size() > 1);
}

/// Rank 0 is the first to join, and no two clusters have the same.
uint64_t ClusterOrder::tokenOf(uint32_t rank, uint32_t offset) const {
  const uint64_t barrier = offset == isa::none ? 0 : uint64_t{rank + 1} << 16 | offset / sizeof(uint64_t);
  return uint64_t{1} << 60 | uint64_t{members_.front().workgroup} << 24 | barrier;
}

void ClusterOrder::synchronized(uint32_t rank, const exec::Synchronization& event) {
  using Kind = exec::Synchronization::Kind;
  Member& member = members_[rank];
  AsyncCopies& groups =
      event.kind == Kind::bulkCommit || event.kind == Kind::bulkWait ? member.bulkCopies : member.products;
  switch (event.kind) {
    case Kind::proxy: return fenceProxies(rank, event);
    case Kind::bulkCommit:
    case Kind::productCommit: return groups.commit(*event.lanes);
    case Kind::bulkWait:
    case Kind::productWait:
      return groups.wait(*event.lanes, event.pendingGroups, member.order->tick(event.site, *event.lanes) - 1);
    case Kind::clusterArrive: member.arrived |= *event.lanes; return member.order->passClusterBarrier(event);
    case Kind::clusterWait: return member.order->passClusterBarrier(event);
    default: return completePhase(rank, event);
  }
}

void ClusterOrder::completePhase(uint32_t rank, const exec::Synchronization& event) {
  const bool ofCluster = event.kind == exec::Synchronization::Kind::clusterPhase;
  const uint64_t token = tokenOf(event.peer != isa::none ? event.peer : rank, ofCluster ? isa::none : event.barrier);
  members_[rank].order->completePhase(event, VectorClock::ofRange(token, 0, ++completedPhases_[token]));
  if (!ofCluster) return;
  for (Member& member : members_) member.arrived = {};
}

void ClusterOrder::fenceProxies(uint32_t rank, const exec::Synchronization& event) {
  constexpr size_t mostFences = 1024;
  HappensBefore& order = *members_[rank].order;
  const uint32_t time = order.tick(event.site, *event.lanes);
  for (const uint32_t warp : exec::SetBits(event.lanes->warps())) {
    const uint32_t lanes = event.lanes->warp(warp);
    fences_.push_back({++serial_, rank, warp, lanes, time, order.knownTo(warp, lanes)});
  }
  for (; fences_.size() > mostFences; fences_.pop_front()) forgottenSerial_ = fences_.front().serial;
}

ClusterAccess ClusterOrder::issue(uint32_t rank, exec::Site site, const exec::LaneMask& lanes,
                                  cause::AsyncRace::Party party, uint32_t mbarrierRank, uint32_t mbarrier) {
  Member& member = members_[rank];
  ClusterAccess access{.party = party, .rank = rank, .time = member.order->now().time, .serial = ++serial_};
  access.clusterPhase = completedPhases_[tokenOf(0, isa::none)] + (member.arrived.has(lanes.first()) ? 1 : 0);
  if (mbarrier != isa::none) {
    access.token = tokenOf(mbarrierRank, mbarrier);
    access.phase = completedPhases_[access.token];
  } else if (access.isAsyncProxy()) {
    access.time = member.order->tick(site, lanes);
    (party.agent == Agent::product ? member.products : member.bulkCopies).issue(lanes, access.time);
  }
  return access;
}

uint32_t ClusterOrder::lanesAfter(const ClusterAccess& earlier, uint32_t lane, uint32_t rank, uint32_t warp,
                                  uint32_t lanes) const {
  const HappensBefore& order = *members_[rank].order;
  const uint64_t thread = threadOf(earlier.rank, lane);
  if (earlier.party.agent == Agent::thread) return order.lanesKnowing(warp, lanes, thread, earlier.time);
  if (earlier.token != 0) return order.lanesKnowing(warp, lanes, earlier.token, earlier.phase);

  const Member& issuer = members_[earlier.rank];
  const AsyncCopies& groups = earlier.party.agent == Agent::product    ? issuer.products
                              : earlier.party.agent == Agent::bulkCopy ? issuer.bulkCopies
                                                                       : *issuer.threadCopies;
  const AsyncCopies::Part* part = groups.partOf(earlier.time, lane);
  if (part == nullptr) return lanes;
  const uint32_t end = std::min(part->landedAt, part->signalledAt);
  return end == AsyncCopies::notYet ? 0 : order.lanesKnowing(warp, lanes, thread, end);
}

bool ClusterOrder::isFenced(const ClusterAccess& store, uint32_t lane, uint32_t rank, uint32_t warp,
                            uint32_t lanes) const {
  const HappensBefore& order = *members_[rank].order;
  const auto liesBetween = [&](const ProxyFence& fence) {
    if (store.time >= fence.known.timeOf(threadOf(store.rank, lane))) return false;
    for (const uint32_t bit : exec::SetBits(fence.lanes)) {
      if (order.lanesKnowing(warp, lanes, threadOf(fence.rank, fence.warp * lanesPerWarp + bit), fence.time) != 0)
        return true;
    }
    return false;
  };
  const auto later = std::partition_point(fences_.begin(), fences_.end(),
                                          [&](const ProxyFence& fence) { return fence.serial < store.serial; });
  if (std::any_of(later, fences_.end(), liesBetween)) return true;
  missedFence_ |= store.serial < forgottenSerial_;
  return store.serial < forgottenSerial_;
}

bool ClusterOrder::wasLenient() const {
  return missedFence_ || flags_.wasLenient() || std::ranges::any_of(members_, [](const Member& member) {
           return member.bulkCopies.wasForgetful() || member.products.wasForgetful();
         });
}

uint32_t ClusterOrder::lanesAfterStart(uint32_t other, uint32_t rank, uint32_t warp, uint32_t lanes) const {
  const HappensBefore& order = *members_[rank].order;
  const uint32_t afterBarrier = order.lanesKnowing(warp, lanes, tokenOf(0, isa::none), 0);
  if (afterBarrier == lanes || members_[other].order == nullptr) return afterBarrier;
  return afterBarrier | order.lanesKnowing(warp, lanes, threadOf(other, 0), 0);
}

/// Even relaxed arrivals show that, though they order nothing.
bool ClusterOrder::hasArrived(const ClusterAccess& access, uint32_t lane, uint32_t rank) const {
  const VectorClock known = members_[rank].order->acquiredByAny();
  if (access.token != 0 && access.phase < known.timeOf(access.token)) return true;
  return !access.isAsyncProxy() && (access.clusterPhase < known.timeOf(tokenOf(0, isa::none)) ||
                                    access.time < known.timeOf(threadOf(access.rank, lane)));
}

}  // namespace wc::checks
