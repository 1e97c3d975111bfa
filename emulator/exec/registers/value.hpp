// One register across a workgroup: `base + pattern[lane]` where that is possible, and a dense row where it is not.
#pragma once

#include <array>
#include <cstdint>

#include "emulator/exec/lane_mask.hpp"
#include "emulator/isa/operation.hpp"

namespace wc::exec {

/// Immutable lane offsets, shared by every value of that shape. The least offset is 0.
struct Pattern {
  /// Small enough that the sum of two offsets is a positive int32_t.
  static constexpr uint32_t maxSpan = (1U << 30) - 1;

  AlignedVector<uint32_t> offsets;            ///< Padded with zeros to whole warps.
  uint32_t span = 0;                          ///< The greatest offset.
  uint32_t offsetBits = 0;                    ///< All offsets or-ed together, which shows their alignment.
  std::array<uint32_t, maxWarps> oddLanes{};  ///< The pattern as a predicate.
};

/// The pattern of a value that is the same in every lane.
inline const Pattern flatPattern{AlignedVector<uint32_t>(maxLanes)};

/// `base + pattern->offsets[lane]`, wrapping at the register's width. With no pattern: a value that has no such form.
struct Regular {
  uint64_t base = 0;
  const Pattern* pattern = nullptr;

  bool isUniform() const { return pattern == &flatPattern; }
  bool operator==(const Regular&) const = default;
};

inline Regular uniform(uint64_t bits) { return {bits, &flatPattern}; }

constexpr uint64_t maskOf(isa::Width width) {
  return width == isa::Width::bits64 ? ~uint64_t{0} : width == isa::Width::bits32 ? ~uint32_t{0} : 1;
}

/// How a row stores a T.
template <class T>
using LaneOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

/// A value as `base + offsets[lane]`, whether or not the offsets recur.
struct Spread {
  uint64_t base = 0;
  const uint32_t* offsets = nullptr;
  uint32_t highest = 0, offsetBits = 0;

  bool fitsAccess() const { return offsets != nullptr && highest <= INT32_MAX; }
};

/// Only the lanes of strands that will read it mean anything.
struct Value {
  Regular regular = uniform(0);
  /// The dense form: a uint32_t or uint64_t for each lane, or for a predicate one word for each warp. A regular value
  /// is written out here when something needs it so, and stays regular.
  void* row = nullptr;
  uint32_t warpsInRow = 0;
  isa::Width width = isa::Width::bits32;
  bool held = false;       ///< A parked strand still needs its own lanes, so a write must leave them alone.
  bool isTainted = false;  ///< For the observer of values: some lane holds undefined bits.

  /// An address that is made of a dense index is kept relative, as `regular.base + offsets[lane]`, which is what an
  /// access needs. It counts as dense, but like a regular value it is written to its row only on demand.
  uint32_t* offsets = nullptr;
  uint32_t highestOffset = 0, offsetBits = 0;

  bool isDense() const { return regular.pattern == nullptr; }
  bool isRelative() const { return isDense() && warpsInRow != ~uint32_t{0}; }
  /// It has no offsets unless the value is regular or relative.
  Spread spread() const {
    if (isDense()) return {regular.base, isRelative() ? offsets : nullptr, highestOffset, offsetBits};
    return {regular.base, regular.pattern->offsets.data(), regular.pattern->span, regular.pattern->offsetBits};
  }

  void set(Regular value) {
    regular = value;
    warpsInRow = 0;
  }
  void setDense() {
    regular.pattern = nullptr;
    warpsInRow = ~uint32_t{0};
  }

  uint64_t at(uint32_t lane) const {
    if (!isDense()) return (regular.base + regular.pattern->offsets[lane]) & maskOf(width);
    return isRelative() ? regular.base + offsets[lane] : readRow(row, width, lane);
  }

  static uint64_t readRow(const void* row, isa::Width width, uint32_t lane) {
    if (width == isa::Width::bits64) return static_cast<const uint64_t*>(row)[lane];
    const auto* words = static_cast<const uint32_t*>(row);
    return width == isa::Width::bits32 ? words[lane] : words[lane / lanesPerWarp] >> lane % lanesPerWarp & 1;
  }

  static void writeRow(void* row, isa::Width width, uint32_t lane, uint64_t bits) {
    if (width == isa::Width::bits64) {
      static_cast<uint64_t*>(row)[lane] = bits;
    } else if (width == isa::Width::bits32) {
      static_cast<uint32_t*>(row)[lane] = static_cast<uint32_t>(bits);
    } else {
      uint32_t& word = static_cast<uint32_t*>(row)[lane / lanesPerWarp];
      const uint32_t bit = 1U << lane % lanesPerWarp;
      word = (bits & 1) != 0 ? word | bit : word & ~bit;
    }
  }
};

}  // namespace wc::exec
