// The .approx instructions. The manual bounds their error and leaves their bits open; ours are all but exact.
// None calls a library or branches, so a vector loop gives the same bits.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "emulator/isa/floating.hpp"

namespace wc::isa {

/// `first + x * (second + x * ...)`. Only floats need the accuracy of a fused step.
template <class T, class... Rest>
T polynomial(T x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return T(first);
  } else if constexpr (sizeof(T) == 4) {
    return std::fma(polynomial(x, rest...), x, T(first));
  } else {
    return polynomial(x, rest...) * x + first;
  }
}

/// (2^r - 1) / r for |r| <= 1/2, by Taylor's series.
template <class T>
T powerOfTwoSlope(T r) {
  constexpr double l = std::numbers::ln2, l2 = l * l, l4 = l2 * l2;
  return polynomial(r, l, l2 / 2, l2 * l / 6, l4 / 24, l4 * l / 120, l4 * l2 / 720, l4 * l2 * l / 5040);
}

inline float powerOfTwo(float a) {
  constexpr float toInteger = 0x1.8p23F;  // Adding it leaves the nearest integer in the low bits.
  const float above = a < -200 ? -200 : a, x = above > 200 ? 200 : above;
  const float shifted = x + toInteger, r = x - (shifted - toInteger);
  // The whole part is applied in two halves, since it may lie beyond a float's exponents.
  const uint32_t whole = std::bit_cast<uint32_t>(shifted) - std::bit_cast<uint32_t>(toInteger) + 2 * 127,
                 half = whole / 2;
  return canonical(std::fma(powerOfTwoSlope(r), r, 1.0F) * std::bit_cast<float>(half << 23) *
                   std::bit_cast<float>((whole - half) << 23));
}

inline float hyperbolicTangent(float a) {
  constexpr double toInteger = 0x1.8p52;
  const float size = std::fabs(a);
  const double x = 2 * std::numbers::log2e * (size > 20 ? 20 : size), shifted = x + toInteger,
               r = x - (shifted - toInteger);
  const auto scale = std::bit_cast<double>((std::bit_cast<uint64_t>(shifted) + 1023) << 52);
  const double lessOne = scale * r * powerOfTwoSlope(r) + (scale - 1);
  return canonical(std::copysign(float(lessOne / (lessOne + 2)), a));
}

inline float binaryLogarithm(float a) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  constexpr auto rootOfHalf = std::bit_cast<uint32_t>(0.70710678F);
  const bool isTiny = a < 0x1p-126F;
  const uint32_t bits = std::bit_cast<uint32_t>(isTiny ? a * 0x1p24F : a) - rootOfHalf;
  const int32_t exponent = (int32_t(bits) >> 23) - (isTiny ? 24 : 0);
  const double m = std::bit_cast<float>((bits & 0x7fffffU) + rootOfHalf), s = (m - 1) / (m + 1);
  const auto result =
      float(exponent + 2 * std::numbers::log2e * s * polynomial(s * s, 1, 1. / 3, 1. / 5, 1. / 7, 1. / 9));
  const float special = a == 0 ? -infinity : a < 0 ? std::numeric_limits<float>::quiet_NaN() : a;
  return canonical(a > 0 && a < infinity ? result : special);
}

/// The sine of at most a quarter turn.
inline float sineOfTurns(double turns) {
  const double x = 2 * std::numbers::pi * turns;
  return float(x * polynomial(x * x, 1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800, 1. / 6227020800));
}

/// What is left of an angle after whole turns, from -1/2 to 1/2.
inline double turnsLeft(float angle) {
  const double turns = std::fabs(angle) * (std::numbers::inv_pi / 2);
  return turns - std::nearbyint(turns);
}

inline float sine(float a) {
  const double turns = turnsLeft(a), size = std::fabs(turns);
  const double folded = size > 0.25 ? std::copysign(0.5, turns) - turns : turns;
  return canonical(std::copysign(1.0F, a) * sineOfTurns(folded));
}

inline float cosine(float a) { return canonical(sineOfTurns(0.25 - std::fabs(turnsLeft(a)))); }

inline float powerOfTwoFlushing(float a) { return flush(powerOfTwo(a)); }
inline float reciprocalFlushing(float a) { return flush(reciprocal(flush(a))); }

template <class T>
T reciprocalRoot(T a) {
  const T rough = 1 / std::sqrt(a);
  if constexpr (sizeof(T) == 8) {
    return rough;
  } else {
    // A step of Newton's method takes out the two roundings. For 0 and infinity, which have none, it gives NaN.
    const T root = a * rough, shortfall = std::fma(-std::fma(a, rough, -root), rough, std::fma(-root, rough, T{1}));
    return canonical(std::isnan(shortfall) ? rough : std::fma(rough / 2, shortfall, rough));
  }
}

/// div.approx multiplies by a reciprocal, which is zero where it would be subnormal.
inline float divideQuickly(float a, float b) {
  return canonical(std::fabs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b);
}

/// The coarse f64 forms read and write only the upper 32 bits.
template <auto function>
double onUpperWord(double a) {
  constexpr uint64_t upper = ~uint64_t{0} << 32;
  const double result = flush(function(flush(fromBits<double>(toBits(a) & upper))));
  return fromBits<double>((std::isnan(result) ? ~uint64_t{0} >> 1 : toBits(result)) & upper);
}

}  // namespace wc::isa
