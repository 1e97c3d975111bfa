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

/// Asks for the line that holds a cell. One that another core may change is asked for to be written.
void prefetchCell(const Cell* cell, [[maybe_unused]] bool isShared) {
#ifdef __x86_64__
  if (isShared) {
    asm volatile("prefetchw %0" : : "m"(*cell));
    return;
  }
#endif
  __builtin_prefetch(cell, 1, 2);
  asm volatile("");  // Or g++ drops a loop that does nothing else.
}

bool replaceCell(Cell& place, Cell old, Cell next) {
  return __atomic_compare_exchange_n(&place, &old, next, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

}  // namespace

RaceDetector::RaceDetector(const exec::LaunchView& launch, Space space)
    : reports_(launch), visit_{.launch = &launch, .space = space, .inParallel = launch.workers > 1} {
  const auto laneBits = static_cast<uint32_t>(std::bit_width(launch.geometry.block.volume() - 1));
  if (space == Space::global && !launch.releases) visit_.packBits = anchorBits - std::min(anchorBits, laneBits);
}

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
  cellsDefined_ = loneStep_.generation = 0;
  lastingContext_ =
      mixHash(generation_, 4 * access.accessor.bits() + (access.isJudged ? 2 : 0) + (access.observes ? 1 : 0));
  // The workgroups of a pack share their outcomes, unless one knows more than barriers have told it.
  const bool standsAlone = moment.clocks || !copies.empty();
  const uint64_t who = standsAlone ? moment.workgroup : moment.workgroup >> visit_.packBits;
  const uint64_t context = (standsAlone ? ~lastingContext_ : lastingContext_) +
                           mixHash(uint64_t{visit_.oldestAlive} << 32 | moment.phaseStart, who << 32 | moment.time);
  const bool mayBeIdle = access.footprint != 0 && access.threads > 1;
  const uint64_t idleTag = !mayBeIdle
                               ? 0
                               : context + access.footprint * 0xD6E8FEB86659FD93 + access.base * 0x9E3779B97F4A7C15 +
                                     moment.workgroup * 0xA0761D6478BD642F + reinterpret_cast<uint64_t>(shadow.cells);
  Idle& idle = idle_[idleTag >> 61];
  if (mayBeIdle && idle.tag == idleTag && idle.cellsChanged == cellsChanged_) return charges_;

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
  firstSeat_ = firstSeatOf(moment);
  allBytes_ = (1U << access.bytes) - 1;
  Validity& usualValidity = usualValidity_[access.accessor.bits() * 0x9E3779B1 >> 26];
  taggerValidity_ = usualValidity;
  taggerIsByValue_ = false;
  const uint64_t changedBefore = cellsChanged_;

  if (access.threads == 1 && !moment.clocks) {
    checkLoneLane(context);
  } else {
    checkWarps(context);
  }
  usualValidity = taggerValidity_;

  for (const uint32_t number : SetBits(std::exchange(reported_, 0))) {
    charges_.emplace_back(&reports_.at(access.accessor, number), std::exchange(counts_[number], 0));
  }
  const bool wasIdle = mayBeIdle && cellsChanged_ == changedBefore && charges_.empty() && !changed.wasAsked() &&
                       (shadow.unwritten == nullptr || shadow.unwritten->empty());
  if (wasIdle) idle = {idleTag, cellsChanged_};
  return charges_;
}

void RaceDetector::checkLoneLane(uint64_t context) {
  const uint32_t lane = access_->lanes->first();
  visit_.warp = lane / lanesPerWarp;
  context_ = contextOfWarp(context, visit_.warp);
  tagger_ = taggerFor(taggerValidity_, false);
  const Outcome outcome = checkLane(lane % lanesPerWarp);
  countRacingLanes();
  const bool readsUnwritten = outcome.has(Outcome::wasUnwritten) && shadow_->unwritten != nullptr;
  if (outcome.validity() == Validity::thisLane || outcome.reports != 0 || outcome.has(Outcome::byValue) ||
      readsUnwritten || !visit_.copies->empty() || access_->bytes != 1U << shadow_->shift)
    return;
  loneStep_ = {generation_,
               whoOf(*visit_.moment, lane),
               whenOf(*visit_.moment),
               ~anchorMask | tagger_.relationBits,
               static_cast<Cell>(outcome.tag - tagger_.contexts[0]),
               outcome.next & ~anchorMask,
               outcome.has(Outcome::reanchors) ? 0 : anchorMask,
               outcome.has(Outcome::changes),
               outcome.has(Outcome::defines)};
}

