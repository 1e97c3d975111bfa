#include "emulator/checks/ordering.hpp"

#include <algorithm>
#include <bit>

#include "emulator/checks/accessor.hpp"

namespace wc::checks {
namespace {

bool isAcquire(isa::Order order) { return order == isa::Order::acquire || order >= isa::Order::acquireRelease; }
bool isRelease(isa::Order order) { return order >= isa::Order::release; }

/// Those of `lanes` that touch the same address as the lowest.
uint32_t lanesAtFirstAddress(const uint32_t* offsets, uint32_t lanes) {
  const uint32_t first = offsets[*exec::SetBits(lanes)];
  uint32_t alike = 0;
  for (const uint32_t lane : exec::SetBits(lanes)) alike |= static_cast<uint32_t>(offsets[lane] == first) << lane;
  return alike;
}

void addToCircles(Circles& circles, uint32_t lanes, const Knowledge& knowledge) {
  if (lanes == 0) return;
  for (Circle& circle : circles) {
    if (circle.knowledge != knowledge) continue;
    circle.lanes |= lanes;
    return;
  }
  circles.push_back({lanes, knowledge});
}

}  // namespace

Ordering::Ordering(const exec::LaunchView& launch, Flags* deviceFlags)
    : deviceFlags_(deviceFlags),
      allLanes_(exec::LaneMask::firstLanes(static_cast<uint32_t>(launch.geometry.block.volume()))),
      firstWorkgroup_(launch.firstWorkgroup),
      workgroup_{.isWorkgroup = true} {
  if (deviceFlags_ != nullptr) workgroup_.numberBits += std::bit_width(launch.workgroupCount - 1);
}

void Ordering::beginWorkgroup(uint64_t workgroup) {
  if (deviceFlags_ != nullptr) workgroup_.first = (workgroup - firstWorkgroup_) << laneBits;
  now_ = phaseStart_ = 0;
  signature_ = 0;
  hasFenced_ = false;
  outlook_.reset();
  ownFlags_.clear();
  arrivals_.clear();
}

uint32_t Ordering::tick(const exec::Synchronization& event) {
  const uint64_t what = uint64_t{event.site.instruction} << 32 | event.barrier << 8 | static_cast<uint8_t>(event.kind);
  signature_ = foldIn(foldIn(signature_, what), *event.lanes);
  return ++now_;
}

Outlook& Ordering::edit() {
  if (!outlook_) {
    outlook_ = std::make_shared<Outlook>(Outlook{.firstThread = workgroup_.first});
  } else if (outlook_.use_count() > 1) {
    outlook_ = std::make_shared<Outlook>(*outlook_);
  }
  return *outlook_;
}

const Circles& Ordering::circlesOf(uint32_t warp) const {
  static const Circles ignorant(1);
  return outlook_ && !outlook_->warps.empty() && outlook_->warps[warp] ? *outlook_->warps[warp] : ignorant;
}

template <class Change>
void Ordering::update(uint32_t warp, uint32_t lanes, Change&& change) {
  Circles changed;
  uint32_t changedLanes = 0;
  for (const Circle& circle : circlesOf(warp)) {
    if ((circle.lanes & lanes) == 0) continue;
    Knowledge knowledge = circle.knowledge;
    change(knowledge, circle.lanes & lanes);
    if (knowledge == circle.knowledge) continue;
    addToCircles(changed, circle.lanes & lanes, knowledge);
    changedLanes |= circle.lanes & lanes;
  }
  if (changedLanes == 0) return;
  for (const Circle& circle : circlesOf(warp)) addToCircles(changed, circle.lanes & ~changedLanes, circle.knowledge);
  Outlook& edited = edit();
  edited.warps.resize(std::bit_width(allLanes_.warps()));
  edited.warps[warp] = std::make_shared<const Circles>(std::move(changed));
}

ThreadSet Ordering::lanesOf(uint32_t warp, uint32_t lanes) const {
  return {workgroup_.numberBits, workgroup_.first + warp * lanesPerWarp, false, lanes};
}

Clock Ordering::withBarriers(const Clock& clock, uint32_t warp) const {
  return clock.raised(workgroup_, phaseStart_)
      .raised(lanesOf(warp, exec::wholeWarp), outlook_ ? outlook_->warpMet[warp] : 0);
}

Knowledge Ordering::pooled(uint32_t warp, uint32_t lanes) const {
  Knowledge pool;
  for (const Circle& circle : circlesOf(warp)) {
    if ((circle.lanes & lanes) == 0) continue;
    Knowledge own = circle.knowledge;
    const auto settle = [&](const Knowledge::Release& release) {
      return Knowledge::Release{release.clock.raised(lanesOf(warp, circle.lanes & lanes), release.ownTime)};
    };
    const bool alike = own.toDevice == own.toWorkgroup;
    own.toWorkgroup = settle(own.toWorkgroup);
    own.toDevice = alike ? own.toWorkgroup : settle(own.toDevice);
    pool.join(own);
  }
  return pool;
}

Knowledge Ordering::brought(uint32_t warp, uint32_t lanes) const {
  Knowledge knowledge = pooled(warp, lanes);
  knowledge.see(withBarriers({}, warp).raised(lanesOf(warp, lanes), now_), true, true);
  return knowledge;
}

void Ordering::meetAll() {
  phaseStart_ = ++now_;
  signature_ = 0;
  if (!outlook_) return;
  // The new phase says all that there is to say about this workgroup, but not about others.
  Knowledge pool;
  if (deviceFlags_ != nullptr) {
    for (const uint32_t warp : exec::SetBits(allLanes_.warps())) pool.join(pooled(warp, exec::wholeWarp));
  }
  outlook_.reset();
  if (pool == Knowledge{}) return;
  edit().common = pool.acquired;
  edit().warps.assign(std::bit_width(allLanes_.warps()),
                      std::make_shared<const Circles>(1, Circle{exec::wholeWarp, pool}));
}

void Ordering::meetInWarps(const exec::Synchronization& event) {
  tick(event);
  for (const uint32_t warp : exec::SetBits(event.lanes->warps())) {
    const uint32_t lanes = event.lanes->warp(warp);
    const bool whole = lanes == allLanes_.warp(warp);
    if (whole) edit().warpMet[warp] = now_;
    if (whole && outlook_->warps.empty()) continue;
    const Knowledge pool = whole ? pooled(warp, lanes) : brought(warp, lanes);
    update(warp, lanes, [&](Knowledge& knowledge, uint32_t) { knowledge = pool; });
  }
}

void Ordering::arrive(const exec::Synchronization& event) {
  tick(event);
  for (const uint32_t warp : exec::SetBits(event.lanes->warps())) {
    arrivals_[{event.barrier, warp}].join(brought(warp, event.lanes->warp(warp)));
  }
}

void Ordering::meetAtBarrier(const exec::Synchronization& event) {
  tick(event);
  signature_ = foldIn(signature_, *event.waiters);
  Knowledge pool;
  for (const uint32_t warp : exec::SetBits(event.lanes->warps())) {
    if (const auto arrival = arrivals_.extract({event.barrier, warp})) pool.join(arrival.mapped());
    if (event.waiters->warp(warp) != 0) pool.join(brought(warp, event.waiters->warp(warp)));
  }
  for (const uint32_t warp : exec::SetBits(event.waiters->warps())) {
    update(warp, event.waiters->warp(warp), [&](Knowledge& knowledge, uint32_t) { knowledge = pool; });
  }
}

void Ordering::fence(const exec::Synchronization& event) {
  tick(event);
  hasFenced_ = true;
  const bool reachesDevice = event.scope != isa::Scope::workgroup;
  for (const uint32_t warp : exec::SetBits(event.lanes->warps())) {
    update(warp, event.lanes->warp(warp), [&](Knowledge& knowledge, uint32_t) {
      if (isAcquire(event.order)) {
        if (reachesDevice) knowledge.seenNearby = knowledge.seen;
        knowledge.acquired = knowledge.seenNearby;
      }
      if (!isRelease(event.order)) return;
      knowledge.toWorkgroup = {withBarriers(knowledge.seen, warp), now_};
      if (reachesDevice) knowledge.toDevice = knowledge.toWorkgroup;
    });
  }
}

void Ordering::communicate(const exec::Access& access, bool observes) {
  const bool mayRelease = access.kind != exec::Access::Kind::load && (hasFenced_ || isRelease(access.order));
  const bool noFlags = ownFlags_.empty() && (deviceFlags_ == nullptr || deviceFlags_->empty());
  if (!mayRelease && (noFlags || (access.kind == exec::Access::Kind::atomic && !observes))) return;

  ++now_;
  signature_ = foldIn(foldIn(signature_, access.site.instruction), *access.lanes);
  for (const uint32_t warp : exec::SetBits(access.lanes->warps())) {
    const uint32_t* offsets = access.offsets + warp * lanesPerWarp;
    for (uint32_t left = access.lanes->warp(warp), lanes = 0; left != 0; left &= ~lanes) {
      // Lanes that both give and take do so in turn, as they run.
      const bool inTurn = mayRelease && (observes || access.kind == exec::Access::Kind::store);
      lanes = inTurn ? left & -left : lanesAtFirstAddress(offsets, left);
      const uint64_t address = isa::windowOf(access.space) + access.base + offsets[*exec::SetBits(lanes)];
      signature_ = foldIn(signature_, address << 16 ^ lanes);
      communicateThrough(access, observes, address, warp, lanes);
    }
  }
}

void Ordering::communicateThrough(const exec::Access& access, bool observes, uint64_t address, uint32_t warp,
                                  uint32_t lanes) {
  Flags* const farFlags = access.space == isa::Space::global ? deviceFlags_ : nullptr;
  const bool reachesDevice = farFlags != nullptr && access.scope != isa::Scope::workgroup;
  if (observes) {
    const Clock nearby = ownFlags_.read(address), far = reachesDevice ? farFlags->read(address) : Clock();
    // What other workgroups pass on may include this one's own doings, and no signature can stand for that.
    if (!far.empty()) signature_ = foldIn(signature_, workgroup_.first);
    if (!far.empty() || !nearby.empty()) {
      update(warp, lanes, [&](Knowledge& knowledge, uint32_t) {
        knowledge.see(far, false, isAcquire(access.order));
        knowledge.see(nearby, true, isAcquire(access.order));
      });
    }
  }
  if (access.kind == exec::Access::Kind::load) return;

  Clock toWorkgroup, toDevice;
  for (const auto& [circle, knowledge] : circlesOf(warp)) {
    if ((circle & lanes) == 0) continue;
    const auto released = [&](const Knowledge::Release& release, uint32_t own) {
      return release.clock.raised(lanesOf(warp, own), release.ownTime);
    };
    const bool releasesNow = isRelease(access.order);
    const Clock own =
        released(releasesNow ? Knowledge::Release{withBarriers(knowledge.seen, warp), now_} : knowledge.toWorkgroup,
                 circle & lanes);
    toWorkgroup = toWorkgroup.joined(own);
    if (!reachesDevice) continue;
    const bool alike = releasesNow || knowledge.toDevice == knowledge.toWorkgroup;
    toDevice = toDevice.joined(alike ? own : released(knowledge.toDevice, circle & lanes));
  }
  const bool isAtomic = access.kind == exec::Access::Kind::atomic;
  ownFlags_.write(address, toWorkgroup, isAtomic);
  if (farFlags != nullptr) farFlags->write(address, toDevice, isAtomic);
}

}  // namespace wc::checks
