#include "emulator/checks/vector_clock.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace wc::checks {
namespace {

thread_local ClockArena* arenaInUse = nullptr;

}  // namespace

void ClockArena::use() { arenaInUse = this; }

void* ClockArena::take(size_t bytes) {
  return spare_ != nullptr ? std::exchange(spare_, spare_->next) : memory_.allocate(bytes, alignof(uint64_t));
}

void ClockArena::give(void* node) { spare_ = new (node) Spare{spare_}; }

void ClockArena::restartTrunk() { arenaInUse->firstVersion_ = arenaInUse->lastVersion_ + 1; }

bool ClockArena::stayExact() {
  arenaInUse->mayCut_ = arenaInUse->isCutting_ = false;
  return !arenaInUse->hasCut_;
}

struct VectorClock::Node : Counted {
  static void* operator new(size_t bytes) { return arenaInUse->take(bytes); }
  static void operator delete(void* node) { arenaInUse->give(node); }

  uint16_t bits = 0;  ///< It stands for the 2^bits threads from `first`.
  /// If not 0 it is no part of a trie, but a join that was put off: of its first half, which may be another, and its
  /// second. So many lie on top of each other.
  uint16_t deferred = 0;
  uint64_t first = 0;
  uint32_t time = 0;
  uint32_t latest = 0;  ///< The greatest time here or below.
  std::array<VectorClock, 2> halves;
  /// Versions of the trunk, or 0: one that includes this node, and one that it includes.
  mutable uint32_t within = 0, includes = 0;

  bool isWithin(Versions versions) const { return within - versions.first < versions.count; }
  bool covers(uint64_t thread) const { return (thread ^ first) >> bits == 0; }
  size_t sideOf(uint64_t thread) const { return thread >> (bits - 1) & 1; }
};

VectorClock::VectorClock(uint64_t first, uint32_t bits, uint32_t time, VectorClock lower, VectorClock upper) {
  // What two whole halves both know holds for all, so lanes that release in turn end up as one warp.
  const auto wholeTime = [&](const VectorClock& half) {
    return !half.empty() && half.node().bits + 1U == bits ? half.node().time : 0;
  };
  time = std::max(time, std::min(wholeTime(lower), wholeTime(upper)));
  auto* made = new Node{{}, static_cast<uint16_t>(bits), 0, first, time, time, {std::move(lower), std::move(upper)}};
  for (VectorClock& half : made->halves) {
    if (!half.empty() && half.node().latest <= time) half = {};
    if (!half.empty()) made->latest = std::max(made->latest, half.node().latest);
  }
  root_ = made;
}

const VectorClock::Node& VectorClock::node() const { return *static_cast<const Node*>(root_); }

void VectorClock::destroy() {
  if (!arenaInUse->isClosing()) delete static_cast<Node*>(root_);
}

VectorClock VectorClock::ofRange(uint64_t first, uint32_t bits, uint32_t time) {
  return time == 0 ? VectorClock() : VectorClock(first, bits, time, {}, {});
}

VectorClock VectorClock::ofLanes(uint64_t first, uint32_t lanes, uint32_t time) {
  VectorClock clock;
  while (lanes != 0 && time != 0) {
    const uint32_t lane = std::countr_zero(lanes), length = std::countr_one(lanes >> lane);
    const auto bits = std::min<uint32_t>(std::bit_width(length) - 1, std::countr_zero(lane));
    clock = clock.joinedExactly(ofRange(first + lane, bits, time));
    lanes &= ~(((uint64_t{1} << (1U << bits)) - 1) << lane);
  }
  return clock;
}

VectorClock::Times VectorClock::timesOf(uint64_t thread, uint32_t enough) const {
  Times times;
  const auto search = [&](const VectorClock* clock) {
    while (!clock->empty() && clock->node().covers(thread)) {
      const Node& here = clock->node();
      times.ofThread = std::max(times.ofThread, here.time);
      if (here.bits >= warpBits) times.ofWarp = std::max(times.ofWarp, here.time);
      if (here.bits >= workgroupBits) times.ofWorkgroup = std::max(times.ofWorkgroup, here.time);
      if (here.latest <= times.ofThread) break;
      clock = &here.halves[here.sideOf(thread)];
    }
  };
  const VectorClock* rest = this;
  for (; !rest->empty() && rest->node().deferred != 0; rest = &rest->node().halves[0]) {
    search(&rest->node().halves[1]);
    if (times.ofThread > enough) return times;
  }
  search(rest);
  return times;
}

uint32_t VectorClock::latestAround(uint64_t thread, uint32_t bits) const {
  uint32_t latest = 0;
  for (const VectorClock* clock = this; !clock->empty();) {
    const Node& here = clock->node();
    if (here.deferred != 0) {
      latest = std::max(latest, here.halves[1].latestAround(thread, bits));
      clock = &here.halves[0];
      continue;
    }
    if (here.bits <= bits) return (thread ^ here.first) >> bits == 0 ? std::max(latest, here.latest) : latest;
    if (!here.covers(thread)) break;
    latest = std::max(latest, here.time);
    clock = &here.halves[here.sideOf(thread)];
  }
  return latest;
}

VectorClock VectorClock::extended(const VectorClock& few) const {
  constexpr uint32_t mostDeferred = 16;
  // Within one workgroup a path is short anyway.
  if (empty() || few.empty() || (node().deferred == 0 && node().bits <= workgroupBits)) return joinedExactly(few);
  const VectorClock& rest = node().deferred < mostDeferred ? *this : settled();
  VectorClock both;
  both.root_ =
      new Node{{}, 0, static_cast<uint16_t>(rest.node().deferred + 1), 0, 0, 0, {rest, few}, 0, node().includes};
  return both;
}

