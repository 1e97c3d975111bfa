// How integer instructions act on `base + pattern` without visiting the lanes.
//
// Each rule splits an instruction into a part on the bases, which costs one scalar operation, and a part on the
// patterns, which is the same in every workgroup and so is worked out once and remembered. A rule that does not apply
// falls back on remembering the exact sources. A result without a pattern sends the instruction down the dense path.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "emulator/exec/context.hpp"

namespace wc::exec {

template <size_t count>
using Sources = std::array<Regular, count>;

/// One instruction's memory of the results that it gave.
class Memo {
 public:
  Memo(const isa::Compute& compute, isa::Width resultWidth, TokenBucket budget)
      : last_{compute.function, compute.mode, resultWidth, {Regular{}, uniform(0), uniform(0), uniform(0)}},
        budget_(budget) {}

  /// The instruction's result for exactly these sources.
  template <size_t count>
  [[gnu::always_inline]] Regular of(Context& context, const Sources<count>& sources) {
    bool same = true;
    for (size_t index = 0; index < count; ++index) same &= sources[index] == last_.sources[index];
    if (same) return lastResult_;
    if (context.threadCount == 1) return {};  // Computing one lane is quicker than any search.
    for (size_t index = 0; index < count; ++index) last_.sources[index] = {sources[index].base, sources[index].pattern};
    return lastResult_ = context.patterns.derive(last_, budget_);
  }

