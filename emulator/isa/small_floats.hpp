// The 8-bit floats. e5m2 is the upper byte of an f16. e4m3 has no infinity, and uses those codes for numbers up to 448.
#pragma once

#include "emulator/isa/rounding.hpp"

namespace wc::isa {

inline constexpr uint32_t smallFloatNan = 0x7f;

/// Both ignore the bits above the low byte.
inline float fromE5m2(uint32_t bits) { return fromHalf(bits << 8); }

inline float fromE4m3(uint32_t bits) {
  const float value = fromHalf((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 256;
  return (bits & 0x7f) == smallFloatNan ? std::numeric_limits<float>::quiet_NaN() : value;
}

/// Both round to the nearest, and saturate.
inline uint32_t toE5m2(float value) {
  return std::isnan(value) ? smallFloatNan
                           : encodeFloat(std::clamp(value, -57344.0F, 57344.0F), {5, 2}, Rounding::nearestEven);
}

inline uint32_t toE4m3(float value) {
  if (std::isnan(value)) return smallFloatNan;
  // An f16 with three bits of fraction has the same subnormals, once scaled, and room above.
  const uint32_t bits = encodeFloat(std::clamp(value, -448.0F, 448.0F) / 256.0, {5, 3}, Rounding::nearestEven);
  return (bits >> 1 & 0x80) | (bits & 0x7f);
}

}  // namespace wc::isa
