#include "emulator/checks/race_detector.hpp"

#include <cstring>

#include "base/hash.hpp"

namespace wc::checks {
namespace {

using exec::SetBits;

constexpr size_t fewestSlots = 1 << 8, usualSlots = 1 << 10, mostSlots = 1 << 16;
constexpr uint32_t warpsPerAnchor = (anchorMask + 1) / lanesPerWarp;
constexpr uint32_t wholeRun = (1U << runLength) - 1, runsPerWarp = lanesPerWarp / runLength;
static_assert(runsPerWarp == 2);
/// So many cells stay in a core's own caches.
constexpr uint64_t cachedCells = 1 << 16;

using FourCells [[gnu::vector_size(16)]] = uint32_t;
constexpr FourCells fourLanes = {0, 1, 2, 3};

FourCells loadFour(const uint32_t* from) {
  FourCells four;
  std::memcpy(&four, from, sizeof four);
  return four;
}

/// An anchor does not tell which 256 lanes it is among, so the context does.
uint64_t contextOfWarp(uint64_t context, uint32_t warp) { return context + (uint64_t{warp / warpsPerAnchor} << 32); }

bool anyBitIn(FourCells four) {
  const auto halves = std::bit_cast<std::array<uint64_t, 2>>(four);
  return (halves[0] | halves[1]) != 0;
}

}  // namespace

RaceDetector::RaceDetector(const exec::LaunchView& launch, Space space)
    : reports_(launch), visit_{.launch = &launch, .space = space, .inParallel = launch.workers > 1} {}

RaceDetector::Runs RaceDetector::findRuns() {
  const ShadowAccess& access = *access_;
  Runs& known = runs_[access.footprint % runs_.size()];
  if (access.footprint != 0 && known.footprint == access.footprint * 32 + access.bytes) return known;
  Runs runs{access.footprint * 32 + access.bytes};
  for (const uint32_t warp : SetBits(access.lanes->warps())) {
    for (uint32_t lane = warp * lanesPerWarp; lane < (warp + 1) * lanesPerWarp; lane += runLength) {
      const uint32_t* offsets = access.offsets + lane;
      if ((access.lanes->warp(warp) >> lane % lanesPerWarp & wholeRun) != wholeRun ||
          offsets[1] - offsets[0] != access.bytes)
        continue;
      FourCells stray{};
      for (uint32_t at = 0; at < runLength; at += 4)
        stray |= (loadFour(offsets + at) - offsets[0]) ^ (fourLanes + at) << shadow_->shift;
      if (anyBitIn(stray)) continue;
      const uint64_t run = uint64_t{1} << lane / runLength;
      runs.contiguous |= run;
      if ((lane & anchorMask) != 0 && offsets[0] - offsets[-1] == access.bytes)
        runs.continued |= runs.contiguous & run >> 1;
    }
  }
  if (access.footprint != 0) known = runs;
  return runs;
}

const Charges& RaceDetector::check(const ShadowAccess& access, const Shadow& shadow, const Moment& moment,
                                   const AsyncCopies& copies, ChangedLanes& changed) {
  charges_.clear();
  lastingContext_ = mixHash(generation_, 2 * access.accessor.bits() + static_cast<uint32_t>(access.observes));
  const uint64_t context =
      mixHash(lastingContext_ + visit_.oldestAlive, uint64_t{moment.workgroup} << 32 | moment.time);
  const uint64_t idleTag = context + access.footprint * 0xD6E8FEB86659FD93 + access.base * 0x9E3779B97F4A7C15 +
                           reinterpret_cast<uint64_t>(shadow.cells);
  Idle& idle = idle_[idleTag >> 61];
  if (access.footprint != 0 && idle.tag == idleTag && idle.cellsChanged == cellsChanged_) return charges_;

  // The table starts small, for small launches. It outgrows the L1 cache only for outcomes that are likely to be met
  // again.
  const size_t slots = outcomes_.size();
  if (slots == 0 || (slots < mostSlots && (slots < usualSlots ? transitions_ : idleTransitions_) > 4 * slots)) {
    outcomes_.assign(std::max(4 * slots, fewestSlots), {});
    slotShift_ = 64 - std::countr_zero(outcomes_.size());
  }
  access_ = &access;
  shadow_ = &shadow;
  changed_ = &changed;
  visit_.moment = &moment;
  visit_.copies = &copies;
  visit_.accessor = access.accessor;
  visit_.observes = access.observes;
  visit_.clocks = nullptr;
  visit_.warpMet = 0;
  taggerIsByValue_ = false;
  context_ = 0;
  const uint64_t changedBefore = cellsChanged_;

  const Runs runs = access.bytes == 1U << shadow.shift ? findRuns() : Runs{};
  uint64_t taken = 0;
  if (shadow.region != nullptr && runs.contiguous != 0) {
    if (!moment.clocks) taken = checkCompactRuns(runs, context);
  } else if (shadow.region != nullptr && access.footprint == 0 && shadow.region->bytes >> shadow.shift > cachedCells) {
    fetchCells();
  }
  for (const uint32_t warp : SetBits(access.lanes->warps())) {
    const uint32_t takenInWarp = taken >> warp * runsPerWarp & 3;
    if (takenInWarp == 3) continue;
    visit_.warp = warp;
    const uint32_t runsInWarp = runs.contiguous >> warp * runsPerWarp;
    const uint64_t warpContext = contextOfWarp(context, warp);
    if (!moment.clocks) {
      const uint32_t takenLanes = takenInWarp == 0 ? 0 : wholeRun << (takenInWarp - 1) * runLength;
      checkWarp(access.lanes->warp(warp) - takenLanes, runsInWarp, warpContext);
      continue;
    }
    visit_.warpMet = moment.clocks->warpMet[warp];
    for (const LaneGroup& group : moment.clocks->groupsOf(warp)) {
      const uint32_t lanes = group.lanes & access.lanes->warp(warp);
      if (lanes == 0) continue;
      visit_.clocks = group.clocks.seen.empty() ? nullptr : &group.clocks;
      const uint64_t view = visit_.clocks != nullptr ? 1 + warp * lanesPerWarp + *SetBits(group.lanes) : 0;
      checkWarp(lanes, runsInWarp, mixHash(warpContext, view << 32 | visit_.warpMet));
    }
  }

  for (const uint32_t number : SetBits(std::exchange(reported_, 0))) {
    charges_.emplace_back(&reports_.at(access.accessor, number), std::exchange(counts_[number], 0));
  }
  const bool wasIdle = cellsChanged_ == changedBefore && charges_.empty() && !changed.wasAsked() &&
                       (shadow.unwritten == nullptr || shadow.unwritten->empty());
  if (wasIdle) idle = {idleTag, cellsChanged_};
  return charges_;
}

/// The loop for regular accesses: stretches of aligned runs, on a compact page, with one outcome that finds nothing.
/// Returns the runs that it took.
uint64_t RaceDetector::checkCompactRuns(const Runs& runs, uint64_t context) {
  const Shadow& shadow = *shadow_;
  const uint32_t runBits = shadow.shift + runShift;
  const uint32_t rareFlags = Outcome::byValue | (shadow.unwritten != nullptr ? Outcome::wasUnwritten : 0);
  uint64_t taken = 0, knownPage = UINT64_MAX;
  uint32_t knownGroup = UINT32_MAX;
  Outcome outcome;
  Tagger tagger;
  for (uint64_t left = runs.contiguous; left != 0;) {
    const uint32_t run = std::countr_zero(left), lane = run * runLength;
    const uint64_t offset = access_->base + access_->offsets[lane], page = offset >> pageShift;
    const uint32_t length = std::clamp<uint64_t>((((page + 1) << pageShift) - offset) >> runBits, 1,
                                                 1 + std::countr_one(runs.continued >> run));
    const uint64_t stretch = ((uint64_t{1} << length) - 1) << run;
    left -= stretch;
    if (offset % (1U << runBits) != 0) continue;

    Cell* const cells = &shadow.runCells[offset >> runBits];
    if (page != knownPage) {
      // A worker holds one page at a time, and leaves alone those that others have been reading.
      if (shadow.isShared && cells[0] != 0 && !access_->accessor.writes()) continue;
      shadow.guard->enter(page);
      knownPage = shadow.stateOf(offset) != PageState::expanded ? page : UINT64_MAX;
      if (knownPage != page) continue;
    }
    if (lane >> anchorBits != knownGroup || outcome.tag != tagger.tagOf(cells[0], lane)) {
      uint32_t alone = 0;
      knownGroup = lane >> anchorBits;
      visit_.warp = lane / lanesPerWarp;
      context_ = contextOfWarp(context, visit_.warp);
      outcome = learn(cells[0], offset, lane, alone);
      tagger = tagger_;
      if (outcome.validity() == Validity::thisLane || outcome.reports != 0 || (outcome.next & rareFlags) != 0) break;
    }
    Cell stray = 0;
    for (uint32_t at = 1; at < length; ++at) stray |= cells[at] ^ (lane + at * runLength) ^ cells[0] ^ lane;
    if ((stray & (~anchorMask | tagger.relationBits)) != 0) continue;
    taken |= stretch;
    if (!outcome.has(Outcome::changes)) continue;
    ++cellsChanged_;
    for (uint32_t at = 0; at < length; ++at) cells[at] = outcome.after(cells[at], lane + at * runLength);
  }
  context_ = 0;
  return taken;
}

/// Loads the cells of a scattered access all at once, so that their cache misses overlap. A CPU may drop prefetches.
void RaceDetector::fetchCells() const {
  const Cell* const cells = shadow_->cells;
  const uint64_t base = access_->base;
  const uint32_t shift = shadow_->shift;
  Cell any = 0;
  access_->lanes->forEach(
      [&, offsets = access_->offsets](uint32_t lane) { any |= cells[(base + offsets[lane]) >> shift]; });
  asm volatile("" : : "r"(any));
}

[[gnu::always_inline]] inline void RaceDetector::checkWarp(uint32_t lanes, uint32_t runs, uint64_t context) {
  if (std::exchange(context_, context) != context || taggerIsByValue_)
    tagger_ = taggerFor(taggerValidity_, taggerIsByValue_);
  for (uint32_t bit = 0; bit < lanesPerWarp; bit += runLength, runs >>= 1) {
    if ((runs & 1) != 0 && (lanes >> bit & wholeRun) == wholeRun && checkRun(visit_.warp * lanesPerWarp + bit))
      lanes -= wholeRun << bit;
  }
  if (lanes == 0) return;
  if (access_->bytes != 1U << shadow_->shift) return checkWideLanes(lanes);
  const uint32_t* offsets = access_->offsets + visit_.warp * lanesPerWarp;
  const uint32_t others = lanes & (lanes - 1);
  others != 0 && offsets[*SetBits(lanes)] == offsets[*SetBits(others)] ? checkGroups(lanes) : checkLanes(lanes);
}

/// Takes a run at once if all its cells have the same outcome.
[[gnu::always_inline]] inline bool RaceDetector::checkRun(uint32_t lane) {
  const Shadow& shadow = *shadow_;
  const uint64_t offset = access_->base + access_->offsets[lane], index = offset >> shadow.shift,
                 page = offset >> pageShift;
  const bool isAligned = index % runLength == 0;
  if (!isAligned && (offset + ((runLength - 1) << shadow.shift)) >> pageShift != page) return false;
  for (;;) {
    const PageState state = shadow.stateOf(offset);
    if (state != PageState::expanded && !isAligned) {
      shadow.guard->expand(page);
      continue;
    }
    Cell* const cells = state == PageState::expanded ? shadow.cells + index : shadow.runCells + index / runLength;
    const Cell first = cells[0];
    const uint64_t tag = tagger_.tagOf(first, lane);
    Outcome outcome = slotOf(tag);
    if (uint32_t alone = 0; outcome.tag != tag) outcome = learn(first, offset, lane, alone);

    const uint32_t run = wholeRun << lane % lanesPerWarp;
    if (outcome.validity() == Validity::thisLane) return false;
    if (outcome.has(Outcome::byValue) && (tagger_.changed & run) != 0 && (tagger_.changed & run) != run) return false;
    if (outcome.has(Outcome::changes) && (shadow.isShared || state == PageState::untouched) &&
        shadow.guard->enter(page))
      continue;
    if (state == PageState::expanded) {
      const uint32_t compared = outcome.validity() == Validity::sameXorWithAnchor ? ~0U : ~anchorMask;
      FourCells stray{};
      for (uint32_t at = 0; at < runLength; at += 4)
        stray |= (loadFour(cells + at) ^ (fourLanes + at) ^ first) & compared;
      if (anyBitIn(stray)) return false;
    }
    account(outcome, run);
    if (!outcome.has(Outcome::changes)) return true;
    ++cellsChanged_;
    if (state != PageState::expanded) cells[0] = outcome.after(first, lane);
    for (uint32_t at = 0; state == PageState::expanded && at < runLength; at += 4) {
      const FourCells next = outcome.after(loadFour(cells + at), fourLanes + lane + at);
      std::memcpy(cells + at, &next, sizeof next);
    }
    return true;
  }
}

[[gnu::always_inline]] inline RaceDetector::Outcome RaceDetector::advance(uint64_t offset, uint32_t lane,
                                                                          uint32_t& group) {
  const Shadow& shadow = *shadow_;
  if (shadow.stateOf(offset) != PageState::expanded) shadow.guard->expand(offset >> pageShift);
  Cell& place = shadow.cells[offset >> shadow.shift];
  for (;;) {
    const Cell cell = place;
    const uint64_t tag = tagger_.tagOf(cell, lane);
    Outcome outcome = slotOf(tag);
    if (outcome.tag != tag || group != 0) outcome = learn(cell, offset, lane, group);
    if (!outcome.has(Outcome::changes)) return outcome;
    if (shadow.isShared && shadow.guard->enter(offset >> pageShift)) continue;
    place = outcome.after(cell, lane);
    ++cellsChanged_;
    return outcome;
  }
}

/// The loop for scattered accesses. What it needs for a known outcome stays in registers.
void RaceDetector::checkLanes(uint32_t lanes) {
  const Shadow& shadow = *shadow_;
  const uint32_t first = visit_.warp * lanesPerWarp, shift = shadow.shift, slotShift = slotShift_;
  const uint32_t* offsets = access_->offsets + first;
  const uint64_t base = access_->base;
  Cell* const cells = shadow.cells;
  const Outcome* const outcomes = outcomes_.data();
  const uint32_t rareFlags =
      (shadow.isShared ? Outcome::changes : 0) | (shadow.unwritten != nullptr ? Outcome::wasUnwritten : 0);
  Tagger tagger = tagger_;
  Cell allFlags = 0;
  // A byte for each of the first few reports, since a branch on which ones a lane has is mostly guessed wrong.
  constexpr uint32_t packedReports = 7;
  uint64_t packedCounts = 0;
  for (const uint32_t bit : SetBits(lanes)) {
    const uint64_t offset = base + offsets[bit];
    const bool isExpanded = shadow.stateOf(offset) == PageState::expanded;
    const Cell cell = cells[offset >> shift];
    const uint64_t tag = tagger.tagOf(cell, first + bit);
    const Outcome& outcome = outcomes[slotIndex(tag, slotShift)];
    if (!isExpanded || outcome.tag != tag || (outcome.next & rareFlags) != 0) [[unlikely]] {
      uint32_t alone = 0;
      account(advance(offset, first + bit, alone), 1U << bit);
      tagger = tagger_;
      continue;
    }
    allFlags |= outcome.next;
    if (outcome.reports >> packedReports != 0) [[unlikely]] {
      account(outcome, 1U << bit);
    } else {
      packedCounts += outcome.reports * uint64_t{0x0000040810204081} & 0x0001010101010101;
    }
    if (outcome.has(Outcome::changes)) cells[offset >> shift] = outcome.after(cell, first + bit);
  }
  cellsChanged_ += allFlags & Outcome::changes;
  for (uint32_t number = 0; packedCounts != 0; ++number, packedCounts >>= 8) {
    counts_[number] += packedCounts & 0xFF;
    reported_ |= static_cast<uint32_t>((packedCounts & 0xFF) != 0) << number;
  }
}

/// For a warp whose lanes share addresses.
void RaceDetector::checkGroups(uint32_t lanes) {
  const uint32_t first = visit_.warp * lanesPerWarp;
  const bool visitsGroups = Transition::prefersGroups(visit_);
  while (lanes != 0) {
    const uint32_t bit = *SetBits(lanes), alike = exec::lanesLikeFirst(access_->offsets + first, lanes);
    uint32_t group = visitsGroups && alike != 1U << bit ? alike : 0;
    const Outcome outcome = advance(access_->base + access_->offsets[first + bit], first + bit, group);
    if (outcome.validity() <= Validity::anyLane && !outcome.has(Outcome::changes)) {
      const bool changesValue = (tagger_.changed >> bit & 1) != 0;
      group = alike & (!outcome.has(Outcome::byValue) ? exec::wholeWarp
                       : changesValue                 ? tagger_.changed
                                                      : ~tagger_.changed);
    }
    account(outcome, group | 1U << bit);
    lanes &= ~(group | 1U << bit);
  }
}

/// For an access that spans several cells. It counts once for each report.
void RaceDetector::checkWideLanes(uint32_t lanes) {
  const uint32_t cellBytes = 1U << shadow_->shift;
  for (const uint32_t bit : SetBits(lanes)) {
    const uint32_t lane = visit_.warp * lanesPerWarp + bit;
    uint32_t reports = 0, alone = 0;
    for (uint32_t byte = 0; byte < access_->bytes; byte += cellBytes) {
      const Outcome outcome = advance(access_->base + access_->offsets[lane] + byte, lane, alone);
      reports |= outcome.reports;
      if (outcome.has(Outcome::wasUnwritten) && shadow_->unwritten != nullptr)
        shadow_->unwritten->add(lane, ((1U << cellBytes) - 1) << byte);
    }
    account({.reports = reports}, 1U << bit);
  }
}

[[gnu::always_inline]] inline void RaceDetector::account(Outcome outcome, uint32_t lanes) {
  reported_ |= outcome.reports;
  for (const uint32_t number : SetBits(outcome.reports)) counts_[number] += std::popcount(lanes);
  if (!outcome.has(Outcome::wasUnwritten) || shadow_->unwritten == nullptr) return;
  for (const uint32_t bit : SetBits(lanes))
    shadow_->unwritten->add(visit_.warp * lanesPerWarp + bit, (1U << access_->bytes) - 1);
}

[[gnu::always_inline]] inline RaceDetector::Tagger RaceDetector::taggerFor(Validity validity, bool byValue) {
  // A cell takes the low 32 bits of a tag, and which 256 lanes the next two.
  const uint64_t context = (validity == Validity::anyWorkgroup ? lastingContext_ : context_) +
                           (uint64_t{static_cast<uint8_t>(validity)} << 36);
  const uint32_t relationBits = validity == Validity::sameXorWithAnchor ? anchorMask : 0;
  if (!byValue) return {{context, context}, relationBits};
  return {
      {context + (uint64_t{1} << 34), context + (uint64_t{2} << 34)}, relationBits, changed_->get().warp(visit_.warp)};
}

[[gnu::always_inline]] inline const RaceDetector::Outcome* RaceDetector::recall(Cell cell, uint32_t lane, bool byValue,
                                                                                bool forGroup) {
  for (const Validity validity : {Validity::anyWorkgroup, Validity::anyLane, Validity::sameXorWithAnchor}) {
    const Tagger tagger = taggerFor(validity, byValue);
    const uint64_t tag = tagger.tagOf(cell, lane);
    const Outcome& known = slotOf(tag);
    if (known.tag != tag || (forGroup && (validity == Validity::sameXorWithAnchor || known.has(Outcome::reanchors))))
      continue;
    tagger_ = tagger;
    taggerValidity_ = validity;
    taggerIsByValue_ = byValue;
    return &known;
  }
  return nullptr;
}

void RaceDetector::compute(Transition& transition, Cell cell, uint32_t lane, uint32_t lanes, bool changesValue) {
  ++transitions_;
  visit_.lanes = lanes;
  visit_.changesValue = changesValue;
  transition.compute(visit_, (cell != 0 ? cell : lane) & anchorMask, historyIn(cell), *shadow_->histories,
                     *shadow_->cursor);
}

RaceDetector::Outcome RaceDetector::learn(Cell cell, uint64_t offset, uint32_t lane, uint32_t& group) {
  const Outcome* known = recall(cell, lane, false, group != 0);
  if (known == nullptr && changed_->wasAsked()) known = recall(cell, lane, true, false);
  if (known != nullptr) {
    group = 0;
    return *known;
  }
  const uint32_t alone = 1U << lane % lanesPerWarp;
  if (group != 0) {
    compute(transition_, cell, lane, group, true);
    if (transition_.holdsForGroup) return settle(cell, offset, lane, false);
    group = 0;
  }

  const bool wasAsked = changed_->wasAsked();
  compute(transition_, cell, lane, alone, !wasAsked || changed_->get().has(lane));
  if (!transition_.usedValue || wasAsked) return settle(cell, offset, lane, transition_.usedValue);
  // Trying the other way costs less than reading the values that are stored.
  if (transition_.conflicts.empty()) {
    compute(alternative_, cell, lane, alone, false);
    if (alternative_.records == transition_.records && alternative_.validity == transition_.validity)
      return settle(cell, offset, lane, false);
  }
  if ((known = recall(cell, lane, true, false)) != nullptr) return *known;
  if (!changed_->get().has(lane)) compute(transition_, cell, lane, alone, false);
  return settle(cell, offset, lane, true);
}

HistoryId RaceDetector::addHistory() {
  const std::vector<AccessRecord>& records = transition_.records;
  if (records.size() > 1) return shadow_->histories->add(records, *shadow_->cursor);
  if (soleRecord_.first != records.front() || soleRecord_.second >> 32 != generation_) {
    soleRecord_ = {records.front(), generation_ << 32 | shadow_->histories->add(records, *shadow_->cursor)};
  }
  return static_cast<HistoryId>(soleRecord_.second);
}

RaceDetector::Outcome RaceDetector::settle(Cell cell, uint64_t offset, uint32_t lane, bool byValue) {
  if (transition_.needsOrder) throw exec::RunInOrder{};
  wasUndecided_ |= transition_.undecided;
  const ShadowAccess& access = *access_;
  Outcome outcome;
  Validity validity = transition_.validity;
  for (const Conflict& conflict : transition_.conflicts) {
    const uint32_t number =
        reports_.numberOf(conflict, {access.accessor, visit_.moment->workgroup, lane, shadow_->region, offset,
                                     std::max<uint32_t>(1, access.bytes / access.elements)});
    if (number < counts_.size()) {
      outcome.reports |= 1U << number;
    } else {
      charges_.emplace_back(&reports_.at(access.accessor, number), std::popcount(visit_.lanes));
      validity = Validity::thisLane;
    }
  }
  if (validity == Validity::sameXorWithAnchor && (cell == 0 || !std::has_single_bit(visit_.lanes)))
    validity = Validity::thisLane;
  outcome.next = (transition_.changed ? addHistory() << anchorBits | Outcome::changes : 0) |
                 static_cast<uint32_t>(validity) << 4 | (transition_.reanchors || cell == 0 ? Outcome::reanchors : 0) |
                 (transition_.wasDefined ? 0 : Outcome::wasUnwritten) | (byValue ? Outcome::byValue : 0);
  if (validity == Validity::thisLane) return outcome;
  idleTransitions_ += transition_.changed ? 0 : 1;
  tagger_ = taggerFor(taggerValidity_ = validity, taggerIsByValue_ = byValue);
  outcome.tag = tagger_.tagOf(cell, lane);
  return slotOf(outcome.tag) = outcome;
}

}  // namespace wc::checks
