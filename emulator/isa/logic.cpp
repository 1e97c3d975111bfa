#include "emulator/isa/logic.hpp"

#include "emulator/isa/compare.hpp"
#include "emulator/isa/decoder.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

template <class T>
T isZeroAsNumber(T a) {
  return a == 0 ? 1 : 0;
}

void lowerLookUp(Decoder& d) { d.apply(meaning<lookUpBits>, Mode(d.literal(d[4], 255))); }

void lowerLookUpAndTest(Decoder& d) {
  const Register a = d.source(d[1], Type::b32), b = d.source(d[2], Type::b32), c = d.source(d[3], Type::b32);
  const Register q = d.source(d[5], Type::pred);
  const auto [bits, p] = d.resultPair(d[0], Type::b32, Type::pred);
  if (p == none) d.refuse(d[0], "expected two results, d|p");
  d.compute(meaning<lookUpBits>, bits, {a, b, c}, Mode(d.literal(d[4], 255)));
  const Register any = d.evaluate(meaning<notEqual<uint32_t>>, {bits, d.constant(Type::b32, 0)});
  d.compute(d.has("and") ? meaning<bitAnd<bool>> : meaning<bitOr<bool>>, p, {any, q});
}

// clang-format off
constexpr Row logicRows[] = {
    {"and.bits d, a, b", byWidth<bitAnd<uint32_t>, bitAnd<uint64_t>>},
    {"or.bits d, a, b",  byWidth<bitOr<uint32_t>, bitOr<uint64_t>>},
    {"xor.bits d, a, b", byWidth<bitXor<uint32_t>, bitXor<uint64_t>>},
    {"not.bits d, a",    byWidth<bitNot<uint32_t>, bitNot<uint64_t>>},
    {"and.pred d, a, b", byType<bitAnd<bool>>},
    {"or.pred d, a, b",  byType<bitOr<bool>>},
    {"xor.pred d, a, b", byType<bitXor<bool>>},
    {"not.pred d, a",    byType<bitNot<bool>>},
    {"cnot.bits d, a",   byType<isZeroAsNumber<uint16_t>, isZeroAsNumber<uint32_t>, isZeroAsNumber<uint64_t>>},
    {"shl.bits d, a, b", byType<shiftLeft<uint16_t>, shiftLeft<uint32_t>, shiftLeft<uint64_t>>},
    {"shr.bits|int d, a, b", byType<shiftRight<uint16_t>, shiftRight<uint32_t>, shiftRight<uint64_t>,
                                    shiftRight<int16_t>, shiftRight<int32_t>, shiftRight<int64_t>>},
    {"lop3.b32 d, a, b, c, immLut",             lowerLookUp},
    {"lop3.and|or.b32 d|p, a, b, c, immLut, q", lowerLookUpAndTest},
};
// clang-format on

}  // namespace

const Family logicFamily = {"Logic and shifts", logicRows};

}  // namespace wc::isa