void RaceDetector::checkWarps(uint64_t context) {
  const ShadowAccess& access = *access_;
  const Shadow& shadow = *shadow_;
  const Moment& moment = *visit_.moment;
  context_ = alike_.context = ofEmptyCell_.tag = unlikeLanes_ = 0;
  const bool mayRun = access.bytes == 1U << shadow.shift && access.threads >= runLength && !access.isAtOneAddress();
  const Runs runs = mayRun ? findRuns() : Runs{};
  uint64_t taken = 0;
  if (shadow.region != nullptr && runs.contiguous != 0) {
    if (!moment.clocks) taken = checkCompactRuns(runs, context);
  } else if (shadow.region != nullptr && access.footprint == 0 && shadow.region->bytes >> shadow.shift > cachedCells) {
    fetchCells();
  }
  if (static_cast<uint32_t>(std::popcount(taken)) * runLength == access.threads) return;
  for (const uint32_t warp : SetBits(access.lanes->warps())) {
    const uint32_t takenInWarp = taken >> warp * runsPerWarp & 3;
    if (takenInWarp == 3) continue;
    visit_.warp = warp;
    const uint32_t runsInWarp = runs.contiguous >> warp * runsPerWarp;
    const uint64_t warpContext = contextOfWarp(context, warp);
    if (!moment.clocks) {
      const uint32_t takenLanes = takenInWarp == 0 ? 0 : wholeRun << (takenInWarp - 1) * runLength;
      ofLastGroup_.tag = 0;
      checkWarp(access.lanes->warp(warp) - takenLanes, runsInWarp, warpContext);
      if (access.isAtOneAddress() && takeOtherWarps()) return;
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
}

/// For an access at one address, whose last outcome may hold for everyone. Returns whether it does.
bool RaceDetector::takeOtherWarps() {
  const Outcome outcome = ofLastGroup_;
  constexpr uint32_t unusualFlags = Outcome::changes | Outcome::byValue | Outcome::wasUnwritten;
  const uint32_t flags =
      outcome.next & unusualFlags & (shadow_->unwritten != nullptr ? ~0U : ~uint32_t{Outcome::wasUnwritten});
  if (outcome.tag == 0 || outcome.validity() != Validity::anyWorkgroup || flags != 0 ||
      access_->bytes != 1U << shadow_->shift)
    return false;
  uint32_t others = 0;
  for (const uint32_t warp : SetBits(access_->lanes->warps() & ~1U << visit_.warp))
    others += std::popcount(access_->lanes->warp(warp));
  for (const uint32_t number : SetBits(outcome.reports)) counts_[number] += others;
  return true;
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
      const PageState state = shadow.stateOf(offset);
      if (hasAllCells(state) ||
          (shadow.isShared && state == PageState::compact && cells[0] != 0 && !access_->accessor.writes()))
        continue;
      shadow.guard->enter(page);
      knownPage = !hasAllCells(shadow.stateOf(offset)) ? page : UINT64_MAX;
      if (knownPage != page) continue;
    }
    const uint32_t seat = seatOf(lane);
    if (lane >> anchorBits != knownGroup || outcome.tag != tagger.tagOf(cells[0], lane, seat)) {
      uint32_t alone = 0;
      knownGroup = lane >> anchorBits;
      visit_.warp = lane / lanesPerWarp;
      context_ = contextOfWarp(context, visit_.warp);
      outcome = learn(cells[0], offset, lane, alone);
      tagger = tagger_;
      if (outcome.validity() == Validity::thisLane || outcome.reports != 0 || (outcome.next & rareFlags) != 0) break;
    }
    Cell stray = 0;
    for (uint32_t at = 1; at < length; ++at) stray |= cells[at] ^ (seat + at * runLength) ^ cells[0] ^ seat;
    if ((stray & (~anchorMask | tagger.relationBits)) != 0) continue;
    taken |= stretch;
    if (!outcome.has(Outcome::changes)) continue;
    ++cellsChanged_;
    cellsDefined_ += outcome.has(Outcome::defines) ? length * runLength : 0;
    for (uint32_t at = 0; at < length; ++at) cells[at] = outcome.after(cells[at], seat + at * runLength);
  }
  context_ = 0;
  return taken;
}

