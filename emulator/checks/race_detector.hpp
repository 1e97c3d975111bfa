// Takes an instruction's accesses through shadow memory: each cell goes from its history to the next.
//
// Working out a transition costs some tens of nanoseconds, but few are new, so outcomes are kept in a table. Sixteen
// lanes at neighbouring cells mostly share one outcome, and are taken together. Other lanes mostly have the outcome of
// the lane before them, which spares even the table.
#pragma once

#include "emulator/checks/changed_lanes.hpp"
#include "emulator/checks/lane_bytes.hpp"
#include "emulator/checks/race_reports.hpp"
#include "emulator/checks/shadow.hpp"

namespace wc::checks {

class RaceDetector {
 public:
  RaceDetector(const exec::LaunchView& launch, Space space);

  /// Returns the races that it found, for the caller to `apply`. Throws exec::RunInOrder.
  const Charges& check(const ShadowAccess& access, const Shadow& shadow, const Moment& moment,
                       const AsyncCopies& copies, ChangedLanes& changed);

  /// A step that found nothing. It holds for any lone lane of a pack at one time, if its cell is of the same sort.
  struct LoneStep {
    uint64_t generation = 0, who = 0, when = 0;
    Cell compared = 0, key = 0;
    Cell history = 0, keptBits = 0;  ///< What the cell becomes, and what stays of it.
    bool changes = false, defines = false;
  };
  /// That of the last access, or one that holds for nobody.
  const LoneStep& loneStep() const { return loneStep_; }
  /// Returns whether the step holds, and then takes it.
  bool repeat(const LoneStep& step, Cell& cell, const Moment& moment, uint32_t lane) {
    const uint32_t seat = (firstSeatOf(moment) + lane) & anchorMask;
    if (step.generation != generation_ || step.who != whoOf(moment, lane) || step.when != whenOf(moment) ||
        ((cell ^ seat) & step.compared) != step.key)
      return false;
    if (!step.changes) return true;
    cell = step.history | (((cell ^ seat) & step.keptBits) ^ seat);
    ++cellsChanged_;
    return true;
  }

  /// The cells to which the last access was the first store.
  uint32_t cellsDefined() const { return cellsDefined_; }

  void setOldestAlive(uint32_t workgroup) { visit_.oldestAlive = workgroup >> visit_.packBits << visit_.packBits; }
  uint32_t oldestAlive() const { return visit_.oldestAlive; }
  /// Call it whenever histories have been renumbered.
  void forgetOutcomes() { ++generation_; }

  const RaceReports& reports() const { return reports_; }
  /// Whether an access met one that was forgotten, and may have raced with it.
  bool wasUndecided() const { return wasUndecided_; }

 private:
  struct Outcome {
    enum Flag : uint8_t { changes = 1, reanchors = 2, wasUnwritten = 4, byValue = 8, defines = 64 };

    uint64_t tag = 0;
    Cell next = 0;         ///< With the flags for an anchor.
    uint32_t reports = 0;  ///< A bit for each number that RaceReports gave.

    bool has(Flag flag) const { return (next & flag) != 0; }
    Validity validity() const { return static_cast<Validity>(next >> 4 & 3); }
    template <class Cells>
    Cells after(Cells cell, Cells seat) const {
      return ((has(reanchors) ? seat : cell) & anchorMask) | (next & ~anchorMask);
    }
  };

  /// Makes the tags of outcomes of one validity. The next outcome is most likely of the same as the last.
  struct Tagger {
    std::array<uint64_t, 2> contexts{};  ///< For a lane that leaves the value alone, and for one that changes it.
    uint32_t relationBits = 0;
    uint32_t changed = 0;

    uint64_t tagOf(Cell cell, uint32_t lane, uint32_t seat) const {
      return contexts[changed >> lane % lanesPerWarp & 1] + ((cell & ~anchorMask) | ((cell ^ seat) & relationBits));
    }
  };

  /// The last outcome, and the cells that have it: those whose xor with the lane is `key` in the bits `compared`.
  struct Alike {
    uint64_t context = 0;
    Outcome outcome;
    Cell compared = 0, key = 0;
    bool changesValue = false;
  };

  /// An access that changed and found nothing, and so need not be checked again until some cell changes.
  struct Idle {
    uint64_t tag = 0, cellsChanged = 0;
  };

  /// A bit for each run of lanes.
  struct Runs {
    uint64_t footprint = 0;
    uint64_t contiguous = 0;  ///< Its lanes are at neighbouring cells.
    uint64_t continued = 0;   ///< So are the next run's, right after them and among the same 256 lanes.
  };

