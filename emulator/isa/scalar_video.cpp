// The scalar video instructions (manual, 9.7.18.1), which work on one byte, half-word or word of each operand.
//
// Only the forms that wrap around are here. With .sat, a scale, .min, .max or a part of the result, an H200 gives other
// values than the manual does.
#include <algorithm>
#include <cstdlib>
#include <functional>

#include "emulator/isa/decoder.hpp"
#include "emulator/isa/video.hpp"

namespace wc::isa {
namespace {

/// Bytes 0 to 3, the two half-words, and the whole word.
constexpr uint8_t firstHalfWord = 4, wholeWord = 6;

struct PartForm {
  uint32_t a : 3, b : 3, aIsSigned : 1, bIsSigned : 1;
  uint32_t negatesResult : 1, negatesAddend : 1, addsOne : 1;  ///< Of vmad.
};

int64_t partOf(uint32_t word, uint32_t part, bool isSignedPart) {
  const uint32_t bits = part == wholeWord ? 32 : part >= firstHalfWord ? 16 : 8;
  const uint64_t raised = uint64_t{word} >> (part == wholeWord ? 0 : part % firstHalfWord * bits) << (64 - bits);
  return isSignedPart ? int64_t(raised) >> (64 - bits) : int64_t(raised >> (64 - bits));
}

template <class Combine>
uint32_t onParts(uint32_t a, uint32_t b, uint32_t c, Mode mode) {
  const auto form = unpackMode<PartForm>(mode);
  const auto result = uint32_t(Combine()(partOf(a, form.a, form.aIsSigned), partOf(b, form.b, form.bIsSigned)));
  return (form.negatesResult != 0 ? 0 - result : result) + (form.negatesAddend != 0 ? 0 - c : c) + form.addsOne;
}

struct PartDistance {
  int64_t operator()(int64_t a, int64_t b) const { return std::abs(a - b); }
};

template <bool isLeast>
struct PartExtreme {
  int64_t operator()(int64_t a, int64_t b) const { return isLeast ? std::min(a, b) : std::max(a, b); }
};

template <bool isLeft, bool wraps>
struct PartShift {
  int64_t operator()(int64_t a, int64_t b) const {
    const int64_t count = wraps ? b & 31 : std::min<int64_t>(b, 32);
    return isLeft ? int64_t(uint64_t(a) << count) : a >> count;
  }
};

uint32_t partNamedBy(const Decoder& d, const Operand& operand) {
  if (operand.kind != Operand::Kind::reg || operand.name.empty()) return wholeWord;
  constexpr std::array<std::string_view, wholeWord> names = {"b0", "b1", "b2", "b3", "h0", "h1"};
  const auto part = uint32_t(std::ranges::find(names, operand.name) - names.begin());
  if (part == wholeWord) d.refuse(operand, "expected one of .b0 to .b3, .h0 and .h1");
  return part;
}

void emitOnParts(Decoder& d, const Meaning& what) {
  const bool multiplies = d.name() == "vmad";
  if (partNamedBy(d, d[0]) != wholeWord) d.refuse(d[0], "a part of the result is not emulated");
  if (!multiplies && d.has("add") != (d.operandCount() == 4)) d.refuse(".add and a fourth operand go together");
  const size_t typeOfA = d.name() == "vset" ? 0 : 1;
  PartForm form{partNamedBy(d, d[1]), partNamedBy(d, d[2]), isSigned(d.type(typeOfA)), isSigned(d.type(typeOfA + 1))};
  form.negatesResult = d[1].negated != d[2].negated;
  form.negatesAddend = multiplies && d[3].negated;
  form.addsOne = d.has("po");
  if (form.negatesResult + form.negatesAddend + form.addsOne > 1)
    d.refuse("only one of a negated product, a negated addend and .po may be given");

  std::array<Register, 3> sources{};
  for (size_t index = 0; index < sources.size(); ++index) {
    Operand operand = index + 1 < d.operandCount() ? d[index + 1] : Operand{.kind = Operand::Kind::integer};
    if (multiplies) operand.negated = false;
    sources[index] = d.source(operand, Type::u32);
  }
  d.compute(what, d.result(d[0], Type::u32), {sources[0], sources[1], sources[2]}, packMode(form));
}

template <class Combine>
void lowerOnParts(Decoder& d) {
  emitOnParts(d, meaning<onParts<Combine>>);
}

// clang-format off
constexpr Row scalarVideoRows[] = {
    {"vadd.word.word.word{.add} d, a, b{, c}",       lowerOnParts<std::plus<>>},
    {"vsub.word.word.word{.add} d, a, b{, c}",       lowerOnParts<std::minus<>>},
    {"vabsdiff.word.word.word{.add} d, a, b{, c}",   lowerOnParts<PartDistance>},
    {"vmin.word.word.word{.add} d, a, b{, c}",       lowerOnParts<PartExtreme<true>>},
    {"vmax.word.word.word{.add} d, a, b{, c}",       lowerOnParts<PartExtreme<false>>},
    {"vshl.word.word.u32.clamp{.add} d, a, b{, c}",  lowerOnParts<PartShift<true, false>>},
    {"vshl.word.word.u32.wrap{.add} d, a, b{, c}",   lowerOnParts<PartShift<true, true>>},
    {"vshr.word.word.u32.clamp{.add} d, a, b{, c}",  lowerOnParts<PartShift<false, false>>},
    {"vshr.word.word.u32.wrap{.add} d, a, b{, c}",   lowerOnParts<PartShift<false, true>>},
    {"vset.word.word.eq{.add} d, a, b{, c}",         lowerOnParts<std::equal_to<>>},
    {"vset.word.word.ne{.add} d, a, b{, c}",         lowerOnParts<std::not_equal_to<>>},
    {"vset.word.word.lt{.add} d, a, b{, c}",         lowerOnParts<std::less<>>},
    {"vset.word.word.le{.add} d, a, b{, c}",         lowerOnParts<std::less_equal<>>},
    {"vset.word.word.gt{.add} d, a, b{, c}",         lowerOnParts<std::greater<>>},
    {"vset.word.word.ge{.add} d, a, b{, c}",         lowerOnParts<std::greater_equal<>>},
    {"vmad.word.word.word{.po} d, a, b, c",          lowerOnParts<std::multiplies<uint64_t>>},
};
// clang-format on

constexpr ModifierSet scalarVideoSets[] = {{"word", "u32|s32"}};

}  // namespace

const Family scalarVideoFamily = {"Scalar video", scalarVideoRows, scalarVideoSets};

}  // namespace wc::isa