/// Asks for the cells of a scattered access all at once, so that their cache misses overlap.
void RaceDetector::fetchCells() const {
  const ShadowAccess& access = *access_;
  if (access.offsets[access.lanes->last()] - access.offsets[access.lanes->first()] <= 16 * access.threads) return;
  access.lanes->forEach([offsets = access.offsets, base = access.base, cells = shadow_->cells, shift = shadow_->shift,
                         isShared = shadow_->isShared](uint32_t lane) {
    prefetchCell(cells + ((base + offsets[lane]) >> shift), isShared);
  });
}

[[gnu::always_inline]] inline void RaceDetector::checkWarp(uint32_t lanes, uint32_t runs, uint64_t context) {
  if (std::exchange(context_, context) != context || taggerIsByValue_)
    tagger_ = taggerFor(taggerValidity_, taggerIsByValue_);
  for (uint32_t bit = 0; bit < lanesPerWarp; bit += runLength, runs >>= 1) {
    if ((runs & 1) != 0 && (lanes >> bit & wholeRun) == wholeRun && checkRun(visit_.warp * lanesPerWarp + bit))
      lanes -= wholeRun << bit;
  }
  const uint32_t* offsets = access_->offsets + visit_.warp * lanesPerWarp;
  if (const uint32_t others = lanes & (lanes - 1);
      others != 0 && offsets[*SetBits(lanes)] == offsets[*SetBits(others)]) {
    for (uint32_t byte = 0; byte < access_->bytes; byte += 1U << shadow_->shift) checkGroups(lanes, byte);
  } else if (access_->threads == 1) {
    checkLane(*SetBits(lanes));
  } else if (lanes != 0) {
    checkLanes(lanes);
  }
  countRacingLanes();
}

/// Takes a run at once if all its cells have the same outcome.
[[gnu::always_inline]] inline bool RaceDetector::checkRun(uint32_t lane) {
  const Shadow& shadow = *shadow_;
  const uint64_t offset = access_->base + access_->offsets[lane], index = offset >> shadow.shift,
                 page = offset >> pageShift;
  const uint32_t seat = seatOf(lane);
  const bool isAligned = index % runLength == 0;
  if (!isAligned && (offset + ((runLength - 1) << shadow.shift)) >> pageShift != page) return false;
  for (;;) {
    const PageState state = shadow.stateOf(offset);
    const bool isExpanded = hasAllCells(state);
    if (!isExpanded && !isAligned) {
      shadow.guard->expand(page);
      continue;
    }
    Cell* const cells = isExpanded ? shadow.cells + index : shadow.runCells + index / runLength;
    const Cell first = state != PageState::untouched ? cells[0] : 0;
    const uint64_t tag = tagger_.tagOf(first, lane, seat);
    Outcome outcome = slotOf(tag);
    if (uint32_t alone = 0; outcome.tag != tag) outcome = learn(first, offset, lane, alone);

    const uint32_t run = wholeRun << lane % lanesPerWarp;
    if (outcome.validity() == Validity::thisLane) return false;
    if (outcome.has(Outcome::byValue) && (tagger_.changed & run) != 0 && (tagger_.changed & run) != run) return false;
    if (outcome.has(Outcome::changes) && state == PageState::scattered) return false;
    if (outcome.has(Outcome::changes) && (shadow.isShared || state == PageState::untouched) &&
        shadow.guard->enter(page))
      continue;
    if (isExpanded) {
      const uint32_t compared = outcome.validity() == Validity::sameXorWithAnchor ? ~0U : ~anchorMask;
      FourCells stray{};
      for (uint32_t at = 0; at < runLength; at += 4)
        stray |= (loadFour(cells + at) ^ (fourLanes + at) ^ first) & compared;
      if (anyBitIn(stray)) return false;
    }
    account(outcome, run, allBytes_);
    if (!outcome.has(Outcome::changes)) return true;
    ++cellsChanged_;
    cellsDefined_ += outcome.has(Outcome::defines) ? runLength : 0;
    if (!isExpanded) cells[0] = outcome.after(first, seat);
    for (uint32_t at = 0; isExpanded && at < runLength; at += 4) {
      const FourCells next = outcome.after(loadFour(cells + at), fourLanes + seat + at);
      std::memcpy(cells + at, &next, sizeof next);
    }
    return true;
  }
}

