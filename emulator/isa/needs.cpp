#include "emulator/isa/needs.hpp"

#include <algorithm>

namespace wc::isa {
namespace {

bool cameWithHopper(const ptx::Instruction& instruction) {
  constexpr std::string_view words[] = {"wgmma.", ".bulk",    "cluster", "tensormap",   "_tx",           "proxy.async",
                                        "elect.", "stmatrix", "mapa.",   "setmaxnreg.", "griddepcontrol"};
  const auto namesCluster = [](const ptx::Operand& operand) {
    return operand.kind == ptx::Operand::Kind::special && operand.name.find("cluster") != std::string::npos;
  };
  return std::ranges::any_of(instruction.operands, namesCluster) ||
         std::ranges::any_of(words,
                             [&](std::string_view word) { return instruction.opcode.find(word) != std::string::npos; });
}

}  // namespace

std::vector<const ptx::Function*> functionsReachedFrom(const ptx::Module& module, const ptx::Function& kernel) {
  std::vector<const ptx::Function*> reached = {&kernel};
  std::vector<bool> isReached(module.functions.size());
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const ptx::Instruction& instruction : reached[next]->instructions) {
      for (const ptx::Operand& operand : instruction.operands) {
        if (operand.kind != ptx::Operand::Kind::function || isReached[operand.index]) continue;
        isReached[operand.index] = true;
        if (!module.functions[operand.index].isKernel) reached.push_back(&module.functions[operand.index]);
      }
    }
  }
  return reached;
}

bool needsHopper(const ptx::Module& module, const ptx::Function& kernel) {
  return std::ranges::any_of(functionsReachedFrom(module, kernel), [](const ptx::Function* function) {
    return std::ranges::any_of(function->instructions, cameWithHopper);
  });
}

}  // namespace wc::isa
