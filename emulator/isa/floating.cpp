#include "emulator/isa/floating.hpp"

#include "emulator/isa/decoder.hpp"
#include "emulator/isa/logic.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

struct Direction {
  Rounding rounding;
  bool flushes;
  uint16_t unused = 0;
};

float roundToSingle(double exact, Mode mode) {
  const auto how = unpackMode<Direction>(mode);
  return fromBits<float>((how.flushes ? encodeFlushing : encodeFloat)(exact, singleFormat, how.rounding));
}

// f32 arithmetic in any Direction. A product of floats is exact as a double. A quotient or root is either a tie or a
// float, or else further from one than a double can err, so it too may be rounded twice.
float fusedMultiplyAddDirected(float a, float b, float c, Mode mode) {
  return roundToSingle(sumFor(unpackMode<Direction>(mode).rounding, double{a} * double{b}, c), mode);
}
float addDirected(float a, float b, Mode mode) { return fusedMultiplyAddDirected(a, 1, b, mode); }
float subtractDirected(float a, float b, Mode mode) { return addDirected(a, -b, mode); }
float multiplyDirected(float a, float b, Mode mode) { return roundToSingle(double{a} * b, mode); }
float divideDirected(float a, float b, Mode mode) { return roundToSingle(double{a} / b, mode); }
float reciprocalDirected(float a, Mode mode) { return divideDirected(1, a, mode); }
float squareRootDirected(float a, Mode mode) { return roundToSingle(std::sqrt(double{a}), mode); }

template <auto nearest, class... Doubles>
constexpr Meaning directedDouble(double (* /*nearest*/)(Doubles...)) {
  constexpr double (*directed)(Doubles..., Mode) = withCpuRounding<nearest, Doubles...>;
  return meaning<directed>;
}

/// An operation that IEEE 754 defines, in each of its forms.
struct Arithmetic {
  Meaning nearest32, directed32, nearest64, directed64;
  const Meaning* flushing = nullptr;  ///< .rn.ftz.f32 as one function.
  Work work;
};

template <auto nearest32, auto directed32, auto nearest64>
constexpr Arithmetic arithmetic(const Meaning* flushing, Work work = {}) {
  return {meaning<nearest32>, meaning<directed32>,
          meaning<nearest64>, directedDouble<nearest64>(nearest64),
          flushing,           work};
}

constexpr auto addition = arithmetic<floatAdd<float>, addDirected, floatAdd<double>>(&meaning<addFlushing>, {0, 1});
constexpr auto subtraction =
    arithmetic<floatSubtract<float>, subtractDirected, floatSubtract<double>>(&meaning<subtractFlushing>, {0, 1});
constexpr auto multiplication =
    arithmetic<floatMultiply<float>, multiplyDirected, floatMultiply<double>>(&meaning<multiplyFlushing>, {0, 1});
constexpr auto fusion = arithmetic<fusedMultiplyAdd<float>, fusedMultiplyAddDirected, fusedMultiplyAdd<double>>(
    &meaning<fusedMultiplyAddFlushing>, {1, 2});
constexpr auto division = arithmetic<floatDivide<float>, divideDirected, floatDivide<double>>(&meaning<divideFlushing>);
constexpr auto inversion =
    arithmetic<reciprocal<float>, reciprocalDirected, reciprocal<double>>(&meaning<invertFlushing>);
constexpr auto rooting =
    arithmetic<squareRoot<float>, squareRootDirected, squareRoot<double>>(&meaning<squareRootFlushing>);

const Meaning& formOf(const Arithmetic& operation, Decoder& d) {
  const Rounding rounding = d.rounding();
  if (d.type() == Type::f64) return rounding == Rounding::nearestEven ? operation.nearest64 : operation.directed64;
  if (&operation == &fusion && rounding == Rounding::down && !d.has("ftz")) return meaning<fusedMultiplyAddDown>;
  if (&operation == &addition && rounding == Rounding::towardZero && !d.has("ftz")) return meaning<addTowardZero>;
  if (rounding != Rounding::nearestEven) return operation.directed32;
  if (&operation == &fusion && d.builder().options().roundFmaTwice) return meaning<multiplyThenAdd>;
  return d.has("ftz") ? *operation.flushing : operation.nearest32;
}

template <const Arithmetic& operation>
void lowerArithmetic(Decoder& d) {
  const Meaning& form = formOf(operation, d);
  Mode mode{};
  if (&form == &operation.directed32) mode = packMode(Direction{d.rounding(), d.has("ftz")});
  if (&form == &operation.directed64) mode = Mode(d.rounding());
  d.applyFloat(form, d.has("ftz") && &form != operation.flushing, mode);
  d.work() = operation.work;
}

template <auto ignoringNan>
float keepingNan(float a, float b) {
  return std::isunordered(a, b) ? fromBits<float>(singleFormat.canonicalNan()) : ignoringNan(a, b);
}

/// .xorsign.abs
template <auto extremum>
float ofMagnitudes(float a, float b) {
  return std::copysign(extremum(std::fabs(a), std::fabs(b)), std::signbit(a) != std::signbit(b) ? -1.0F : 1.0F);
}

