// f32 and f64 arithmetic. Without a Mode, a function rounds to nearest and keeps subnormals.
#pragma once

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>

#include "emulator/isa/rounding.hpp"
#include "emulator/isa/scalar.hpp"

namespace wc::isa {

/// A GPU's f32 arithmetic gives one NaN only, whereas a CPU's passes on payloads in an order that compilers may change.
template <class T>
T canonical(T a) {
  if constexpr (sizeof(T) == 4) {
    return std::isnan(a) ? std::bit_cast<float>(singleFormat.canonicalNan()) : a;
  } else {
    return a;
  }
}

template <class T>
T floatAdd(T a, T b) {
  return canonical(a + b);
}

template <class T>
T floatSubtract(T a, T b) {
  return canonical(a - b);
}

template <class T>
T floatMultiply(T a, T b) {
  return canonical(a * b);
}

template <class T>
T floatDivide(T a, T b) {
  return canonical(a / b);
}

template <class T>
T fusedMultiplyAdd(T a, T b, T c) {
  return canonical(std::fma(a, b, c));
}

inline float multiplyThenAdd(float a, float b, float c) { return canonical(a * b + c); }

// These leave a NaN as the CPU makes it, for a result that goes only where all are alike: see passes/loose_nans.hpp.
inline float looseAdd(float a, float b) { return a + b; }
inline float looseSubtract(float a, float b) { return a - b; }
inline float looseMultiply(float a, float b) { return a * b; }
inline float looseMultiplyAdd(float a, float b, float c) { return std::fma(a, b, c); }

template <class T>
T reciprocal(T a) {
  return canonical(1 / a);
}

template <class T>
T squareRoot(T a) {
  return canonical(std::sqrt(a));
}

/// NaN loses to any number, and -0 is below +0.
template <class T>
T floatMinimum(T a, T b) {
  return canonical(std::isnan(a) || b < a || (b == a && std::signbit(b)) ? b : a);
}

template <class T>
T floatMaximum(T a, T b) {
  return canonical(std::isnan(a) || b > a || (b == a && std::signbit(a)) ? b : a);
}

template <class T>
T copySign(T sign, T magnitude) {
  return std::copysign(magnitude, sign);
}

/// .sat: into [+0, 1], with NaN going to +0.
template <class T>
T saturate(T a) {
  return a > 0 ? std::min(a, T{1}) : T{0};
}

/// .ftz: a subnormal becomes a zero of its sign.
template <class T>
T flush(T a) {
  using Bits = UnsignedOfSize<sizeof(T)>;
  constexpr auto exponent = std::bit_cast<Bits>(std::numeric_limits<T>::infinity()), sign = std::bit_cast<Bits>(-T{0});
  const auto bits = std::bit_cast<Bits>(a);
  return std::bit_cast<T>(bits & (sign | (0 - Bits{(bits & exponent) != 0})));
}

inline float addFlushing(float a, float b) { return flush(floatAdd(flush(a), flush(b))); }
inline float subtractFlushing(float a, float b) { return flush(floatSubtract(flush(a), flush(b))); }

/// What encodeFlushing does when rounding to nearest. A sum of two floats needs none of this: when tiny, it is exact.
inline float narrowFlushing(double exact) {
  constexpr double leastThatRoundsToNormal = 0x1.ffffffp-127;
  return canonical(float(std::fabs(exact) < leastThatRoundsToNormal ? std::copysign(0.0, exact) : exact));
}

inline float multiplyFlushing(float a, float b) { return narrowFlushing(double{flush(a)} * flush(b)); }
inline float fusedMultiplyAddFlushing(float a, float b, float c) {
  return narrowFlushing(sumRoundedToOdd(double{flush(a)} * flush(b), flush(c)));
}

inline float divideFlushing(float a, float b) { return narrowFlushing(double{flush(a)} / flush(b)); }
inline float invertFlushing(float a) { return divideFlushing(1, a); }
inline float squareRootFlushing(float a) { return squareRoot(flush(a)); }

/// add.rz.f32, which roundf and log1pf use.
inline float addTowardZero(float a, float b) {
  const double exact = sumRoundedToOdd(a, b);
  const auto nearest = float(exact);
  return canonical(
      std::bit_cast<float>(std::bit_cast<uint32_t>(nearest) - (std::fabs(nearest) > std::fabs(exact) ? 1U : 0U)));
}

/// fma.rm.f32, which expf uses.
inline float fusedMultiplyAddDown(float a, float b, float c) {
  const double exact = sumFor(Rounding::down, double{a} * double{b}, c);
  const auto nearest = float(exact);
  const uint32_t stepDown = std::signbit(nearest) ? 1U : ~0U;
  return canonical(std::bit_cast<float>(std::bit_cast<uint32_t>(nearest) + (nearest > exact ? stepDown : 0U)));
}

/// Directed f64 rounding has no wider type to lean on, and is rare enough to switch the CPU's mode.
template <auto nearest, class... Doubles>
double withCpuRounding(Doubles... operands, Mode rounding) {
  constexpr int cpuModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  // An opaque call cannot be folded, nor moved across the switches.
  double (*volatile operation)(Doubles...) = nearest;
  std::fesetround(cpuModes[size_t(rounding)]);
  const double result = operation(operands...);
  std::fesetround(FE_TONEAREST);
  return result;
}

}  // namespace wc::isa
