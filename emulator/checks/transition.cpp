#include "emulator/checks/transition.hpp"

#include <algorithm>

namespace wc::checks {
namespace {

using exec::SetBits;

/// Bit i of the result is bit `i ^ by` of the mask.
uint32_t xorLanes(uint32_t mask, uint32_t by) {
  if (std::has_single_bit(mask)) return 1U << ((std::countr_zero(mask) ^ by) % lanesPerWarp);
  constexpr std::array<uint32_t, warpBits> lowerHalves = {0x55555555, 0x33333333, 0x0F0F0F0F, 0x00FF00FF, 0x0000FFFF};
  for (const uint32_t bit : SetBits(by % lanesPerWarp)) {
    mask = (mask & lowerHalves[bit]) << (1U << bit) | (mask >> (1U << bit) & lowerHalves[bit]);
  }
  return mask;
}

bool writesStrongly(const AccessRecord& record) { return record.accessor().writes() && record.accessor().isStrong(); }

/// Strong loads are never saturated, since which thread made one decides what it observed.
passes::SyncAhead syncAfter(const Visit& visit) {
  const Accessor accessor = visit.accessor;
  if (accessor.isVolatile() || accessor.isAsynchronous() || (accessor.isStrong() && visit.observes))
    return passes::SyncAhead::any;
  return visit.launch->lines[accessor.line()].syncAhead;
}

}  // namespace

void anonymize(std::vector<AccessRecord>& records, const std::function<bool(const AccessRecord&)>& chosen) {
  const auto isAnonymous = [](const AccessRecord& record) { return record.form == AccessRecord::anonymous; };
  for (AccessRecord& record : records) {
    if (!isAnonymous(record) && !chosen(record)) continue;
    record = {.accessorBits = record.accessorBits,
              .form = AccessRecord::anonymous,
              .overwritten = record.overwritten,
              .wasDefined = record.wasDefined};
  }
  for (size_t index = 1; index < records.size(); ++index) {
    // An insertion sort, which brings them to the front and leaves the order of the others alone.
    for (size_t at = index; at > 0 && isAnonymous(records[at]); --at) {
      if (isAnonymous(records[at - 1]) && records[at - 1].accessorBits <= records[at].accessorBits) break;
      std::swap(records[at - 1], records[at]);
    }
  }
  records.erase(std::unique(records.begin(), records.end()), records.end());
}

bool Transition::prefersGroups(const Visit& visit) {
  return !visit.accessor.isStore() && syncAfter(visit) != passes::SyncAhead::none;
}

uint64_t Transition::firstThreadOf(const AccessRecord& record) const {
  return (uint64_t{record.workgroup ^ anchorWorkgroup_} << workgroupBits) +
         (record.warp ^ anchor_ >> warpBits) * lanesPerWarp;
}

Transition::Unordered Transition::unorderedAt(const AccessRecord& record, uint32_t lanes, uint32_t time) {
  const Visit& visit = *visit_;
  if (!isForeign(record)) {
    if (time < visit.moment->phaseStart) return {};
    narrow(Validity::sameXorWithAnchor);
    if (record.warp == own_.warp) {
      if (time < visit.warpMet) return {};
      // A copy is done for its own thread only from its landing on, and in a group no lane speaks for another.
      const bool isDone = !record.accessor().isAsynchronous() || time < own_.time;
      if (isDone && std::has_single_bit(own_.lanes)) lanes &= ~own_.lanes;
    }
  }
  if (visit.clocks == nullptr || lanes == 0) return {lanes, lanes};

  const uint64_t first = firstThreadOf(record);
  const VectorClock::Times known =
      visit.clocks->acquired.timesOf(first + (*SetBits(lanes) ^ anchor_) % lanesPerWarp, time);
  if (time < known.ofWorkgroup) return {};
  narrow(Validity::sameXorWithAnchor);
  if (time < known.ofWarp) return {};
  if (time >= known.ofThread && time >= visit.clocks->seen.latestAround(first, warpBits)) return {lanes, lanes};
  narrow(Validity::thisLane);
  if (time < known.ofThread && (lanes &= lanes - 1) == 0) return {};
  Unordered unordered;
  for (const uint32_t lane : SetBits(lanes)) {
    const uint64_t thread = first + (lane ^ anchor_) % lanesPerWarp;
    if (time < visit.clocks->acquired.timeOf(thread)) continue;
    unordered.lanes |= 1U << lane;
    if (time >= visit.clocks->seen.timeOf(thread)) unordered.unseen |= 1U << lane;
  }
  return unordered;
}

Transition::Unordered Transition::unorderedCopies(const AccessRecord& record) {
  const AsyncCopies::Copy* copy = visit_->copies->issuedAt(record.time);
  if (copy == nullptr) return {};
  const uint64_t first = firstThreadOf(record);
  Unordered all;
  for (const AsyncCopies::Part& part : copy->parts) {
    uint32_t lanes = record.lanes;
    if (copy->parts.size() > 1) {
      narrow(Validity::thisLane);
      lanes &= xorLanes(part.lanes.warp(first / lanesPerWarp % exec::maxWarps), anchor_);
    }
    if (part.signalledAt != AsyncCopies::notYet && visit_->clocks != nullptr) {
      const VectorClock& acquired = visit_->clocks->acquired;
      narrow(Validity::sameXorWithAnchor);
      if (part.signalledAt < acquired.timesOf(first).ofWarp) continue;
      narrow(Validity::thisLane);
      for (const uint32_t lane : SetBits(lanes)) {
        if (part.signalledAt < acquired.timeOf(first + (lane ^ anchor_) % lanesPerWarp)) lanes -= 1U << lane;
      }
    }
    const Unordered unordered = unorderedAt(record, lanes, part.landedAt);
    all = {all.lanes | unordered.lanes, all.unseen | unordered.unseen};
  }
  return all;
}

Transition::Unordered Transition::unorderedLanes(const AccessRecord& record) {
  if (record.accessor().isAsynchronous() && !isForeign(record)) return unorderedCopies(record);
  return unorderedAt(record, record.lanes, record.time);
}

/// Whether a strong load among these records, which has read the strong writes before it, happens before the visit.
bool Transition::wasObserved(std::span<const AccessRecord> later) {
  return std::any_of(later.begin(), later.end(), [&](const AccessRecord& record) {
    return record.form == AccessRecord::threads && record.accessor().isStrong() && !record.accessor().writes() &&
           unorderedLanes(record).unseen != record.lanes;
  });
}

Hazard Transition::hazardOf(const AccessRecord& record, Unordered unordered) {
  const Accessor earlier = record.accessor(), later = visit_->accessor;
  if (unordered.unseen == 0) return Hazard::notAcquired;
  if (bothVolatile(earlier, later)) return Hazard::volatileOnly;
  if (earlier.isStore() && later.isStore() && record.overwritten == 0 && !visit_->changesValue)
    return Hazard::sameValue;
  const auto guesses = [](Accessor reader, Accessor atomic) {
    return !reader.writes() && !reader.isStrong() && atomic.action() == Action::selfCorrecting;
  };
  return guesses(earlier, later) || guesses(later, earlier) ? Hazard::firstGuess : Hazard::unordered;
}

/// Returns whether the record races with the visit.
bool Transition::judge(const AccessRecord& record, std::span<const AccessRecord> later) {
  const Visit& visit = *visit_;
  const Accessor earlier = record.accessor();
  const bool foreign = isForeign(record), isAnonymous = record.form == AccessRecord::anonymous;
  const bool volatiles = bothVolatile(earlier, visit.accessor);
  if (foreign && visit.inParallel && volatiles) needsOrder = true;
  if (!(foreign ? canRaceAcrossWorkgroups(earlier, visit.accessor) : canRaceInWorkgroup(earlier, visit.accessor)))
    return false;
  // The toolkit relies on more than the model promises, and no user can change that.
  if (visit.launch->lines[earlier.line()].inToolkit && visit.launch->lines[visit.accessor.line()].inToolkit)
    return false;
  if (foreign && visit.inParallel) return needsOrder = true;
  if (isAnonymous && visit.launch->releases) return undecided = true;

  Unordered unordered = isAnonymous ? Unordered{1, 1} : unorderedLanes(record);
  if (volatiles && (unordered.unseen == 0 || (visit.space == Space::global && record.warp != own_.warp))) return false;
  if (unordered.lanes != 0 && writesStrongly(record) && !volatiles && wasObserved(later)) unordered = {};

  if (!foreign && record.warp == own_.warp && std::has_single_bit(unordered.lanes) &&
      (unordered.lanes & own_.lanes) != 0)
    holdsForGroup = false;
  const auto add = [&](Hazard hazard, uint32_t lanes) {
    const uint32_t lane = firstThreadOf(record) % exec::maxLanes + *SetBits(xorLanes(lanes, anchor_));
    conflicts.push_back({hazard, earlier, isAnonymous, record.workgroup ^ anchorWorkgroup_, lane});
  };
  if (unordered.lanes != 0) {
    const uint32_t lanes = unordered.unseen != 0 ? unordered.unseen : unordered.lanes;
    // A finding names a group by its first lane, so the other side must be another.
    const uint32_t first = foreign || record.warp != own_.warp ? 0 : xorLanes(visit.lanes & -visit.lanes, anchor_);
    add(hazardOf(record, unordered), lanes != first ? lanes & ~first : lanes);
  } else if (earlier.action() == Action::readOnlyLoad || visit.accessor.action() == Action::readOnlyLoad) {
    add(Hazard::readOnly, record.lanes);
  }
  return unordered.unseen != 0;
}

void Transition::findConflicts(std::span<const AccessRecord> history, const HistoryStore& store) {
  for (size_t index = 0; index < history.size(); ++index) {
    const AccessRecord& record = history[index];
    wasDefined |= record.defines();
    if (!record.accessor().writes() && !visit_->accessor.writes()) continue;
    const std::span<const AccessRecord> later = history.subspan(index + 1);
    if (record.form != AccessRecord::link) {
      judge(record, later);
    } else if (canRaceAcrossWorkgroups(record.accessor(), visit_->accessor)) {
      // One race and one lesser conflict say all that there is to say about an accessor.
      const size_t before = conflicts.size();
      for (HistoryId older = record.time; older != 0;) {
        for (const AccessRecord& linked : store[std::exchange(older, 0)]) {
          if (linked.form == AccessRecord::link) {
            older = linked.time;
          } else if (judge(linked, later)) {
            older = 0;
            break;
          } else if (conflicts.size() > before + 1) {
            conflicts.pop_back();
          }
        }
      }
    }
  }
}

void Transition::markOverwritten() {
  for (AccessRecord& record : records) {
    if (!record.accessor().isStore() || record.overwritten != 0 || record.form == AccessRecord::link) continue;
    usedValue |= visit_->accessor.isStore();
    if (visit_->changesValue) record.overwritten = 1;
  }
}

bool Transition::isSaturated() const {
  const Visit& visit = *visit_;
  const passes::SyncAhead sync = syncAfter(visit);
  const bool isFinal =
      !visit.launch->releases && !visit.accessor.isVolatile() && !(visit.accessor.isStrong() && visit.observes);
  const AccessRecord *first = nullptr, *firstInPhase = nullptr;
  for (const AccessRecord& record : records) {
    if (record.accessorBits != own_.accessorBits || record.form == AccessRecord::link) continue;
    if (first == nullptr) first = &record;
    if (isFinal && (record.form == AccessRecord::anonymous || record.workgroup < visit.oldestAlive ||
                    record.workgroup != first->workgroup)) {
      return true;
    }
    if (isForeign(record) || record.time < visit.moment->phaseStart || sync == passes::SyncAhead::any) continue;
    if (firstInPhase == nullptr) firstInPhase = &record;
    if (record.warp != firstInPhase->warp) return true;
    if (sync == passes::SyncAhead::none && !std::has_single_bit(record.lanes | firstInPhase->lanes)) return true;
  }
  return false;
}

void Transition::subsumeAndAppend() {
  if (!records.empty()) narrow(Validity::sameXorWithAnchor);
  const Accessor accessor = visit_->accessor;
  const bool isObservingLoad = accessor.isStrong() && !accessor.writes();
  bool merged = false, mayMerge = true, keptOverwritten = false;
  for (auto record = records.rbegin(); record != records.rend(); ++record) {
    mayMerge &= !(isObservingLoad && writesStrongly(*record));
    if (record->form != AccessRecord::threads) continue;
    const bool isOwnWarp = !isForeign(*record) && record->warp == own_.warp;
    if (record->accessorBits != own_.accessorBits) {
      // No other workgroup can ask about shared memory.
      if (visit_->space == Space::shared && !record->accessor().isAsynchronous() &&
          record->time < visit_->moment->phaseStart)
        record->lanes = 0;
    } else if (mayMerge && !merged && isOwnWarp && record->time == own_.time && record->overwritten == 0) {
      record->lanes |= own_.lanes;
      merged = true;
    } else {
      // A thread's record gives way to its next. So does a copy, since none is seen to land before an older one.
      const uint32_t left = unorderedLanes(*record).lanes & ~(isOwnWarp ? own_.lanes : 0);
      // One overwritten store stays, or a later store of the present value would seem to agree with all before it.
      if (record->overwritten == 0 || left == record->lanes || std::exchange(keptOverwritten, true))
        record->lanes = left;
    }
  }
  std::erase_if(records,
                [](const AccessRecord& record) { return record.form == AccessRecord::threads && record.lanes == 0; });
  if (!merged) records.push_back(own_);
}

void Transition::linkForeignRecords(HistoryStore& store, HistoryStore::Cursor& cursor) {
  constexpr ptrdiff_t mostUnlinked = 4;
  const auto isOlder = [&](const AccessRecord& record) {
    return record.accessorBits == own_.accessorBits && record.form == AccessRecord::threads && isForeign(record);
  };
  if (std::count_if(records.begin(), records.end(), isOlder) <= mostUnlinked) return;

  AccessRecord link{.accessorBits = own_.accessorBits, .form = AccessRecord::link};
  const auto isLink = [&](const AccessRecord& record) {
    return record.accessorBits == link.accessorBits && record.form == link.form;
  };
  if (const auto known = std::find_if(records.begin(), records.end(), isLink); known != records.end())
    link.time = known->time;
  const auto isSubsumed = [&](const AccessRecord& record) {
    return record.form != AccessRecord::anonymous && unorderedLanes(record).lanes == 0;
  };
  while (link.time != 0) {
    const std::span<const AccessRecord> newest = store[link.time];
    if (!std::all_of(newest.begin() + 1, newest.end(), isSubsumed)) break;
    link.time = newest.front().time;
  }

  std::vector<AccessRecord> older = {link};
  std::copy_if(records.begin(), records.end(), std::back_inserter(older), isOlder);
  for (AccessRecord& record : older) record.overwritten = record.accessor().isStore() ? 1 : 0;
  link.time = store.add(older, cursor);
  std::erase_if(records, [&](const AccessRecord& record) { return isOlder(record) || isLink(record); });
  records.insert(records.begin(), link);
}

void Transition::compute(const Visit& visit, uint32_t anchor, HistoryId history, HistoryStore& store,
                         HistoryStore::Cursor& cursor) {
  visit_ = &visit;
  anchorWorkgroup_ = anchor >> (anchorBits - visit.packBits);
  anchor_ = anchor &= anchorMask >> visit.packBits;
  own_ = {visit.moment->workgroup ^ anchorWorkgroup_, visit.moment->time, xorLanes(visit.lanes, anchor),
          visit.accessor.bits(), visit.warp ^ anchor >> warpBits};
  validity = Validity::anyWorkgroup;
  holdsForGroup = true;
  reanchors = wasDefined = usedValue = undecided = needsOrder = false;
  conflicts.clear();

  const std::span<const AccessRecord> before = store[history];
  // What finished workgroups did looks the same to all that come later, unless they can release it. So does what
  // another worker's did.
  if (visit.launch->releases) narrow(Validity::anyLane);
  for (const AccessRecord& record : before) {
    const bool isLink = record.form == AccessRecord::link;
    if (record.form == AccessRecord::anonymous || (!isLink && record.workgroup < visit.oldestAlive)) continue;
    const bool isOfPack = isLink || (record.workgroup ^ own_.workgroup) >> visit.packBits == 0;
    if (isOfPack || !visit.inParallel) narrow(Validity::anyLane);
    if (isOfPack && visit.packBits != 0) narrow(Validity::sameXorWithAnchor);
  }
  findConflicts(before, store);
  records.assign(before.begin(), before.end());
  if (!records.empty()) records.back().isLast = 0;
  bool appended = false;
  if (visit.inParallel &&
      std::any_of(before.begin(), before.end(), [&](const auto& record) { return isForeign(record); })) {
    records.push_back(own_);
    anonymize(records, [](const AccessRecord&) { return true; });
  } else {
    if (visit.accessor.writes()) markOverwritten();
    if (visit.accessor.isAtomic() && visit.observes) {
      own_.wasDefined = wasDefined ? 1 : 0;
      std::erase_if(records, writesStrongly);
      own_.lanes = xorLanes(std::bit_floor(visit.lanes), anchor);
      appended = true;
      records.push_back(own_);
    } else if (!isSaturated()) {
      own_.wasDefined = wasDefined && visit.accessor.isAtomic() ? 1 : 0;
      appended = true;
      subsumeAndAppend();
      if (visit.space == Space::global) linkForeignRecords(store, cursor);
    }
  }
  reanchors = appended && records.size() == 1 && records.front().lanes == xorLanes(visit.lanes, anchor) &&
              std::has_single_bit(visit.lanes);
  if (reanchors) {
    records.front().workgroup = own_.workgroup >> visit.packBits << visit.packBits;
    records.front().lanes = 1;
    records.front().warp = visit.warp & ~(anchorMask >> warpBits);
  }
  if (appended) narrow(reanchors ? Validity::anyLane : Validity::sameXorWithAnchor);
  records.back().isLast = 1;
  // A new anchor is a change, unless the outcome is only for the lane that is the anchor already.
  const bool movesAnchor =
      reanchors && (validity == Validity::anyLane || own_.lanes != 1 || (own_.warp & anchorMask >> warpBits) != 0 ||
                    own_.workgroup != records.front().workgroup);
  changed = movesAnchor || !std::equal(records.begin(), records.end(), before.begin(), before.end());
}

}  // namespace wc::checks
