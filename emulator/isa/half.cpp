#include "emulator/isa/half.hpp"

#include "emulator/isa/decoder.hpp"
#include "emulator/isa/table.hpp"
#include "emulator/isa/tensor_box.hpp"

namespace wc::isa {
namespace {

struct HalfModifiers {
  enum class Clamp : uint8_t { off, saturate, relu };
  bool isBfloat, isPair, flushes;
  Clamp clamp;
};

template <auto ignoringNan>
float halfKeepingNan(float a, float b, float c) {
  return std::isunordered(a, b) ? a + b : ignoringNan(a, b, c);
}

/// .xorsign.abs
template <auto extremum>
float halfOfMagnitudes(float a, float b, float c) {
  return std::copysign(extremum(std::fabs(a), std::fabs(b), c), std::signbit(a) != std::signbit(b) ? -1.0F : 1.0F);
}

float unpackHalf(uint32_t bits, HalfModifiers modifiers) {
  if (modifiers.isBfloat) return modifiers.flushes ? flush(fromBfloat(bits)) : fromBfloat(bits);
  return modifiers.flushes ? fromHalfFlushing(uint16_t(bits)) : fromHalf(uint16_t(bits));
}

uint32_t packHalf(double value, HalfModifiers modifiers) {
  if (modifiers.clamp == HalfModifiers::Clamp::saturate) value = saturate(value);
  if (modifiers.clamp == HalfModifiers::Clamp::relu && value <= 0) value = 0;
  const FloatFormat format = modifiers.isBfloat ? bfloatFormat : halfFormat;
  return (modifiers.flushes ? encodeFlushing : encodeFloat)(value, format, Rounding::nearestEven);
}

template <auto function>
uint32_t onHalves(uint32_t a, uint32_t b, uint32_t c, Mode mode) {
  const auto modifiers = unpackMode<HalfModifiers>(mode);
  const auto at = [&](int shift) {
    const double value = function(unpackHalf(a >> shift, modifiers), unpackHalf(b >> shift, modifiers),
                                  unpackHalf(c >> shift, modifiers));
    return packHalf(value, modifiers) << shift;
  };
  return modifiers.isPair ? at(0) | at(16) : at(0);
}

/// fma.oob gives 0 where a factor is the NaN that a tensor copy puts outside its tensor, of either sign.
uint32_t zeroOutsideTensor(uint32_t sum, uint32_t a, uint32_t b) {
  for (const int shift : {0, 16}) {
    const auto isOutside = [&](uint32_t pair) { return (pair >> shift & 0x7fff) == outsideTensorNan; };
    if (isOutside(a) || isOutside(b)) sum &= ~(0xffffU << shift);
  }
  return sum;
}

/// For f16, a pair of them, bf16, a pair of those, and any of the four with modifiers.
using HalfForms = std::array<Meaning, 5>;

void emitHalves(Decoder& d, const HalfForms& forms, Work each) {
  const Type type = d.type();
  const HalfModifiers modifiers = {type == Type::bf16 || type == Type::bf16x2, isPacked(type), d.has("ftz"),
                                   d.has("sat")    ? HalfModifiers::Clamp::saturate
                                   : d.has("relu") ? HalfModifiers::Clamp::relu
                                                   : HalfModifiers::Clamp::off};
  const auto operand = [&](size_t i) { return i < d.operandCount() ? d.source(d[i], type) : d.constant(type, 0); };
  const bool isPlain = !modifiers.flushes && modifiers.clamp == HalfModifiers::Clamp::off;
  const Meaning& what = isPlain ? forms[(modifiers.isBfloat ? 2 : 0) + (modifiers.isPair ? 1 : 0)] : forms.back();
  const Register a = operand(1), b = operand(2), result = d.result(d[0], type);
  if (d.has("oob")) {
    d.compute(meaning<zeroOutsideTensor>, result, {d.evaluate(what, {a, b, operand(3)}, packMode(modifiers)), a, b});
  } else {
    d.compute(what, result, {a, b, operand(3)}, packMode(modifiers));
  }
  const int count = modifiers.isPair ? 2 : 1;
  d.work() = {.fma = uint8_t(count * each.fma), .flops = uint8_t(count * each.flops), .inexact = d.has("approx")};
}

template <auto function, uint8_t flops = 0, uint8_t fma = 0>
void lowerHalves(Decoder& d) {
  emitHalves(d,
             {meaning<onHalf<function>>, meaning<onPair<onHalf<function>>>, meaning<onBfloat<function>>,
              meaning<onPair<onBfloat<function>>>, meaning<onHalves<function>>},
             {fma, flops});
}

template <auto extremum>
void lowerHalfMagnitudes(Decoder& d) {
  const Meaning& what = d.has("NaN") ? meaning<onHalves<halfOfMagnitudes<halfKeepingNan<extremum>>>>
                                     : meaning<onHalves<halfOfMagnitudes<extremum>>>;
  emitHalves(d, {what, what, what, what, what}, {});
}

constexpr ModifierSet halfSets[] = {{"half", "f16|f16x2"}, {"bfloat", "bf16|bf16x2"}};

// clang-format off
constexpr Row halfRows[] = {
    {"add{.rn}{.ftz}{.sat}.half d, a, b",       lowerHalves<halfAdd, 1>},
    {"add{.rn}.bfloat d, a, b",                 lowerHalves<halfAdd, 1>},
    {"sub{.rn}{.ftz}{.sat}.half d, a, b",       lowerHalves<halfSubtract, 1>},
    {"sub{.rn}.bfloat d, a, b",                 lowerHalves<halfSubtract, 1>},
    {"mul{.rn}{.ftz}{.sat}.half d, a, b",       lowerHalves<halfMultiply, 1>},
    {"mul{.rn}.bfloat d, a, b",                 lowerHalves<halfMultiply, 1>},
    {"fma.rn{.ftz}{.sat|relu}.half d, a, b, c", lowerHalves<halfMultiplyAdd, 2, 1>},
    {"fma.rn{.relu}.bfloat d, a, b, c",         lowerHalves<halfMultiplyAdd, 2, 1>},
    {"fma.rn.oob{.relu}.half|bfloat d, a, b, c", lowerHalves<halfMultiplyAdd, 2, 1>},
    {"neg{.ftz}.half d, a",                     lowerHalves<halfNegate>},
    {"neg.bfloat d, a",                         lowerHalves<halfNegate>},
    {"abs{.ftz}.half d, a",                     lowerHalves<halfAbsolute>},
    {"abs.bfloat d, a",                         lowerHalves<halfAbsolute>},
    {"min{.ftz}.half d, a, b",                  lowerHalves<halfMinimum>},
    {"min.bfloat d, a, b",                      lowerHalves<halfMinimum>},
    {"min{.ftz}.NaN.half d, a, b",              lowerHalves<halfKeepingNan<halfMinimum>>},
    {"min.NaN.bfloat d, a, b",                  lowerHalves<halfKeepingNan<halfMinimum>>},
    {"max{.ftz}.half d, a, b",                  lowerHalves<halfMaximum>},
    {"max.bfloat d, a, b",                      lowerHalves<halfMaximum>},
    {"max{.ftz}.NaN.half d, a, b",              lowerHalves<halfKeepingNan<halfMaximum>>},
    {"max.NaN.bfloat d, a, b",                  lowerHalves<halfKeepingNan<halfMaximum>>},
    {"min{.ftz}{.NaN}.xorsign.abs.half d, a, b", lowerHalfMagnitudes<halfMinimum>},
    {"min{.NaN}.xorsign.abs.bfloat d, a, b",    lowerHalfMagnitudes<halfMinimum>},
    {"max{.ftz}{.NaN}.xorsign.abs.half d, a, b", lowerHalfMagnitudes<halfMaximum>},
    {"max{.NaN}.xorsign.abs.bfloat d, a, b",    lowerHalfMagnitudes<halfMaximum>},
    {"ex2.approx.half d, a",                    lowerHalves<halfPowerOfTwo>},
    {"ex2.approx.ftz.bfloat d, a",              lowerHalves<halfPowerOfTwo>},
    {"tanh.approx.half|bfloat d, a",            lowerHalves<halfTangent>},
};
// clang-format on

}  // namespace

const Family halfFamily = {"Half precision", halfRows, halfSets};

}  // namespace wc::isa
