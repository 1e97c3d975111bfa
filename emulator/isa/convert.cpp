// cvt. A conversion is a short chain of plain steps, such as widen, flush, round and truncate.
#include "emulator/isa/convert.hpp"

#include "emulator/isa/decoder.hpp"
#include "emulator/isa/floating.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

/// Passes one value through steps. Each is held back until the next is known, so that the last writes the result.
class Steps {
 public:
  Steps(Decoder& d, const Operand& operand, Type type) : d_(d), value_(d.source(operand, type, Fit::orWider)) {}

  void then(const Meaning& step, Mode mode = {}, Register second = none) {
    if (step_ != nullptr) value_ = d_.evaluate(*step_, {value_, second_}, mode_);
    step_ = &step;
    mode_ = mode;
    second_ = second;
  }

  Register into(Register result) {
    if (step_ == nullptr) d_.move(result, value_);
    if (step_ != nullptr) d_.compute(*step_, result, {value_, second_}, mode_);
    return result;
  }

  void finish() { into(d_.result(d_[0], d_.type(0), Fit::orWider)); }

 private:
  Decoder& d_;
  Register value_, second_ = none;
  const Meaning* step_ = nullptr;
  Mode mode_{};
};

template <class To>
const Meaning& fromNarrowInteger(Type type) {
  return forType<convert<To, uint8_t>, convert<To, int8_t>, convert<To, uint16_t>, convert<To, int16_t>>(type);
}

/// Brings an integer of 8 or 16 bits to 32, and returns the type that it then has.
Type widenToWord(Steps& steps, Type type) {
  if (ptx::bytesOf(type) >= 4) return type;
  steps.then(fromNarrowInteger<uint32_t>(type));
  return isSigned(type) ? Type::s32 : Type::u32;
}

uint64_t largestOf(Type type) { return ~uint64_t{0} >> (64 - 8 * ptx::bytesOf(type) + (isSigned(type) ? 1 : 0)); }

void clampInteger(Decoder& d, Steps& steps, Type to, Type from) {
  const bool cutsAbove = largestOf(from) > largestOf(to), cutsBelow = isSigned(from) && (cutsAbove || !isSigned(to));
  if (!cutsAbove && !cutsBelow) d.refuse(".sat is not allowed where every value fits");
  const Type word = widenToWord(steps, from);
  if (cutsAbove) {
    steps.then(forType<minimum<uint32_t>, minimum<int32_t>, minimum<uint64_t>, minimum<int64_t>>(word), {},
               d.constant(word, largestOf(to)));
  }
  if (cutsBelow) {
    steps.then(forType<maximum<int32_t>, maximum<int64_t>>(word), {},
               d.constant(word, isSigned(to) ? ~largestOf(to) : 0));
  }
}

void lowerIntegerToInteger(Decoder& d) {
  const Type to = d.type(0), from = d.type(1);
  const uint32_t toBytes = ptx::bytesOf(to), fromBytes = ptx::bytesOf(from);
  Steps steps(d, d[1], from);
  if (d.has("sat")) clampInteger(d, steps, to, from);
  if (fromBytes == 8 && toBytes < 8) steps.then(meaning<convert<uint32_t, uint64_t>>);
  if (fromBytes < toBytes) {
    steps.then(toBytes < 8     ? fromNarrowInteger<uint32_t>(from)
               : fromBytes < 4 ? fromNarrowInteger<uint64_t>(from)
                               : forType<convert<uint64_t, uint32_t>, convert<uint64_t, int32_t>>(from));
  }
  if (toBytes < 4 && isUnsigned(to) && d.registerBytes(d[0]) > toBytes) steps.then(fromNarrowInteger<uint32_t>(to));
  steps.finish();
}

/// Starts from a float operand, with halves widened and subnormals flushed. Leaves f64 as it is, and f32 otherwise.
Steps fromFloat(Decoder& d, const Operand& operand) {
  const Type from = d.type(1);
  Steps steps(d, operand, from);
  if (from == Type::f16) steps.then(meaning<fromHalf>);
  if (from == Type::bf16) steps.then(meaning<fromBfloat>);
  // Whatever the manual says, a GPU flushes nothing on the way to f16.
  if ((from == Type::f32 || from == Type::bf16) && d.has("ftz") && d.type(0) != Type::f16)
    steps.then(meaning<flush<float>>);
  return steps;
}

template <class T>
const Meaning& toIntegral(Rounding rounding) {
  if (rounding == Rounding::down) return meaning<roundDown<T>>;
  if (rounding == Rounding::up) return meaning<roundUp<T>>;
  return rounding == Rounding::towardZero ? meaning<roundTowardZero<T>> : meaning<roundToEven<T>>;
}

template <class From>
void truncateTo(Type to, Steps& steps, Rounding rounding) {
  static constexpr Meaning truncations[] = {meaning<truncate<uint8_t, From>>,  meaning<truncate<uint16_t, From>>,
                                            meaning<truncate<uint32_t, From>>, meaning<truncate<uint64_t, From>>,
                                            meaning<truncate<int8_t, From>>,   meaning<truncate<int16_t, From>>,
                                            meaning<truncate<int32_t, From>>,  meaning<truncate<int64_t, From>>};
  if (rounding != Rounding::towardZero) steps.then(toIntegral<From>(rounding));
  steps.then(truncations[size_t(to) - size_t(Type::u8)]);
}

