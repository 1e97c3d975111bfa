#include "emulator/checks/checker.hpp"

#include "emulator/exec/program/program.hpp"

namespace wc::checks {

Checker::WorkgroupState::WorkgroupState(Checker& checker)
    : order(checker.launch_, checker.launch_.releases ? &checker.deviceFlags_ : nullptr),
      shared(checker.launch_, checker.sharedTools_, order, copies),
      local(checker.launch_.geometry.block.volume()),
      values(checker.launch_, checker.findings_) {}

void Checker::enterWorkgroup(uint64_t workgroup, bool resumed) {
  clockArena_.use();
  const auto number = static_cast<uint32_t>(workgroup - launch_.firstWorkgroup);
  if (current_ && current_->order.now().workgroup == number) return;
  if (current_) {
    const uint32_t paused = current_->order.now().workgroup;
    suspended_[paused] = std::move(current_);
  }
  if (resumed) {
    current_ = std::move(suspended_.extract(number).mapped());
  } else {
    if (suspended_.empty() && sharedTools_.cache.isFull()) sharedTools_.cache.clear();
    current_ = spare_ ? std::move(spare_) : std::make_unique<WorkgroupState>(*this);
    current_->order.beginWorkgroup(number);
    current_->shared.beginWorkgroup();
    current_->warpLoops.beginPhase();
    current_->mbarriers.clear();
    if ((launch_.hasBulkAccesses && !trustsAsync_) || launch_.geometry.cluster) joinCluster(workgroup);
  }
  client_.oldestAlive = suspended_.empty() ? number : std::min(number, suspended_.begin()->first);
}

void Checker::finishWorkgroup() {
  clockArena_.use();  // Another launch may have run while this one stalled.
  WorkgroupState& state = *current_;
  isComplete_ &= !state.order.wasLenient() && !state.shared.hasOverflowed() && !state.copies.wasForgetful();
  state.values.finishWorkgroup();
  if (state.cluster) {
    state.sums.finishWorkgroup(findings_);
    state.cluster->leave(state.rank, findings_);
    isComplete_ &= !std::exchange(state.cluster, nullptr)->order().wasLenient();
  }
  state.copies.clear();
  state.local.clear();
  state.dynamicArrays.clear();
  spare_ = std::move(current_);
}

void Checker::willYield() {
  clockArena_.use();
  if (!ClockArena::stayExact()) throw exec::RunInOrder{};
}

void Checker::accessed(const exec::Access& access) {
  WorkgroupState& state = *current_;
  if (access.asynchronous || access.order != isa::Order::weak) interruptWarpLoops();
  if (access.asynchronous) state.copies.issue(*access.lanes, state.order.tick(access.site, *access.lanes));
  if (access.space == Space::shared) {
    if (state.cluster) [[unlikely]] {
      checkInCluster(access);
      if (access.peer != isa::none) return;
    }
    if (access.variable != isa::none) state.dynamicArrays.check(launch_, access, findings_);
    if (access.context->tracing || !state.shared.isSafe()) accessedShared(access);
  } else if (access.space == Space::global) {
    checkGlobal(access);
  } else {
    return checkLocal(access);
  }
  if (access.order != isa::Order::weak) state.order.communicate(access);
}

[[gnu::always_inline]] inline void Checker::accessedShared(const exec::Access& access) {
  WorkgroupState& state = *current_;
  const bool isTraced = access.context->tracing;
  if (access.order != isa::Order::weak || access.asynchronous || isTraced || state.cluster) {
    interruptWarpLoops();
    state.warpLoops.note(access);
    if (!isTraced && MbarrierTraffic::includes(access)) return accessedMbarrier(access);
  } else if (state.warpLoops.skips(access, state.shared.races(), [&](const exec::Access& late) { checkLate(late); })) {
    return;
  }
  if (!state.mbarriers.empty() && access.order == isa::Order::weak) {
    state.mbarriers.yieldTo(
        access, [&](const ShadowAccess& late, uint32_t time) { state.shared.recordLate(late, time, access); });
  }
  ChangedLanes changed(access);
  if (isTraced || !state.shared.recall(access, changed)) checkShared(access, changed);
}

[[gnu::noinline]] void Checker::accessedMbarrier(const exec::Access& access) {
  WorkgroupState& state = *current_;
  const ShadowAccess shadowed = shadowAccessOf(access, 0);
  if (state.mbarriers.skips(shadowed, state.order.now().time)) return;
  const uint64_t races = state.shared.races();
  ChangedLanes changed(access);
  if (!state.shared.recall(access, changed)) checkShared(access, changed);
  if (state.shared.races() == races) state.mbarriers.add(shadowed);
}

[[gnu::noinline]] void Checker::checkLate(const exec::Access& access) {
  SharedShadow& shared = current_->shared;
  ChangedLanes unchanged{exec::LaneMask()};
  if (shared.recall(access, unchanged)) return;
  read_.clear();
  shared.check(shadowAccessOf(access, 0), access, unchanged, read_);
}

bool Checker::ignoresPlainLoads(const exec::Region& allocation) {
  const AllocationShadow& shadow = global_.of(allocation, client_);
  return shadow.wasWritten && !shadow.tracksLoads();
}

ShadowAccess Checker::shadowAccessOf(const exec::Access& access, uint64_t start) const {
  const Accessor accessor(access, launch_.instructions[access.site.blame].line, current_->order.hasFenced());
  return {access.base - start, access.offsets,  access.lanes,     access.footprint, accessor,
          access.bytes,        access.elements, observes(access), access.span,      access.threads};
}

template <class StoredOrigin>
void Checker::moveValues(const exec::Access& access, uint64_t base, StoredOrigin&& storedOrigin) {
  written_.clear();
  exec::Context& context = *access.context;
  if (read_.empty() && !context.tracing) return;
  context.tracing = true;
  UndefinedValues& values = current_->values;

  for (const uint32_t warp : exec::SetBits(read_.lanes.warps())) {
    const uint32_t lane = warp * lanesPerWarp + *exec::SetBits(read_.lanes.warp(warp));
    const uint64_t offset = base + access.offsets[lane] + *exec::SetBits(read_.masks[lane]);
    const std::optional<OriginId> stored = storedOrigin(offset);
    read_.origins[warp] =
        stored ? *stored
               : values.originFor(uint64_t{static_cast<uint8_t>(access.space)} << 40 | access.site.blame, [&] {
                   const uint32_t elementBytes = std::max(1, access.bytes / access.elements);
                   const cause::Place place = access.space == Space::local
                                                  ? cause::Place{.offset = static_cast<int64_t>(offset)}
                                                  : placeOf(launch_, access.region, offset, elementBytes);
                   return UndefinedOrigin{{cause::Undefined::Source::unwrittenMemory,
                                           {access.kind, access.asynchronous},
                                           access.space,
                                           place,
                                           launch_.geometry},
                                          context.siteOf(access.site, lane)};
                 });
  }
  const auto addTo = [](UndefinedBytes& to, const UndefinedBytes& from) {
    from.lanes.forEach([&](uint32_t lane) { to.add(lane, from.masks[lane]); });
    for (const uint32_t warp : exec::SetBits(from.lanes.warps())) to.origins[warp] = from.origins[warp];
  };
  if (access.asynchronous) {
    if (access.kind == AccessKind::load) return addTo(staged_, read_);
    addTo(written_, staged_);
    return staged_.clear();
  }
  if (access.kind == AccessKind::atomic && access.atomic != isa::AtomicKind::exchange) addTo(written_, read_);
  if (access.kind != AccessKind::load) values.findStored(access, written_);
  if (access.kind != AccessKind::store) values.load(access, read_);
}

[[gnu::noinline]] void Checker::checkShared(const exec::Access& access, ChangedLanes& changed) {
  const ShadowAccess shadowed = shadowAccessOf(access, 0);
  SharedShadow& shared = current_->shared;
  access.context->pace(access.site, access.threads);
  read_.clear();
  shared.check(shadowed, access, changed, read_);
  moveValues(access, access.base, [&](uint64_t offset) { return shared.originAt(offset); });
  if (shadowed.accessor.defines() || !written_.empty()) shared.write(shadowed, written_);
}

[[gnu::noinline]] void Checker::checkLocal(const exec::Access& access) {
  LocalShadow& local = current_->local;
  read_.clear();
  if (access.kind != AccessKind::store) local.findUndefined(access, read_);
  moveValues(access, access.base, [&](uint64_t offset) { return local.originAt(offset); });
  if (access.kind != AccessKind::load) local.write(access, written_);
}

/// A thread that drops what it loads is no party to a race.
bool Checker::checkWithoutSpareLanes(const exec::Access& load) {
  const auto users = launch_.program->loadUsers.find(load.site.instruction);
  if (users == launch_.program->loadUsers.end()) return false;
  exec::LaneMask lanes = *load.lanes;
  lanes &= users->second;
  // A redux uses the spare lanes of its own warp, but one request serves them and the lane that they copy.
  lanes = lanes.filtered([&](uint32_t warp) {
    const uint32_t* offsets = load.offsets + size_t{warp} * lanesPerWarp;
    uint32_t kept = 0;
    for (const uint32_t lane : exec::SetBits(lanes.warp(warp))) {
      bool isCopy = false;
      for (const uint32_t earlier : exec::SetBits(kept)) isCopy |= offsets[earlier] == offsets[lane];
      if (!isCopy) kept |= 1U << lane;
    }
    return kept;
  });
  if (lanes == *load.lanes) return false;
  exec::Access used = load;
  used.lanes = &lanes;
  used.threads = lanes.count();
  used.footprint = 0;
  if (!lanes.empty()) checkGlobal(used);
  return true;
}

void Checker::checkGlobal(const exec::Access& access) {
  AllocationShadow& allocation = global_.of(*access.region, client_);
  const bool hasShadow = access.kind != AccessKind::load || allocation.tracksLoads();
  if (!hasShadow && allocation.wasWritten) return;
  if (!launch_.program->loadUsers.empty() && checkWithoutSpareLanes(access)) return;
  access.context->pace(access.site, access.threads);
  const Moment& now = current_->order.now();
  const bool isAllDefined = !access.context->tracing && !allocation.holdsUndefined();
  if (allocation.cannotRace && isAllDefined) {
    if (access.kind != AccessKind::load && allocation.needsSaving())
      global_.prepareUndo(client_, allocation, shadowAccessOf(access, allocation.region.address));
    return;
  }
  const bool isLone = access.threads == 1 && hasShadow && isAllDefined && !now.clocks && current_->copies.empty();
  if (!isLone || !global_.repeatsStep(client_, allocation, access, now)) checkInShadow(access, allocation, isLone);
}

[[gnu::noinline]] void Checker::checkInShadow(const exec::Access& access, AllocationShadow& allocation, bool isLone) {
  const bool hasShadow = access.kind != AccessKind::load || allocation.tracksLoads();
  const ShadowAccess shadowed = shadowAccessOf(access, allocation.region.address);
  read_.clear();
  const bool reads = access.kind != AccessKind::store;
  if (hasShadow) {
    ChangedLanes changed(access);
    global_.check(client_, allocation, shadowed, current_->order.now(), current_->copies, changed,
                  reads && !allocation.wasWritten ? &read_ : nullptr);
    if (isLone) GlobalShadow::rememberStep(client_, allocation, access.site);
  }
  if (reads && (!hasShadow || !read_.empty() || allocation.holdsUndefined()))
    findUndefined(access, shadowed, allocation, hasShadow);
  if (read_.empty() && !access.context->tracing && !allocation.holdsUndefined()) return;
  moveValues(access, shadowed.base, [&](uint64_t offset) -> std::optional<OriginId> {
    const uint64_t key = uint64_t{1} << 63 | allocation.region.id;
    if (allocation.holdsUndefined() && allocation.undefinedAt(offset, 1) != 0)
      return current_->values.originFor(key, [&] { return allocation.origin(); });
    const UndefinedOrigin* earlier = allocation.region.writtenSince->originAt(offset);
    return earlier != nullptr
               ? std::optional(current_->values.originFor(key | uint64_t{1} << 62, [&] { return *earlier; }))
               : std::nullopt;
  });
  if (access.kind != AccessKind::load && (!written_.empty() || allocation.holdsUndefined()))
    storeUndefined(access, shadowed, allocation);
}

/// `read_` has the bytes that the launch has not stored to, if there is a shadow to tell.
void Checker::findUndefined(const exec::Access& access, const ShadowAccess& shadowed, AllocationShadow& allocation,
                            bool hasShadow) {
  const exec::Region& region = allocation.region;
  const bool wasWritten = access.footprint != 0 && access.span / 64 < access.threads &&
                          region.isWritten(shadowed.base, access.span + access.bytes);
  if (wasWritten) read_.clear();
  if (!wasWritten && !allocation.wasWritten) {
    const exec::LaneMask suspects = hasShadow ? std::exchange(read_.lanes, {}) : *access.lanes;
    // The toolkit widens an atomic on a byte to its word, whose other bytes need hold nothing.
    const bool mayBeWidened =
        access.bytes == 4 && (access.kind == AccessKind::atomic || access.order != isa::Order::weak);
    suspects.forEach([&](uint32_t lane) {
      const uint32_t missing = region.writtenSince->missingAt(shadowed.base + access.offsets[lane], access.bytes);
      if (mayBeWidened && missing != 0xF) return;
      read_.add(lane, hasShadow ? missing & read_.masks[lane] : missing);
    });
  }
  if (!allocation.holdsUndefined()) return;
  access.lanes->forEach([&](uint32_t lane) {
    read_.add(lane, allocation.undefinedAt(shadowed.base + access.offsets[lane], access.bytes));
  });
}

void Checker::storeUndefined(const exec::Access& access, const ShadowAccess& shadowed, AllocationShadow& allocation) {
  UndefinedValues& values = current_->values;
  if (allocation.region.isOutput) {
    for (const uint32_t warp : exec::SetBits(written_.lanes.warps())) {
      const uint32_t lanes = written_.lanes.warp(warp);
      values.report(UndefinedValues::Use::output, written_.origins[warp], access.site, *access.context,
                    warp * lanesPerWarp + *exec::SetBits(lanes), std::popcount(lanes), allocation.region.name);
    }
    return;
  }
  if (!written_.empty()) {
    const OriginId origin = written_.origins[*exec::SetBits(written_.lanes.warps())];
    values.nameOrigin(uint64_t{1} << 63 | allocation.region.id, origin);
    allocation.noteOrigin(values[origin], current_->order.now().workgroup);
  }
  access.lanes->forEach([&](uint32_t lane) {
    allocation.setUndefined(shadowed.base + access.offsets[lane], access.bytes, written_.of(lane));
  });
}

void Checker::willPrint(exec::Site site, exec::Context& context, uint32_t lane, uint32_t address) {
  const std::optional<OriginId> origin = current_->local.originAt(address);
  if (origin && current_->local.isUndefined(lane, address))
    current_->values.report(UndefinedValues::Use::print, *origin, site, context, lane, 1);
}

void Checker::synchronized(const exec::Synchronization& event) {
  using Kind = exec::Synchronization::Kind;
  HappensBefore& order = current_->order;
  AsyncCopies& copies = current_->copies;
  if (event.kind == Kind::barrier) return meet(event);
  if (event.kind == Kind::warpBarrier && order.hasWholeWarps(*event.lanes)) {
    current_->warpLoops.meet(event.lanes->warps(), current_->shared.races(),
                             [&](const exec::Access& late) { checkLate(late); });
  } else {
    interruptWarpLoops();
  }
  switch (event.kind) {
    case Kind::arrival: return order.arrive(event);
    case Kind::warpBarrier: return order.meetInWarps(event);
    case Kind::fence: return order.fence(event);
    case Kind::asyncCommit: order.tick(event.site, *event.lanes); return copies.commit(*event.lanes);
    case Kind::asyncWait:
      return copies.wait(*event.lanes, event.pendingGroups, order.tick(event.site, *event.lanes) - 1);
    case Kind::asyncSignal: return copies.signal(*event.lanes, order.tick(event.site, *event.lanes) - 1);
    default: return synchronizeAsync(event);
  }
}

/// A barrier waits until every thread has arrived or exited, so it orders the accesses of both.
void Checker::meet(const exec::Synchronization& barrier) {
  WorkgroupState& state = *current_;
  const bool ordersAll =
      barrier.wholeWorkgroup && (!barrier.hasCount || barrier.waiters->count() == launch_.geometry.block.volume());
  if (trusting_ != nullptr) std::exchange(trusting_, nullptr)->sharedLoadsAreSafe = false;
  if (!ordersAll) {
    interruptWarpLoops();
    return state.order.meetAtBarrier(barrier);
  }
  state.warpLoops.beginPhase();
  state.mbarriers.clear();
  const Moment& now = state.order.now();
  if (state.copies.anyInFlight() && now.clocks)
    state.copies.landAcquired(state.order.acquiredByAny(), now.firstThread(), now.time);
  const uint64_t signature = state.order.signature();
  state.order.meetAll();
  if (state.copies.anyInFlight()) {
    state.shared.passBarrier(signature);
    if (!state.shared.isLogging()) state.copies.forgetLanded();
  } else {
    const bool isKnown = barrier.context != nullptr && !state.cluster;
    state.shared.beginPhase(isKnown ? launch_.instructions[barrier.site.instruction].sharedUseAfter
                                    : passes::SharedUse::mixed);
    state.copies.clear();
    if (!state.shared.isSafe() || barrier.context->observers.shared.size() != 1) return;
    trusting_ = barrier.context;
    trusting_->sharedLoadsAreSafe = true;
  }
}

void Checker::addFindingsTo(FindingSet& findings) const {
  findings.add(findings_);
  for (const RaceDetector* detector : {&sharedTools_.detector, static_cast<const RaceDetector*>(&client_.detector)}) {
    for (const Finding& finding : detector->reports().findings()) findings.add(finding);
  }
}

}  // namespace wc::checks