[[gnu::always_inline]] inline RaceDetector::Outcome RaceDetector::advance(uint64_t offset, uint32_t lane,
                                                                          uint32_t& group) {
  const Shadow& shadow = *shadow_;
  if (!hasAllCells(shadow.stateOf(offset))) shadow.guard->expand(offset >> pageShift);
  Cell& place = shadow.cells[offset >> shadow.shift];
  for (const uint32_t seat = seatOf(lane);;) {
    const bool isScattered = shadow.stateOf(offset) == PageState::scattered;
    const Cell cell = __atomic_load_n(&place, __ATOMIC_RELAXED);
    const uint64_t tag = tagger_.tagOf(cell, lane, seat);
    Outcome outcome = slotOf(tag);
    if (outcome.tag != tag || group != 0) outcome = learn(cell, offset, lane, group);
    if (!outcome.has(Outcome::changes)) return outcome;
    if (isScattered) {
      if (!replaceCell(place, cell, outcome.after(cell, seat))) continue;
    } else {
      if (shadow.isShared && shadow.guard->enter(offset >> pageShift)) continue;
      place = outcome.after(cell, seat);
    }
    ++cellsChanged_;
    cellsDefined_ += outcome.has(Outcome::defines) ? 1 : 0;
    return outcome;
  }
}

/// Returns the outcome of its last cell.
inline RaceDetector::Outcome RaceDetector::checkLane(uint32_t bit) {
  const uint32_t lane = visit_.warp * lanesPerWarp + bit, cellBytes = 1U << shadow_->shift;
  for (uint32_t byte = 0, alone = 0;; byte += cellBytes) {
    const Outcome outcome = advance(access_->base + access_->offsets[lane] + byte, lane, alone);
    account(outcome, 1U << bit, ((1U << cellBytes) - 1) << byte);
    if (byte + cellBytes >= access_->bytes) return outcome;
  }
}

/// Stops at the first lane that has another outcome, or that meets anything unusual.
template <uint32_t cellsPerLane, bool isShared>
uint32_t RaceDetector::takeAlike(const uint32_t lanes) {
  const Shadow& shadow = *shadow_;
  const Outcome outcome = alike_.outcome;
  const uint32_t first = visit_.warp * lanesPerWarp, firstSeat = seatOf(first) & anchorMask, shift = shadow.shift;
  const uint32_t* const offsets = access_->offsets + first;
  const uint64_t base = access_->base;
  const PageState* const pages = shadow.pages;
  Cell* const cells = shadow.cells;
  const Cell compared = alike_.compared, key = alike_.key, history = outcome.next & ~anchorMask;
  const Cell keptBits = outcome.has(Outcome::reanchors) ? 0 : anchorMask;
  const bool changes = outcome.has(Outcome::changes);
  uint32_t unlike = 0;
  if (outcome.has(Outcome::byValue))
    unlike = lanes & (changed_->get().warp(visit_.warp) ^ (alike_.changesValue ? ~0U : 0));

  const uint32_t wanted = lanes & ((unlike & -unlike) - 1);
  uint32_t left = wanted;
  for (; left != 0; left &= left - 1) {
    const uint32_t bit = *SetBits(left), seat = firstSeat + bit;
    const uint64_t offset = base + offsets[bit];
    PageState state = stateAt(pages, offset);
    if (!hasAllCells(state)) break;
    if (isShared && changes && state == PageState::expanded && shadow.guard->enter(offset >> pageShift))
      state = stateAt(pages, offset);
    Cell* const place = cells + (offset >> shift);
    std::array<Cell, cellsPerLane> before;
    std::memcpy(before.data(), place, sizeof before);
    Cell stray = 0;
    for (const Cell cell : before) stray |= cell ^ before[0];
    if (stray != 0 || ((before[0] ^ seat) & compared) != key) break;
    if (!changes) continue;
    const Cell next = history | (((before[0] ^ seat) & keptBits) ^ seat);
    if (isShared && state == PageState::scattered) {
      if (cellsPerLane != 1 || !replaceCell(*place, before[0], next)) break;
    } else {
      std::fill_n(place, cellsPerLane, next);
    }
  }
  const uint32_t taken = wanted - left;
  if (taken != 0) account(outcome, taken, allBytes_);
  cellsChanged_ += changes ? 1 : 0;
  cellsDefined_ += outcome.has(Outcome::defines) ? std::popcount(taken) * cellsPerLane : 0;
  return lanes - taken;
}

