// How often one instruction has made each kind of access: by footprint, and by where in a sector the access starts.
// Sectors and banks depend on nothing else, so observers can hear of millions of accesses in one event.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "emulator/exec/registers/footprint.hpp"

namespace wc::exec {

class FoldedAccesses {
 public:
  static constexpr uint32_t residues = 32;

  /// One more access with the current footprint.
  void count(uint64_t base) {
    // Most runs keep their residue. Counting those apart spares a store whose address comes late.
    if (base % residues != residue_) {
      settle();
      residue_ = base % residues;
    }
    ++streak_;
  }

  /// So many more that are just like the last.
  void countAgain(uint64_t times) { streak_ += times; }

  /// Makes a footprint that was seen before the current one again, and returns it. Null if there is none such.
  const Footprint* resume(const Pattern& pattern, const LaneMask& lanes) {
    // A loop meets its masks in the same order each time, so the search starts after the last.
    for (size_t tried = 0, index = current_; tried < folds_.size(); ++tried) {
      index = index + 1 < folds_.size() ? index + 1 : 0;
      const Footprint* known = folds_[index].footprint;
      if (known->pattern != &pattern || !(known->lanes == lanes)) continue;
      settle();
      current_ = index;
      return known;
    }
    return nullptr;
  }

  bool isFull() const { return folds_.size() == maxFolds; }

  void begin(const Footprint& footprint) {
    settle();
    current_ = folds_.size();
    folds_.emplace_back(footprint);
  }

  /// Calls `report(footprint, residue, times)` for all that was counted, and forgets it.
  template <class Report>
  void drain(Report&& report) {
    settle();
    for (const Fold& fold : folds_) {
      for (const uint32_t residue : SetBits(fold.counted)) report(*fold.footprint, residue, fold.times[residue]);
    }
    folds_.clear();
  }

 private:
  static constexpr size_t maxFolds = 12;

  struct Fold {
    explicit Fold(const Footprint& shape) : footprint(&shape) {}

    const Footprint* footprint;
    uint32_t counted = 0;  ///< A bit for each of `times` that has been set.
    std::array<uint64_t, residues> times;
  };

  void settle() {
    if (streak_ == 0) return;
    Fold& fold = folds_[current_];
    if ((fold.counted >> residue_ & 1) == 0) [[unlikely]] {
      fold.counted |= 1U << residue_;
      fold.times[residue_] = 0;
    }
    fold.times[residue_] += std::exchange(streak_, 0);
  }

  uint64_t residue_ = 0, streak_ = 0;
  size_t current_ = 0;
  std::vector<Fold> folds_;
};

}  // namespace wc::exec
