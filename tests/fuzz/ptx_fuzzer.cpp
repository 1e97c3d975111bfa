// Any text is either refused with an InputError, or gives a module in which every index is valid.
#include <cstdint>
#include <cstdlib>

#include "base/errors.hpp"
#include "emulator/ptx/module.hpp"

namespace {

namespace ptx = wc::ptx;

void insist(bool condition) {
  if (!condition) std::abort();
}

bool isValidOrNone(uint32_t index, size_t size) { return index == ptx::none || index < size; }

void checkOperand(const ptx::Module& module, const ptx::Function& function, const ptx::Operand& operand) {
  using Kind = ptx::Operand::Kind;
  switch (operand.kind) {
    case Kind::reg: insist(operand.index < function.registers.size()); break;
    case Kind::variable: insist(operand.index < function.variables.size()); break;
    case Kind::moduleVariable: insist(operand.index < module.variables.size()); break;
    case Kind::function: insist(operand.index < module.functions.size()); break;
    case Kind::label: insist(operand.index <= function.instructions.size() && operand.name.empty()); break;
    case Kind::pair: insist(operand.elements.size() == 2); break;
    case Kind::address:
    case Kind::vector: insist(!operand.elements.empty()); break;
    default: break;
  }
  for (const ptx::Operand& element : operand.elements) checkOperand(module, function, element);
}

void checkFunction(const ptx::Module& module, const ptx::Function& function) {
  for (const uint32_t index : function.parameters) insist(index < function.variables.size());
  for (const uint32_t index : function.results) insist(index < function.variables.size());
  for (const ptx::Variable& variable : function.variables)
    insist(isValidOrNone(variable.reg, function.registers.size()));
  for (const ptx::Instruction& instruction : function.instructions) {
    insist(isValidOrNone(instruction.guard, function.registers.size()));
    insist(isValidOrNone(instruction.location, module.locations.size()));
    for (const ptx::Operand& operand : instruction.operands) checkOperand(module, function, operand);
  }
}

void checkModule(const ptx::Module& module) {
  for (size_t i = 0; i < module.locations.size(); ++i) {
    insist(module.locations[i].file < module.files.size() && isValidOrNone(module.locations[i].inlinedAt, i));
  }
  for (const ptx::Variable& variable : module.variables) {
    insist(variable.initial.size() <= variable.bytes);
    for (const ptx::Relocation& relocation : variable.relocations) {
      insist(relocation.offset + (relocation.byte ? 1 : 8) <= variable.bytes);
      insist(relocation.target < (relocation.isFunction ? module.functions.size() : module.variables.size()));
    }
  }
  for (const ptx::Function& function : module.functions) checkFunction(module, function);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    checkModule(ptx::parse({"fuzzed.ptx", std::string(data, data + size)}));
  } catch (const wc::InputError&) {
  }
  return 0;
}
