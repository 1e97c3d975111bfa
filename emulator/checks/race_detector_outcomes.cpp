// The part of a RaceDetector that finds an outcome which its loops did not have at hand.
#include "emulator/checks/race_detector.hpp"

namespace wc::checks {

[[gnu::always_inline]] inline const RaceDetector::Outcome* RaceDetector::recall(Cell cell, uint32_t lane, bool byValue,
                                                                                bool forGroup) {
  for (const Validity validity : {Validity::anyWorkgroup, Validity::anyLane, Validity::sameXorWithAnchor}) {
    const Tagger tagger = taggerFor(validity, byValue);
    const uint64_t tag = tagger.tagOf(cell, lane, seatOf(lane));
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
  transition.compute(visit_, (cell != 0 ? cell : seatOf(lane)) & anchorMask, historyIn(cell), *shadow_->histories,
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

  // For one lane it costs less to read the value than to try both ways.
  if (cell != 0 && access_->threads == 1 && shadow_->region != nullptr && visit_.accessor.isStore() &&
      visit_.clocks != nullptr)
    changed_->get();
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
  const ShadowAccess& access = *access_;
  if (!access.isJudged) transition_.conflicts.clear();
  // A join that was cut short may have ordered the two.
  if (!transition_.conflicts.empty() && !ClockArena::stayExact()) throw exec::RunInOrder{};
  wasUndecided_ |= transition_.undecided;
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
                 (transition_.wasDefined ? 0 : Outcome::wasUnwritten) | (byValue ? Outcome::byValue : 0) |
                 (!transition_.wasDefined && access.accessor.isStore() ? Outcome::defines : 0);
  if (validity == Validity::thisLane) return outcome;
  idleTransitions_ += transition_.changed ? 0 : 1;
  tagger_ = taggerFor(taggerValidity_ = validity, taggerIsByValue_ = byValue);
  outcome.tag = tagger_.tagOf(cell, lane, seatOf(lane));
  return slotOf(outcome.tag) = outcome;
}

}  // namespace wc::checks
