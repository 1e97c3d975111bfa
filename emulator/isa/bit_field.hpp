// Counting, extracting and inserting bits.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "emulator/isa/logic.hpp"

namespace wc::isa {

template <class T>
uint32_t populationCount(T a) {
  return std::popcount(a);
}

template <class T>
uint32_t leadingZeros(T a) {
  return std::countl_zero(a);
}

/// `count` ones, which may be none or more than fit.
template <class T>
T lowOnes(uint32_t count) {
  return ~shiftLeft(~T{0}, count);
}

/// The manual reads 8 bits of a field's start and length. For 64-bit types a GPU reads all 32.
template <class T>
uint32_t fieldOperand(uint32_t operand) {
  return sizeof(T) == 8 ? operand : operand & 0xff;
}

/// bfe. Beyond its top, `a` is read as zeros, or as its sign if T is signed.
template <class T>
T extractField(T a, uint32_t start, uint32_t length) {
  using Bits = std::make_unsigned_t<T>;
  const uint32_t spare = 8 * sizeof(T) - std::min<uint32_t>(fieldOperand<T>(length), 8 * sizeof(T));
  return shiftRight(T(shiftLeft(Bits(shiftRight(a, fieldOperand<T>(start))), spare)), spare);
}

/// bfi
template <class T>
T insertField(T field, T into, uint32_t start, uint32_t length) {
  const T mask = shiftLeft(lowOnes<T>(fieldOperand<T>(length)), fieldOperand<T>(start));
  return (into & ~mask) | (shiftLeft(field, fieldOperand<T>(start)) & mask);
}

/// shf.l.wrap, which rotations compile to.
inline uint32_t funnelLeft(uint32_t lower, uint32_t upper, uint32_t count) {
  return upper << count % 32 | shiftRight(lower, 32 - count % 32);
}

inline uint32_t funnelRight(uint32_t lower, uint32_t upper, uint32_t count) {
  return lower >> count % 32 | shiftLeft(upper, 32 - count % 32);
}

/// Each of four nibbles picks a byte of `upper:lower`; its top bit asks for that byte's sign instead.
inline uint32_t permuteBytes(uint32_t lower, uint32_t upper, uint32_t selectors) {
  const auto pick = [&](uint32_t place) {
    const uint32_t selector = selectors >> 4 * place;
    const uint32_t atTop = ((selector & 4) != 0 ? upper : lower) << 8 * (~selector & 3);
    return ((selector & 8) != 0 ? uint32_t(int32_t(atTop) >> 31) : atTop) >> 24 << 8 * place;
  };
  return pick(0) | pick(1) | pick(2) | pick(3);
}

}  // namespace wc::isa
