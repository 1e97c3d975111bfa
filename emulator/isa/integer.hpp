// Integer arithmetic. Where the sign makes no difference only the unsigned type is used.
#pragma once

#include <cstdint>
#include <type_traits>

#include "emulator/isa/scalar.hpp"

namespace wc::isa {

/// The integer of twice the width and the same sign.
template <class T>
using Wide = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<UnsignedOfSize<2 * sizeof(T)>>,
                                UnsignedOfSize<2 * sizeof(T)>>;

template <class T>
T add(T a, T b) {
  return a + b;
}

template <class T>
T subtract(T a, T b) {
  return a - b;
}

template <class T>
T negate(T a) {
  return -a;
}

template <class T>
T multiplyLow(T a, T b) {
  return 1U * a * b;  // Without 1U, 16-bit operands would overflow as int.
}

template <class T>
T multiplyAddLow(T a, T b, T c) {
  return multiplyLow(a, b) + c;
}

template <class T>
Wide<T> multiplyWide(T a, T b) {
  return Wide<T>{a} * Wide<T>{b};
}

template <class T>
T minimum(T a, T b) {
  return b < a ? b : a;
}

template <class T>
T maximum(T a, T b) {
  return a < b ? b : a;
}

template <class T>
Wide<T> multiplyAddWide(T a, T b, Wide<T> c) {
  return Wide<T>(toBits(multiplyWide(a, b)) + toBits(c));
}

template <class T>
T divide(T a, T b) {
  const bool negates = std::is_signed_v<T> && b == T(-1);
  const T divisor = b == 0 || negates ? T{1} : b;
  // A CPU divides vectors of doubles but not of integers, and a double's quotient has the right whole part.
  const T quotient = sizeof(T) == 8 ? T(a / divisor) : T(double(a) / double(divisor));
  return b == 0 ? T(-1) : negates ? T(0 - std::make_unsigned_t<T>(a)) : quotient;
}

template <class T>
T remainder(T a, T b) {
  using U = std::make_unsigned_t<T>;
  return b == 0 ? T(-1) : T(U(a) - multiplyLow(U(divide(a, b)), U(b)));
}

template <class T>
T multiplyHigh(T a, T b) {
  if constexpr (sizeof(T) == 8) {
    using Product = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
    return T(Product{a} * Product{b} >> 64);
  } else {
    return T(multiplyWide(a, b) >> 8 * sizeof(T));
  }
}

template <class T>
T absolute(T a) {
  return a < 0 ? T(0 - std::make_unsigned_t<T>(a)) : a;
}

/// The `index`th field of `bits` bits, extended with its sign if T is signed.
template <class T>
T fieldOf(T word, int index, int bits) {
  return T(uint32_t(word) << (32 - bits * (index + 1))) >> (32 - bits);
}

template <class A, class B>
uint32_t dotProduct4(A a, B b, uint32_t sum) {
  const auto term = [&](int i) { return uint32_t(fieldOf(a, i, 8)) * uint32_t(fieldOf(b, i, 8)); };
  return sum + term(0) + term(1) + term(2) + term(3);
}

}  // namespace wc::isa
