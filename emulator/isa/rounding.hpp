// Rounding in every direction, and the float formats narrower than double. Nothing here touches the CPU's rounding
// mode, and nothing needs linking.
//
// An inexact intermediate result is rounded to odd: its last bit then records that something was lost, so rounding
// it again, to any narrower format in any direction, gives what a single rounding would.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace wc::isa {

enum class Rounding : uint8_t { nearestEven, towardZero, down, up, nearestAway };

/// `magnitude / 2^shift`, rounded. `shift` is from 1 to 63.
constexpr uint64_t shiftRounding(uint64_t magnitude, int shift, bool negative, Rounding rounding) {
  const uint64_t kept = magnitude >> shift, lost = magnitude - (kept << shift), half = uint64_t{1} << (shift - 1);
  switch (rounding) {
    case Rounding::nearestEven: return kept + (lost > half || (lost == half && kept % 2 == 1) ? 1 : 0);
    case Rounding::nearestAway: return kept + (lost >= half ? 1 : 0);
    case Rounding::down: return kept + (lost != 0 && negative ? 1 : 0);
    case Rounding::up: return kept + (lost != 0 && !negative ? 1 : 0);
    case Rounding::towardZero: break;
  }
  return kept;
}

struct FloatFormat {
  int exponentBits, fractionBits;

  constexpr uint32_t signBit() const { return 1U << (exponentBits + fractionBits); }
  constexpr uint32_t infinity() const { return signBit() - (1U << fractionBits); }
  /// What a GPU gives for an invalid operation.
  constexpr uint32_t canonicalNan() const { return signBit() - 1; }
  constexpr int smallestExponent() const { return 2 - (1 << (exponentBits - 1)); }
};

inline constexpr FloatFormat halfFormat{5, 10}, bfloatFormat{8, 7}, tf32Format{8, 10}, singleFormat{8, 23};

/// The bits of `value` in a narrower format.
inline uint32_t encodeFloat(double value, FloatFormat format, Rounding rounding) {
  if (std::isnan(value)) return format.canonicalNan();
  const bool negative = std::signbit(value);
  const uint32_t sign = negative ? format.signBit() : 0;
  if (std::isinf(value)) return sign | format.infinity();

  const auto bits = std::bit_cast<uint64_t>(std::fabs(value));
  const int exponent = int(bits >> 52) - 1023;
  const uint64_t hiddenBit = uint64_t{1} << 52, significand = bits < hiddenBit ? bits : bits % hiddenBit + hiddenBit;
  const int scale = std::max(exponent, format.smallestExponent());
  const int shift = std::min(52 - format.fractionBits + scale - exponent, 63);
  // The hidden bit, and a carry out of the fraction, each add one to the exponent field.
  const uint64_t magnitude = (uint64_t(scale - format.smallestExponent()) << format.fractionBits) +
                             shiftRounding(significand, shift, negative, rounding);
  const bool staysFinite = rounding == Rounding::towardZero || rounding == (negative ? Rounding::up : Rounding::down);
  return sign | uint32_t(std::min<uint64_t>(magnitude, format.infinity() - (staysFinite ? 1 : 0)));
}

/// As encodeFloat, for .ftz. A GPU first rounds to the format's full precision, and flushes what is then too small.
inline uint32_t encodeFlushing(double value, FloatFormat format, Rounding rounding) {
  const uint32_t bits = encodeFloat(value, format, rounding), smallestNormal = 1U << format.fractionBits;
  if ((bits & ~format.signBit()) > smallestNormal) return bits;
  const bool reachesNormal = encodeFloat(2 * value, format, rounding) % format.signBit() >= 2 * smallestNormal;
  return reachesNormal ? bits : bits & format.signBit();
}

inline uint16_t toHalf(double value, Rounding rounding = Rounding::nearestEven) {
  return uint16_t(encodeFloat(value, halfFormat, rounding));
}

inline uint16_t toBfloat(double value, Rounding rounding = Rounding::nearestEven) {
  return uint16_t(encodeFloat(value, bfloatFormat, rounding));
}

