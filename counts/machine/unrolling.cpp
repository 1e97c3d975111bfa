#include "counts/machine/unrolling.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

namespace wc::counts {
namespace {

constexpr float unrolledTurns = 4;
constexpr uint32_t longestBody = 26;
/// Within its 32 registers, ptxas keeps about so many words of loads under way.
constexpr float wordsUnderWay = 12;

/// Adds a number to its own register.
bool isCounter(const DataFlow::Node& node) {
  return node.what.kind == ClassKind::add && node.hasNumberAt(2) && node.registerAt(0) == node.registerAt(1);
}

bool isGlobalLoad(const DataFlow::Node& node) {
  return node.transfer != nullptr && node.effects.mayRead(Space::global);
}

/// A loop that nvcc has left to count by ones is one that it was told not to unroll, or the rest of an unrolled one.
bool countsInStrides(std::span<const DataFlow::Node> body, const DataFlow::Node& test) {
  return std::ranges::any_of(body, [&](const DataFlow::Node& node) {
    return isCounter(node) && node.registerAt(0) == test.registerAt(1) &&
           std::abs(static_cast<int32_t>(node.syntax->operands[2].bits)) >= unrolledTurns;
  });
}

/// 1 if a load must wait for a store, or for what an earlier one brings.
float overlapOfLoads(std::span<const DataFlow::Node> body) {
  const bool stores =
      std::ranges::any_of(body, [](const DataFlow::Node& node) { return node.effects.mayWrite(Space::global); });
  std::set<uint32_t> loaded;
  float words = 0;
  for (const bool isSecondTurn : {false, true}) {
    for (const DataFlow::Node& node : body) {
      const bool usesLoad = std::ranges::any_of(node.reads, [&](uint32_t reg) { return loaded.contains(reg); });
      if (usesLoad || isGlobalLoad(node)) loaded.insert(node.writes.begin(), node.writes.end());
      if (!isGlobalLoad(node) || !isSecondTurn) continue;
      if (usesLoad || (stores && node.transfer->cache != isa::CacheOperator::readOnly)) return 1;
      words += std::max(1.0F, static_cast<float>(node.transfer->elements * node.transfer->elementBytes) / 4);
    }
  }
  return std::clamp(wordsUnderWay / std::max(1.0F, words), 1.0F, unrolledTurns);
}

}  // namespace

void unrollLoops(const DataFlow& flow, std::span<MachineInstruction> code) {
  for (uint32_t branch = 0; branch < code.size(); ++branch) {
    const uint32_t head = flow.nodes[branch].target, test = flow.writerOf(flow.nodes[branch].syntax->guard);
    if (head >= branch || branch - head >= longestBody || test == ptx::none) continue;
    const auto body = std::span(flow.nodes).subspan(head, branch - head);
    if (std::ranges::any_of(code.subspan(head + 1, branch - head), &MachineInstruction::startsRegion) ||
        !countsInStrides(body, flow.nodes[test]))
      continue;
    const float overlap = overlapOfLoads(body);
    for (uint32_t index = head; index <= branch; ++index) {
      MachineInstruction& made = code[index];
      if (isGlobalLoad(flow.nodes[index])) made.turnsAtOnce = overlap;
      if (index != branch && index != test && !isCounter(flow.nodes[index])) continue;
      made.code = {.other = made.code.instructions() / unrolledTurns};
      made.turnsAtOnce = unrolledTurns;
    }
  }
}

}  // namespace wc::counts
