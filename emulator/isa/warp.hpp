// What those who write and run a Collective share.
#pragma once

#include <array>
#include <vector>

#include "emulator/isa/operation.hpp"

namespace wc::isa {

class Decoder;

inline constexpr uint32_t allLanes = ~uint32_t{0};

/// A table, because SSE2 cannot shift each lane by its own count.
inline constexpr std::array<uint32_t, lanesPerWarp> bitOfLane = [] {
  std::array<uint32_t, lanesPerWarp> bits{};
  for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

inline constexpr size_t maxCollectiveOperands = 32;
using WarpWords = std::array<uint32_t, lanesPerWarp>;

/// A warp's predicates as a Collective sees them, and back.
inline WarpWords wordsOfBits(uint32_t bits) {
  WarpWords words;
  for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) words[lane] = (bits & bitOfLane[lane]) != 0 ? 1 : 0;
  return words;
}

inline uint32_t bitsOfWords(const WarpWords& words) {
  uint32_t bits = 0;
  for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) bits |= (0 - (words[lane] & 1)) & bitOfLane[lane];
  return bits;
}

/// A Collective moves only words: a 64-bit register joins its sources as two, the lower first.
void appendWords(Decoder& d, Register value, std::vector<Register>& words);

}  // namespace wc::isa
