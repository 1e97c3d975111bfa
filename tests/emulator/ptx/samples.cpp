#include "tests/emulator/ptx/samples.hpp"

#include <bit>

#include <fmt/format.h>

#include "base/errors.hpp"

namespace wc::test {
namespace {

std::string notationOf(const ptx::Module& module, const ptx::Function& function, const ptx::Operand& operand) {
  using Kind = ptx::Operand::Kind;
  std::string inner;
  for (const ptx::Operand& element : operand.elements) {
    inner += (inner.empty() ? "" : operand.kind == Kind::pair ? "|" : ",") + notationOf(module, function, element);
  }
  const std::string offset = operand.offset == 0 ? "" : fmt::format("{:+}", operand.offset);
  switch (operand.kind) {
    case Kind::reg:
      return (operand.negated ? "!" : "") + function.registers.at(operand.index).name + offset +
             (operand.name.empty() ? "" : "/" + operand.name);
    case Kind::special: return "special:" + operand.name;
    case Kind::integer: return fmt::format("#{}", static_cast<int64_t>(operand.bits));
    case Kind::float32: return fmt::format("f32:{:08x}", operand.bits);
    case Kind::float64: return fmt::format("f64:{}", std::bit_cast<double>(operand.bits));
    case Kind::variable: return "own:" + function.variables.at(operand.index).name + offset;
    case Kind::moduleVariable: return "module:" + module.variables.at(operand.index).name + offset;
    case Kind::function: return "function:" + module.functions.at(operand.index).name;
    case Kind::label: return fmt::format("label:{}", operand.index);
    case Kind::targets: return "<" + inner + ">";
    case Kind::address: return "[" + inner + offset + "]";
    case Kind::vector: return "{" + inner + "}";
    case Kind::list: return "(" + inner + ")";
    case Kind::pair: return inner;
    case Kind::sink: break;
  }
  return "_";
}

}  // namespace

ptx::Module parseAfterHeader(const std::string& text) {
  return ptx::parse({"test.ptx", ".version 8.0 .target sm_80 .address_size 64\n" + text});
}

std::string refusalOf(const std::string& text) {
  try {
    parseAfterHeader(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string listing(const ptx::Module& module, const ptx::Function& function) {
  std::string text;
  for (const ptx::Instruction& instruction : function.instructions) {
    if (!text.empty()) text += "; ";
    if (instruction.guard != ptx::none) {
      text += fmt::format("@{}{} ", instruction.guardNegated ? "!" : "", function.registers.at(instruction.guard).name);
    }
    text += instruction.opcode;
    for (const ptx::Operand& operand : instruction.operands) text += " " + notationOf(module, function, operand);
  }
  return text;
}

std::string repeated(const std::string& text, size_t count) {
  std::string result;
  for (size_t i = 0; i < count; ++i) result += text;
  return result;
}

}  // namespace wc::test
