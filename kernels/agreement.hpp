// How well a kernel's output agrees with a reference.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace wc::kernels {

struct Agreement {
  uint64_t checked = 0;  ///< Elements compared, which may be a sample of the output.
  uint64_t mismatches = 0;
  double maxErr = 0;    ///< The largest absolute error. NaN counts as a mismatch, and not here.
  double maxRatio = 0;  ///< The largest error over its bound, among the bounds above zero.

  bool ok() const { return mismatches == 0; }

  void add(double actual, double expected, double bound) {
    ++checked;
    if (std::isnan(actual) && std::isnan(expected)) return;
    const double error = std::abs(actual - expected);
    if (std::isnan(error) || error > bound) ++mismatches;
    maxErr = std::max(maxErr, error);
    if (bound > 0) maxRatio = std::max(maxRatio, error / bound);
  }
};

/// Higham's gamma: `roundings` float32 roundings in a row change a value by at most this fraction.
inline double roundingBound(uint64_t roundings) {
  const double total = static_cast<double>(roundings) * 0x1p-24;
  return total / (1 - total);
}

}  // namespace wc::kernels
