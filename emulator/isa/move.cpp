// mov, and conversions between a space's own addresses and generic ones.
#include "emulator/isa/compare.hpp"
#include "emulator/isa/convert.hpp"
#include "emulator/isa/decoder.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

/// A register's worth of bits, or for .b128 two.
using Words = std::vector<Register>;

Words wholeOf(Decoder& d, const Operand& operand, Type type, bool isResult) {
  if (type != Type::b128) return {isResult ? d.result(operand, type) : d.source(operand, type)};
  const auto [lower, upper] = d.halves(operand);
  return {lower, upper};
}

Type elementTypeOf(const Decoder& d, const Operand& vector) {
  const size_t count = vector.elements.size(), bytes = ptx::bytesOf(d.type());
  if (d.type() > Type::b128 || d.type() == Type::pred || (count != 2 && count != 4) || count > bytes) {
    d.refuse(vector, "only a bit-size type can be packed or unpacked, in 2 or 4 parts");
  }
  return bitsOfSize(uint32_t(bytes / count));
}

void emitPack(Decoder& d) {
  const Type element = elementTypeOf(d, d[1]);
  Words parts = d.sources(d[1], d[1].elements.size(), element);
  const Words whole = wholeOf(d, d[0], d.type(), true);
  if (parts.size() == whole.size()) {
    for (size_t i = 0; i < whole.size(); ++i) d.move(whole[i], parts[i]);
  }
  for (uint32_t bytes = ptx::bytesOf(element); parts.size() > whole.size(); bytes *= 2) {
    const Meaning& joining = forType<join<uint8_t>, join<uint16_t>, join<uint32_t>>(bitsOfSize(bytes));
    Words joined = whole;
    if (parts.size() > 2 * whole.size()) joined = {d.temporary(joining.result), d.temporary(joining.result)};
    for (size_t i = 0; i < joined.size(); ++i) d.compute(joining, joined[i], {parts[2 * i], parts[2 * i + 1]});
    parts = joined;
  }
}

void emitUnpack(Decoder& d) {
  const Type element = elementTypeOf(d, d[0]);
  const Words whole = wholeOf(d, d[1], d.type(), false);
  const Words parts = d.results(d[0], d[0].elements.size(), element);
  const uint32_t bits = 8 * ptx::bytesOf(element);
  for (uint32_t i = 0; i < parts.size(); ++i) {
    Register word = whole[i * bits / 64];
    if (widthOf(d.type()) != widthOf(element)) {
      word = d.evaluate(i * bits % 64 < 32 ? meaning<convert<uint32_t, uint64_t>> : meaning<upperWord>, {word});
    }
    if (i * bits % 32 == 0) {
      d.move(parts[i], word);
    } else {
      d.compute(meaning<shiftRight<uint32_t>>, parts[i], {word, d.constant(Type::u32, i * bits % 32)});
    }
  }
}

void lowerMove(Decoder& d) {
  if (d[0].kind == Operand::Kind::vector && d[0].elements.size() > 1) return emitUnpack(d);
  if (d[1].kind == Operand::Kind::vector && d[1].elements.size() > 1) return emitPack(d);
  const Words from = wholeOf(d, d.elements(d[1], 1)[0], d.type(), false);
  const Words to = wholeOf(d, d.elements(d[0], 1)[0], d.type(), true);
  for (size_t i = 0; i < to.size(); ++i) d.move(to[i], from[i]);
}

void lowerVectorMove(Decoder& d) {
  const size_t count = d.has("v2") ? 2 : 4;
  Operand vector = d[1];
  if (vector.kind == Operand::Kind::special && count == 4) {
    vector.kind = Operand::Kind::vector;
    for (const char* component : {".x", ".y", ".z", ".w"}) vector.elements.emplace_back(d[1]).name += component;
  }
  // Through temporaries, since the two vectors may share registers.
  Words values = d.sources(vector, count, d.type());
  for (Register& value : values) {
    const Register held = d.temporary(d.type());
    d.move(held, std::exchange(value, held));
  }
  const Words results = d.results(d[0], count, d.type());
  for (size_t i = 0; i < count; ++i) d.move(results[i], values[i]);
}

void lowerConvertAddress(Decoder& d) {
  const Space space = d.space();
  if (d.variable(d[1]) != nullptr && (d.has("to") || d.spaceOf(d[1]) != space)) {
    d.refuse(d[1], d.variable(d[1])->name + " does not lie in the space that is converted from");
  }
  const Register address = d.source(d[1], Type::u64), result = d.result(d[0], Type::u64);
  if (space == Space::global) return d.move(result, address);
  d.compute(d.has("to") ? meaning<subtract<uint64_t>> : meaning<add<uint64_t>>, result,
            {address, d.constant(Type::u64, windowOf(space))});
}

/// The Mode is the Space. A kernel's parameters count as global too (manual, 9.7.9.19).
bool liesInSpace(uint64_t address, Mode space) {
  const auto within = [&](Space window) { return address >> 32 == windowOf(window) >> 32; };
  if (Space(space) != Space::global) return within(Space(space));
  return !within(Space::shared) && !within(Space::local) && !within(Space::constant);
}

bool liesInOwnBlock(uint64_t address) { return (address & ~uint64_t{ownBlockMask}) == windowOf(Space::shared); }

void lowerIsSpace(Decoder& d) {
  const Register address = d.registerBytes(d[1]) == 4
                               ? d.evaluate(meaning<convert<uint64_t, uint32_t>>, {d.source(d[1], Type::u32)})
                               : d.source(d[1], Type::u64);
  if (d.which({"shared", "shared::cta"}) && d.builder().module().target >= 90) {
    return d.compute(meaning<liesInOwnBlock>, d.result(d[0], Type::pred), {address});
  }
  d.compute(meaning<liesInSpace>, d.result(d[0], Type::pred), {address}, Mode(d.space()));
}

constexpr ModifierSet moveSets[] = {
    {"space", "const|global|local|shared|shared::cta|shared::cluster|param|param::entry"}};

// clang-format off
constexpr Row moveRows[] = {
    {"mov.pred|bits|b128|int|float d, a", lowerMove},
    {"mov.v2|v4.bits|int|float d, a",     lowerVectorMove},
    {"cvta{.to}.space.u64 p, a",          lowerConvertAddress},
    {"isspacep.space p, a",               lowerIsSpace},
};
// clang-format on

}  // namespace

const Family moveFamily = {"Moves and addresses", moveRows, moveSets};

}  // namespace wc::isa
