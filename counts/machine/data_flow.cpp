#include "counts/machine/data_flow.hpp"

#include <algorithm>

namespace wc::counts {
namespace {

void addEffects(const isa::Operation& operation, DataFlow::Node& node) {
  const auto* transfer = std::get_if<isa::Transfer>(&operation.action);
  if (transfer != nullptr && (transfer->passesArgument || transfer->address.space == Space::param)) return;
  const isa::Effects own = isa::effectsOf(operation);
  isa::Effects& all = node.effects;
  if (own.reads || own.writes) node.transfer = all.reads || all.writes ? nullptr : transfer;
  if (!all.reads) all.reads = own.reads;
  if (!all.writes) all.writes = own.writes;
  all.order = std::max(all.order, own.order);
  all.observes |= own.observes;
  if (own.fences) {
    all.fences = true;
    all.scope = own.scope;
  }
  all.synchronizes |= own.synchronizes;
  const auto* fence = std::get_if<isa::Fence>(&operation.action);
  if (fence != nullptr && fence->kind == isa::Fence::Kind::asyncWait) node.copyWait = fence;
}

}  // namespace

uint32_t DataFlow::Node::registerAt(size_t operand) const {
  const bool isRegister =
      operand < syntax->operands.size() && syntax->operands[operand].kind == ptx::Operand::Kind::reg;
  return isRegister ? syntax->operands[operand].index : ptx::none;
}

bool DataFlow::Node::hasNumberAt(size_t operand) const {
  return operand < syntax->operands.size() && syntax->operands[operand].kind == ptx::Operand::Kind::integer;
}

DataFlow::DataFlow(const ptx::Function& function, std::span<const exec::InstructionInfo> instructions)
    : nodes(instructions.size()), registers(function.registers.size()) {
  for (size_t reg = 0; reg < registers.size(); ++reg) registers[reg].bytes = ptx::bytesOf(function.registers[reg].type);
  for (uint32_t index = 0; index < nodes.size(); ++index) {
    Node& node = nodes[index];
    node.syntax = instructions[index].syntax;
    node.what = isa::classOf(*node.syntax);
    // Lowering keeps the numbers of the PTX's registers, and puts its own after them.
    const auto note = [&](std::vector<uint32_t>& own, std::vector<uint32_t> Uses::*list) {
      return [&own, list, index, this](isa::Register reg) {
        if (reg >= registers.size() || std::ranges::count(own, reg) != 0) return;
        own.push_back(reg);
        (registers[reg].*list).push_back(index);
      };
    };
    for (const isa::Operation& operation : instructions[index].operations) {
      isa::forEachOperand(operation, note(node.reads, &Uses::readers), note(node.writes, &Uses::writers));
      addEffects(operation, node);
    }
    if (node.what.kind == ClassKind::branch && node.syntax->operands[0].kind == ptx::Operand::Kind::label) {
      node.target = node.syntax->operands[0].index;
      if (node.target < nodes.size()) ++nodes[node.target].entries;
    }
  }
}

uint32_t DataFlow::writerOf(uint32_t reg) const {
  return reg < registers.size() && registers[reg].writers.size() == 1 ? registers[reg].writers.front() : ptx::none;
}

std::span<const uint32_t> DataFlow::readersOf(uint32_t instruction) const {
  const std::vector<uint32_t>& results = nodes[instruction].writes;
  if (results.size() != 1 || writerOf(results.front()) != instruction) return {};
  return registers[results.front()].readers;
}

}  // namespace wc::counts
