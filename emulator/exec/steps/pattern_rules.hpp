// How integer instructions act on `base + pattern` without visiting the lanes.
//
// Each rule splits an instruction into a part on the bases, which costs one scalar operation, and a part on the
// patterns, which is the same in every workgroup and so is worked out once and remembered. A rule that does not apply
// falls back on remembering the exact sources. A result without a pattern sends the instruction down the dense path.
#pragma once

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "emulator/exec/context.hpp"

namespace wc::exec {

/// One instruction's memory of the results that it gave. Asking calls nothing, so that a rule needs no stack frame:
/// what is not known is only noted, for the step to `learn` before it tries the rule again.
class Memo {
 public:
  /// The least and the greatest offset that a pattern has in the active lanes.
  struct ActiveRange {
    const Pattern* pattern = nullptr;
    uint64_t lanesSerial = 0;
    uint32_t lowest = 0, highest = 0;
  };

  Memo(const isa::Compute& compute, isa::Width resultWidth, TokenBucket budget)
      : last_{compute.function, compute.mode, resultWidth, {Regular{}, uniform(0), uniform(0), uniform(0)}},
        budget_(budget) {}

  /// The instruction's result for exactly these sources.
  template <class... Regulars>
  [[gnu::always_inline]] Regular of(const Context& context, Regulars... sources) {
    size_t index = 0;
    if (((sources == last_.sources[index++]) && ...)) return {lastResult_.base, lastResult_.pattern};
    if (context.threadCount == 1) return {};  // Computing one lane is quicker than any search.
    index = 0;
    ((last_.sources[index++] = {sources.base, sources.pattern}), ...);
    wanted_ = Wanted::result;
    return {};
  }

  /// Null if it is not known.
  const ActiveRange* activeRangeOf(const Context& context, const Pattern* pattern) {
    if (range_.pattern == pattern && range_.lanesSerial == context.lanesSerial) return &range_;
    range_.pattern = pattern;
    wanted_ = Wanted::range;
    return nullptr;
  }

  /// Whether the rule may now have an answer.
  bool learn(Context& context) {
    const Wanted wanted = std::exchange(wanted_, Wanted::nothing);
    if (wanted == Wanted::result) return (lastResult_ = context.patterns.derive(last_, budget_)).pattern != nullptr;
    if (wanted == Wanted::nothing) return false;
    range_ = {range_.pattern, context.lanesSerial, range_.pattern->span, 0};
    context.lanes.forEach([&](uint32_t lane) {
      range_.lowest = std::min(range_.lowest, range_.pattern->offsets[lane]);
      range_.highest = std::max(range_.highest, range_.pattern->offsets[lane]);
    });
    return true;
  }

 private:
  enum class Wanted : uint8_t { nothing, result, range };

