// The exact search for races among some accesses of one phase, thread by thread and byte by byte. It is the slow part
// of the checks, so PhaseJudge calls on it only for what it has not seen before.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "emulator/checks/phase_log.hpp"
#include "emulator/checks/reports.hpp"

namespace wc::checks {

/// A log, and whose it is.
struct Phase {
  const PhaseLog& log;
  uint64_t workgroup = 0;
  uint32_t start = 0;  ///< As Ordering counts time.
};

struct Verdict {
  Charges charges;
  bool restsOnValues = false;  ///< Then it holds for this occasion alone.
};

class RaceSearch {
 public:
  explicit RaceSearch(Reports& reports) : reports_(reports) {}

  /// `entries` index the log, ascending.
  Verdict search(const Phase& phase, std::span<const uint32_t> entries);

 private:
  static constexpr uint32_t noIndex = UINT32_MAX;

  struct PlacedPiece {
    uint64_t page;
    uint32_t entry;
    Piece piece;
  };
  /// One thread's access to a cell, which is as many bytes as the narrowest access has.
  struct Touch {
    uint32_t entry;
    uint16_t lane, byte;  ///< `byte` is where the cell lies in that access.
    uint32_t older = noIndex;
  };
  /// All touches of one cell by one instruction, so that a load need not go through the other loads.
  struct Crowd {
    Accessor accessor;
    uint32_t newest = noIndex, nextCrowd = noIndex;
    bool storedAlike = true, observes = false;
  };

  void searchPage(std::span<const PlacedPiece> pieces);
  void visit(uint32_t& firstCrowd, const Touch& touch, uint64_t address);
  uint32_t touchesObservedBy(uint32_t firstCrowd, const Touch& touch) const;
  void confront(Crowd& crowd, const Touch& touch, uint64_t address, uint32_t observedTouches);
  Tie tieBetween(const Touch& earlier, const Touch& later) const;
  bool storeAlike(const Touch& a, const Touch& b) const;
  void charge(Hazard hazard, const Touch& earlier, const Touch& later, uint64_t address);
  const LoggedAccess& entryOf(const Touch& touch) const { return phase_->log.entries()[touch.entry]; }

  Reports& reports_;
  const Phase* phase_ = nullptr;
  Verdict verdict_;
  uint32_t cellBytes_ = 1;
  std::vector<PlacedPiece> pieces_;
  std::vector<uint32_t> cells_;  ///< Each one's first crowd.
  std::vector<Crowd> crowds_;
  std::vector<Touch> touches_;
  std::vector<uint64_t> laneSeenInWalk_;
  uint64_t walk_ = 0;
  std::vector<const Report*> chargedForAccess_;  ///< So that a wide access counts once.
};

}  // namespace wc::checks
