#include "engine/forms/residue.hpp"

#include <utility>

namespace wc::engine {

Residue Residue::of(const Rational& number) {
  const auto ofWhole = [](Rational::Whole whole) {
    return Residue{static_cast<uint64_t>((whole % prime + prime) % prime)};
  };
  const Residue above = ofWhole(number.numerator());
  return number.isWhole() ? above : above * ofWhole(number.denominator()).inverse();
}

// Wang's rational reconstruction: Euclid's algorithm, stopped part of the way.
std::optional<Rational> Residue::toRational() const {
  constexpr int64_t largestNumerator = int64_t{1} << 38, largestDenominator = int64_t{1} << 21;
  int64_t lastRest = prime, rest = static_cast<int64_t>(bits), lastFactor = 0, factor = 1;
  while (rest > largestNumerator) {
    const int64_t quotient = lastRest / rest;
    lastRest = std::exchange(rest, lastRest - quotient * rest);
    lastFactor = std::exchange(factor, lastFactor - quotient * factor);
  }
  if (factor > largestDenominator || factor < -largestDenominator) return std::nullopt;
  return Rational(rest, factor);
}

// By Fermat's little theorem.
Residue Residue::inverse() const {
  Residue result{1}, square = *this;
  for (uint64_t exponent = prime - 2; exponent != 0; exponent /= 2, square = square * square) {
    if (exponent % 2 != 0) result = result * square;
  }
  return result;
}

Residue projectionOf(const Column& column, size_t rows, uint64_t direction) {
  const Residue golden{0x9e3779b97f4a7c15 % Residue::prime};
  const Residue point = (golden + Residue{direction}) * (golden + Residue{direction}) * golden;
  Residue sum;
  for (size_t row = 0; row < rows; ++row) sum = (sum + column[row]) * point;
  return sum;
}

}  // namespace wc::engine
