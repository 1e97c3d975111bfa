// The addresses that one workgroup has read with strong loads or atomics. To have read a value is to come after the
// writes that made it, with no fence (manual, 8.9.5): so whoever draws the last ticket may reset the counter.
#pragma once

#include <cstdint>
#include <unordered_set>
#include <utility>
#include <vector>

#include "emulator/checks/shape.hpp"

namespace wc::checks {

class Observations {
 public:
  void add(uint64_t pageAddress, Piece piece) {
    constexpr size_t mostUnsorted = 1 << 16;
    if (unsorted_.size() == mostUnsorted) sort();
    unsorted_.emplace_back(pageAddress, piece);
  }

  bool has(uint64_t address) {
    sort();
    return addresses_.contains(address);
  }

 private:
  /// Put off, since few kernels ever ask.
  void sort() {
    constexpr size_t mostAddresses = 1 << 18;
    if (addresses_.size() > mostAddresses) addresses_.clear();
    for (const auto& [pageAddress, piece] : unsorted_) {
      for (uint32_t index = 0; index < piece.count; ++index) addresses_.insert(pageAddress + piece.offsetOf(index));
    }
    unsorted_.clear();
  }

  std::vector<std::pair<uint64_t, Piece>> unsorted_;
  std::unordered_set<uint64_t> addresses_;
};

}  // namespace wc::checks
