// Holds one buffer against another: against a user's reference, or against what a GPU left.
// Under every rule a NaN equals any NaN, since machines choose their payloads differently.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "emulator/launch/launch.hpp"

namespace wc::engine {

/// An element passes if |actual - reference| <= atol + rtol |reference|.
struct Tolerance {
  double rtol = 0, atol = 0;
};

/// What the user said. A part that is left out takes the default of whoever compares.
struct ToleranceChoice {
  std::optional<double> rtol, atol;

  Tolerance over(Tolerance defaults) const { return {rtol.value_or(defaults.rtol), atol.value_or(defaults.atol)}; }
};

struct Difference {
  std::string element;  ///< "c[3][17]"
  std::string actual, reference;
};

struct Comparison {
  std::string buffer;
  std::string reference;               ///< A file's path or a GPU's name.
  std::optional<Tolerance> tolerance;  ///< Empty for bit for bit.
  uint64_t elements = 0, mismatches = 0;
  double largestError = 0;  ///< Among the finite elements.
  std::optional<Difference> firstMismatch;

  bool ok() const { return mismatches == 0; }
};

/// The buffers have as many elements, and for bit for bit the same type. A reference in a wider float type is first
/// rounded to the buffer's, which could not have come any closer.
Comparison compareBuffers(const Buffer& actual, const Buffer& reference, std::optional<Tolerance> tolerance);

/// Compares all buffers and symbols of one launch on two machines: bit for bit, or within a tolerance if the kernel ran
/// `inexact` instructions. By default that allows floats a few roundings in their type, and integers nothing.
std::vector<Comparison> compareLaunches(const Launch& emulated, const Launch& onGpu, bool inexact,
                                        const ToleranceChoice& choice);

}  // namespace wc::engine
