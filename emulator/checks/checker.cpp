#include "emulator/checks/checker.hpp"

#include "emulator/exec/program/program.hpp"

namespace wc::checks {

Checker::WorkgroupState::WorkgroupState(Checker& checker)
    : order(checker.launch_.geometry.block.volume(), checker.launch_.releases ? &checker.deviceFlags_ : nullptr),
      shared(checker.launch_, checker.sharedTools_, order, copies),
      local(checker.launch_.geometry.block.volume()),
      values(checker.launch_, checker.findings_) {}

void Checker::enterWorkgroup(uint64_t workgroup, bool resumed) {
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
    if ((launch_.hasBulkAccesses && !trustsAsync_) || launch_.geometry.cluster) joinCluster(workgroup);
  }
  client_.oldestAlive = suspended_.empty() ? number : std::min(number, suspended_.begin()->first);
}

void Checker::finishWorkgroup() {
  WorkgroupState& state = *current_;
  isComplete_ &= !state.order.wasLenient() && !state.shared.hasOverflowed() && !state.copies.wasForgetful();
  state.values.finishWorkgroup();
  if (state.cluster) {
    state.sums.finishWorkgroup(findings_);
    std::exchange(state.cluster, nullptr)->leave(state.rank, findings_);
  }
  state.copies.clear();
  state.local.clear();
  state.dynamicArrays.clear();
  spare_ = std::move(current_);
}

void Checker::accessed(const exec::Access& access) {
  WorkgroupState& state = *current_;
  if (access.asynchronous) state.copies.issue(*access.lanes, state.order.tick(access.site, *access.lanes));
  if (access.space == Space::shared) {
    if (state.cluster) [[unlikely]] {
      checkInCluster(access);
      if (access.peer != isa::none) return;
    }
    if (access.variable != isa::none) state.dynamicArrays.check(launch_, access, findings_);
    if (access.context->tracing || !state.shared.recall(access)) checkShared(access);
  } else if (access.space == Space::global) {
    checkGlobal(access);
  } else {
    return checkLocal(access);
  }
  if (access.order != isa::Order::weak) state.order.communicate(access);
}

bool Checker::ignoresPlainLoads(const exec::Region& allocation) {
  const AllocationShadow& shadow = global_.of(allocation, client_);
  return shadow.wasWritten && !shadow.tracksLoads();
}

ShadowAccess Checker::shadowAccessOf(const exec::Access& access, uint64_t start) const {
  const Accessor accessor(access, launch_.instructions[access.site.blame].line, current_->order.hasFenced());
  return {access.base - start, access.offsets,  access.lanes,     access.footprint, accessor,
          access.bytes,        access.elements, observes(access), access.span};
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

[[gnu::noinline]] void Checker::checkShared(const exec::Access& access) {
  const ShadowAccess shadowed = shadowAccessOf(access, 0);
  SharedShadow& shared = current_->shared;
  access.context->pace(access.site, access.threads);
  read_.clear();
  shared.check(shadowed, access, read_);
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
  if (lanes == *load.lanes) return false;
  exec::Access used = load;
  used.lanes = &lanes;
  used.threads = lanes.count();
  used.footprint = 0;
  if (!lanes.empty()) checkGlobal(used);
  return true;
}

[[gnu::noinline]] void Checker::checkGlobal(const exec::Access& access) {
  AllocationShadow& allocation = global_.of(*access.region, client_);
  const bool hasShadow = access.kind != AccessKind::load || allocation.tracksLoads();
  if (!hasShadow && allocation.wasWritten) return;
  if (!launch_.program->loadUsers.empty() && checkWithoutSpareLanes(access)) return;
  access.context->pace(access.site, access.threads);
  const ShadowAccess shadowed = shadowAccessOf(access, allocation.region.address);
  read_.clear();
  const bool reads = access.kind != AccessKind::store;
  if (hasShadow) {
    ChangedLanes changed(access);
    global_.check(client_, allocation, shadowed, current_->order.now(), current_->copies, changed,
                  reads && !allocation.wasWritten ? &read_ : nullptr);
  }
  if (reads && (!hasShadow || !read_.empty() || allocation.holdsUndefined()))
    findUndefined(access, shadowed, allocation, hasShadow);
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
  switch (event.kind) {
    case Kind::barrier: return meet(event);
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
  if (!ordersAll) return state.order.meetAtBarrier(barrier);
  const Moment& now = state.order.now();
  if (state.copies.anyInFlight() && now.clocks)
    state.copies.landAcquired(state.order.acquiredByAny(), now.firstThread(), now.time);
  const uint64_t signature = state.order.signature();
  state.order.meetAll();
  if (state.copies.anyInFlight()) {
    state.shared.passBarrier(signature);
    if (!state.shared.isLogging()) state.copies.forgetLanded();
  } else {
    state.shared.beginPhase();
    state.copies.clear();
  }
}

void Checker::addFindingsTo(FindingSet& findings) const {
  findings.add(findings_);
  for (const RaceDetector* detector : {&sharedTools_.detector, static_cast<const RaceDetector*>(&client_.detector)}) {
    for (const Finding& finding : detector->reports().findings()) findings.add(finding);
  }
}

}  // namespace wc::checks
