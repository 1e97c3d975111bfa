#include "emulator/isa/compare.hpp"

#include "emulator/isa/convert.hpp"
#include "emulator/isa/decoder.hpp"
#include "emulator/isa/floating.hpp"
#include "emulator/isa/logic.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

template <class T>
const Meaning& integerTest(const Decoder& d) {
  if (d.has("eq")) return meaning<equal<std::make_unsigned_t<T>>>;
  if (d.has("ne")) return meaning<notEqual<std::make_unsigned_t<T>>>;
  return d.which({"lt", "gt", "lo", "hi"}) ? meaning<less<T>> : meaning<lessOrEqual<T>>;
}

template <class T>
const Meaning& floatTest(const Decoder& d) {
  if (d.has("eq")) return meaning<equal<T>>;
  if (d.has("ne")) return meaning<lessOrGreater<T>>;
  if (d.has("equ")) return meaning<equalOrUnordered<T>>;
  if (d.has("neu")) return meaning<notEqual<T>>;
  if (d.has("num")) return meaning<ordered<T>>;
  if (d.has("nan")) return meaning<unordered<T>>;
  if (d.which({"lt", "gt"})) return meaning<less<T>>;
  if (d.which({"le", "ge"})) return meaning<lessOrEqual<T>>;
  return d.which({"ltu", "gtu"}) ? meaning<lessOrUnordered<T>> : meaning<lessEqualOrUnordered<T>>;
}

const Meaning& testFor(const Decoder& d, Type type) {
  if (isFloating(type)) return type == Type::f64 ? floatTest<double>(d) : floatTest<float>(d);
  switch (ptx::bytesOf(type)) {
    case 2: return isSigned(type) ? integerTest<int16_t>(d) : integerTest<uint16_t>(d);
    case 4: return isSigned(type) ? integerTest<int32_t>(d) : integerTest<uint32_t>(d);
    default: return isSigned(type) ? integerTest<int64_t>(d) : integerTest<uint64_t>(d);
  }
}

/// The operands of set or setp, read once, and the comparison of one element of them.
class Comparison {
 public:
  Comparison(Decoder& d, Type type)
      : d_(d),
        type_(type),
        a_(d.source(d[1], type)),
        b_(d.source(d[2], type)),
        c_(d.operandCount() > 3 ? d.source(d[3], Type::pred) : none) {
    if (d.which({"gt", "ge", "hi", "hs", "gtu", "geu"})) std::swap(a_, b_);
  }

  bool combines() const { return c_ != none; }

  void test(Register result, uint32_t element = 0) {
    d_.compute(testFor(d_, type_), result, {comparable(a_, element), comparable(b_, element)});
  }

  Register tested(uint32_t element = 0) {
    const Register result = d_.temporary(Type::pred);
    test(result, element);
    return result;
  }

  Register combined(Register outcome) {
    if (!combines()) return outcome;
    return d_.evaluate(d_.has("and")  ? meaning<bitAnd<bool>>
                       : d_.has("or") ? meaning<bitOr<bool>>
                                      : meaning<bitXor<bool>>,
                       {outcome, c_});
  }

 private:
  Register comparable(Register value, uint32_t element) {
    if (element == 1) value = d_.evaluate(meaning<shiftRight<uint32_t>>, {value, d_.constant(Type::u32, 16)});
    if (type_ == Type::f16 || type_ == Type::f16x2) {
      return d_.evaluate(d_.has("ftz") ? meaning<fromHalfFlushing> : meaning<fromHalf>, {value});
    }
    if (type_ == Type::bf16 || type_ == Type::bf16x2) return d_.evaluate(meaning<fromBfloat>, {value});
    return type_ == Type::f32 && d_.has("ftz") ? d_.evaluate(meaning<flush<float>>, {value}) : value;
  }

  Decoder& d_;
  Type type_;
  Register a_, b_, c_;
};

void lowerSetPredicate(Decoder& d) {
  Comparison comparison(d, d.type());
  const auto [p, q] = d.resultPair(d[0], Type::pred, Type::pred);
  if (isPacked(d.type()) && q == none) d.refuse(d[0], "expected two results, p|q");
  if ((d.type() == Type::f16 || d.type() == Type::bf16) && q != none) d.refuse(d[0], "expected one result");
  if (q == none && !comparison.combines()) return comparison.test(p);

  const Register outcome = comparison.tested(), first = comparison.combined(outcome);
  if (q != none) {
    const Register other = isPacked(d.type()) ? comparison.tested(1) : d.evaluate(meaning<bitNot<bool>>, {outcome});
    d.move(q, comparison.combined(other));
  }
  d.move(p, first);
}

void lowerSet(Decoder& d) {
  const Type to = d.type(0), from = d.type(1);
  Comparison comparison(d, from);
  const uint32_t one = to == Type::f32                          ? toBits(1.0F)
                       : to == Type::bf16 || to == Type::bf16x2 ? toBfloat(1)
                                                                : toHalf(1);
  const uint32_t truth = isFloating(to) ? one : ~0U;
  const auto answer = [&](Register result, uint32_t element) {
    const Register outcome = comparison.combined(comparison.tested(element));
    d.compute(meaning<select<uint32_t>>, result, {d.constant(Type::b32, truth), d.constant(Type::b32, 0), outcome});
    return result;
  };
  if (isPacked(from)) {
    d.compute(meaning<join<uint16_t>>, d.result(d[0], to),
              {answer(d.temporary(Type::b16), 0), answer(d.temporary(Type::b16), 1)});
  } else {
    answer(d.result(d[0], to), 0);
  }
}

