#include "emulator/isa/integer.hpp"

#include <algorithm>
#include <limits>

#include "emulator/isa/decoder.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

int32_t clampToInt32(int64_t a) {
  return int32_t(std::clamp<int64_t>(a, std::numeric_limits<int32_t>::min(), std::numeric_limits<int32_t>::max()));
}

int32_t addSaturating(int32_t a, int32_t b) { return clampToInt32(int64_t{a} + b); }
int32_t subtractSaturating(int32_t a, int32_t b) { return clampToInt32(int64_t{a} - b); }

template <class T>
T addDistance(T a, T b, T c) {
  return T(uint64_t(c) + uint64_t(maximum(a, b)) - uint64_t(minimum(a, b)));
}

template <class T, int shift>
T multiply24(T a, T b) {
  return T(int64_t{fieldOf(a, 0, 24)} * fieldOf(b, 0, 24) >> shift);
}

/// The Mode is the first byte of `b` to use.
template <class A, class B>
uint32_t dotProduct2(A a, B b, uint32_t sum, Mode firstByte) {
  for (int i = 0; i < 2; ++i) sum += uint32_t(fieldOf(a, i, 16)) * uint32_t(fieldOf(b, int(firstByte) + i, 8));
  return sum;
}

const Meaning& productOf(const Decoder& d) {
  const Type type = d.type();
  if (d.name().ends_with("24")) {
    return d.has("hi") ? forType<multiply24<uint32_t, 16>, multiply24<int32_t, 16>>(type)
                       : forType<multiply24<uint32_t, 0>, multiply24<int32_t, 0>>(type);
  }
  if (d.has("wide")) {
    return forType<multiplyWide<uint16_t>, multiplyWide<int16_t>, multiplyWide<uint32_t>, multiplyWide<int32_t>>(type);
  }
  return forType<multiplyHigh<uint16_t>, multiplyHigh<int16_t>, multiplyHigh<uint32_t>, multiplyHigh<int32_t>,
                 multiplyHigh<uint64_t>, multiplyHigh<int64_t>>(type);
}

void lowerProduct(Decoder& d) { d.apply(productOf(d)); }

void lowerProductPlus(Decoder& d) {
  const Meaning& product = productOf(d);
  const Register a = d.source(d[1], d.type()), b = d.source(d[2], d.type()), c = d.source(d[3], product.result);
  const Meaning& sum = d.has("sat")                               ? meaning<addSaturating>
                       : widthOf(product.result) == Width::bits64 ? meaning<add<uint64_t>>
                                                                  : meaning<add<uint32_t>>;
  d.compute(sum, d.result(d[0], product.result), {d.evaluate(product, {a, b}), c});
}

template <auto... functions>
void lowerDivision(Decoder& d) {
  const Type type = d.type();
  const Register a = d.source(d[1], type), b = d.source(d[2], type);
  const bool isSafe = d[2].kind == Operand::Kind::integer && uint16_t(d[2].bits) != 0;
  if (!isSafe) d.emit(WatchDivisor{b, uint8_t(8 * ptx::bytesOf(type))});
  d.compute(forType<functions...>(type), d.result(d[0], type), {a, b});
}

void lowerDotProduct(Decoder& d) {
  using U = uint32_t;
  using S = int32_t;
  constexpr Meaning byBytes[] = {meaning<dotProduct4<U, U>>, meaning<dotProduct4<U, S>>, meaning<dotProduct4<S, U>>,
                                 meaning<dotProduct4<S, S>>};
  constexpr Meaning byHalves[] = {meaning<dotProduct2<U, U>>, meaning<dotProduct2<U, S>>, meaning<dotProduct2<S, U>>,
                                  meaning<dotProduct2<S, S>>};
  const size_t signs = (isSigned(d.type(0)) ? 2 : 0) + (isSigned(d.type(1)) ? 1 : 0);
  d.apply(d.name() == "dp4a" ? byBytes[signs] : byHalves[signs], Mode{d.has("hi") ? 2U : 0U});
}

// clang-format off
constexpr Row integerRows[] = {
    {"add.int d, a, b",                    byWidth<add<uint32_t>, add<uint64_t>>},
    {"add.sat.s32 d, a, b",                byType<addSaturating>},
    {"sub.int d, a, b",                    byWidth<subtract<uint32_t>, subtract<uint64_t>>},
    {"sub.sat.s32 d, a, b",                byType<subtractSaturating>},
    {"mul.lo.int d, a, b",                 byWidth<multiplyLow<uint32_t>, multiplyLow<uint64_t>>},
    {"mul.hi.int d, a, b",                 lowerProduct},
    {"mul.wide.u16|u32|s16|s32 d, a, b",   lowerProduct},
    {"mad.lo.int d, a, b, c",              byWidth<multiplyAddLow<uint32_t>, multiplyAddLow<uint64_t>>},
    {"mad.hi.int d, a, b, c",              lowerProductPlus},
    {"mad.hi.sat.s32 d, a, b, c",          lowerProductPlus},
    {"mad.wide.u16|u32|s16|s32 d, a, b, c", lowerProductPlus},
    {"mul24.hi|lo.u32|s32 d, a, b",        lowerProduct},
    {"mad24.hi|lo.u32|s32 d, a, b, c",     lowerProductPlus},
    {"mad24.hi.sat.s32 d, a, b, c",        lowerProductPlus},
    {"sad.int d, a, b, c",                 byType<addDistance<uint16_t>, addDistance<uint32_t>, addDistance<uint64_t>,
                                                  addDistance<int16_t>, addDistance<int32_t>, addDistance<int64_t>>},
    {"div.int d, a, b",                    lowerDivision<divide<uint16_t>, divide<uint32_t>, divide<uint64_t>,
                                                         divide<int16_t>, divide<int32_t>, divide<int64_t>>},
    {"rem.int d, a, b",                    lowerDivision<remainder<uint16_t>, remainder<uint32_t>, remainder<uint64_t>,
                                                         remainder<int16_t>, remainder<int32_t>, remainder<int64_t>>},
    {"abs.s16|s32|s64 d, a",               byType<absolute<int16_t>, absolute<int32_t>, absolute<int64_t>>},
    {"neg.s16|s32|s64 d, a",               byWidth<negate<uint32_t>, negate<uint64_t>>},
    {"min.int d, a, b",                    byType<minimum<uint16_t>, minimum<uint32_t>, minimum<uint64_t>,
                                                  minimum<int16_t>, minimum<int32_t>, minimum<int64_t>>},
    {"max.int d, a, b",                    byType<maximum<uint16_t>, maximum<uint32_t>, maximum<uint64_t>,
                                                  maximum<int16_t>, maximum<int32_t>, maximum<int64_t>>},
    {"dp4a.u32|s32.u32|s32 d, a, b, c",    lowerDotProduct},
    {"dp2a.lo|hi.u32|s32.u32|s32 d, a, b, c", lowerDotProduct},
};
// clang-format on

}  // namespace

const Family integerFamily = {"Integer arithmetic", integerRows};

}  // namespace wc::isa
