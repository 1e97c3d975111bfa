#include "counts/machine/expansion.hpp"

namespace wc::counts {
namespace {

Expansion floatArithmetic(isa::Precision precision) {
  if (precision == isa::Precision::float64) return {.float64 = 1};
  return precision == isa::Precision::float32 ? Expansion{.float32 = 1} : Expansion{.float16 = 1};
}

/// Without .ftz, a subnormal operand is scaled up first and the result scaled back.
Expansion approximation(const isa::InstructionClass& what) {
  if (what.flushes || what.precision == isa::Precision::float16) return {.special = 1};
  return what.wide ? Expansion{.float64 = 5, .integer = 2, .special = 1, .other = 4, .parallel = 6}
                   : Expansion{.float32 = 2, .integer = 1, .special = 1};
}

}  // namespace

Expansion& Expansion::operator+=(const Expansion& more) {
  for (float Expansion::*member :
       {&Expansion::float32, &Expansion::float64, &Expansion::float16, &Expansion::integer, &Expansion::multiply,
        &Expansion::special, &Expansion::other, &Expansion::fma, &Expansion::parallel}) {
    this->*member += more.*member;
  }
  return *this;
}

Expansion expansionOf(const isa::InstructionClass& what) {
  using Kind = isa::InstructionClass::Kind;
  const float words = what.wide ? 2 : 1;
  switch (what.kind) {
    case Kind::copy:
    case Kind::floatSign:
    case Kind::hint: return {};
    case Kind::resize: return {.integer = what.wide && !what.isSigned ? 0.0F : 1.0F};
    case Kind::add:
    case Kind::subtract:
    case Kind::shiftLeft: return {.integer = words / 2, .other = words / 2};
    case Kind::multiply:
    case Kind::multiplyAdd:
      return what.wide ? Expansion{.multiply = 3, .other = 1, .parallel = 1} : Expansion{.multiply = 1};
    case Kind::multiplyWide: return {.multiply = 1};
    case Kind::multiplyHigh: return what.wide ? Expansion{.multiply = 4, .other = 3} : Expansion{.multiply = 1};
    case Kind::bitAnd:
    case Kind::bitOr:
    case Kind::logic:
    case Kind::select:
    case Kind::otherInteger: return {.integer = words, .parallel = words - 1};
    case Kind::predicateLogic:
    case Kind::quickConvert:
    case Kind::vote: return {.integer = 1};
    case Kind::compare: return what.wide && what.isFloat ? Expansion{.float64 = 1} : Expansion{.integer = words};
    case Kind::bitCount: return {.special = words, .other = words - 1};
    case Kind::integerDivide:
      if (what.wide) return {.integer = 30, .multiply = 25, .special = 3, .other = 15, .parallel = 30};
      return {.integer = what.isSigned ? 7.0F : 3.0F, .multiply = 2, .other = 3, .parallel = 2};
    case Kind::video: return {.integer = 5, .parallel = 2};
    case Kind::floatAdd:
    case Kind::floatSubtract:
    case Kind::floatMultiply:
    case Kind::floatFma: return floatArithmetic(what.precision);
    case Kind::floatExtreme: return what.wide ? Expansion{.float64 = 1, .integer = 3} : Expansion{.integer = 1};
    case Kind::floatDivide:
      if (what.wide) return {.float64 = 8, .integer = 3, .special = 1, .other = 5, .fma = 7, .parallel = 4};
      return {.float32 = 5, .special = 2, .other = 3, .fma = 5};
    case Kind::floatRoot:
      if (what.wide) return {.float64 = 8, .integer = 3, .special = 1, .other = 5, .fma = 5, .parallel = 4};
      return {.float32 = 4, .integer = 2, .special = 1, .other = 3, .fma = 2};
    case Kind::approximate: return approximation(what);
    case Kind::approximateAngle: return {.float32 = 1, .special = 1};
    case Kind::approximateDivide: return approximation(what) += {.float32 = 1};
    case Kind::convert: return {.special = 1};
    case Kind::parameter: return {.other = what.wide ? 1 : 0.5F};
    case Kind::memory:
    case Kind::shuffle:
    case Kind::barrier:
    case Kind::fence:
    case Kind::tensor:
    case Kind::branch:
    case Kind::call:
    case Kind::leave: break;
  }
  return {.other = 1};
}

Expansion reciprocalOfDivisor() { return {.integer = 2, .multiply = 2, .special = 3, .other = 3}; }

}  // namespace wc::counts
