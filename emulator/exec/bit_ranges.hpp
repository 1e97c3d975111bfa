// Ranges of bits in an array of words, for sets of bytes. A range is never empty.
#pragma once

#include <bit>
#include <cstdint>

namespace wc::exec {

constexpr uint64_t wordsForBits(uint64_t bits) { return (bits + 63) / 64; }

/// Calls `visit(index, mask)` for each word that the range touches.
template <class Visit>
void forEachWordOf(uint64_t first, uint64_t count, Visit&& visit) {
  constexpr uint64_t all = ~uint64_t{0};
  const uint64_t last = first + count - 1;
  uint64_t mask = all << first % 64;
  for (uint64_t index = first / 64; index < last / 64; ++index, mask = all) visit(index, mask);
  visit(last / 64, mask & all >> (63 - last % 64));
}

/// Returns how many were not yet set.
inline uint64_t setBits(uint64_t* words, uint64_t first, uint64_t count) {
  uint64_t added = 0;
  forEachWordOf(first, count, [&](uint64_t index, uint64_t mask) {
    added += std::popcount(mask & ~words[index]);
    words[index] |= mask;
  });
  return added;
}

/// Returns how many were set.
inline uint64_t clearBits(uint64_t* words, uint64_t first, uint64_t count) {
  uint64_t removed = 0;
  forEachWordOf(first, count, [&](uint64_t index, uint64_t mask) {
    removed += std::popcount(mask & words[index]);
    words[index] &= ~mask;
  });
  return removed;
}

inline bool hasAllBits(const uint64_t* words, uint64_t first, uint64_t count) {
  uint64_t missing = 0;
  forEachWordOf(first, count, [&](uint64_t index, uint64_t mask) { missing |= mask & ~words[index]; });
  return missing == 0;
}

}  // namespace wc::exec
