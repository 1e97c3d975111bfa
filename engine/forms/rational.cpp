#include "engine/forms/rational.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace wc::engine {
namespace {

using Whole = Rational::Whole;

/// The one value that has no negative.
constexpr Whole lowestWhole = -(Whole{1} << 126) * 2;

Whole unlessOverflowed(bool overflowed, const Whole& value) {
  if (overflowed || value == lowestWhole) throw InputError("overflow: a number would need more than 127 bits");
  return value;
}

Whole checkedSum(Whole a, Whole b) {
  Whole sum = 0;
  return unlessOverflowed(__builtin_add_overflow(a, b, &sum), sum);
}

Whole checkedProduct(Whole a, Whole b) {
  Whole product = 0;
  return unlessOverflowed(__builtin_mul_overflow(a, b, &product), product);
}

Whole commonDivisor(Whole a, Whole b) {
  while (b != 0) a = std::exchange(b, a % b);
  return a < 0 ? -a : a;
}

}  // namespace

Rational::Rational(Whole numerator, Whole denominator) : numerator_(numerator) {
  if (denominator == 1) return;
  if (denominator == 0) throw InputError("division by zero");
  const Whole divisor = commonDivisor(numerator, denominator) * (denominator < 0 ? -1 : 1);
  numerator_ = numerator / divisor;
  denominator_ = denominator / divisor;
}

Rational Rational::parse(std::string_view text) {
  const auto refuse = [&] { return InputError(fmt::format("'{}' is not a number", text)); };
  if (text.starts_with("0x") || text.starts_with("0X")) {
    const auto value = wholeNumber<uint64_t>(text.substr(2), 16);
    if (!value) throw refuse();
    return {*value};
  }
  const size_t mark = text.find_first_of("eE");
  const std::string_view digits = text.substr(0, mark);
  if (digits.find_first_not_of("0123456789.") != std::string_view::npos || std::ranges::count(digits, '.') > 1 ||
      digits.find_first_not_of('.') == std::string_view::npos) {
    throw refuse();
  }
  Whole mantissa = 0, scale = 0;
  for (const char digit : digits) {
    if (digit != '.') mantissa = checkedSum(checkedProduct(mantissa, 10), digit - '0');
  }
  if (const size_t point = digits.find('.'); point != std::string_view::npos) scale -= digits.size() - point - 1;
  if (mark != std::string_view::npos) {
    const std::string_view written = text.substr(mark + 1);
    const auto exponent = wholeNumber<int64_t>(written.substr(written.starts_with('+') ? 1 : 0));
    if (!exponent) throw refuse();
    scale += *exponent;
  }
  return Rational(mantissa) * Rational(10).power(scale);
}

Rational Rational::nearest(double number) {
  unlessOverflowed(!(std::abs(number) < 0x1p126), 0);
  // The convergents of its continued fraction.
  Whole above = 1, below = 0, lastAbove = 0, lastBelow = 1;
  for (long double rest = number;;) {
    const long double whole = std::floor(rest);
    lastAbove = std::exchange(above, checkedSum(checkedProduct(static_cast<Whole>(whole), above), lastAbove));
    lastBelow = std::exchange(below, checkedSum(checkedProduct(static_cast<Whole>(whole), below), lastBelow));
    const Rational convergent(above, below);
    if (convergent.toDouble() == number || rest - whole < 0x1p-64L || below > UINT64_MAX) return convergent;
    rest = 1 / (rest - whole);
  }
}

double Rational::toDouble() const {
  return static_cast<double>(static_cast<long double>(numerator_) / static_cast<long double>(denominator_));
}

std::string Rational::text() const {
  constexpr Whole shortDecimals = 1'000'000, largestShown = 1000;
  if (isWhole()) return fmt::format("{}", numerator_);
  if (shortDecimals % denominator_ == 0 && std::abs(toDouble()) < 1e9) return fmt::format("{}", toDouble());
  return denominator_ > largestShown ? fmt::format("{:.12g}", toDouble())
                                     : fmt::format("{}/{}", numerator_, denominator_);
}

Rational Rational::floor() const { return {numerator_ / denominator_ - (numerator_ % denominator_ < 0 ? 1 : 0)}; }

Rational Rational::power(const Rational& exponent) const {
  if (!exponent.isWhole()) throw InputError(fmt::format("an exponent must be whole, and not {}", exponent.text()));
  if (exponent.numerator_ < 0) return Rational(denominator_, numerator_).power(-exponent);
  Rational result(1), square = *this;
  for (Whole bits = exponent.numerator_; bits != 0; bits /= 2) {
    if (bits % 2 != 0) result = result * square;
    if (bits > 1) square = square * square;
  }
  return result;
}

Rational Rational::log2() const {
  if (numerator_ <= 0) throw InputError(fmt::format("log2 needs a number above 0, and not {}", text()));
  if (numerator_ < denominator_) return -Rational(denominator_, numerator_).log2();
  int exponent = 0;
  for (Whole rest = numerator_ / denominator_; rest > 1; rest /= 2) ++exponent;
  if (isWhole() && numerator_ == Whole{1} << exponent) return {exponent};
  constexpr int64_t steps = int64_t{1} << 30;
  const int64_t fraction = std::llround((std::log2(toDouble()) - exponent) * steps);
  return {exponent * steps + std::clamp<int64_t>(fraction, 1, steps - 1), steps};
}

Rational Rational::operator+(const Rational& other) const {
  const Whole divisor = commonDivisor(denominator_, other.denominator_);
  const Whole ours = other.denominator_ / divisor, theirs = denominator_ / divisor;
  return {checkedSum(checkedProduct(numerator_, ours), checkedProduct(other.numerator_, theirs)),
          checkedProduct(denominator_, ours)};
}

Rational Rational::operator*(const Rational& other) const {
  const Rational a(numerator_, other.denominator_), b(other.numerator_, denominator_);
  return {checkedProduct(a.numerator_, b.numerator_), checkedProduct(a.denominator_, b.denominator_)};
}

// By continued fractions, since a cross product could overflow.
std::strong_ordering Rational::operator<=>(const Rational& other) const {
  const Whole ours = floor().numerator_, theirs = other.floor().numerator_;
  if (ours != theirs) return ours <=> theirs;
  if (isWhole() || other.isWhole()) return other.isWhole() <=> isWhole();
  const auto inverseOfFraction = [](const Rational& number) {
    const Whole rest = number.numerator_ % number.denominator_;
    return Rational(number.denominator_, rest < 0 ? rest + number.denominator_ : rest);
  };
  return inverseOfFraction(other) <=> inverseOfFraction(*this);
}

}  // namespace wc::engine
