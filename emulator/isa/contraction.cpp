#include "emulator/isa/contraction.hpp"

#include <algorithm>
#include <map>

#include "emulator/isa/instruction_class.hpp"

namespace wc::isa {
namespace {

using ptx::Operand;

void countMentions(const Operand& operand, std::vector<uint32_t>& mentions) {
  if (operand.kind == Operand::Kind::reg) ++mentions[operand.index];
  for (const Operand& element : operand.elements) countMentions(element, mentions);
}

/// ".ftz.f32" of "mul.ftz.f32".
std::string modifiersOf(const ptx::Instruction& instruction) {
  return instruction.opcode.substr(instruction.opcode.find('.'));
}

}  // namespace

std::vector<Contraction> findContractions(const ptx::Function& function) {
  const std::vector<ptx::Instruction>& code = function.instructions;
  std::vector<uint32_t> mentions(function.registers.size());
  std::map<uint32_t, std::vector<Contraction>> usesOfProduct;  // By its register.
  std::map<uint32_t, uint32_t> multiplyOf;
  for (uint32_t index = 0; index < code.size(); ++index) {
    const ptx::Instruction& instruction = code[index];
    for (const Operand& operand : instruction.operands) countMentions(operand, mentions);
    if (instruction.operands.size() != 3) continue;
    const InstructionClass what = classOf(instruction);
    if (!what.contracts) continue;
    if (what.kind == InstructionClass::Kind::floatMultiply) {
      const Operand& product = instruction.operands[0];
      if (product.kind == Operand::Kind::reg && instruction.guard == ptx::none) multiplyOf[product.index] = index;
      continue;
    }
    for (const uint32_t place : {1, 2}) {
      const Operand& term = instruction.operands[place];
      const auto multiply = term.kind == Operand::Kind::reg ? multiplyOf.find(term.index) : multiplyOf.end();
      if (multiply == multiplyOf.end() || modifiersOf(code[multiply->second]) != modifiersOf(instruction)) continue;
      usesOfProduct[term.index].push_back({multiply->second, index, place});
    }
  }

  std::vector<Contraction> found;
  for (const auto& [product, uses] : usesOfProduct) {
    if (mentions[product] == 1 + uses.size()) found.insert(found.end(), uses.begin(), uses.end());
  }
  std::ranges::sort(found, {}, [](const Contraction& each) { return std::pair(each.sum, each.operand); });
  const auto isSameSum = [](const Contraction& a, const Contraction& b) { return a.sum == b.sum; };
  found.erase(std::unique(found.begin(), found.end(), isSameSum), found.end());
  return found;
}

FusedFunction fuseProducts(const ptx::Function& function) {
  FusedFunction fused{function};
  fused.replacements.resize(function.instructions.size());
  std::map<uint32_t, std::array<Operand, 2>> factorsOf;
  for (const Contraction& each : findContractions(function)) {
    const ptx::Instruction &multiply = function.instructions[each.multiply], &sum = function.instructions[each.sum];
    const ptx::Register product = function.registers[multiply.operands[0].index];
    const auto spare = [&] {
      fused.function.registers.push_back(product);
      return Operand{.kind = Operand::Kind::reg, .index = static_cast<uint32_t>(fused.function.registers.size() - 1)};
    };
    const auto add = [&](uint32_t index, const std::string& name, std::vector<Operand> operands) {
      ptx::Instruction& made = fused.replacements[index].emplace_back(function.instructions[index]);
      made.opcode = name;
      made.operands = std::move(operands);
    };

    // The factors are set aside, since their registers may change before the sum.
    const auto [entry, isNew] = factorsOf.try_emplace(each.multiply);
    std::array<Operand, 2>& factors = entry->second;
    if (isNew) {
      factors = {spare(), spare()};
      const std::string copy = "mov.b" + std::to_string(8 * ptx::bytesOf(product.type));
      for (const uint32_t side : {0, 1}) add(each.multiply, copy, {factors[side], multiply.operands[1 + side]});
      fused.replacements[each.multiply].push_back(multiply);
    }
    Operand factor = factors[0], term = sum.operands[3 - each.operand];
    if (classOf(sum).kind == InstructionClass::Kind::floatSubtract) {
      Operand& negated = each.operand == 1 ? term : factor;
      const Operand result = spare();
      add(each.sum, "neg" + modifiersOf(sum), {result, negated});
      negated = result;
    }
    add(each.sum, "fma.rn" + modifiersOf(sum), {sum.operands[0], factor, factors[1], term});
  }
  return fused;
}

}  // namespace wc::isa