void RaceDetector::checkLanes(uint32_t lanes) {
  using Take = uint32_t (RaceDetector::*)(uint32_t);
  static constexpr std::array<std::array<Take, 5>, 2> takes = {
      {{&RaceDetector::takeAlike<1, false>, &RaceDetector::takeAlike<2, false>, &RaceDetector::takeAlike<4, false>,
        &RaceDetector::takeAlike<8, false>, &RaceDetector::takeAlike<16, false>},
       {&RaceDetector::takeAlike<1, true>, &RaceDetector::takeAlike<2, true>, &RaceDetector::takeAlike<4, true>,
        &RaceDetector::takeAlike<8, true>, &RaceDetector::takeAlike<16, true>}}};
  constexpr uint32_t mostUnlike = 4;
  const uint32_t cellsPerLane = access_->bytes >> shadow_->shift;
  const bool isNarrow = cellsPerLane == 1;
  while (lanes != 0) {
    if (isNarrow && unlikeLanes_ >= mostUnlike) return checkVariedLanes(lanes);
    if (alike_.context == context_) {
      const uint32_t left = (this->*takes[shadow_->isShared ? 1 : 0][std::countr_zero(cellsPerLane)])(lanes);
      if (left == 0) return;
      unlikeLanes_ += std::popcount(lanes - left) < 4 ? 1 : 0;
      lanes = left;
    }
    const uint32_t bit = *SetBits(lanes);
    lanes -= 1U << bit;
    const Outcome outcome = checkLane(bit);
    if (outcome.validity() == Validity::thisLane || !std::has_single_bit(cellsPerLane)) continue;
    const uint32_t changesValue = tagger_.changed >> bit & 1;
    alike_ = {context_, outcome, ~anchorMask | tagger_.relationBits,
              static_cast<Cell>(outcome.tag - tagger_.contexts[changesValue]), changesValue != 0};
  }
}

