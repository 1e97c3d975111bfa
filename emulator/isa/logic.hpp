// Moves, logic and shifts. With T = bool the first five serve predicates.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "emulator/isa/scalar.hpp"

namespace wc::isa {

template <class T>
T copy(T a) {
  return a;
}

template <class T>
T bitAnd(T a, T b) {
  return a & b;
}

template <class T>
T bitOr(T a, T b) {
  return a | b;
}

template <class T>
T bitXor(T a, T b) {
  return a ^ b;
}

template <class T>
T bitNot(T a) {
  if constexpr (std::is_same_v<T, bool>) {
    return !a;
  } else {
    return ~a;
  }
}

/// As wide as what it shifts, which suits vectors.
template <class T>
using ShiftCount = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <class T>
T shiftLeft(T a, uint32_t count) {
  const ShiftCount<T> places = count;
  return places < 8 * sizeof(T) ? T(a << places) : T{0};
}

template <class T>
T shiftRight(T a, uint32_t count) {
  constexpr uint32_t bits = 8 * sizeof(T);
  if constexpr (std::is_signed_v<T>) {
    return a >> std::min(count, bits - 1);
  } else {
    const ShiftCount<T> places = count;
    return places < bits ? T(a >> places) : T{0};
  }
}

inline uint32_t xorShiftedRight(uint32_t a, uint32_t count, uint32_t b) { return shiftRight(a, count) ^ b; }

/// lop3. Bit `4a + 2b + c` of the table is the answer for those three input bits.
inline uint32_t lookUpBits(uint32_t a, uint32_t b, uint32_t c, Mode table) {
  const auto entry = [&](uint32_t index) { return 0 - (uint32_t(table) >> index & 1); };
  const auto choose = [](uint32_t by, uint32_t ifSet, uint32_t ifClear) { return (by & ifSet) | (~by & ifClear); };
  const auto byC = [&](uint32_t first) { return choose(c, entry(first + 1), entry(first)); };
  return choose(a, choose(b, byC(6), byC(4)), choose(b, byC(2), byC(0)));
}

}  // namespace wc::isa