void lowerFloatToInteger(Decoder& d) {
  Steps steps = fromFloat(d, d[1]);
  (d.type(1) == Type::f64 ? truncateTo<double> : truncateTo<float>)(d.type(0), steps, d.rounding());
  steps.finish();
}

struct Narrowing {
  Type to;
  Rounding rounding;
  bool relu = false, finite = false;
};

constexpr FloatFormat formatOf(Type type) {
  if (type == Type::f16 || type == Type::f16x2) return halfFormat;
  if (type == Type::bf16 || type == Type::bf16x2) return bfloatFormat;
  return type == Type::tf32 ? tf32Format : singleFormat;
}

template <class From>
uint32_t narrowFloat(From a, Mode mode) {
  const auto how = unpackMode<Narrowing>(mode);
  const FloatFormat format = formatOf(how.to);
  uint32_t bits = encodeFloat(how.relu && a <= 0 ? 0 : a, format, how.rounding);
  if (how.finite && (bits & ~format.signBit()) == format.infinity()) --bits;
  return how.to == Type::tf32 ? bits << 13 : bits;
}

uint32_t toSingleFlushing(double a, Mode rounding) { return encodeFlushing(a, singleFormat, Rounding(rounding)); }

/// Takes a value held as `held`, which is f32 or f64, to the instruction's type, with all its modifiers.
void toFloat(const Decoder& d, Steps& steps, Type held) {
  const Narrowing how = {d.type(0), d.rounding(), d.has("relu"), d.has("satfinite")};
  const bool plain = how.rounding == Rounding::nearestEven && !how.relu && !how.finite && how.to != Type::tf32;
  if (d.has("sat")) steps.then(forType<saturate<float>, saturate<double>>(held));
  if (how.to == held) return;
  if (how.to == Type::f64) return steps.then(meaning<convert<double, float>>);

  if (how.to == Type::f32 && d.has("ftz")) {
    steps.then(meaning<toSingleFlushing>, Mode(how.rounding));
  } else if (plain && how.to == Type::f32) {
    steps.then(meaning<convert<float, double>>);
  } else if (how.to == Type::tf32 && how.rounding != Rounding::towardZero && !how.relu && !how.finite) {
    steps.then(how.rounding == Rounding::nearestAway ? meaning<singleToTf32<Rounding::nearestAway>>
                                                     : meaning<singleToTf32<Rounding::nearestEven>>);
  } else if (plain && held == Type::f32) {
    steps.then(formatOf(how.to).exponentBits == 5 ? meaning<singleToHalf> : meaning<singleToBfloat>);
  } else {
    steps.then(forType<narrowFloat<float>, narrowFloat<double>>(held), packMode(how));
  }
}

void lowerFloatToFloat(Decoder& d) {
  const Type held = d.type(1) == Type::f64 ? Type::f64 : Type::f32;
  Steps steps = fromFloat(d, d[1]);
  if (d.which({"rni", "rzi", "rmi", "rpi"})) {
    steps.then(held == Type::f64 ? toIntegral<double>(d.rounding()) : toIntegral<float>(d.rounding()));
  }
  toFloat(d, steps, held);
  steps.finish();
}

void lowerFloatsToPair(Decoder& d) {
  const auto narrowed = [&](const Operand& operand) {
    Steps steps = fromFloat(d, operand);
    toFloat(d, steps, Type::f32);
    return steps.into(d.temporary(Type::b16));
  };
  d.compute(meaning<join<uint16_t>>, d.result(d[0], d.type(0)), {narrowed(d[2]), narrowed(d[1])});
}

/// An integer rounded to the precision of a float type, so that the double holds it exactly.
template <class T>
double roundInteger(T a, Mode mode) {
  const auto how = unpackMode<Narrowing>(mode);
  const bool negative = a < T{1} && a != 0;
  const uint64_t magnitude = negative ? 0 - uint64_t(a) : uint64_t(a);
  const int precision = how.to == Type::f64 ? 53 : formatOf(how.to).fractionBits + 1;
  const int excess = int(std::bit_width(magnitude)) - precision;
  if (excess <= 0) return double(a);
  const double rounded = std::ldexp(double(shiftRounding(magnitude, excess, negative, how.rounding)), excess);
  return negative ? -rounded : rounded;
}

template <class To>
const Meaning& nearestFloat(Type from) {
  return forType<convert<To, uint32_t>, convert<To, int32_t>, convert<To, uint64_t>, convert<To, int64_t>>(from);
}

