#include "emulator/checks/happens_before.hpp"

#include "base/hash.hpp"
#include "emulator/checks/accessor.hpp"
#include "emulator/exec/program/program.hpp"

namespace wc::checks {
namespace {

using exec::SetBits;

/// An mbarrier's completed phases are a flag of their own, at an address that no word has.
constexpr uint64_t completedPhases = 1;
constexpr uint64_t clusterBarrierAddress = 0;

bool isAcquire(isa::Order order) { return order == isa::Order::acquire || order >= isa::Order::acquireRelease; }
bool isRelease(isa::Order order) { return order >= isa::Order::release; }

/// Whether a warp's lanes would learn nothing from each other but their own accesses.
bool knowTheSame(const LaneGroups& groups) {
  return groups.size() == 1 && groups.front().clocks.toWorkgroup.ownTime == 0;
}

}  // namespace

HappensBefore::HappensBefore(const exec::LaunchView& launch, SyncClocks* deviceFlags)
    : allLanes_(exec::LaneMask::firstLanes(launch.geometry.block.volume())),
      usesSignature_(launch.sharedBytes != 0),
      deviceFlags_(deviceFlags),
      deviceFlagsSuffice_(deviceFlags != nullptr && !launch.program->usesWorkgroupScope) {}

void HappensBefore::beginWorkgroup(uint32_t workgroup) {
  if (now_.clocks) forgetClocks();
  now_.workgroup = workgroup;
  now_.time = now_.phaseStart = 0;
  signature_ = 0;
  hasFenced_ = false;
  ownFlags_.clear();
  if (!arrivals_.empty()) arrivals_.clear();
}

void HappensBefore::joinCluster(SyncClocks& flags, uint32_t rank, bool hasPeers) {
  clusterFlags_ = &flags;
  rank_ = rank;
  hasPeers_ = hasPeers;
}

uint64_t HappensBefore::sharedAddress(uint32_t peer, uint64_t offset) const {
  return isa::windowOf(Space::shared) + (uint64_t{peer == isa::none ? rank_ : peer} << isa::peerShift) + offset;
}

uint32_t HappensBefore::lanesKnowing(uint32_t warp, uint32_t lanes, uint64_t thread, uint32_t time) const {
  uint32_t knowing = 0;
  if (thread >> workgroupBits == now_.workgroup && time < now_.phaseStart) return lanes;
  if (thread - threadOf(warp) < lanesPerWarp) {
    if (now_.clocks && time < now_.clocks->warpMet[warp]) return lanes;
    knowing = 1U << thread % lanesPerWarp;
  }
  for (const LaneGroup& group : groupsOf(warp)) {
    if ((group.lanes & lanes) != 0 && time < group.clocks.acquired.timeOf(thread)) knowing |= group.lanes;
  }
  return knowing & lanes;
}

uint32_t HappensBefore::tick(exec::Site site, const exec::LaneMask& lanes, uint32_t detail) {
  if (usesSignature_) signature_ = lanes.mixedInto(mixHash(signature_, uint64_t{site.instruction} << 32 | detail));
  return ++now_.time;
}

WorkgroupClocks& HappensBefore::edit() {
  if (!now_.clocks) {
    now_.clocks = spareClocks_ ? std::move(spareClocks_) : std::make_shared<WorkgroupClocks>();
  } else if (now_.clocks.use_count() > 1) {
    now_.clocks = std::make_shared<WorkgroupClocks>(*now_.clocks);
  }
  return *now_.clocks;
}

std::vector<std::shared_ptr<LaneGroups>>& HappensBefore::editWarps() {
  WorkgroupClocks& clocks = edit();
  clocks.warps.resize(std::bit_width(allLanes_.warps()));
  return clocks.warps;
}

LaneGroups& HappensBefore::editGroups(uint32_t warp) {
  std::shared_ptr<LaneGroups>& groups = editWarps()[warp];
  if (groups.use_count() == 1) return *groups;
  const LaneGroups& before = groupsOf(warp);
  if (spareGroups_.empty()) return *(groups = std::make_shared<LaneGroups>(before));
  *spareGroups_.back() = before;
  groups = std::move(spareGroups_.back());
  spareGroups_.pop_back();
  return *groups;
}

/// Their memory is kept, since the next phase or workgroup most likely needs as much.
void HappensBefore::forgetClocks() {
  if (now_.clocks.use_count() != 1) return now_.clocks.reset();
  for (std::shared_ptr<LaneGroups>& groups : now_.clocks->warps) {
    if (groups.use_count() != 1 || spareGroups_.size() == exec::maxWarps) continue;
    groups->clear();
    spareGroups_.push_back(std::move(groups));
  }
  now_.clocks->warps.clear();
  now_.clocks->warpMet = {};
  spareClocks_ = std::move(now_.clocks);
}

const LaneGroups& HappensBefore::groupsOf(uint32_t warp) const {
  static const WorkgroupClocks ignorant;
  return (now_.clocks ? *now_.clocks : ignorant).groupsOf(warp);
}

template <class Change>
void HappensBefore::update(uint32_t warp, uint32_t lanes, Change&& change) {
  LaneGroups& groups = editGroups(warp);
  for (size_t index = 0, count = groups.size(); index < count && lanes != 0; ++index) {
    const uint32_t inside = groups[index].lanes & lanes;
    if (inside == 0) continue;
    lanes -= inside;
    if (inside == groups[index].lanes) {
      change(groups[index].clocks);
      continue;
    }
    LaneGroup part{inside, groups[index].clocks};
    change(part.clocks);
    if (part.clocks == groups[index].clocks) continue;
    groups[index].lanes -= inside;
    groups.push_back(std::move(part));
  }
}

void HappensBefore::assign(uint32_t warp, uint32_t lanes, const ThreadClocks& clocks) {
  LaneGroups& groups = editGroups(warp);
  for (LaneGroup& group : groups) group.lanes &= ~lanes;
  std::erase_if(groups, [](const LaneGroup& group) { return group.lanes == 0; });
  groups.push_back({lanes, clocks});
}

VectorClock HappensBefore::withBarriers(const VectorClock& clock, uint32_t warp) const {
  return clock.joinedExactly(VectorClock::ofRange(now_.firstThread(), workgroupBits, now_.phaseStart))
      .joinedExactly(VectorClock::ofRange(threadOf(warp), warpBits, now_.clocks ? now_.clocks->warpMet[warp] : 0));
}

VectorClock HappensBefore::releasedBy(const ThreadClocks::Release& release, uint32_t warp, uint32_t lanes) const {
  return release.clock.extended(VectorClock::ofLanes(threadOf(warp), lanes, release.ownTime));
}

ThreadClocks HappensBefore::pooled(uint32_t warp, uint32_t lanes) const {
  ThreadClocks pool;
  for (const LaneGroup& group : groupsOf(warp)) {
    if ((group.lanes & lanes) == 0) continue;
    ThreadClocks own = group.clocks;
    const bool alike = own.toDevice == own.toWorkgroup;
    own.toWorkgroup = {releasedBy(own.toWorkgroup, warp, group.lanes & lanes)};
    own.toDevice = alike ? own.toWorkgroup : ThreadClocks::Release{releasedBy(own.toDevice, warp, group.lanes & lanes)};
    pool.join(own);
  }
  return pool;
}

ThreadClocks HappensBefore::brought(uint32_t warp, uint32_t lanes) const {
  ThreadClocks clocks = pooled(warp, lanes);
  clocks.see(withBarriers(VectorClock::ofLanes(threadOf(warp), lanes, now_.time), warp), true, true);
  return clocks;
}

VectorClock HappensBefore::acquiredByAny() const {
  VectorClock all;
  for (const uint32_t warp : SetBits(allLanes_.warps())) {
    for (const LaneGroup& group : groupsOf(warp)) all = all.joined(group.clocks.acquired);
  }
  return all;
}

void HappensBefore::meetAll() {
  now_.phaseStart = ++now_.time;
  signature_ = 0;
  if (!now_.clocks) return;
  // The new phase says all that there is to say about this workgroup, but not about others.
  ThreadClocks pool;
  if (deviceFlags_ != nullptr || clusterFlags_ != nullptr) {
    const LaneGroups* previous = nullptr;
    for (const uint32_t warp : SetBits(allLanes_.warps())) {
      const LaneGroups& groups = groupsOf(warp);
      if (std::exchange(previous, &groups) != &groups || !knowTheSame(groups)) pool.join(pooled(warp, exec::wholeWarp));
    }
  }
  forgetClocks();
  if (pool == ThreadClocks{}) return;
  edit().warps.assign(std::bit_width(allLanes_.warps()),
                      std::make_shared<LaneGroups>(1, LaneGroup{exec::wholeWarp, pool}));
}

void HappensBefore::meetInWarps(const exec::Synchronization& event) {
  tick(event.site, *event.lanes);
  WorkgroupClocks& clocks = edit();
  for (const uint32_t warp : SetBits(event.lanes->warps())) {
    const uint32_t lanes = event.lanes->warp(warp);
    if (lanes != allLanes_.warp(warp)) {
      assign(warp, lanes, brought(warp, lanes));
      continue;
    }
    clocks.warpMet[warp] = now_.time;
    if (!clocks.warps.empty() && !knowTheSame(groupsOf(warp))) assign(warp, exec::wholeWarp, pooled(warp, lanes));
  }
}

void HappensBefore::arrive(const exec::Synchronization& event) {
  tick(event.site, *event.lanes, event.barrier);
  for (const uint32_t warp : SetBits(event.lanes->warps())) {
    arrivals_[{event.barrier, warp}].join(brought(warp, event.lanes->warp(warp)));
  }
}

void HappensBefore::meetAtBarrier(const exec::Synchronization& event) {
  tick(event.site, *event.lanes, event.barrier);
  signature_ = event.waiters->mixedInto(signature_);
  ThreadClocks pool;
  for (const uint32_t warp : SetBits(event.lanes->warps())) {
    if (const auto arrival = arrivals_.extract({event.barrier, warp})) pool.join(arrival.mapped());
    if (event.waiters->warp(warp) != 0) pool.join(brought(warp, event.waiters->warp(warp)));
  }
  const auto shared = std::make_shared<LaneGroups>(1, LaneGroup{exec::wholeWarp, pool});
  for (const uint32_t warp : SetBits(event.waiters->warps())) {
    const uint32_t lanes = event.waiters->warp(warp);
    lanes == exec::wholeWarp ? void(editWarps()[warp] = shared) : assign(warp, lanes, pool);
  }
}

void HappensBefore::fence(const exec::Synchronization& event) {
  tick(event.site, *event.lanes);
  hasFenced_ = true;
  const bool reachesDevice = event.scope != isa::Scope::workgroup;
  for (const uint32_t warp : SetBits(event.lanes->warps())) {
    update(warp, event.lanes->warp(warp), [&](ThreadClocks& clocks) {
      if (isAcquire(event.order)) {
        if (reachesDevice) clocks.seenNearby = clocks.seen;
        clocks.acquired = clocks.seenNearby;
      }
      if (!isRelease(event.order)) return;
      clocks.toWorkgroup = {withBarriers(clocks.seen, warp), now_.time};
      if (reachesDevice) clocks.toDevice = clocks.toWorkgroup;
    });
  }
}

uint32_t HappensBefore::lanesThatRelease(const exec::Access& access, uint32_t warp) const {
  if (access.kind == AccessKind::load) return 0;
  if (isRelease(access.order)) return exec::wholeWarp;
  uint32_t lanes = 0;
  for (const LaneGroup& group : groupsOf(warp)) lanes |= group.clocks.toWorkgroup.empty() ? 0 : group.lanes;
  return lanes;
}

void HappensBefore::communicate(const exec::Access& access) {
  const bool reads = observes(access), stores = access.kind == AccessKind::store;
  const bool mayRelease = access.kind != AccessKind::load && (hasFenced_ || isRelease(access.order));
  const bool noFlags = flagsIn(access.space).empty() && (deviceFlags_ == nullptr || deviceFlags_->empty());
  if (!mayRelease && (noFlags || !(reads || stores))) return;

  tick(access.site, *access.lanes);
  for (const uint32_t warp : SetBits(access.lanes->warps())) {
    const uint32_t* offsets = access.offsets + warp * lanesPerWarp;
    const uint32_t releasing = lanesThatRelease(access, warp);
    for (uint32_t left = access.lanes->warp(warp) & (reads || stores ? exec::wholeWarp : releasing); left != 0;) {
      uint32_t lanes = exec::lanesLikeFirst(offsets, left);
      // Lanes that both give and take do so in turn, as they run.
      if ((lanes & releasing) != 0 && (reads || stores)) lanes &= -lanes;
      left -= lanes;
      const uint64_t offset = access.base + offsets[*SetBits(lanes)] + (access.testsMbarrier ? completedPhases : 0);
      const uint64_t address = access.space == Space::shared ? sharedAddress(access.peer, offset) : offset;
      signature_ = mixHash(signature_, address << 16 ^ lanes);
      if (reads) readFlag(access, address, warp, lanes);
      if (stores || (lanes & releasing) != 0) writeFlag(access, address, warp, lanes);
    }
  }
}

void HappensBefore::completePhase(const exec::Synchronization& event, const VectorClock& token) {
  tick(event.site, *event.lanes, event.barrier);
  const bool ofCluster = event.kind == exec::Synchronization::Kind::clusterPhase;
  const uint64_t address = ofCluster ? clusterBarrierAddress : sharedAddress(event.peer, event.barrier);
  SyncClocks& flags = flagsIn(Space::shared);
  flags.write(address + completedPhases, 0, flags.read(address).joined(token), true);
}

void HappensBefore::passClusterBarrier(const exec::Synchronization& event) {
  tick(event.site, *event.lanes);
  const exec::Access flag{.kind = AccessKind::atomic, .space = Space::shared, .order = event.order};
  for (const uint32_t warp : SetBits(event.lanes->warps())) {
    if (event.kind == exec::Synchronization::Kind::clusterArrive) {
      writeFlag(flag, clusterBarrierAddress, warp, event.lanes->warp(warp));
    } else {
      readFlag(flag, clusterBarrierAddress + completedPhases, warp, event.lanes->warp(warp));
    }
  }
}

void HappensBefore::readFlag(const exec::Access& access, uint64_t address, uint32_t warp, uint32_t lanes) {
  static const VectorClock nothing;
  const bool reachesDevice =
      access.space == Space::global && deviceFlags_ != nullptr && access.scope != isa::Scope::workgroup;
  const VectorClock &nearby = flagsIn(access.space).read(address),
                    &far = reachesDevice ? deviceFlags_->read(address) : nothing;
  if (far.empty() && nearby.empty()) return;
  // What other workgroups pass on may include this one's own doings, and no signature can stand for that.
  if (hasPeers_ || (usesSignature_ && far.latestAround(now_.firstThread(), workgroupBits) != 0))
    signature_ = mixHash(signature_, now_.workgroup);
  update(warp, lanes, [&](ThreadClocks& clocks) {
    clocks.see(nearby, true, isAcquire(access.order));
    if (far != nearby) clocks.see(far, false, isAcquire(access.order));
  });
}

void HappensBefore::writeFlag(const exec::Access& access, uint64_t address, uint32_t warp, uint32_t lanes) {
  SyncClocks* const farFlags = access.space == Space::global ? deviceFlags_ : nullptr;
  const bool reachesDevice = farFlags != nullptr && access.scope != isa::Scope::workgroup;
  const bool releasesNow = isRelease(access.order);
  VectorClock toWorkgroup, toDevice, basis;
  for (const auto& [members, clocks] : groupsOf(warp)) {
    if ((members & lanes) == 0) continue;
    const VectorClock own = releasesNow
                                ? releasedBy({withBarriers(clocks.seen, warp), now_.time}, warp, members & lanes)
                                : releasedBy(clocks.toWorkgroup, warp, members & lanes);
    toWorkgroup = toWorkgroup.joined(own);
    if (!reachesDevice) continue;
    basis = releasesNow ? clocks.seen : clocks.toDevice.clock;
    const bool alike = releasesNow || clocks.toDevice == clocks.toWorkgroup;
    toDevice = toDevice.joined(alike ? own : releasedBy(clocks.toDevice, warp, members & lanes));
  }
  const uint64_t thread = threadOf(warp) + *SetBits(lanes);
  if (farFlags != nullptr) farFlags->write(address, thread, toDevice, access.kind == AccessKind::atomic, basis);
  if (farFlags != nullptr && deviceFlagsSuffice_) return;
  flagsIn(access.space).write(address, thread, toWorkgroup, access.kind == AccessKind::atomic);
}

}  // namespace wc::checks
