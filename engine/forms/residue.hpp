// Arithmetic modulo the prime 2^61 - 1, in which linear algebra is exact and no number grows.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/forms/rational.hpp"

namespace wc::engine {

struct Residue {
  static constexpr uint64_t prime = (uint64_t{1} << 61) - 1;

  uint64_t bits = 0;  ///< Below the prime.

  static Residue of(const Rational& number);
  /// The small fraction that has this residue, if there is one.
  std::optional<Rational> toRational() const;
  /// 0 for 0.
  Residue inverse() const;

  Residue operator+(Residue other) const { return reduced(bits + other.bits); }
  Residue operator-(Residue other) const { return reduced(bits + prime - other.bits); }
  Residue operator*(Residue other) const {
    const Rational::Whole product = Rational::Whole{bits} * other.bits;
    return reduced((static_cast<uint64_t>(product) & prime) + static_cast<uint64_t>(product >> 61));
  }
  bool operator==(const Residue&) const = default;

 private:
  static Residue reduced(uint64_t sum) { return {sum >= prime ? sum - prime : sum}; }
};

/// A quantity at each size.
using Column = std::vector<Residue>;

/// A fixed pseudo-random sum of the first `rows` entries; each `direction` has weights of its own. A few such sums
/// stand for a whole column: they keep its linear relations with others, and add one with a chance of 2^-61.
Residue projectionOf(const Column& column, size_t rows, uint64_t direction);

}  // namespace wc::engine
