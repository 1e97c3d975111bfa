// Arithmetic on f16 and bf16, singly and in pairs. Each function works on floats, whose 24 bits are enough that
// rounding its result again gives what a single rounding would. All take three sources, so that one wrapper serves
// them.
#pragma once

#include "emulator/isa/approximate.hpp"
#include "emulator/isa/floating.hpp"

namespace wc::isa {

inline float halfAdd(float a, float b, float /*c*/) { return a + b; }
inline float halfSubtract(float a, float b, float /*c*/) { return a - b; }
inline float halfMultiply(float a, float b, float /*c*/) { return a * b; }
inline float halfMultiplyAdd(float a, float b, float c) { return fusedMultiplyAddToOdd(a, b, c); }
inline float halfNegate(float a, float /*b*/, float /*c*/) { return -a; }
inline float halfAbsolute(float a, float /*b*/, float /*c*/) { return std::fabs(a); }
inline float halfMinimum(float a, float b, float /*c*/) { return floatMinimum(a, b); }
inline float halfMaximum(float a, float b, float /*c*/) { return floatMaximum(a, b); }
inline float halfPowerOfTwo(float a, float /*b*/, float /*c*/) { return powerOfTwo(a); }
inline float halfTangent(float a, float /*b*/, float /*c*/) { return hyperbolicTangent(a); }

// The forms without modifiers.

template <auto function>
uint32_t onHalf(uint32_t a, uint32_t b, uint32_t c) {
  return singleToHalf(function(fromHalf(a), fromHalf(b), fromHalf(c)));
}

template <auto function>
uint32_t onBfloat(uint32_t a, uint32_t b, uint32_t c) {
  return singleToBfloat(function(fromBfloat(a), fromBfloat(b), fromBfloat(c)));
}

template <auto onOne>
uint32_t onPair(uint32_t a, uint32_t b, uint32_t c) {
  return onOne(a, b, c) | onOne(a >> 16, b >> 16, c >> 16) << 16;
}

}  // namespace wc::isa