template <auto extremum>
void lowerExtremeMagnitude(Decoder& d) {
  d.applyFloat(d.has("NaN") ? meaning<ofMagnitudes<keepingNan<extremum>>> : meaning<ofMagnitudes<extremum>>,
               d.has("ftz"));
}

template <auto single, auto wide>
void lowerExtremum(Decoder& d) {
  d.applyFloat(d.has("NaN") ? meaning<keepingNan<single>> : forType<single, wide>(d.type()), d.has("ftz"));
}

/// neg and abs touch only the sign bit.
void lowerSignChange(Decoder& d) {
  const Type type = d.type();
  Register a = d.source(d[1], type);
  if (d.has("ftz")) a = d.evaluate(meaning<flush<float>>, {a});
  const uint64_t sign = uint64_t{1} << (8 * ptx::bytesOf(type) - 1);
  const bool negates = d.name() == "neg";
  d.compute(
      negates ? forType<bitXor<uint32_t>, bitXor<uint64_t>>(type) : forType<bitAnd<uint32_t>, bitAnd<uint64_t>>(type),
      d.result(d[0], type), {a, d.constant(type, negates ? sign : ~sign)});
}

/// The Mode is the property's place in testp's row. PTX counts zero as normal.
template <class T>
bool hasProperty(T a, Mode property) {
  const bool subnormal = std::fpclassify(a) == FP_SUBNORMAL;
  const bool answers[] = {
      std::isfinite(a), std::isinf(a), !std::isnan(a), std::isnan(a), std::isfinite(a) && !subnormal, subnormal};
  return answers[size_t(property)];
}

void lowerTestProperty(Decoder& d) {
  const auto property = d.which({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  d.apply(forType<hasProperty<float>, hasProperty<double>>(d.type()), Mode{property.value_or(0)});
}

// clang-format off
constexpr Row floatingRows[] = {
    {"add{.rnd}{.ftz}{.sat}.f32 d, a, b",  lowerArithmetic<addition>},
    {"add{.rnd}.f64 d, a, b",              lowerArithmetic<addition>},
    {"sub{.rnd}{.ftz}{.sat}.f32 d, a, b",  lowerArithmetic<subtraction>},
    {"sub{.rnd}.f64 d, a, b",              lowerArithmetic<subtraction>},
    {"mul{.rnd}{.ftz}{.sat}.f32 d, a, b",  lowerArithmetic<multiplication>},
    {"mul{.rnd}.f64 d, a, b",              lowerArithmetic<multiplication>},
    {"fma.rnd{.ftz}{.sat}.f32 d, a, b, c", lowerArithmetic<fusion>},
    {"fma.rnd.f64 d, a, b, c",             lowerArithmetic<fusion>},
    {"mad.rnd{.ftz}{.sat}.f32 d, a, b, c", lowerArithmetic<fusion>},
    {"mad.rnd.f64 d, a, b, c",             lowerArithmetic<fusion>},
    {"div.rnd{.ftz}.f32 d, a, b",          lowerArithmetic<division>},
    {"div.rnd.f64 d, a, b",                lowerArithmetic<division>},
    {"rcp.rnd{.ftz}.f32 d, a",             lowerArithmetic<inversion>},
    {"rcp.rnd.f64 d, a",                   lowerArithmetic<inversion>},
    {"sqrt.rnd{.ftz}.f32 d, a",            lowerArithmetic<rooting>},
    {"sqrt.rnd.f64 d, a",                  lowerArithmetic<rooting>},
    {"abs{.ftz}.f32 d, a",                 lowerSignChange},
    {"abs.f64 d, a",                       lowerSignChange},
    {"neg{.ftz}.f32 d, a",                 lowerSignChange},
    {"neg.f64 d, a",                       lowerSignChange},
    {"min{.ftz}{.NaN}.f32 d, a, b",        lowerExtremum<floatMinimum<float>, floatMinimum<double>>},
    {"min.f64 d, a, b",                    lowerExtremum<floatMinimum<float>, floatMinimum<double>>},
    {"max{.ftz}{.NaN}.f32 d, a, b",        lowerExtremum<floatMaximum<float>, floatMaximum<double>>},
    {"max.f64 d, a, b",                    lowerExtremum<floatMaximum<float>, floatMaximum<double>>},
    {"min{.ftz}{.NaN}.xorsign.abs.f32 d, a, b", lowerExtremeMagnitude<floatMinimum<float>>},
    {"max{.ftz}{.NaN}.xorsign.abs.f32 d, a, b", lowerExtremeMagnitude<floatMaximum<float>>},
    {"copysign.float d, a, b",             byType<copySign<float>, copySign<double>>},
    {"testp.finite|infinite|number|notanumber|normal|subnormal.float p, a", lowerTestProperty},
};
// clang-format on

}  // namespace

const Family floatingFamily = {"Floating-point arithmetic", floatingRows};

}  // namespace wc::isa
