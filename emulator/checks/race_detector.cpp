#include "emulator/checks/race_detector.hpp"

#include <cstring>

#include "base/hash.hpp"

namespace wc::checks {
namespace {

constexpr uint32_t outcomeBits = 11;
constexpr uint32_t lanesPerRun = 8;

using FourCells [[gnu::vector_size(16)]] = uint32_t;
constexpr FourCells fourLanes = {0, 1, 2, 3};

FourCells loadFour(const uint32_t* from) {
  FourCells four;
  std::memcpy(&four, from, sizeof four);
  return four;
}

bool anyBitIn(FourCells four) {
  const auto halves = std::bit_cast<std::array<uint64_t, 2>>(four);
  return (halves[0] | halves[1]) != 0;
}

uint32_t anchorOf(Cell cell, uint32_t lane) { return (cell != 0 ? cell : lane) & anchorMask; }

uint64_t tagOf(uint64_t context, Cell cell, uint32_t lane, Validity validity) {
  const uint32_t relation = validity == Validity::anyLane ? exec::maxLanes : lane ^ anchorOf(cell, lane);
  return context + (uint64_t{historyIn(cell)} << (workgroupBits + 1)) + relation;
}

}  // namespace

RaceDetector::RaceDetector(const exec::LaunchView& launch, Space space)
    : reports_(launch), visit_{.launch = &launch, .space = space, .inParallel = launch.workers > 1} {}

const Charges& RaceDetector::check(const ShadowAccess& access, const Shadow& shadow, const Moment& moment,
                                   const AsyncCopies& copies, ChangedLanes& changed) {
  charges_.clear();
  const uint64_t context =
      mixHash(mixHash(generation_ << 32 | visit_.oldestAlive, uint64_t{moment.workgroup} << 32 | moment.time),
              2 * access.accessor.bits() + static_cast<uint32_t>(access.observes));
  const uint64_t idleTag =
      mixHash(context + access.footprint, reinterpret_cast<uint64_t>(shadow.cells) * 16 + access.base * 0x10001);
  Idle& idle = idle_[idleTag >> 61];
  if (access.footprint != 0 && idle.tag == idleTag && idle.cellsChanged == cellsChanged_) return charges_;

  access_ = access;
  shadow_ = shadow;
  changed_ = &changed;
  visit_.moment = &moment;
  visit_.copies = &copies;
  visit_.accessor = access.accessor;
  visit_.observes = access.observes;
  visit_.clocks = nullptr;
  visit_.warpMet = 0;
  usesGroups_ = Transition::prefersGroups(visit_);
  last_.validity = Validity::thisLane;
  const uint64_t changedBefore = cellsChanged_;

  if (access.footprint == 0 && shadow.region != nullptr) {
    access.lanes->forEach([&](uint32_t lane) {
      __builtin_prefetch(&shadow.cells[(access.base + access.offsets[lane]) >> shadow.shift]);
    });
  }
  for (const uint32_t warp : exec::SetBits(access.lanes->warps())) {
    // An anchor does not tell which 256 lanes it is among.
    if ((warp ^ visit_.warp) * lanesPerWarp > anchorMask) last_.validity = Validity::thisLane;
    visit_.warp = warp;
    if (!moment.clocks) {
      checkWarp(access.lanes->warp(warp), context);
      continue;
    }
    visit_.warpMet = moment.clocks->warpMet[warp];
    for (const LaneGroup& group : moment.clocks->groupsOf(warp)) {
      const uint32_t lanes = group.lanes & access.lanes->warp(warp);
      if (lanes == 0) continue;
      visit_.clocks = group.clocks.seen.empty() ? nullptr : &group.clocks;
      const uint64_t view = visit_.clocks != nullptr ? 1 + warp * lanesPerWarp + *exec::SetBits(group.lanes) : 0;
      checkWarp(lanes, mixHash(context, view << 32 | visit_.warpMet));
    }
  }

  for (const uint32_t number : exec::SetBits(std::exchange(reported_, 0))) {
    charges_.emplace_back(&reports_.at(access.accessor, number), std::exchange(counts_[number], 0));
  }
  const bool wasIdle = cellsChanged_ == changedBefore && charges_.empty() && !changed.wasAsked() &&
                       (shadow.unwritten == nullptr || shadow.unwritten->empty());
  if (wasIdle) idle = {idleTag, cellsChanged_};
  return charges_;
}

[[gnu::always_inline]] inline void RaceDetector::checkWarp(uint32_t lanes, uint64_t context) {
  const bool carriesOn = std::exchange(context_, context) == context && last_.validity != Validity::thisLane;
  last_.lanes = carriesOn ? lanesLike(last_.changesValue) : 0;
  const uint32_t first = visit_.warp * lanesPerWarp;
  if (access_.bytes != 1U << shadow_.shift) {
    for (const uint32_t bit : exec::SetBits(lanes)) count(checkWideLane(first + bit), 1);
    return;
  }
  if (lanes == exec::wholeWarp && checkRun<lanesPerWarp>(first)) return;
  while (lanes != 0) {
    const uint32_t bit = *exec::SetBits(lanes), run = ((1U << lanesPerRun) - 1) << bit;
    const bool isRun = bit % lanesPerRun == 0 && (lanes & run) == run && checkRun<lanesPerRun>(first + bit);
    lanes &= ~(isRun ? run : checkLane(first + bit, lanes));
  }
}

/// Takes `count` lanes at once if their cells are neighbours and all have the same outcome.
template <uint32_t count>
[[gnu::always_inline]] inline bool RaceDetector::checkRun(uint32_t lane) {
  const uint32_t* offsets = access_.offsets + lane;
  const uint32_t shift = shadow_.shift;
  if (offsets[count - 1] - offsets[0] != (count - 1) << shift) return false;
  FourCells stray{};
  for (uint32_t at = 0; at < count; at += 4) stray |= (loadFour(offsets + at) - offsets[0]) ^ (fourLanes + at) << shift;
  const uint64_t start = access_.base + offsets[0], page = start >> PageGuard::pageShift;
  if (anyBitIn(stray) || (start + ((count - 1) << shift)) >> PageGuard::pageShift != page) return false;

  Cell* const cells = shadow_.cells + (start >> shift);
  do {
    if (const Cell first = cells[0]; !last_.holds(first, lane)) learn(first, start >> shift, lane, 0);
  } while (last_.outcome.changes != 0 && shadow_.guard != nullptr && shadow_.guard->enter(page));
  const Match last = last_;
  const uint32_t run = exec::wholeWarp >> (lanesPerWarp - count) << lane % lanesPerWarp;
  if ((last.lanes & run) != run || (last.outcome.wasDefined == 0 && shadow_.unwritten != nullptr)) return false;
  for (uint32_t at = 0; at < count; at += 4) {
    stray |= ((loadFour(cells + at) ^ ((fourLanes + lane + at) & last.laneBits)) & last.cellBits) ^ last.expected;
  }
  if (anyBitIn(stray)) return false;

  this->count(last.outcome.reports, count);
  if (last.outcome.changes == 0) return true;
  for (uint32_t at = 0; at < count; at += 4) {
    const FourCells next = (loadFour(cells + at) & anchorMask) | ((fourLanes + lane + at) & last.newAnchorBits) |
                           Cell{last.outcome.next} << anchorBits;
    std::memcpy(cells + at, &next, sizeof next);
  }
  ++cellsChanged_;
  return true;
}

/// Leaves the outcome in `last_`.
[[gnu::always_inline]] inline void RaceDetector::advance(uint64_t index, uint32_t lane, uint32_t group) {
  Cell cell = 0;
  do {
    cell = shadow_.cells[index];
    if (!last_.holds(cell, lane)) learn(cell, index, lane, group);
    if (last_.outcome.changes == 0) return;
  } while (shadow_.guard != nullptr && shadow_.guard->enter(index << shadow_.shift >> PageGuard::pageShift));
  shadow_.cells[index] = Cell{last_.outcome.next} << anchorBits | ((cell | (lane & last_.newAnchorBits)) & anchorMask);
  ++cellsChanged_;
}

/// Returns the lanes that it took: this one, and those of `left` at the same address if they can share its outcome.
[[gnu::always_inline]] inline uint32_t RaceDetector::checkLane(uint32_t lane, uint32_t left) {
  const uint32_t* offsets = access_.offsets + visit_.warp * lanesPerWarp;
  const uint32_t offset = access_.offsets[lane], others = left & (left - 1);
  const uint32_t alike =
      others != 0 && offsets[*exec::SetBits(others)] == offset ? exec::lanesLikeFirst(offsets, left) : 0;
  if (alike != 0 && usesGroups_ && last_.validity != Validity::anyLane) last_.lanes = 0;
  advance((access_.base + offset) >> shadow_.shift, lane, usesGroups_ ? alike : 0);

  uint32_t taken = left - others;
  if (alike != 0) {
    const bool repeats = last_.validity == Validity::anyLane && last_.outcome.changes == 0;
    if (repeats || last_.validity == Validity::thisLane) taken = alike & last_.lanes;
  }
  count(last_.outcome.reports, std::popcount(taken));
  if (last_.outcome.wasDefined == 0 && shadow_.unwritten != nullptr) {
    for (const uint32_t bit : exec::SetBits(taken))
      shadow_.unwritten->add(visit_.warp * lanesPerWarp + bit, (1U << access_.bytes) - 1);
  }
  return taken;
}

/// For an access that spans several cells. Returns its reports, so that each counts it once.
uint32_t RaceDetector::checkWideLane(uint32_t lane) {
  const uint32_t cellBytes = 1U << shadow_.shift;
  const uint64_t start = access_.base + access_.offsets[lane];
  uint32_t reports = 0;
  for (uint32_t byte = 0; byte < access_.bytes; byte += cellBytes) {
    advance((start + byte) >> shadow_.shift, lane, 0);
    reports |= last_.outcome.reports;
    if (last_.outcome.wasDefined == 0 && shadow_.unwritten != nullptr)
      shadow_.unwritten->add(lane, ((1U << cellBytes) - 1) << byte);
  }
  return reports;
}

[[gnu::always_inline]] inline void RaceDetector::count(uint32_t reports, uint32_t threads) {
  if (reports == 0) return;
  reported_ |= reports;
  for (const uint32_t number : exec::SetBits(reports)) counts_[number] += threads;
}

RaceDetector::Outcome& RaceDetector::slotOf(uint64_t tag) {
  return outcomes_[tag * 0x9E3779B97F4A7C15 >> (64 - outcomeBits)];
}

[[gnu::always_inline]] inline const RaceDetector::Outcome* RaceDetector::recall(uint64_t context, Cell cell,
                                                                                uint32_t lane, uint32_t group) {
  for (const Validity validity : {Validity::anyLane, Validity::sameXorWithAnchor}) {
    const uint64_t tag = tagOf(context, cell, lane, validity);
    const Outcome& known = slotOf(tag);
    last_.validity = validity;
    if (known.tag == tag) return &known;
    if (group != 0) break;
  }
  return nullptr;
}

void RaceDetector::remember(uint64_t context, Cell cell, uint32_t lane, Validity validity, Outcome outcome) {
  if (validity == Validity::thisLane) return;
  outcome.tag = tagOf(context, cell, lane, validity);
  slotOf(outcome.tag) = outcome;
}

/// After a transition that assumed a change. Trying the other way costs less than reading the values that are stored.
bool RaceDetector::valueMatters(Cell cell, uint32_t anchor) {
  if (!transition_.usedValue) return false;
  if (changed_->wasAsked() || !transition_.conflicts.empty()) return true;
  Visit unchanged = visit_;
  unchanged.changesValue = false;
  alternative_.compute(unchanged, anchor, historyIn(cell), *shadow_.histories, *shadow_.cursor);
  return alternative_.records != transition_.records || alternative_.validity != transition_.validity;
}

RaceDetector::Outcome RaceDetector::settle(Cell cell, uint64_t index, uint32_t lane) {
  if (transition_.needsOrder) throw exec::RunInOrder{};
  wasUndecided_ |= transition_.undecided;
  Outcome outcome{.next = historyIn(cell), .changes = transition_.changed, .wasDefined = transition_.wasDefined};
  if (transition_.changed) outcome.next = shadow_.histories->add(transition_.records, *shadow_.cursor);
  const Racer racer{
      access_.accessor, visit_.moment->workgroup, lane,
      shadow_.region,   index << shadow_.shift,   std::max<uint32_t>(1, access_.bytes / access_.elements)};
  for (const Conflict& conflict : transition_.conflicts) {
    const uint32_t number = reports_.numberOf(conflict, racer);
    if (number < counts_.size()) {
      outcome.reports |= 1U << number;
    } else {
      charges_.emplace_back(&reports_.at(access_.accessor, number), 1);
      transition_.validity = Validity::thisLane;
    }
  }
  return outcome;
}

void RaceDetector::learn(Cell cell, uint64_t index, uint32_t lane, uint32_t group) {
  if (outcomes_.empty()) outcomes_.resize(1 << outcomeBits);
  const uint32_t anchor = anchorOf(cell, lane), bit = 1U << lane % lanesPerWarp;
  uint64_t context = context_;
  const auto compute = [&](uint32_t lanes) {
    visit_.lanes = lanes;
    visit_.changesValue = last_.changesValue != 0;
    transition_.compute(visit_, anchor, historyIn(cell), *shadow_.histories, *shadow_.cursor);
  };
  const auto recallByValue = [&] {
    last_.changesValue = changed_->get().has(lane) ? 1 : 0;
    context = mixHash(context, last_.changesValue);
    return recall(context, cell, lane, group);
  };

  last_.changesValue = -1;
  const Outcome* known = recall(context, cell, lane, group);
  if (known == nullptr) {
    compute(group != 0 ? group : bit);
    // Whether the lanes of a group race is a question for each of them.
    if (group != 0 && !transition_.conflicts.empty()) compute(bit);
    if (valueMatters(cell, anchor)) {
      remember(context, cell, lane, std::min(transition_.validity, Validity::sameXorWithAnchor), {.asksValue = 1});
      known = recallByValue();
      if (known == nullptr && last_.changesValue == 0) compute(bit);
    }
  } else if (known->asksValue != 0 && (known = recallByValue()) == nullptr) {
    compute(bit);
  }

  if (known != nullptr) {
    last_.outcome = *known;
  } else {
    last_.outcome = settle(cell, index, lane);
    last_.validity =
        visit_.lanes == bit || transition_.validity == Validity::anyLane ? transition_.validity : Validity::thisLane;
    remember(context, cell, lane, last_.validity, last_.outcome);
  }
  const bool forAnyLane = last_.validity == Validity::anyLane;
  last_.laneBits = cell == 0 || forAnyLane ? 0 : anchorMask;
  last_.cellBits = forAnyLane ? ~anchorMask : ~Cell{0};
  last_.expected = (cell ^ (lane & last_.laneBits)) & last_.cellBits;
  last_.newAnchorBits = cell == 0 ? anchorMask : 0;
  last_.lanes = last_.validity == Validity::thisLane ? visit_.lanes : lanesLike(last_.changesValue);
}

}  // namespace wc::checks
