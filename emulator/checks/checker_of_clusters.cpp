// The part of a Checker that only launches with clusters, bulk copies or wgmma need.
#include "emulator/checks/checker.hpp"
#include "emulator/launch/cluster_grid.hpp"

namespace wc::checks {

/// A worker gives a cluster's blocks their first turns one after the other, in the order of their ranks.
void Checker::joinCluster(uint64_t workgroup) {
  const ClusterGrid grid(launch_.geometry);
  WorkgroupState& state = *current_;
  state.rank = grid.rankOf(workgroup);
  if (state.rank == 0) newestCluster_ = std::make_shared<ClusterShadow>(launch_, grid.blocks());
  state.cluster = newestCluster_;
  state.cluster->join(state.rank, state.order, state.copies, state.shared);
}

void Checker::willRun(const isa::Operation& operation, exec::Site site, exec::Context& context) {
  WorkgroupState& state = *current_;
  state.values.willRun(operation, site, context);
  if (!state.sums.empty()) state.sums.willRun(operation, site, context, state.cluster->order()[state.rank].products);
}

void Checker::checkInCluster(const exec::Access& access) {
  WorkgroupState& state = *current_;
  state.cluster->accessed(access);
  if (access.peer == isa::none) return;
  // What comes from another block counts as defined.
  read_.clear();
  if (access.kind == AccessKind::atomic && access.context->tracing) state.values.load(access, read_);
  if (access.order != isa::Order::weak) state.order.communicate(access);
}

void Checker::accessedInBulk(const exec::BulkAccess& access) {
  if (access.space == Space::global) return checkBulkGlobal(access);
  WorkgroupState& state = *current_;
  access.context->pace(access.site, static_cast<uint32_t>(access.ranges.size()));
  if (state.cluster) {
    const uint32_t time = state.cluster->accessed(access);
    if (access.product != nullptr) state.sums.noteProduct(access, time);
    access.context->tracing |= access.product != nullptr;
  } else if (access.kind == AccessKind::store) {
    const exec::Access place{.site = access.site, .context = access.context};
    for (const auto& [start, bytes] : access.ranges) state.shared.define(place, start, bytes);
  }
  if (access.mbarrier == isa::none || access.kind == AccessKind::load) return;
  // The copy's end is a release (manual, 9.7.9.25.4.1).
  state.order.communicate({.site = access.site,
                           .kind = AccessKind::atomic,
                           .space = Space::shared,
                           .order = isa::Order::release,
                           .atomic = isa::AtomicKind::arrive,
                           .peer = access.mbarrierPeer,
                           .base = access.mbarrier,
                           .offsets = exec::flatPattern.offsets.data(),
                           .lanes = access.lanes});
}

/// Piece by piece, as copies by the issuing thread whose end its own workgroup need not wait for.
void Checker::checkBulkGlobal(const exec::BulkAccess& access) {
  AllocationShadow& allocation = global_.of(*access.region, client_);
  const bool loads = access.kind == AccessKind::load, reduces = access.kind == AccessKind::atomic;
  if (loads && !allocation.tracksLoads()) return;
  WorkgroupState& state = *current_;
  state.order.tick(access.site, *access.lanes);
  const exec::Access kind{
      .kind = access.kind, .order = reduces ? isa::Order::relaxed : isa::Order::weak, .asynchronous = true};
  ShadowAccess piece{.offsets = exec::flatPattern.offsets.data(),
                     .lanes = access.lanes,
                     .accessor = {kind, launch_.instructions[access.site.blame].line, false}};
  for (const auto& [start, bytes] : access.ranges) {
    access.context->pace(access.site, bytes / 16);
    for (piece.base = start; piece.base < start + bytes; piece.base += piece.bytes) {
      piece.bytes = static_cast<uint8_t>(std::min<uint64_t>(std::bit_floor(start + bytes - piece.base), 16));
      piece.elements = static_cast<uint8_t>(piece.bytes / access.elementBytes);
      ChangedLanes changed(*access.lanes);
      global_.check(client_, allocation, piece, state.order.now(), state.copies, changed, nullptr);
      if (!loads && !reduces && allocation.holdsUndefined()) allocation.setUndefined(piece.base, piece.bytes, 0);
    }
  }
}

void Checker::synchronizeAsync(const exec::Synchronization& event) {
  using Kind = exec::Synchronization::Kind;
  WorkgroupState& state = *current_;
  if (state.cluster) {
    state.cluster->order().synchronized(state.rank, event);
    if (!state.cluster->order()[state.rank].products.anyInFlight()) state.sums.forgetAll();
  } else if (event.kind == Kind::clusterArrive || event.kind == Kind::clusterWait) {
    state.order.passClusterBarrier(event);
  } else if (event.kind == Kind::mbarrierPhase || event.kind == Kind::clusterPhase) {
    state.order.completePhase(event, {});
  }
}

}  // namespace wc::checks