const VectorClock& VectorClock::settled() const {
  auto& top = *static_cast<Node*>(root_);
  if (top.deferred == 0) return *this;
  if (top.halves[1].empty()) return top.halves[0];
  VectorClock few;
  const VectorClock* rest = this;
  for (; rest->node().deferred != 0; rest = &rest->node().halves[0]) few = few.joinedExactly(rest->node().halves[1]);
  top.halves = {rest->joinedExactly(few), {}};
  top.deferred = 1;
  return top.halves[0];
}

void VectorClock::advanceTrunk(const VectorClock& added) const {
  if (empty() || arenaInUse->lastVersion_ == UINT32_MAX - 1) return;
  node().includes = ++arenaInUse->lastVersion_;
  noteInTrunk();
  added.noteInTrunk();
}

void VectorClock::noteInTrunk() const {
  if (empty() || node().within >= arenaInUse->firstVersion_) return;
  node().within = arenaInUse->lastVersion_;
  for (const VectorClock& half : node().halves) half.noteInTrunk();
}

VectorClock VectorClock::joinedExactly(const VectorClock& other) const {
  if (empty() || other.empty()) return empty() ? other : *this;
  const int64_t stepsLeft = arenaInUse->stepsLeft_;
  const bool isCutting = std::exchange(arenaInUse->isCutting_, false);
  VectorClock both = merge(*this, {}, other, {});
  both.node().includes = std::max({both.node().includes, node().includes, other.node().includes});
  arenaInUse->stepsLeft_ = stepsLeft;
  arenaInUse->isCutting_ = isCutting;
  return both;
}

VectorClock VectorClock::merged(const VectorClock& other) const {
  constexpr int64_t stepsPerJoin = 64, stepsBeforeCut = 12;
  ClockArena& arena = *arenaInUse;
  arena.isCutting_ |= arena.mayCut_ && arena.stepsLeft_ < 0;
  arena.stepsLeft_ = arena.isCutting_ ? stepsBeforeCut : arena.stepsLeft_ + stepsPerJoin;
  const uint32_t first = arena.firstVersion_, last = std::max(node().includes, other.node().includes);
  const Versions known{first, last >= first && !arena.hasCut_ ? last - first + 1 : 0};
  // The clock that includes those versions is kept whole.
  VectorClock both = node().includes == last ? merge(*this, {}, other, known) : merge(*this, known, other, {});
  if (arena.isCutting_ && arena.stepsLeft_ < 0) {
    arena.hasCut_ = true;
    return other;
  }
  both.node().includes = std::max(both.node().includes, last);
  return both;
}

VectorClock VectorClock::merge(const VectorClock& x, Versions knownOfX, const VectorClock& y, Versions knownOfY) {
  if (y.empty() || x == y) return x;
  if (x.empty()) return y;
  const Node &a = x.node(), &b = y.node();
  if (b.isWithin(knownOfY)) return x;
  if (a.isWithin(knownOfX)) return y;
  if (--arenaInUse->stepsLeft_ < 0 && arenaInUse->isCutting_) return x;
  VectorClock both = mergeNodes(x, knownOfX, y, knownOfY);
  // What is made of the trunk's nodes is within it too, and so is what adds nothing to them.
  const uint32_t first = arenaInUse->firstVersion_;
  const auto note = [&](const Node& node, uint32_t version) {
    if (node.within < first || version < node.within) node.within = version;
  };
  if (both == x) {
    if (a.within >= first) note(b, std::max(a.within, knownOfY.last()));
  } else if (both == y) {
    if (b.within >= first) note(a, std::max(b.within, knownOfX.last()));
  } else if (a.within >= first && b.within >= first) {
    note(both.node(), std::max(a.within, b.within));
  }
  return both;
}

inline VectorClock VectorClock::mergeNodes(const VectorClock& x, Versions knownOfX, const VectorClock& y,
                                           Versions knownOfY) {
  const Node &a = x.node(), &b = y.node();
  if (a.deferred != 0 || b.deferred != 0) {
    const VectorClock &own = x.settled(), &theirs = y.settled();
    const VectorClock both = merge(own, knownOfX, theirs, knownOfY);
    return both == own ? x : both == theirs ? y : both;
  }
  if (a.bits < b.bits) return merge(y, knownOfY, x, knownOfX);
  if (!a.covers(b.first)) {
    const uint32_t bits = std::bit_width(a.first ^ b.first);
    const bool isLower = a.first < b.first;
    return {a.first >> bits << bits, bits, 0, isLower ? x : y, isLower ? y : x};
  }
  if (b.latest <= a.time) return x;
  if (a.bits > b.bits) {
    const size_t side = a.sideOf(b.first);
    VectorClock half = merge(a.halves[side], knownOfX, y, knownOfY);
    if (half == a.halves[side]) return x;
    if (side == 0) return {a.first, a.bits, a.time, std::move(half), a.halves[1]};
    return {a.first, a.bits, a.time, a.halves[0], std::move(half)};
  }
  if (a.latest <= b.time) return y;
  std::array halves = {merge(a.halves[0], knownOfX, b.halves[0], knownOfY),
                       merge(a.halves[1], knownOfX, b.halves[1], knownOfY)};
  if (a.time >= b.time && halves == a.halves) return x;
  if (b.time >= a.time && halves == b.halves) return y;
  return {a.first, a.bits, std::max(a.time, b.time), std::move(halves[0]), std::move(halves[1])};
}

}  // namespace wc::checks