 private:
  Derivation last_;
  Regular lastResult_;
  TokenBucket budget_;
};

namespace rules {

template <auto meaning>
using FirstSource = typename isa::Signature<decltype(meaning)>::template Parameter<0>;
template <auto meaning>
using ResultOf = typename isa::Signature<decltype(meaning)>::Result;

template <class T>
Regular plus(Regular value, T addend) {
  return {static_cast<std::make_unsigned_t<T>>(value.base + static_cast<uint64_t>(addend)), value.pattern};
}

inline Regular offsetsOf(Regular value) { return {0, value.pattern}; }

/// Whether the value, read as a T, runs from its base upward without wrapping.
template <class T>
bool ascends(Regular value) {
  return static_cast<T>(value.base) <= static_cast<T>(std::numeric_limits<T>::max() - value.pattern->span);
}

template <class T>
T least(Regular value) {
  return static_cast<T>(value.base);
}

template <class T>
T greatest(Regular value) {
  return static_cast<T>(value.base + value.pattern->span);
}

template <auto meaning>
Regular copy(Context& /*context*/, Memo& /*memo*/, Sources<1> in) {
  return {static_cast<ResultOf<meaning>>(in[0].base), in[0].pattern};
}

template <auto meaning>
Regular select(Context& context, Memo& memo, Sources<3> in) {
  if (in[2].isUniform()) return in[2].base != 0 ? in[0] : in[1];
  using T = ResultOf<meaning>;
  return plus(memo.of(context, Sources<3>{offsetsOf(in[0]), plus(in[1], T(0 - in[0].base)), in[2]}), T(in[0].base));
}

// Sums and products distribute over base + offset even when they wrap.

template <auto meaning>
Regular add(Context& context, Memo& memo, Sources<2> in) {
  const ResultOf<meaning> base = meaning(in[0].base, in[1].base);
  if (in[1].isUniform()) return {base, in[0].pattern};
  if (in[0].isUniform()) return {base, in[1].pattern};
  return plus(memo.of(context, Sources<2>{offsetsOf(in[0]), offsetsOf(in[1])}), base);
}

template <auto meaning>
Regular subtract(Context& context, Memo& memo, Sources<2> in) {
  const ResultOf<meaning> base = meaning(in[0].base, in[1].base);
  if (in[1].isUniform()) return {base, in[0].pattern};
  return plus(memo.of(context, Sources<2>{offsetsOf(in[0]), offsetsOf(in[1])}), base);
}

/// Negation and complement.
template <auto meaning>
Regular mirror(Context& context, Memo& memo, Sources<1> in) {
  if (in[0].isUniform()) return uniform(meaning(in[0].base));
  return plus(memo.of(context, Sources<1>{offsetsOf(in[0])}), ResultOf<meaning>(0 - in[0].base));
}

/// A product or a left shift by a uniform second source.
template <auto meaning>
Regular scale(Context& context, Memo& memo, Sources<2> in) {
  if (!in[1].isUniform()) return memo.of(context, in);
  const ResultOf<meaning> base = meaning(in[0].base, in[1].base);
  if (in[0].isUniform()) return uniform(base);
  return plus(memo.of(context, Sources<2>{offsetsOf(in[0]), in[1]}), base);
}

template <auto meaning>
Regular multiply(Context& context, Memo& memo, Sources<2> in) {
  return scale<meaning>(context, memo, in[1].isUniform() ? in : Sources<2>{in[1], in[0]});
}

template <auto meaning>
Regular multiplyAdd(Context& context, Memo& memo, Sources<3> in) {
  if (!in[1].isUniform()) std::swap(in[0], in[1]);
  if (!in[1].isUniform()) return memo.of(context, in);
  const ResultOf<meaning> base = meaning(in[0].base, in[1].base, in[2].base);
  if (in[0].isUniform()) return {base, in[2].pattern};
  return plus(memo.of(context, Sources<3>{offsetsOf(in[0]), in[1], offsetsOf(in[2])}), base);
}

/// A 32-bit value extended to 64 bits, unless it wraps among the active lanes.
/// Those that are inactive may well wrap: think of `i - 1` under `if (i > 0)`.
template <class T>
[[gnu::noinline]] Regular widenActiveLanes(const Context& context, Regular value) {
  uint32_t lowest = value.pattern->span, highest = 0;
  context.lanes.forEach([&](uint32_t lane) {
    lowest = std::min(lowest, value.pattern->offsets[lane]);
    highest = std::max(highest, value.pattern->offsets[lane]);
  });
  const auto first = static_cast<T>(value.base + lowest);
  if (first > static_cast<T>(value.base + highest)) return {};
  return {isa::toBits(first) - lowest, value.pattern};
}

template <auto meaning>
Regular widen(Context& context, Memo& /*memo*/, Sources<1> in) {
  using T = FirstSource<meaning>;
  return ascends<T>(in[0]) ? Regular{isa::toBits(least<T>(in[0])), in[0].pattern} : widenActiveLanes<T>(context, in[0]);
}

template <auto meaning>
Regular multiplyWide(Context& context, Memo& memo, Sources<2> in) {
  using T = FirstSource<meaning>;
  if (!in[1].isUniform()) std::swap(in[0], in[1]);
  if (!in[1].isUniform()) return memo.of(context, in);
  const Regular wide = widen<meaning>(context, memo, {in[0]});
  if (wide.pattern == nullptr) return {};
  const uint64_t base = wide.base * isa::toBits(least<T>(in[1]));
  if (in[0].isUniform()) return uniform(base);
  return plus(memo.of(context, Sources<2>{offsetsOf(in[0]), in[1]}), base);
}

template <auto meaning>
Regular multiplyAddWide(Context& context, Memo& memo, Sources<3> in) {
  using T = FirstSource<meaning>;
  if (!in[1].isUniform()) std::swap(in[0], in[1]);
  if (!in[1].isUniform()) return memo.of(context, in);
  const Regular wide = widen<meaning>(context, memo, {in[0]});
  if (wide.pattern == nullptr) return {};
  const uint64_t base = wide.base * isa::toBits(least<T>(in[1])) + in[2].base;
  if (in[0].isUniform()) return {base, in[2].pattern};
  return plus(memo.of(context, Sources<3>{offsetsOf(in[0]), in[1], offsetsOf(in[2])}), base);
}

// With base = whole * d + rest, a quotient is whole + (rest + offset) / d, and `rest` has few values.

template <auto meaning>
Regular shiftRight(Context& context, Memo& memo, Sources<2> in) {
  using T = FirstSource<meaning>;
  if (!in[1].isUniform() || !ascends<T>(in[0])) return memo.of(context, in);
  const auto count = static_cast<uint32_t>(in[1].base);
  const T whole = meaning(least<T>(in[0]), count);
  if (whole == meaning(greatest<T>(in[0]), count)) return plus(uniform(0), whole);
  if (count > 30) return memo.of(context, in);
  return plus(memo.of(context, Sources<2>{Regular{in[0].base & ((1U << count) - 1), in[0].pattern}, in[1]}), whole);
}

template <auto meaning, bool isRemainder>
Regular division(Context& context, Memo& memo, Sources<2> in) {
  using T = FirstSource<meaning>;
  const T divisor = least<T>(in[1]), first = least<T>(in[0]);
  if (in[0].isUniform() && in[1].isUniform()) return plus(uniform(0), meaning(first, divisor));
  const bool negative = std::is_signed_v<T> && first >> (8 * sizeof(T) - 1) != 0;
  if (!in[1].isUniform() || !ascends<T>(in[0]) || negative || divisor <= 0) return memo.of(context, in);

  const T whole = isRemainder ? 0 : first / divisor;
  const Regular rest = {static_cast<uint64_t>(first % divisor), in[0].pattern};
  if (greatest<T>(rest) < divisor) return isRemainder ? rest : plus(uniform(0), whole);
  return plus(memo.of(context, Sources<2>{rest, in[1]}), whole);
}

/// And, or and xor with a uniform value. The offsets disturb only some low bits of the base; the rest are uniform.
template <auto meaning>
Regular bitwise(Context& context, Memo& memo, Sources<2> in) {
  using T = ResultOf<meaning>;
  if (!in[1].isUniform()) std::swap(in[0], in[1]);
  if (!in[1].isUniform()) return memo.of(context, in);
  const auto bitsUpTo = [](T value) { return value == 0 ? T{0} : T(~T{0} >> std::countl_zero(value)); };
  const T other = least<T>(in[1]);
  T base = least<T>(in[0]);
  if (in[0].isUniform()) return uniform(meaning(base, other));

  const bool isAnd = meaning(0, 1) == 0;
  if (isAnd) base &= bitsUpTo(other);  // Carries only travel upward, so higher bits cannot matter.
  const T disturbed = bitsUpTo((base ^ T(base + in[0].pattern->span)) | in[0].pattern->span);
  const Sources<2> low = {Regular{base & disturbed, in[0].pattern}, uniform(other & disturbed)};
  return plus(memo.of(context, low), meaning(base & ~disturbed, other & ~disturbed));
}

/// And and or of predicates. A uniform one either decides the result or passes the other on.
template <auto meaning>
Regular connect(Context& context, Memo& memo, Sources<2> in) {
  const bool deciding = meaning(false, true);
  if (in[0].isUniform()) return (in[0].base != 0) == deciding ? in[0] : in[1];
  if (in[1].isUniform()) return (in[1].base != 0) == deciding ? in[1] : in[0];
  return memo.of(context, in);
}

/// Moves two overlapping ranges down until the lower one starts at 0, which keeps their order.
template <class T>
Sources<2> loweredBy(T floor, Sources<2> in) {
  using Unsigned = std::make_unsigned_t<T>;
  const auto down = static_cast<Unsigned>(0 - static_cast<Unsigned>(floor));
  return {plus(in[0], down), plus(in[1], down)};
}

template <auto meaning>
Regular compare(Context& context, Memo& memo, Sources<2> in) {
  using T = FirstSource<meaning>;
  const T a = least<T>(in[0]), b = least<T>(in[1]);
  if (in[0].isUniform() && in[1].isUniform()) return uniform(meaning(a, b));
  if (!ascends<T>(in[0]) || !ascends<T>(in[1])) return memo.of(context, in);
  if (greatest<T>(in[0]) < b || greatest<T>(in[1]) < a) return uniform(meaning(a, b));
  return memo.of(context, loweredBy(std::min(a, b), in));
}

/// Minimum and maximum.
template <auto meaning>
Regular extreme(Context& context, Memo& memo, Sources<2> in) {
  using T = FirstSource<meaning>;
  const T a = least<T>(in[0]), b = least<T>(in[1]);
  if (!ascends<T>(in[0]) || !ascends<T>(in[1])) return memo.of(context, in);
  const bool isMinimum = meaning(0, 1) == 0;
  if (greatest<T>(in[0]) <= b) return in[isMinimum ? 0 : 1];
  if (greatest<T>(in[1]) <= a) return in[isMinimum ? 1 : 0];
  return plus(memo.of(context, loweredBy(std::min(a, b), in)), std::min(a, b));
}

}  // namespace rules
}  // namespace wc::exec