void emitSelection(Decoder& d, Register condition) {
  const Type type = d.type();
  d.compute(widthOf(type) == Width::bits64 ? meaning<select<uint64_t>> : meaning<select<uint32_t>>,
            d.result(d[0], type), {d.source(d[1], type), d.source(d[2], type), condition});
}

void lowerSelect(Decoder& d) { emitSelection(d, d.source(d[3], Type::pred)); }

void lowerSelectBySign(Decoder& d) {
  const Type type = d.type(1);
  Register c = d.source(d[3], type);
  if (d.has("ftz")) c = d.evaluate(meaning<flush<float>>, {c});
  emitSelection(d, d.evaluate(forType<lessOrEqual<int32_t>, lessOrEqual<float>>(type), {d.constant(type, 0), c}));
}

constexpr ModifierSet compareSets[] = {
    {"order", "eq|ne|lt|le|gt|ge"},
    {"unsignedOrder", "eq|ne|lt|le|gt|ge|lo|ls|hi|hs"},
    {"floatOrder", "eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan"},
    {"BoolOp", "and|or|xor"},
    {"signed", "s16|s32|s64"},
    {"unsigned", "u16|u32|u64"},
    {"dtype", "u32|s32|f32|f16"},
};

// clang-format off
constexpr Row compareRows[] = {
    {"setp.eq|ne.bits p[|q], a, b",                                    lowerSetPredicate},
    {"setp.order.signed p[|q], a, b",                                  lowerSetPredicate},
    {"setp.unsignedOrder.unsigned p[|q], a, b",                        lowerSetPredicate},
    {"setp.floatOrder{.ftz}.f16|f16x2|f32 p[|q], a, b",                lowerSetPredicate},
    {"setp.floatOrder.bf16|bf16x2|f64 p[|q], a, b",                    lowerSetPredicate},
    {"setp.eq|ne.BoolOp.bits p[|q], a, b, {!}c",                       lowerSetPredicate},
    {"setp.order.BoolOp.signed p[|q], a, b, {!}c",                     lowerSetPredicate},
    {"setp.unsignedOrder.BoolOp.unsigned p[|q], a, b, {!}c",           lowerSetPredicate},
    {"setp.floatOrder.BoolOp{.ftz}.f16|f16x2|f32 p[|q], a, b, {!}c",   lowerSetPredicate},
    {"setp.floatOrder.BoolOp.bf16|bf16x2|f64 p[|q], a, b, {!}c",       lowerSetPredicate},
    {"set.eq|ne.dtype.bits d, a, b",                                   lowerSet},
    {"set.order.dtype.signed d, a, b",                                 lowerSet},
    {"set.unsignedOrder.dtype.unsigned d, a, b",                       lowerSet},
    {"set.floatOrder{.ftz}.dtype.f32 d, a, b",                         lowerSet},
    {"set.floatOrder.dtype.f64 d, a, b",                               lowerSet},
    {"set.floatOrder{.ftz}.u16|s16|u32|s32|f16.f16 d, a, b",           lowerSet},
    {"set.floatOrder{.ftz}.u32|s32|f16x2.f16x2 d, a, b",               lowerSet},
    {"set.eq|ne.bf16.bits d, a, b",                                     lowerSet},
    {"set.order.bf16.int d, a, b",                                      lowerSet},
    {"set.floatOrder.bf16.f16|f32|f64 d, a, b",                         lowerSet},
    {"set.floatOrder.u16|s16|u32|s32.bf16 d, a, b",                     lowerSet},
    {"set.floatOrder.u32|s32|bf16x2.bf16x2 d, a, b",                    lowerSet},
    {"set.eq|ne.BoolOp.dtype.bits d, a, b, {!}c",                      lowerSet},
    {"set.order.BoolOp.dtype.signed d, a, b, {!}c",                    lowerSet},
    {"set.unsignedOrder.BoolOp.dtype.unsigned d, a, b, {!}c",          lowerSet},
    {"set.floatOrder.BoolOp{.ftz}.dtype.f32 d, a, b, {!}c",            lowerSet},
    {"set.floatOrder.BoolOp.dtype.f64 d, a, b, {!}c",                  lowerSet},
    {"set.floatOrder.BoolOp{.ftz}.u16|s16|u32|s32|f16.f16 d, a, b, {!}c", lowerSet},
    {"set.floatOrder.BoolOp{.ftz}.u32|s32|f16x2.f16x2 d, a, b, {!}c",  lowerSet},
    {"set.eq|ne.BoolOp.bf16.bits d, a, b, {!}c",                        lowerSet},
    {"set.order.BoolOp.bf16.int d, a, b, {!}c",                         lowerSet},
    {"set.floatOrder.BoolOp.bf16.f16|f32|f64 d, a, b, {!}c",            lowerSet},
    {"set.floatOrder.BoolOp.u16|s16|u32|s32.bf16 d, a, b, {!}c",        lowerSet},
    {"set.floatOrder.BoolOp.u32|s32|bf16x2.bf16x2 d, a, b, {!}c",       lowerSet},
    {"selp.bits|int|float d, a, b, {!}c",                              lowerSelect},
    {"slct.bits|int|float.s32 d, a, b, c",                             lowerSelectBySign},
    {"slct{.ftz}.bits|int|float.f32 d, a, b, c",                       lowerSelectBySign},
};
// clang-format on

}  // namespace

const Family compareFamily = {"Comparison and selection", compareRows, compareSets};

}  // namespace wc::isa
