// The decoder's modifiers and operations. Its operands are in operands.cpp.
#include "emulator/isa/decoder.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "emulator/isa/floating.hpp"
#include "emulator/isa/logic.hpp"

namespace wc::isa {
namespace {

std::optional<Space> spaceNamed(std::string_view modifier) {
  const std::string_view name = modifier.substr(0, modifier.find("::"));
  if (name == "global") return Space::global;
  if (name == "shared") return Space::shared;
  if (name == "local") return Space::local;
  if (name == "const") return Space::constant;
  if (name == "param") return Space::param;
  return std::nullopt;
}

}  // namespace

Decoder::Decoder(Builder& builder, const ptx::Instruction& instruction)
    : builder_(builder), instruction_(instruction), opcode_(instruction.opcode) {}

bool Decoder::has(std::string_view modifier) const {
  return std::find(opcode_.modifiers.begin(), opcode_.modifiers.end(), modifier) != opcode_.modifiers.end();
}

std::optional<uint32_t> Decoder::which(std::initializer_list<std::string_view> choices) const {
  uint32_t place = 0;
  for (const std::string_view choice : choices) {
    if (has(choice)) return place;
    ++place;
  }
  return std::nullopt;
}

Type Decoder::type(size_t index) const {
  for (const std::string_view modifier : opcode_.modifiers) {
    const std::optional<Type> named = ptx::typeNamed(modifier);
    if (named && index-- == 0) return *named;
  }
  refuse("a type is missing");
}

Space Decoder::space(size_t index) const {
  for (const std::string_view modifier : opcode_.modifiers) {
    const std::optional<Space> named = spaceNamed(modifier);
    if (named && index-- == 0) return *named;
  }
  return Space::generic;
}

Order Decoder::order(Order otherwise) const {
  const auto place = which({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc"});
  return place ? Order(*place) : otherwise;
}

Scope Decoder::scope(Scope otherwise) const {
  const auto place = which({"cta", "gpu", "sys", "cluster"});
  return place ? Scope(*place) : otherwise;
}

Rounding Decoder::rounding() const {
  return Rounding(which({"rn", "rz", "rm", "rp", "rna", "rni", "rzi", "rmi", "rpi"}).value_or(0) % 5);
}

void Decoder::compute(const Meaning& what, Register result, std::initializer_list<Register> sources, Mode mode) {
  Compute operation{.function = what.function, .result = result, .mode = mode};
  std::copy_n(sources.begin(), std::min(sources.size(), what.sourceCount), operation.sources.begin());
  emit(operation);
}

Register Decoder::evaluate(const Meaning& what, std::initializer_list<Register> sources, Mode mode) {
  const Register value = temporary(what.result);
  compute(what, value, sources, mode);
  return value;
}

void Decoder::apply(const Meaning& what, Mode mode) {
  Compute operation{.function = what.function, .result = result((*this)[0], what.result), .mode = mode};
  for (size_t i = 0; i < what.sourceCount; ++i) operation.sources[i] = source((*this)[i + 1], what.sources[i]);
  emit(operation);
}

void Decoder::applyAs(Type type, const Meaning& what, Mode mode) {
  apply({what.function, type, {type, type, type, type}, what.sourceCount}, mode);
}

void Decoder::applyFloat(const Meaning& what, bool flushes, Mode mode) {
  Compute last{.function = what.function, .mode = mode};
  for (size_t i = 0; i < what.sourceCount; ++i) {
    last.sources[i] = source((*this)[i + 1], what.sources[i]);
    if (flushes) last.sources[i] = evaluate(meaning<flush<float>>, {last.sources[i]});
  }
  const auto then = [&](Scalar step) {
    last.result = temporary(what.result);
    emit(last);
    last = {step, none, {last.result, none, none, none}};
  };
  if (flushes) then(scalar<flush<float>>);
  if (has("sat")) then(scalar<saturate<float>>);
  last.result = result((*this)[0], what.result);
  emit(last);
}

void Decoder::move(Register result, Register source) {
  constexpr Scalar copies[] = {scalar<copy<bool>>, scalar<copy<uint32_t>>, scalar<copy<uint64_t>>};
  emit(Compute{copies[size_t(builder_.info(result).width)], result, {source, none, none, none}});
}

void Decoder::finish() {
  for (const Compute& extension : extensions_) emit(extension);
  extensions_.clear();
}

void Decoder::refuse(std::string_view problem) const {
  ptx::refuse(builder_.module().source, instruction_.position, fmt::format("{}: {}", instruction_.opcode, problem));
}

void Decoder::refuse(const Operand& operand, std::string_view problem) const {
  ptx::refuse(builder_.module().source, operand.position.line != 0 ? operand.position : instruction_.position,
              fmt::format("{}: {}", instruction_.opcode, problem));
}

const Meaning& forType(Type type, std::initializer_list<const Meaning*> choices) {
  for (const Meaning* choice : choices) {
    if (choice->sources[0] == type) return *choice;
  }
  for (const Meaning* choice : choices) {
    if (isUnsigned(choice->sources[0]) && ptx::bytesOf(choice->sources[0]) == ptx::bytesOf(type)) return *choice;
  }
  throw std::logic_error(fmt::format("a row has no meaning for its type .{}", ptx::nameOf(type)));
}

}  // namespace wc::isa
