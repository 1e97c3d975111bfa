// How a branch has divided lanes before. A condition on thread indices divides them the same way in every workgroup,
// and lanes that come back with the serial that they had spare each access a search for its footprint.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/exec/registers/value.hpp"

namespace wc::exec {

struct Split {
  Regular condition;
  uint64_t lanesSerial = 0;

  LaneMask taking, staying;
  uint64_t takingSerial = 0, stayingSerial = 0;
};

class Splits {
 public:
  /// Null if there is none such.
  const Split* find(const Regular& condition, uint64_t lanesSerial) {
    // A loop meets its splits in the same order each time, so the search starts at the last.
    for (size_t tried = 0; tried < splits_.size();
         ++tried, current_ = current_ + 1 < splits_.size() ? current_ + 1 : 0) {
      if (splits_[current_].condition == condition && splits_[current_].lanesSerial == lanesSerial)
        return &splits_[current_];
    }
    return nullptr;
  }

  const Split& add(const Split& split) {
    if (splits_.size() == capacity) return splits_[current_] = split;
    current_ = splits_.size();
    return splits_.emplace_back(split);
  }

 private:
  static constexpr size_t capacity = 12;

  std::vector<Split> splits_;
  size_t current_ = 0;
};

}  // namespace wc::exec
