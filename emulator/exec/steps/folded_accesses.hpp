// How often one instruction has made each kind of access: by footprint, and by where in a sector the access starts.
// Sectors and banks depend on nothing else, so observers can hear of millions of accesses in one event.
#pragma once

#include <array>
#include <cstdint>
#include <span>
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
    for (size_t tried = 0, index = current_ - folds_.data(); tried < used_; ++tried) {
      index = index + 1 < used_ ? index + 1 : 0;
      const Footprint* known = folds_[index].footprint;
      if (known->pattern != &pattern || !(known->lanes == lanes)) continue;
      settle();
      current_ = &folds_[index];
      return known;
    }
    return nullptr;
  }

  bool isFull() const { return used_ == maxFolds; }

  void begin(const Footprint& footprint) {
    if (used_ != 0) settle();
    if (used_ == folds_.size()) folds_.emplace_back();
    current_ = &folds_[used_++];
    current_->footprint = &footprint;
  }

  /// Calls `report(footprint, residue, times)` for all that was counted, and forgets it.
  template <class Report>
  void drain(Report&& report) {
    if (used_ != 0) settle();
    for (Fold& fold : std::span(folds_).first(std::exchange(used_, 0))) {
      for (const uint32_t residue : SetBits(std::exchange(fold.counted, 0))) {
        if (fold.times[residue] != 0) report(*fold.footprint, residue, std::exchange(fold.times[residue], 0));
      }
    }
  }

 private:
  static constexpr size_t maxFolds = 12;

  struct Fold {
    const Footprint* footprint = nullptr;
    uint32_t counted = 0;  ///< A bit for each of `times` that may be more than 0.
    std::array<uint64_t, residues> times{};
  };

  void settle() {
    current_->counted |= 1U << residue_;
    current_->times[residue_] += std::exchange(streak_, 0);
  }

  uint64_t residue_ = 0, streak_ = 0;
  Fold* current_ = nullptr;
  size_t used_ = 0;
  std::vector<Fold> folds_;
};

}  // namespace wc::exec