/// The loop for lanes whose cells differ. What it needs for a known outcome stays in registers.
void RaceDetector::checkVariedLanes(uint32_t lanes) {
  const Shadow& shadow = *shadow_;
  const uint32_t first = visit_.warp * lanesPerWarp, firstSeat = seatOf(first), shift = shadow.shift,
                 slotShift = slotShift_;
  const uint32_t* offsets = access_->offsets + first;
  const uint64_t base = access_->base;
  const PageState* const pages = shadow.pages;
  Cell* const cells = shadow.cells;
  const Outcome* const outcomes = outcomes_.data();
  const uint32_t rareFlags =
      (shadow.isShared ? Outcome::changes : 0) | (shadow.unwritten != nullptr ? Outcome::wasUnwritten : 0);
  const uint64_t context = context_;
  Tagger tagger = tagger_;
  // A byte for each of the first few reports, since a branch on which ones a lane has is mostly guessed wrong.
  constexpr uint32_t packedReports = 7;
  uint64_t packedCounts = 0;
  for (const uint32_t bit : SetBits(lanes)) {
    const uint64_t offset = base + offsets[bit];
    if (hasAllCells(stateAt(pages, offset))) [[likely]] {
      const Cell cell = cells[offset >> shift];
      const uint64_t tag = tagger.tagOf(cell, bit, firstSeat + bit);
      // An empty cell's outcome mostly has another validity than those around it.
      const Outcome& outcome = cell != 0 ? outcomes[slotIndex(tag, slotShift)] : ofEmptyCell_;
      if (outcome.tag == (cell != 0 ? tag : context) &&
          ((outcome.next & rareFlags) | outcome.reports >> packedReports) == 0) [[likely]] {
        packedCounts += outcome.reports * uint64_t{0x0000040810204081} & 0x0001010101010101;
        if (!outcome.has(Outcome::changes)) continue;
        cells[offset >> shift] = outcome.after(cell, firstSeat + bit);
        ++cellsChanged_;
        cellsDefined_ += outcome.has(Outcome::defines) ? 1 : 0;
        continue;
      }
    }
    uint32_t alone = 0;
    const Outcome outcome = advance(offset, first + bit, alone);
    account(outcome, 1U << bit, allBytes_);
    if (outcome.validity() == Validity::anyLane && !outcome.has(Outcome::byValue) &&
        outcome.tag == tagger_.contexts[0]) {
      ofEmptyCell_ = {context, outcome.next};
    } else {
      tagger = tagger_;
    }
  }
  for (uint32_t number = 0; packedCounts != 0; ++number, packedCounts >>= 8) {
    counts_[number] += packedCounts & 0xFF;
    reported_ |= static_cast<uint32_t>((packedCounts & 0xFF) != 0) << number;
  }
}

/// For a warp whose lanes share addresses: takes the cell that holds this byte of each lane's access.
void RaceDetector::checkGroups(uint32_t lanes, uint32_t byte) {
  const uint32_t first = visit_.warp * lanesPerWarp, bytes = ((1U << (1U << shadow_->shift)) - 1) << byte;
  const bool visitsGroups = Transition::prefersGroups(visit_), isOneAddress = access_->isAtOneAddress();
  while (lanes != 0) {
    const uint32_t bit = *SetBits(lanes),
                   alike = isOneAddress ? lanes : exec::lanesLikeFirst(access_->offsets + first, lanes);
    uint32_t group = visitsGroups && alike != 1U << bit ? alike : 0;
    const Outcome outcome = advance(access_->base + access_->offsets[first + bit] + byte, first + bit, group);
    if (outcome.validity() <= Validity::anyLane && !outcome.has(Outcome::changes)) {
      const bool changesValue = (tagger_.changed >> bit & 1) != 0;
      group = alike & (!outcome.has(Outcome::byValue) ? exec::wholeWarp
                       : changesValue                 ? tagger_.changed
                                                      : ~tagger_.changed);
    }
    account(outcome, group | 1U << bit, bytes);
    ofLastGroup_ = outcome;
    lanes &= ~(group | 1U << bit);
  }
}

[[gnu::always_inline]] inline void RaceDetector::account(Outcome outcome, uint32_t lanes, uint32_t bytes) {
  reportedInWarp_ |= outcome.reports;
  for (const uint32_t number : SetBits(outcome.reports)) racingLanes_[number] |= lanes;
  if (!outcome.has(Outcome::wasUnwritten) || shadow_->unwritten == nullptr) return;
  for (const uint32_t bit : SetBits(lanes)) shadow_->unwritten->add(visit_.warp * lanesPerWarp + bit, bytes);
}

/// A lane counts once for each report, however many cells it spans.
[[gnu::always_inline]] inline void RaceDetector::countRacingLanes() {
  reported_ |= reportedInWarp_;
  for (const uint32_t number : SetBits(std::exchange(reportedInWarp_, 0)))
    counts_[number] += std::popcount(std::exchange(racingLanes_[number], 0));
}

}  // namespace wc::checks
