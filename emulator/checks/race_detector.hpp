// Takes an instruction's accesses through shadow memory: each cell goes from its history to the next.
//
// Working out a transition costs some tens of nanoseconds, but few are new. Neighbouring cells mostly hold the same
// history and stand to their lanes in the same way, so the last outcome is tried first, on whole runs of cells at once,
// and then a table of recent ones.
#pragma once

#include "emulator/checks/changed_lanes.hpp"
#include "emulator/checks/lane_bytes.hpp"
#include "emulator/checks/race_reports.hpp"

namespace wc::checks {

/// An instruction's accesses to one shadow: lane i touches `bytes` bytes at `base + offsets[i]`, counted from its
/// start.
struct ShadowAccess {
  uint64_t base = 0;
  const uint32_t* offsets = nullptr;
  const exec::LaneMask* lanes = nullptr;
  uint64_t footprint = 0;
  Accessor accessor;
  uint8_t bytes = 0, elements = 1;
  bool observes = false;

  /// The largest cell that it does not split, as a power of two. Accesses are aligned, but a cp.async may stop short.
  uint32_t cellShift() const { return std::countr_zero(bytes); }
};

/// Stands between the detector and the pages of a shadow that must know of a change before it happens.
class PageGuard {
 public:
  static constexpr uint32_t pageShift = 12;

  /// Returns whether another worker may have changed the page since the caller looked.
  bool enter(uint64_t page) { return page != page_ && move(page_ = page); }

 protected:
  ~PageGuard() = default;
  virtual bool move(uint64_t page) = 0;

 private:
  uint64_t page_ = UINT64_MAX;
};

struct Shadow {
  Cell* cells = nullptr;
  uint32_t shift = 0;  ///< A cell stands for 2^shift bytes.
  HistoryStore* histories = nullptr;
  HistoryStore::Cursor* cursor = nullptr;
  PageGuard* guard = nullptr;
  const exec::Region* region = nullptr;  ///< Null for shared memory.
  UndefinedBytes* unwritten = nullptr;   ///< If set, takes the bytes that no history shows a store to.
};

class RaceDetector {
 public:
  RaceDetector(const exec::LaunchView& launch, Space space);

  /// Returns the races that it found, for the caller to `apply`. Throws exec::RunInOrder.
  const Charges& check(const ShadowAccess& access, const Shadow& shadow, const Moment& moment,
                       const AsyncCopies& copies, ChangedLanes& changed);

  void setOldestAlive(uint32_t workgroup) { visit_.oldestAlive = workgroup; }
  /// Call it whenever histories have been renumbered.
  void forgetOutcomes() { ++generation_; }

  const RaceReports& reports() const { return reports_; }
  /// Whether an access met one that was forgotten, and may have raced with it.
  bool wasUndecided() const { return wasUndecided_; }

 private:
  struct Outcome {
    uint64_t tag = 0;
    HistoryId next : 24 = 0;
    uint32_t changes : 1 = 0, wasDefined : 1 = 0;
    uint32_t asksValue : 1 = 0;  ///< It only says that the true outcome depends on whether the store changes the value.
    uint32_t reports = 0;        ///< A bit for each number that RaceReports gave.
  };

  /// The last outcome, and the cells and lanes that it holds for.
  struct Match {
    Cell expected = 1;  ///< Of `(cell ^ (lane & laneBits)) & cellBits`.
    uint32_t laneBits = 0, cellBits = 0;
    uint32_t newAnchorBits = 0;  ///< An empty cell takes its lane for an anchor.
    uint32_t lanes = 0;          ///< In this warp.
    int8_t changesValue = -1;    ///< What it assumes of the store, if anything.
    Validity validity = Validity::thisLane;
    Outcome outcome;

    bool holds(Cell cell, uint32_t lane) const {
      return ((cell ^ (lane & laneBits)) & cellBits) == expected && (lanes >> lane % lanesPerWarp & 1) != 0;
    }
  };

  /// An access that changed and found nothing, and so need not be checked again until some cell changes.
  struct Idle {
    uint64_t tag = 0, cellsChanged = 0;
  };

  void checkWarp(uint32_t lanes, uint64_t context);
  template <uint32_t count>
  bool checkRun(uint32_t lane);
  uint32_t checkLane(uint32_t lane, uint32_t left);
  uint32_t checkWideLane(uint32_t lane);
  void advance(uint64_t index, uint32_t lane, uint32_t group);
  void count(uint32_t reports, uint32_t threads);

  /// Sets `last_`. `group` are the warp's lanes that may be visited with this one.
  void learn(Cell cell, uint64_t index, uint32_t lane, uint32_t group);
  const Outcome* recall(uint64_t context, Cell cell, uint32_t lane, uint32_t group);
  Outcome& slotOf(uint64_t tag);
  bool valueMatters(Cell cell, uint32_t anchor);
  Outcome settle(Cell cell, uint64_t index, uint32_t lane);
  void remember(uint64_t context, Cell cell, uint32_t lane, Validity validity, Outcome outcome);
  uint32_t lanesLike(int8_t changesValue) {
    return changesValue < 0 ? exec::wholeWarp
                            : changed_->get().warp(visit_.warp) ^ (changesValue != 0 ? 0 : exec::wholeWarp);
  }

  RaceReports reports_;
  Visit visit_;
  Transition transition_, alternative_;
  std::vector<Outcome> outcomes_;
  std::array<Idle, 8> idle_{};
  uint64_t generation_ = 1, cellsChanged_ = 0;
  bool wasUndecided_ = false;

  // Of the access in hand.
  ShadowAccess access_;
  Shadow shadow_;
  ChangedLanes* changed_ = nullptr;
  uint64_t context_ = 0;
  bool usesGroups_ = false;
  Match last_;
  uint32_t reported_ = 0;
  std::array<uint32_t, 32> counts_{};

  Charges charges_;
};

}  // namespace wc::checks
