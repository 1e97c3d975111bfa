// The one source of random inputs. Its sequence is part of the interface: stored figures depend on it.
#pragma once

#include <cstdint>
#include <span>

namespace wc::kernels {

/// Tommy Ettinger's mulberry32 generator.
class Mulberry32 {
 public:
  explicit Mulberry32(uint32_t seed) : state_(seed) {}

  uint32_t next() {
    uint32_t mixed = state_ += 0x6D2B79F5U;
    mixed = (mixed ^ (mixed >> 15)) * (mixed | 1U);
    mixed ^= mixed + (mixed ^ (mixed >> 7)) * (mixed | 61U);
    return mixed ^ (mixed >> 14);
  }

  /// Uniform in [-1, 1).
  double nextSigned() { return next() * 0x1p-31 - 1; }

  void fill(std::span<float> values) {
    for (float& value : values) value = static_cast<float>(nextSigned());
  }

 private:
  uint32_t state_;
};

}  // namespace wc::kernels
