#include "emulator/isa/bit_field.hpp"

#include <cstdlib>

#include "emulator/isa/decoder.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

constexpr uint32_t noSuchBit = ~0U;

template <class T>
T reverseBits(T a) {
  T reversed = 0;
  for (size_t bit = 0; bit < 8 * sizeof(T); ++bit) reversed = reversed << 1 | (a >> bit & 1);
  return reversed;
}

/// bfind.shiftamt: how far the highest bit that differs from the sign is from the top.
template <class T>
uint32_t distanceOfTopBit(T a) {
  const auto bits = std::make_unsigned_t<T>(a >= T{1} || a == 0 ? a : ~a);
  return bits == 0 ? noSuchBit : leadingZeros(bits);
}

template <class T>
uint32_t placeOfTopBit(T a) {
  const uint32_t distance = distanceOfTopBit(a);
  return distance == noSuchBit ? noSuchBit : 8 * sizeof(T) - 1 - distance;
}

uint32_t findNthSetBit(uint32_t mask, uint32_t base, int32_t offset) {
  if (offset == 0) return (shiftRight(mask, base) & 1) != 0 ? base : noSuchBit;
  int64_t toPass = std::abs(int64_t{offset});
  for (uint32_t place = base; place<32; place += offset> 0 ? 1 : -1) {
    if ((mask >> place & 1) != 0 && --toPass == 0) return place;
  }
  return noSuchBit;
}

uint32_t clampCount(uint32_t count) { return std::min(count, 32U); }
uint32_t wrapCount(uint32_t count) { return count % 32; }

template <class T, auto limit>
T extendLowBits(T a, uint32_t count) {
  return extractField(a, 0, limit(count));
}

template <auto limit>
uint32_t fieldMask(uint32_t start, uint32_t length) {
  return shiftLeft(lowOnes<uint32_t>(limit(length)), limit(start));
}

uint32_t funnelLeftClamped(uint32_t lower, uint32_t upper, uint32_t count) {
  return count >= 32 ? lower : funnelLeft(lower, upper, count);
}

uint32_t funnelRightClamped(uint32_t lower, uint32_t upper, uint32_t count) {
  return count >= 32 ? upper : funnelRight(lower, upper, count);
}

uint32_t permuteByPattern(uint32_t lower, uint32_t upper, uint32_t choice, Mode pattern) {
  constexpr uint16_t selectors[][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543},  // f4e
      {0x5670, 0x6701, 0x7012, 0x0123},  // b4e
      {0x0000, 0x1111, 0x2222, 0x3333},  // rc8
      {0x3210, 0x3211, 0x3222, 0x3333},  // ecl
      {0x0000, 0x1110, 0x2210, 0x3210},  // ecr
      {0x1010, 0x3232, 0x1010, 0x3232},  // rc16
  };
  return permuteBytes(lower, upper, selectors[size_t(pattern)][choice % 4]);
}

/// With a fixed field this is a shift and a choice of bits, which unlike a meaning of four sources have vector loops.
void lowerInsertField(Decoder& d) {
  if (d.type() != Type::b32 || d[3].kind != Operand::Kind::integer || d[4].kind != Operand::Kind::integer) {
    return byType<insertField<uint32_t>, insertField<uint64_t>>(d);
  }
  constexpr Mode firstWhereThird{0xE4};
  const uint32_t start = fieldOperand<uint32_t>(d[3].bits), mask = insertField(~0U, 0U, start, d[4].bits);
  const Register field = d.source(d[1], Type::b32), into = d.source(d[2], Type::b32);
  const Register shifted = d.evaluate(meaning<shiftLeft<uint32_t>>, {field, d.constant(Type::u32, start)});
  d.compute(meaning<lookUpBits>, d.result(d[0], Type::b32), {shifted, into, d.constant(Type::b32, mask)},
            firstWhereThird);
}

void lowerPermute(Decoder& d) {
  const auto pattern = d.which({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  d.apply(pattern ? meaning<permuteByPattern> : meaning<permuteBytes>, Mode{pattern.value_or(0)});
}

// clang-format off
constexpr Row bitFieldRows[] = {
    {"popc.b32|b64 d, a",           byType<populationCount<uint32_t>, populationCount<uint64_t>>},
    {"clz.b32|b64 d, a",            byType<leadingZeros<uint32_t>, leadingZeros<uint64_t>>},
    {"brev.b32|b64 d, a",           byType<reverseBits<uint32_t>, reverseBits<uint64_t>>},
    {"bfind.word d, a",             byType<placeOfTopBit<uint32_t>, placeOfTopBit<uint64_t>,
                                           placeOfTopBit<int32_t>, placeOfTopBit<int64_t>>},
    {"bfind.shiftamt.word d, a",    byType<distanceOfTopBit<uint32_t>, distanceOfTopBit<uint64_t>,
                                           distanceOfTopBit<int32_t>, distanceOfTopBit<int64_t>>},
    {"fns.b32 d, mask, base, offset", byType<findNthSetBit>},
    {"bfe.word d, a, b, c",         byType<extractField<uint32_t>, extractField<uint64_t>,
                                           extractField<int32_t>, extractField<int64_t>>},
    {"bfi.b32|b64 f, a, b, c, d",   lowerInsertField},
    {"szext.clamp.u32|s32 d, a, b", byType<extendLowBits<uint32_t, clampCount>, extendLowBits<int32_t, clampCount>>},
    {"szext.wrap.u32|s32 d, a, b",  byType<extendLowBits<uint32_t, wrapCount>, extendLowBits<int32_t, wrapCount>>},
    {"bmsk.clamp.b32 d, a, b",      byType<fieldMask<clampCount>>},
    {"bmsk.wrap.b32 d, a, b",       byType<fieldMask<wrapCount>>},
    {"shf.l.clamp.b32 d, a, b, c",  byType<funnelLeftClamped>},
    {"shf.r.clamp.b32 d, a, b, c",  byType<funnelRightClamped>},
    {"shf.l.wrap.b32 d, a, b, c",   byType<funnelLeft>},
    {"shf.r.wrap.b32 d, a, b, c",   byType<funnelRight>},
    {"prmt.b32{.f4e|b4e|rc8|ecl|ecr|rc16} d, a, b, c", lowerPermute},
};
// clang-format on

constexpr ModifierSet bitFieldSets[] = {{"word", "u32|s32|u64|s64"}};

}  // namespace

const Family bitFieldFamily = {"Bit fields", bitFieldRows, bitFieldSets};

}  // namespace wc::isa
