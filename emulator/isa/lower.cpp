#include <set>
#include <utility>

#include "base/errors.hpp"
#include "emulator/isa/contraction.hpp"
#include "emulator/isa/decoder.hpp"
#include "emulator/isa/needs.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

void lowerInstruction(Builder& builder, const ptx::Instruction& instruction) {
  const Row& row = rowFor(instruction, builder.module().source);
  Decoder decoder(builder, instruction);
  // A guard on `bra` is that branch's own condition.
  const uint32_t skip = instruction.guard != none && decoder.name() != "bra" ? builder.newLabel() : none;
  if (skip != none) builder.emit(Branch{skip, instruction.guard, !instruction.guardNegated});
  row.lower(decoder);
  decoder.finish();
  if (skip != none) builder.emit(Label{skip});
}

/// The counts stay those of the PTX, in which nothing is fused.
void lowerFused(Builder& builder, std::span<const ptx::Instruction> replacements) {
  for (const ptx::Instruction& instruction : replacements) lowerInstruction(builder, instruction);
  Work& work = builder.work();
  work.flops -= std::exchange(work.fma, 0);
}

}  // namespace

LoweredFunction lower(const ptx::Module& module, const ptx::Function& function, const LoweringOptions& options) {
  const FusedFunction fused = options.fuse ? fuseProducts(function) : FusedFunction();
  Builder builder(module, options.fuse ? fused.function : function, options);
  for (uint32_t index = 0; index < function.instructions.size(); ++index) {
    builder.attributeTo(index);
    if (options.fuse && !fused.replacements[index].empty()) {
      lowerFused(builder, fused.replacements[index]);
    } else {
      lowerInstruction(builder, function.instructions[index]);
    }
  }
  return builder.finish();
}

std::vector<uint32_t> refusedInstructions(const ptx::Module& module, const ptx::Function& function) {
  const LoweringOptions options;
  Builder builder(module, function, options);
  std::vector<uint32_t> refused;
  for (uint32_t index = 0; index < function.instructions.size(); ++index) {
    try {
      builder.attributeTo(index);
      lowerInstruction(builder, function.instructions[index]);
    } catch (const InputError&) {
      refused.push_back(index);
    }
  }
  return refused;
}

/// A pointer may come from another kernel or from the host, so any address taken anywhere in the module counts.
std::vector<uint32_t> functionsWithAddressTaken(const ptx::Module& module) {
  std::set<uint32_t> functions;
  for (const ptx::Variable& variable : module.variables) {
    for (const ptx::Relocation& relocation : variable.relocations) {
      if (relocation.isFunction) functions.insert(relocation.target);
    }
  }
  for (const ptx::Function& function : module.functions) {
    for (const ptx::Instruction& instruction : function.instructions) {
      if (instruction.opcode.starts_with("call")) continue;
      for (const ptx::Operand& operand : instruction.operands) {
        if (operand.kind == ptx::Operand::Kind::function) functions.insert(operand.index);
      }
    }
  }
  std::erase_if(functions, [&](uint32_t index) { return module.functions[index].isKernel; });
  return {functions.begin(), functions.end()};
}

}  // namespace wc::isa