  Derivation last_;
  Regular lastResult_;
  TokenBucket budget_;
  Wanted wanted_ = Wanted::nothing;
  ActiveRange range_;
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

/// For a meaning that does nothing for patterns, but is cheap enough to be worth inlining where all is uniform.
template <auto meaning>
Regular none(Context& /*context*/, Memo& /*memo*/, Regular a, Regular b) {
  if (!a.isUniform() || !b.isUniform()) return {};
  return uniform(static_cast<LaneOf<ResultOf<meaning>>>(isa::scalar<meaning>(a.base, b.base, 0, 0, {})));
}

template <auto meaning>
Regular copy(Context& /*context*/, Memo& /*memo*/, Regular a) {
  return {static_cast<ResultOf<meaning>>(a.base), a.pattern};
}

template <auto meaning>
Regular select(Context& context, Memo& memo, Regular a, Regular b, Regular c) {
  if (c.isUniform()) return c.base != 0 ? a : b;
  using T = ResultOf<meaning>;
  return plus(memo.of(context, offsetsOf(a), plus(b, T(0 - a.base)), c), T(a.base));
}

// Sums and products distribute over base + offset even when they wrap.

template <auto meaning>
Regular add(Context& context, Memo& memo, Regular a, Regular b) {
  const ResultOf<meaning> base = meaning(a.base, b.base);
  if (b.isUniform()) return {base, a.pattern};
  if (a.isUniform()) return {base, b.pattern};
  return plus(memo.of(context, offsetsOf(a), offsetsOf(b)), base);
}

template <auto meaning>
Regular subtract(Context& context, Memo& memo, Regular a, Regular b) {
  const ResultOf<meaning> base = meaning(a.base, b.base);
  if (b.isUniform()) return {base, a.pattern};
  return plus(memo.of(context, offsetsOf(a), offsetsOf(b)), base);
}

/// Negation and complement.
template <auto meaning>
Regular mirror(Context& context, Memo& memo, Regular a) {
  if (a.isUniform()) return uniform(meaning(a.base));
  return plus(memo.of(context, offsetsOf(a)), ResultOf<meaning>(0 - a.base));
}

/// A product or a left shift by a uniform second source.
template <auto meaning>
Regular scale(Context& context, Memo& memo, Regular a, Regular b) {
  if (!b.isUniform()) return memo.of(context, a, b);
  const ResultOf<meaning> base = meaning(a.base, b.base);
  if (a.isUniform()) return uniform(base);
  return plus(memo.of(context, offsetsOf(a), b), base);
}

template <auto meaning>
Regular multiply(Context& context, Memo& memo, Regular a, Regular b) {
  if (!b.isUniform()) std::swap(a, b);
  return scale<meaning>(context, memo, a, b);
}

template <auto meaning>
Regular multiplyAdd(Context& context, Memo& memo, Regular a, Regular b, Regular c) {
  if (!b.isUniform()) std::swap(a, b);
  if (!b.isUniform()) return memo.of(context, a, b, c);
  const ResultOf<meaning> base = meaning(a.base, b.base, c.base);
  if (a.isUniform()) return {base, c.pattern};
  return plus(memo.of(context, offsetsOf(a), b, offsetsOf(c)), base);
}

/// A 32-bit value extended to 64 bits, unless it wraps among the active lanes.
/// Those that are inactive may well wrap: think of `i - 1` under `if (i > 0)`.
template <auto meaning>
Regular widen(Context& context, Memo& memo, Regular a) {
  using T = FirstSource<meaning>;
  if (ascends<T>(a)) return {isa::toBits(least<T>(a)), a.pattern};
  const Memo::ActiveRange* range = memo.activeRangeOf(context, a.pattern);
  if (range == nullptr) return {};
  const auto first = static_cast<T>(a.base + range->lowest);
  if (first > static_cast<T>(a.base + range->highest)) return {};
  return {isa::toBits(first) - range->lowest, a.pattern};
}

template <auto meaning>
Regular multiplyWide(Context& context, Memo& memo, Regular a, Regular b) {
  using T = FirstSource<meaning>;
  if (!b.isUniform()) std::swap(a, b);
  if (!b.isUniform()) return memo.of(context, a, b);
  const Regular wide = widen<meaning>(context, memo, a);
  if (wide.pattern == nullptr) return {};
  const uint64_t base = wide.base * isa::toBits(least<T>(b));
  if (a.isUniform()) return uniform(base);
  return plus(memo.of(context, offsetsOf(a), b), base);
}

template <auto meaning>
Regular multiplyAddWide(Context& context, Memo& memo, Regular a, Regular b, Regular c) {
  using T = FirstSource<meaning>;
  if (!b.isUniform()) std::swap(a, b);
  if (!b.isUniform()) return memo.of(context, a, b, c);
  const Regular wide = widen<meaning>(context, memo, a);
  if (wide.pattern == nullptr) return {};
  const uint64_t base = wide.base * isa::toBits(least<T>(b)) + c.base;
  if (a.isUniform()) return {base, c.pattern};
  return plus(memo.of(context, offsetsOf(a), b, offsetsOf(c)), base);
}

// With base = whole * d + rest, a quotient is whole + (rest + offset) / d, and `rest` has few values.

template <auto meaning>
Regular shiftRight(Context& context, Memo& memo, Regular a, Regular b) {
  using T = FirstSource<meaning>;
  if (!b.isUniform() || !ascends<T>(a)) return memo.of(context, a, b);
  const auto count = static_cast<uint32_t>(b.base);
  const T whole = meaning(least<T>(a), count);
  if (whole == meaning(greatest<T>(a), count)) return plus(uniform(0), whole);
  if (count > 30) return memo.of(context, a, b);
  return plus(memo.of(context, Regular{a.base & ((1U << count) - 1), a.pattern}, b), whole);
}

template <auto meaning, bool isRemainder>
Regular division(Context& context, Memo& memo, Regular a, Regular b) {
  using T = FirstSource<meaning>;
  const T divisor = least<T>(b), first = least<T>(a);
  if (a.isUniform() && b.isUniform()) return plus(uniform(0), meaning(first, divisor));
  const bool negative = std::is_signed_v<T> && first >> (8 * sizeof(T) - 1) != 0;
  if (!b.isUniform() || !ascends<T>(a) || negative || divisor <= 0) return memo.of(context, a, b);

  const T whole = isRemainder ? 0 : first / divisor;
  const Regular rest = {static_cast<uint64_t>(first % divisor), a.pattern};
  if (greatest<T>(rest) < divisor) return isRemainder ? rest : plus(uniform(0), whole);
  return plus(memo.of(context, rest, b), whole);
}

/// And, or and xor with a uniform value. The offsets disturb only some low bits of the base; the rest are uniform.
template <auto meaning>
Regular bitwise(Context& context, Memo& memo, Regular a, Regular b) {
  using T = ResultOf<meaning>;
  if (!b.isUniform()) std::swap(a, b);
  if (!b.isUniform()) return memo.of(context, a, b);
  const auto bitsUpTo = [](T value) { return value == 0 ? T{0} : T(~T{0} >> std::countl_zero(value)); };
  const T other = least<T>(b);
  T base = least<T>(a);
  if (a.isUniform()) return uniform(meaning(base, other));

  const bool isAnd = meaning(0, 1) == 0;
  if (isAnd) base &= bitsUpTo(other);  // Carries only travel upward, so higher bits cannot matter.
  const T disturbed = bitsUpTo((base ^ T(base + a.pattern->span)) | a.pattern->span);
  const Regular low = memo.of(context, Regular{base & disturbed, a.pattern}, uniform(other & disturbed));
  return plus(low, meaning(base & ~disturbed, other & ~disturbed));
}

/// And and or of predicates. A uniform one either decides the result or passes the other on.
template <auto meaning>
Regular connect(Context& context, Memo& memo, Regular a, Regular b) {
  const bool deciding = meaning(false, true);
  if (a.isUniform()) return (a.base != 0) == deciding ? a : b;
  if (b.isUniform()) return (b.base != 0) == deciding ? b : a;
  return memo.of(context, a, b);
}

/// Moving two overlapping ranges down until the lower one starts at 0 keeps their order.
template <class T>
Regular lowered(Regular value, T floor) {
  using Unsigned = std::make_unsigned_t<T>;
  return plus(value, static_cast<Unsigned>(0 - static_cast<Unsigned>(floor)));
}

template <auto meaning>
Regular compare(Context& context, Memo& memo, Regular a, Regular b) {
  using T = FirstSource<meaning>;
  const T x = least<T>(a), y = least<T>(b);
  if (a.isUniform() && b.isUniform()) return uniform(meaning(x, y));
  if (!ascends<T>(a) || !ascends<T>(b)) return memo.of(context, a, b);
  if (greatest<T>(a) < y || greatest<T>(b) < x) return uniform(meaning(x, y));
  return memo.of(context, lowered(a, std::min(x, y)), lowered(b, std::min(x, y)));
}

/// Minimum and maximum.
template <auto meaning>
Regular extreme(Context& context, Memo& memo, Regular a, Regular b) {
  using T = FirstSource<meaning>;
  const T x = least<T>(a), y = least<T>(b);
  if (!ascends<T>(a) || !ascends<T>(b)) return memo.of(context, a, b);
  const bool isMinimum = meaning(0, 1) == 0;
  if (greatest<T>(a) <= y) return isMinimum ? a : b;
  if (greatest<T>(b) <= x) return isMinimum ? b : a;
  return plus(memo.of(context, lowered(a, std::min(x, y)), lowered(b, std::min(x, y))), std::min(x, y));
}

}  // namespace rules
}  // namespace wc::exec
