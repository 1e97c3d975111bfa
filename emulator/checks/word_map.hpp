// A hash table from 64-bit words that only grows or is emptied, and then keeps its memory. The checks fill and empty
// some for each workgroup, where a standard one would spend most of its time in malloc.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace wc::checks {

template <class Value>
class WordMap {
 public:
  bool empty() const { return entries_.empty(); }
  size_t size() const { return entries_.size(); }

  /// Null if it is absent. The pointer lasts until the next `add`.
  Value* find(uint64_t key) {
    const uint32_t number = empty() ? 0 : slotOf(key);
    return number != 0 ? &entries_[number - 1].second : nullptr;
  }

  /// The key must be absent.
  Value& add(uint64_t key, Value value) {
    if (2 * size() >= slots_.size()) {
      slots_.assign(std::max(fewestSlots, 4 * slots_.size()), 0);
      for (uint32_t index = 0; index < size(); ++index) slotOf(entries_[index].first) = index + 1;
    }
    slotOf(key) = size() + 1;
    return entries_.emplace_back(key, std::move(value)).second;
  }

  void clear() {
    if (empty()) return;
    slots_.assign(std::max(fewestSlots, std::bit_ceil(2 * size())), 0);
    entries_.clear();
  }

 private:
  static constexpr size_t fewestSlots = 8;

  uint32_t& slotOf(uint64_t key) {
    const size_t mask = slots_.size() - 1;
    size_t index = key * 0x9E3779B97F4A7C15 >> std::countl_zero(mask);
    while (slots_[index] != 0 && entries_[slots_[index] - 1].first != key) index = (index + 1) & mask;
    return slots_[index];
  }

  std::vector<uint32_t> slots_;  ///< Entries' numbers, counted from 1.
  std::vector<std::pair<uint64_t, Value>> entries_;
};

}  // namespace wc::checks