void lowerIntegerToFloat(Decoder& d) {
  const Type to = d.type(0);
  Steps steps(d, d[1], d.type(1));
  const Type from = widenToWord(steps, d.type(1));
  if (d.rounding() == Rounding::nearestEven && ptx::bytesOf(to) > 2) {
    steps.then(to == Type::f64 ? nearestFloat<double>(from) : nearestFloat<float>(from));
    toFloat(d, steps, to);
  } else if (d.rounding() == Rounding::nearestEven && (to == Type::f16 || ptx::bytesOf(d.type(1)) < 4)) {
    // A float holds such an integer exactly, or else both overflow a half.
    steps.then(nearestFloat<float>(from));
    toFloat(d, steps, Type::f32);
  } else {
    steps.then(
        forType<roundInteger<uint32_t>, roundInteger<int32_t>, roundInteger<uint64_t>, roundInteger<int64_t>>(from),
        packMode(Narrowing{to, d.rounding()}));
    toFloat(d, steps, Type::f64);
  }
  steps.finish();
}

/// The Mode is the field type's place in the list of lowerPack.
uint32_t packSaturating(int32_t upper, int32_t lower, uint32_t rest, Mode field) {
  const uint32_t bits = 2U << uint32_t(field) / 2, mask = (1U << bits) - 1;
  const int32_t least = uint32_t(field) % 2 == 1 ? -(1 << (bits - 1)) : 0;
  const auto fit = [&](int32_t value) { return uint32_t(std::clamp(value, least, least + int32_t(mask))) & mask; };
  return shiftLeft(rest, 2 * bits) | fit(upper) << bits | fit(lower);
}

void lowerPack(Decoder& d) {
  const Register rest = d.operandCount() > 3 ? d.source(d[3], Type::b32) : d.constant(Type::b32, 0);
  d.compute(meaning<packSaturating>, d.result(d[0], Type::u32),
            {d.source(d[1], Type::s32), d.source(d[2], Type::s32), rest},
            Mode{d.which({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"}).value_or(0)});
}

constexpr ModifierSet convertSets[] = {{"integer", "u8|u16|u32|u64|s8|s16|s32|s64"}, {"irnd", "rni|rzi|rmi|rpi"}};

// clang-format off
constexpr Row convertRows[] = {
    {"cvt{.sat}.integer.integer d, a",                        lowerIntegerToInteger},
    {"cvt.irnd{.ftz}{.sat}.integer.f32 d, a",                 lowerFloatToInteger},
    {"cvt.irnd{.sat}.integer.f16|f64 d, a",                   lowerFloatToInteger},
    {"cvt.irnd.u16|u32|u64|s16|s32|s64.bf16 d, a",             lowerFloatToInteger},
    {"cvt.rnd{.ftz}{.sat}.f32.integer d, a",                  lowerIntegerToFloat},
    {"cvt.rnd{.sat}.f16|f64.integer d, a",                    lowerIntegerToFloat},
    {"cvt.rnd.bf16.u16|u32|u64|s16|s32|s64 d, a",              lowerIntegerToFloat},
    {"cvt{.irnd}{.sat}.f16.f16 d, a",                         lowerFloatToFloat},
    {"cvt{.irnd}{.ftz}{.sat}.f32.f32 d, a",                   lowerFloatToFloat},
    {"cvt{.irnd}{.sat}.f64.f64 d, a",                         lowerFloatToFloat},
    {"cvt{.ftz}{.sat}.f32.f16 d, a",                          lowerFloatToFloat},
    {"cvt{.ftz}.f32.bf16 d, a",                               lowerFloatToFloat},
    {"cvt{.sat}.f64.f16 d, a",                                lowerFloatToFloat},
    {"cvt{.ftz}{.sat}.f64.f32 d, a",                          lowerFloatToFloat},
    {"cvt.rnd{.ftz}{.sat}.f16.f32 d, a",                      lowerFloatToFloat},
    {"cvt.rnd{.sat}.f16.f64 d, a",                            lowerFloatToFloat},
    {"cvt.rnd{.ftz}{.sat}.f32.f64 d, a",                      lowerFloatToFloat},
    {"cvt.rnd{.ftz}.bf16.f32 d, a",                           lowerFloatToFloat},
    {"cvt{.irnd}.bf16.bf16 d, a",                              lowerFloatToFloat},
    {"cvt{.rnd}.bf16.f16 d, a",                                lowerFloatToFloat},
    {"cvt{.rnd}.f16.bf16 d, a",                                lowerFloatToFloat},
    {"cvt.rnd.bf16.f64 d, a",                                  lowerFloatToFloat},
    {"cvt.f64.bf16 d, a",                                      lowerFloatToFloat},
    {"cvt.rn|rz{.relu}{.satfinite}.f16|bf16.f32 d, a",        lowerFloatToFloat},
    {"cvt.rn|rz{.relu}{.satfinite}.f16x2|bf16x2.f32 d, a, b", lowerFloatsToPair},
    {"cvt.rna{.satfinite}.tf32.f32 d, a",                     lowerFloatToFloat},
    {"cvt.rn|rz{.relu}.tf32.f32 d, a",                         lowerFloatToFloat},
    {"cvt.pack.sat.u16|s16.s32 d, a, b",                      lowerPack},
    {"cvt.pack.sat.u2|s2|u4|s4|u8|s8.s32.b32 d, a, b, c",     lowerPack},
};
// clang-format on

}  // namespace

const Family convertFamily = {"Conversion", convertRows, convertSets};

}  // namespace wc::isa
