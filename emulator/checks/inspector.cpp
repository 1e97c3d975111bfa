#include "emulator/checks/inspector.hpp"

#include <algorithm>

namespace wc::checks {

Inspector::Watch::Watch(Inspection& inspection)
    : ordering(inspection.launch, inspection.launch.releases ? &inspection.flags : nullptr), local(inspection.launch) {}

void Inspector::enterWorkgroup(uint64_t workgroup, bool resumed) {
  if (current_ && current_->statement.workgroup == workgroup) return;
  if (current_) suspend();
  if (resumed) {
    current_ = std::move(suspended_.extract(workgroup).mapped());
    return;
  }
  if (suspended_.empty()) shapes_.trim();
  current_ = spare_ ? std::move(spare_) : std::make_unique<Watch>(inspection_);
  current_->ordering.beginWorkgroup(workgroup);
  current_->history = judge_.emptyHistory();
  current_->statement.workgroup = workgroup;
  current_->statement.isLast = false;
}

/// The next workgroup may learn of what this one has done, so the ledger must have it first.
void Inspector::suspend() {
  judgeSoFar(current_->global);
  if (!current_->statement.items.empty()) inspection_.queue.submit(current_->statement);
  const uint64_t workgroup = current_->statement.workgroup;
  suspended_[workgroup] = std::move(current_);
}

void Inspector::finishWorkgroup() {
  for (PhaseLog* phaseLog : {&current_->shared, &current_->global}) {
    judge(*phaseLog);
    phaseLog->clear();
  }
  current_->statement.isLast = true;
  inspection_.queue.submit(current_->statement);
  current_->flights.clear();
  current_->local.clear();
  spare_ = std::move(current_);
}

inline const Allocation& Inspector::allocationOf(const exec::Region& region) {
  const Allocation*& recent = recentAllocations_[region.id % recentAllocations_.size()];
  if (recent == nullptr || recent->region.id != region.id) recent = &inspection_.allocations.of(region);
  return *recent;
}

void Inspector::accessed(const exec::Access& access) {
  if (access.space == isa::Space::shared) return log(access, current_->shared, nullptr);
  if (access.space == isa::Space::local) return current_->local.check(access, current_->statement.workgroup, reports_);
  const Allocation& allocation = allocationOf(*access.region);
  if (access.kind != exec::Access::Kind::load || allocation.needsLoadsChecked())
    log(access, current_->global, &allocation);
}

void Inspector::log(const exec::Access& access, PhaseLog& to, const Allocation* allocation) {
  Watch& watch = *current_;
  LoggedAccess& entry = to.add(access, watch.ordering, shapes_);
  entry.allocation = allocation;
  entry.usesOldValue = access.kind != AccessKind::store && access.atomic != isa::AtomicKind::exchange;
  if (access.asynchronous) entry.flight = watch.flights.issue(*access.lanes);
  if (access.order != isa::Order::weak) {
    entry.accessor.comparesAndSwaps = access.atomic == isa::AtomicKind::compareAndSwap;
    entry.observes =
        access.kind == AccessKind::load || (access.resultIsUsed && access.atomic != isa::AtomicKind::arrive);
    watch.ordering.communicate(access, entry.observes);
  }
  if (to.isLong()) judgeSoFar(to);
}

void Inspector::synchronized(const exec::Synchronization& event) {
  Ordering& ordering = current_->ordering;
  Flights& flights = current_->flights;
  switch (event.kind) {
    case exec::Synchronization::Kind::barrier: return meet(event);
    case exec::Synchronization::Kind::arrival: return ordering.arrive(event);
    case exec::Synchronization::Kind::warpBarrier: return ordering.meetInWarps(event);
    case exec::Synchronization::Kind::fence: return ordering.fence(event);
    case exec::Synchronization::Kind::asyncCommit: ordering.tick(event); return flights.commit(*event.lanes);
    case exec::Synchronization::Kind::asyncWait:
      return flights.wait(*event.lanes, event.pendingGroups, ordering.tick(event) - 1);
  }
}

/// A barrier waits until every thread has arrived or exited, so it orders the accesses of both.
void Inspector::meet(const exec::Synchronization& barrier) {
  const exec::LaunchView& launch = inspection_.launch;
  const bool ordersAll =
      barrier.wholeWorkgroup && (!barrier.hasCount || barrier.waiters->count() == launch.geometry.block.volume());
  if (!ordersAll) return current_->ordering.meetAtBarrier(barrier);
  for (PhaseLog* phaseLog : {&current_->shared, &current_->global}) {
    if (phaseLog->entries().empty()) continue;
    judge(*phaseLog);
    current_->flights.empty() ? phaseLog->clear() : phaseLog->endPhase();
  }
  current_->ordering.meetAll();
}

void Inspector::judge(const PhaseLog& phaseLog) {
  if (!phaseLog.hasNews()) return;
  Statement& statement = current_->statement;
  const Phase phase{phaseLog, statement.workgroup, current_->ordering.phaseStart()};
  if (phaseLog.space() == isa::Space::shared) return judge_.judgeShared(phase, current_->history);

  judge_.judgeGlobal(phase);
  statement.append(phaseLog, inspection_.launch.releases);
  constexpr size_t mostStatementBytes = 1 << 18;
  if (statement.memoryBytes() > mostStatementBytes) inspection_.queue.submit(statement);
}

/// Judges a phase that is not over.
void Inspector::judgeSoFar(PhaseLog& phaseLog) {
  if (!phaseLog.hasNews()) return;
  judge(phaseLog);
  constexpr uint64_t leastBytes = 1 << 20, baseBytes = 8 << 20, mostBytes = 1 << 30;
  const uint64_t share = (baseBytes + inspection_.allocations.targetBytes() / 2) / inspection_.workers;
  isComplete_ &= phaseLog.condense(std::clamp(share, leastBytes, mostBytes));
}

}  // namespace wc::checks
