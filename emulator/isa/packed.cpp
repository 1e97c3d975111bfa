// Pairs whose types only these instructions name: 8-bit floats, and 16-bit integers.
#include "emulator/isa/decoder.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/small_floats.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

/// In this file a Mode is 1 for .relu.
template <class T>
T rectified(T value, Mode relu) {
  return relu != Mode{} && value <= 0 ? T{0} : value;
}

template <auto narrow>
uint16_t smallPairOfSingles(float upper, float lower, Mode relu) {
  return uint16_t(narrow(rectified(upper, relu)) << 8 | narrow(rectified(lower, relu)));
}

template <auto narrow>
uint16_t smallPairOfHalves(uint32_t pair, Mode relu) {
  return smallPairOfSingles<narrow>(fromHalf(pair >> 16), fromHalf(pair), relu);
}

template <auto widen>
uint32_t halvesOfSmallPair(uint16_t pair, Mode relu) {
  return singleToHalf(rectified(widen(pair >> 8U), relu)) << 16 | singleToHalf(rectified(widen(pair), relu));
}

template <class Half, auto function>
uint32_t onIntegerPair(uint32_t a, uint32_t b, Mode relu) {
  const auto at = [&](int shift) {
    return uint32_t{uint16_t(rectified(function(Half(a >> shift), Half(b >> shift)), relu))} << shift;
  };
  return at(0) | at(16);
}

template <auto function>
int32_t onSignedWord(int32_t a, int32_t b, Mode relu) {
  return rectified(function(a, b), relu);
}

template <auto function>
void lowerPacked(Decoder& d) {
  d.apply(meaning<function>, Mode{d.has("relu")});
}

// clang-format off
constexpr Row packedRows[] = {
    {"cvt.rn.satfinite{.relu}.e4m3x2.f32 d, a, b", lowerPacked<smallPairOfSingles<toE4m3>>},
    {"cvt.rn.satfinite{.relu}.e5m2x2.f32 d, a, b", lowerPacked<smallPairOfSingles<toE5m2>>},
    {"cvt.rn.satfinite{.relu}.e4m3x2.f16x2 d, a",  lowerPacked<smallPairOfHalves<toE4m3>>},
    {"cvt.rn.satfinite{.relu}.e5m2x2.f16x2 d, a",  lowerPacked<smallPairOfHalves<toE5m2>>},
    {"cvt.rn{.relu}.f16x2.e4m3x2 d, a",            lowerPacked<halvesOfSmallPair<fromE4m3>>},
    {"cvt.rn{.relu}.f16x2.e5m2x2 d, a",            lowerPacked<halvesOfSmallPair<fromE5m2>>},
    {"add.u16x2|s16x2 d, a, b",                    lowerPacked<onIntegerPair<uint16_t, add<uint32_t>>>},
    {"min.u16x2 d, a, b",                          lowerPacked<onIntegerPair<uint16_t, minimum<uint32_t>>>},
    {"max.u16x2 d, a, b",                          lowerPacked<onIntegerPair<uint16_t, maximum<uint32_t>>>},
    {"min{.relu}.s16x2 d, a, b",                   lowerPacked<onIntegerPair<int16_t, minimum<int32_t>>>},
    {"max{.relu}.s16x2 d, a, b",                   lowerPacked<onIntegerPair<int16_t, maximum<int32_t>>>},
    {"min.relu.s32 d, a, b",                       lowerPacked<onSignedWord<minimum<int32_t>>>},
    {"max.relu.s32 d, a, b",                       lowerPacked<onSignedWord<maximum<int32_t>>>},
};
// clang-format on

}  // namespace

const Family packedFamily = {"8-bit floats and pairs of integers", packedRows};

}  // namespace wc::isa
