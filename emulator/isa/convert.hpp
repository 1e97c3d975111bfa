// Conversions between types.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "emulator/isa/floating.hpp"
#include "emulator/isa/rounding.hpp"
#include "emulator/isa/scalar.hpp"

namespace wc::isa {

/// Between integers without saturation, and to a float type rounding to nearest.
/// An integer To is signed only if it is narrower than 32 bits, and From only if it is the narrower of two integers.
template <class To, class From>
To convert(From a) {
  return static_cast<To>(a);
}

/// Float to integer, toward zero and clamped. NaN gives 0, or the top bit alone if either side has 64 bits.
template <class To, class From>
To truncate(From a) {
  using Limits = std::numeric_limits<To>;
  constexpr To forNan = sizeof(To) == 8 || sizeof(From) == 8 ? To(uint64_t{1} << (8 * sizeof(To) - 1)) : To{0};
  const bool tooLow = a <= From(Limits::min()), tooHigh = a >= From(Limits::max());
  const auto whole = To(a > From(Limits::min()) && a < From(Limits::max()) ? a : From{0});
  return std::isnan(a) ? forNan : tooLow ? Limits::min() : tooHigh ? Limits::max() : whole;
}

template <class T>
T roundToEven(T a) {
  return canonical(std::nearbyint(a));
}

template <class T>
T roundTowardZero(T a) {
  return canonical(std::trunc(a));
}

template <class T>
T roundDown(T a) {
  return canonical(std::floor(a));
}

template <class T>
T roundUp(T a) {
  return canonical(std::ceil(a));
}

/// To the nearest tf32, with ties away from zero or to even.
template <Rounding rounding>
uint32_t singleToTf32(float a) {
  const auto bits = std::bit_cast<uint32_t>(a);
  const uint32_t rounded = rounding == Rounding::nearestAway ? (bits + 0x1000) >> 13 : shiftToNearest(bits, 13);
  return (std::isnan(a) ? tf32Format.canonicalNan() : rounded) << 13;
}

/// Two values of type Half side by side, and the inverse.
template <class Half>
UnsignedOfSize<2 * sizeof(Half)> join(Half lower, Half upper) {
  return UnsignedOfSize<2 * sizeof(Half)>{upper} << 8 * sizeof(Half) | lower;
}

inline uint32_t upperWord(uint64_t a) { return uint32_t(a >> 32); }

}  // namespace wc::isa