// The next five are what kernels use all day, so they choose between results instead of branching, and keep to 32
// bits, which lets a loop of them become vector code. Those that widen ignore the upper 16 bits.

inline float fromHalf(uint32_t bits) {
  constexpr uint32_t rebias = (127U - 15U) << 23;
  const auto magnitude = int32_t(bits << 13 & 0x0fffe000U);
  const uint32_t normal = magnitude + (magnitude >= 0x0f800000 ? 2 * rebias : rebias);
  const float subnormal = float(magnitude) * 0x1p-37F;
  return std::bit_cast<float>((magnitude < 0x00800000 ? std::bit_cast<uint32_t>(subnormal) : normal) |
                              (bits << 16 & 0x80000000U));
}

inline float fromBfloat(uint32_t bits) { return std::bit_cast<float>(bits << 16); }

/// `bits / 2^shift` to the nearest, ties to even.
constexpr uint32_t shiftToNearest(uint32_t bits, int shift) {
  return (bits + (1U << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
}

inline uint32_t singleToHalf(float a) {
  const float size = std::fabs(a);
  const uint32_t normal = shiftToNearest(std::bit_cast<uint32_t>(size) - ((127U - 15U) << 23), 13);
  // The last place of a float from 0.5 up is that of a subnormal half.
  const uint32_t subnormal = std::bit_cast<uint32_t>(size + 0.5F) - std::bit_cast<uint32_t>(0.5F);
  const uint32_t magnitude = size < 0x1p-14F ? subnormal : std::min(normal, halfFormat.infinity());
  return std::isnan(a) ? halfFormat.canonicalNan() : magnitude | std::bit_cast<uint32_t>(a) >> 31 << 15;
}

inline uint32_t singleToBfloat(float a) {
  return std::isnan(a) ? bfloatFormat.canonicalNan() : shiftToNearest(std::bit_cast<uint32_t>(a), 16);
}

inline float fromHalfFlushing(uint32_t bits) {
  return fromHalf((bits & halfFormat.infinity()) == 0 ? bits & halfFormat.signBit() : bits);
}

/// A tf32 lies in a register as an f32 whose low 13 bits are ignored.
inline float fromTf32(uint32_t bits) { return std::bit_cast<float>(bits & ~0x1fffU); }

inline double sumRoundedToOdd(double a, double b) {
  const double sum = a + b, shareOfB = sum - a;
  const double error = (a - (sum - shareOfB)) + (b - shareOfB);  // Exact, or NaN beside an infinite sum.
  const bool inexact = std::fabs(error) > 0, overshot = inexact && (error < 0) != (sum < 0);
  return std::bit_cast<double>((std::bit_cast<uint64_t>(sum) - uint64_t{overshot}) | uint64_t{inexact});
}

/// `a * b + c` for numbers of at most 12 significant bits, ready to be narrowed to such a number.
inline float fusedMultiplyAddToOdd(float a, float b, float c) {
  const float sum = std::fma(a, b, c);
  // Taking the larger term from the sum is exact. So one of these two is the error, and the other is 0 or has its
  // sign.
  const float error = std::fma(a, b, c - sum) + (c + std::fma(a, b, -sum));
  const uint32_t inexact = uint32_t{error != 0} & uint32_t{std::fabs(error) < std::numeric_limits<float>::infinity()};
  const uint32_t bits = std::bit_cast<uint32_t>(sum),
                 overshot = (bits ^ std::bit_cast<uint32_t>(error)) >> 31 & inexact;
  return std::bit_cast<float>((bits - overshot) | inexact);
}

/// `a + b`, ready to be narrowed with `rounding`. Opposites cancel to -0 when rounding down, and otherwise to +0.
inline double sumFor(Rounding rounding, double a, double b) {
  return rounding == Rounding::down ? -sumRoundedToOdd(-a, -b) : sumRoundedToOdd(a, b);
}

}  // namespace wc::isa
