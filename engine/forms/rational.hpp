// Exact fractions of 128-bit integers. What has no exact answer throws InputError, so nothing ever wraps around.
#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace wc::engine {

class Rational {
 public:
  __extension__ using Whole = __int128;

  Rational() = default;
  Rational(Whole numerator, Whole denominator = 1);

  /// "12", "0.25", "1e6" or "0x1f".
  static Rational parse(std::string_view text);
  /// The plainest fraction that rounds to this number: 2/3 for 0.6666666666666666.
  static Rational nearest(double number);

  Whole numerator() const { return numerator_; }
  Whole denominator() const { return denominator_; }
  bool isWhole() const { return denominator_ == 1; }
  double toDouble() const;
  /// "12", "0.25" or "2/3". A fraction of large numbers is rounded to a decimal.
  std::string text() const;

  Rational floor() const;
  Rational ceil() const { return -(-*this).floor(); }
  /// The exponent must be whole.
  Rational power(const Rational& exponent) const;
  /// Exact for a power of two. Otherwise within 2^-30, and never whole, so that its floor and ceil are exact.
  Rational log2() const;

  Rational operator-() const { return {-numerator_, denominator_}; }
  Rational operator+(const Rational& other) const;
  Rational operator-(const Rational& other) const { return *this + -other; }
  Rational operator*(const Rational& other) const;
  Rational operator/(const Rational& other) const { return *this * Rational(other.denominator_, other.numerator_); }
  bool operator==(const Rational&) const = default;
  std::strong_ordering operator<=>(const Rational& other) const;

 private:
  Whole numerator_ = 0, denominator_ = 1;  ///< In lowest terms, with the sign above.
};

}  // namespace wc::engine
