// bar.sync, bar.arrive and bar.red. A barrier never waits for threads that have exited.
#include <algorithm>
#include <bit>

#include "emulator/exec/workgroup/workgroup.hpp"

namespace wc::exec {
namespace {

const isa::Barrier& barrierOf(const BoundBlock& block) { return *block.decoded->exitAs<isa::Barrier>(); }

/// The warps whose living lanes have all arrived.
uint32_t completeWarps(const LaneMask& arrived, const LaneMask& living) {
  uint32_t warps = 0;
  for (const uint32_t warp : SetBits(arrived.warps())) {
    if ((living.warp(warp) & ~arrived.warp(warp)) == 0) warps |= 1U << warp;
  }
  return warps;
}

void reducePredicates(const Context& context, const std::vector<Strand>& waiters) {
  uint32_t threads = 0, trues = 0;
  for (const Strand& waiter : waiters) {
    const passes::Slot predicate = barrierOf(waiter.code()).predicate;
    if (predicate == isa::none) continue;
    threads += waiter.lanes.count();
    waiter.lanes.forEach([&](uint32_t lane) { trues += waiter.frame->registers[predicate].at(lane); });
  }
  for (const Strand& waiter : waiters) {
    const isa::Barrier& barrier = barrierOf(waiter.code());
    if (barrier.result == isa::none) continue;
    const uint32_t answer = barrier.kind == isa::Barrier::Kind::countTrue ? trues
                            : barrier.kind == isa::Barrier::Kind::all     ? trues == threads
                                                                          : trues != 0;
    Value& result = waiter.frame->registers[barrier.result];
    context.makeDense(result);
    waiter.lanes.forEach([&](uint32_t lane) { Value::writeRow(result.row, result.width, lane, answer); });
  }
}

}  // namespace

bool Workgroup::arriveAtBarrier(Frame& frame, uint32_t blockIndex) {
  BoundBlock& block = frame.function->blocks[blockIndex];
  const isa::Barrier& barrier = barrierOf(block);
  const Value& idRegister = context_.registers[barrier.id];
  if (context_.threadCount == livingCount_ && barriersInUse_ == 0 && barrier.kind == isa::Barrier::Kind::sync &&
      barrier.threads == isa::none && idRegister.regular.isUniform() && idRegister.regular.base < isa::Barrier::named) {
    completeBarrier(block, context_.lanes, context_.lanes, static_cast<uint32_t>(idRegister.regular.base));
    return true;
  }
  waitAtBarrier(frame, blockIndex);
  return false;
}

[[gnu::noinline]] void Workgroup::waitAtBarrier(Frame& frame, uint32_t blockIndex) {
  BoundBlock& block = frame.function->blocks[blockIndex];
  const isa::Barrier& barrier = barrierOf(block);
  const Value& idRegister = context_.registers[barrier.id];
  for (LaneMask left = context_.lanes; !left.empty();) {
    const LaneMask lanes = context_.lanesLikeFirst(barrier.id, left);
    left -= lanes;
    const uint64_t id = idRegister.at(lanes.first());
    const uint64_t threads = barrier.threads != isa::none ? context_.registers[barrier.threads].at(lanes.first()) : 0;
    const bool exists = id < isa::Barrier::named || barrier.kind == isa::Barrier::Kind::warpgroup;
    if (!exists || threads % lanesPerWarp != 0) {
      context_.fault(FindingKind::barrierDivergence, block.exitSite, lanes.first(),
                     !exists ? Cause(cause::NoSuchBarrier{id}) : cause::BarrierOfPartialWarps{threads});
    }
    checkBarrierCount(block, id, threads, lanes);
    BarrierState& state = barriers_[id];
    if (state.arrived.empty()) state.firstBlock = &block;
    state.arrived |= lanes;
    state.threads = static_cast<uint32_t>(threads);
    barriersInUse_ |= 1U << id;
    if (barrier.kind == isa::Barrier::Kind::arrive) {
      context_.observers.synchronized({.site = block.exitSite,
                                       .kind = Synchronization::Kind::arrival,
                                       .lanes = &lanes,
                                       .barrier = static_cast<uint32_t>(id)});
      strands_.park(frame, block.next, lanes);
    } else {
      strands_.park(frame, blockIndex, lanes, Wait::barrier, id);
    }
  }
  earlyExits_.noteWait(strands_);
  releaseBarriers();
}

void Workgroup::checkBarrierCount(const BoundBlock& block, uint32_t id, uint32_t threads, const LaneMask& lanes) {
  const BarrierState& state = barriers_[id];
  const uint32_t all = context_.plan.rowLanes;
  if (!state.arrived.empty() && (state.threads != 0 ? state.threads : all) != (threads != 0 ? threads : all)) {
    context_.findings.add({FindingKind::barrierDivergence,
                           Severity::error,
                           cause::DifferentBarrierCounts{id, state.threads, threads},
                           {context_.siteOf(state.firstBlock->exitSite, state.arrived.first()),
                            context_.siteOf(block.exitSite, lanes.first())}});
  } else if (threads > all) {
    context_.report(FindingKind::barrierDivergence, Severity::error, block.exitSite, lanes.first(),
                    cause::BarrierBeyondBlock{id, threads, context_.plan.laneCount});
  }
}

void Workgroup::releaseBarriers() {
  for (const uint32_t id : SetBits(barriersInUse_)) {
    const BarrierState& state = barriers_[id];
    const auto needed = static_cast<int>(state.threads / lanesPerWarp);
    // More warps than the barrier counts may be there at once. They pass in groups, lowest first.
    while (needed != 0 && std::popcount(completeWarps(state.arrived, living_)) >= needed) {
      LaneMask group;
      for (const uint32_t warp : SetBits(completeWarps(state.arrived, living_))) {
        if (std::popcount(group.warps()) < needed) group.setWarp(warp, state.arrived.warp(warp));
      }
      releaseBarrier(id, group);
    }
    LaneMask missing = living_;
    missing -= state.arrived;
    if (!state.arrived.empty() && missing.empty()) releaseBarrier(id, LaneMask(state.arrived));
  }
}

void Workgroup::releaseBarrier(uint32_t id, const LaneMask& arrived) {
  std::vector<Strand> waiters;
  LaneMask waiting;
  for (const Strand& strand : strands_.parked()) {
    if (strand.wait != Wait::barrier || strand.detail != id) continue;
    Strand waiter = strand;
    waiter.lanes &= arrived;
    waiting |= waiter.lanes;
    if (!waiter.lanes.empty()) waiters.push_back(waiter);
  }
  BarrierState& state = barriers_[id];
  if (state.threads == 0 && waiters.size() > 1) reportDivergentBarrier(waiters);
  reducePredicates(context_, waiters);

  state.arrived -= arrived;
  if (state.arrived.empty()) barriersInUse_ &= ~(1U << id);
  completeBarrier(waiters.empty() ? *state.firstBlock : waiters.front().code(), arrived, waiting, id);
  strands_.release(waiting, Wait::barrier);
}

void Workgroup::completeBarrier(BoundBlock& block, const LaneMask& arrived, const LaneMask& waiters, uint32_t id) {
  ++block.barriers;
  if (!pendingShared_.empty()) std::copy(pendingShared_.begin(), pendingShared_.end(), shared_.begin());
  if (context_.observers.totalsPerPhase) functions_.reportTotals(context_);
  if (context_.observers.synchronization.empty()) return;
  context_.observers.synchronized({.site = block.exitSite,
                                   .kind = Synchronization::Kind::barrier,
                                   .lanes = &arrived,
                                   .waiters = &waiters,
                                   .wholeWorkgroup = waiters == living_,
                                   .hasCount = barrierOf(block).threads != isa::none,
                                   .barrier = id,
                                   .context = context_.lanes == waiters ? &context_ : nullptr});
}

void Workgroup::reportDivergentBarrier(const std::vector<Strand>& waiters) {
  if (std::none_of(waiters.begin(), waiters.end(), [](const Strand& s) { return barrierOf(s.code()).aligned; })) return;
  Finding finding{.kind = FindingKind::barrierDivergence, .cause = cause::DifferentBarriers{}};
  for (const Strand& waiter : waiters)
    finding.sites.push_back(context_.siteOf(waiter.code().exitSite, waiter.lanes.first()));
  std::stable_sort(finding.sites.begin(), finding.sites.end(),
                   [](const auto& a, const auto& b) { return a.source < b.source; });
  // A GPU lets them pass together.
  context_.findings.add(std::move(finding));
}

}  // namespace wc::exec