  Runs findRuns();
  uint64_t checkCompactRuns(const Runs& runs, uint64_t context);
  void fetchCells() const;
  void checkWarps(uint64_t context);
  bool takeOtherWarps();
  void checkWarp(uint32_t lanes, uint32_t runs, uint64_t context);
  bool checkRun(uint32_t lane);
  void checkLanes(uint32_t lanes);
  /// Returns the lanes that are left.
  template <uint32_t cellsPerLane, bool isShared>
  uint32_t takeAlike(uint32_t lanes);
  Outcome checkLane(uint32_t bit);
  void checkVariedLanes(uint32_t lanes);
  void checkGroups(uint32_t lanes, uint32_t byte);
  void checkLoneLane(uint64_t context);
  uint64_t whoOf(const Moment& moment, uint32_t lane) const {
    return uint64_t{moment.workgroup >> visit_.packBits} << 32 | lane >> anchorBits;
  }
  static uint64_t whenOf(const Moment& moment) { return uint64_t{moment.phaseStart} << 32 | moment.time; }
  uint32_t firstSeatOf(const Moment& moment) const {
    return moment.workgroup << (anchorBits - visit_.packBits) & anchorMask;
  }
  /// The lane as an anchor names it.
  uint32_t seatOf(uint32_t lane) const { return firstSeat_ + lane; }
  Outcome advance(uint64_t offset, uint32_t lane, uint32_t& group);
  /// `bytes` has a bit for those of each lane's access that had the outcome.
  void account(Outcome outcome, uint32_t lanes, uint32_t bytes);
  void countRacingLanes();

  [[gnu::always_inline]] Tagger taggerFor(Validity validity, bool byValue) {
    // A cell takes the low 32 bits of a tag, and which 256 lanes the next two.
    const uint64_t context = (validity == Validity::anyWorkgroup ? lastingContext_ : context_) +
                             (uint64_t{static_cast<uint8_t>(validity)} << 36);
    const uint32_t relationBits = validity == Validity::sameXorWithAnchor ? anchorMask : 0;
    if (!byValue) return {{context, context}, relationBits};
    return {{context + (uint64_t{1} << 34), context + (uint64_t{2} << 34)},
            relationBits,
            changed_->get().warp(visit_.warp)};
  }
  static size_t slotIndex(uint64_t tag, uint32_t shift) { return tag * 0x9E3779B97F4A7C15 >> shift; }
  Outcome& slotOf(uint64_t tag) { return outcomes_[slotIndex(tag, slotShift_)]; }
  /// `group` are the lanes that are to be visited together, or 0. It comes back as 0 if they were not.
  Outcome learn(Cell cell, uint64_t offset, uint32_t lane, uint32_t& group);
  const Outcome* recall(Cell cell, uint32_t lane, bool byValue, bool forGroup);
  void compute(Transition& transition, Cell cell, uint32_t lane, uint32_t lanes, bool changesValue);
  Outcome settle(Cell cell, uint64_t offset, uint32_t lane, bool byValue);
  HistoryId addHistory();

  RaceReports reports_;
  Visit visit_;
  Transition transition_, alternative_;
  std::vector<Outcome> outcomes_;
  uint32_t slotShift_ = 0, transitions_ = 0, idleTransitions_ = 0;
  std::array<Idle, 8> idle_{};
  std::array<Runs, 16> runs_{};
  std::pair<AccessRecord, uint64_t>
      soleRecord_;  ///< The last history of one record: it, and its generation and number.
  uint64_t generation_ = 1, cellsChanged_ = 0;
  bool wasUndecided_ = false;

  // Of the access in hand.
  const ShadowAccess* access_ = nullptr;
  const Shadow* shadow_ = nullptr;
  ChangedLanes* changed_ = nullptr;
  uint64_t lastingContext_ = 0, context_ = 0;
  Tagger tagger_;
  Validity taggerValidity_ = Validity::anyLane;
  bool taggerIsByValue_ = false;
  std::array<Validity, 64> usualValidity_{};  ///< By a hash of the accessor.
  Alike alike_;
  LoneStep loneStep_;
  Outcome ofEmptyCell_;  ///< Its tag is the context that it holds in.
  Outcome ofLastGroup_;
  uint32_t firstSeat_ = 0, allBytes_ = 0, cellsDefined_ = 0;
  uint32_t unlikeLanes_ = 0;  ///< How often `alike_` was of little use.
  // A bit for each report, and what goes with it: in the whole access, and in the warp in hand.
  uint32_t reported_ = 0, reportedInWarp_ = 0;
  std::array<uint32_t, 32> counts_{}, racingLanes_{};
  Charges charges_;
};

}  // namespace wc::checks
