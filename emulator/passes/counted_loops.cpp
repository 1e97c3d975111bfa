#include "emulator/passes/counted_loops.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "emulator/isa/integer.hpp"

namespace wc::passes {
namespace {

using Definitions = std::multimap<isa::Register, const isa::Compute*>;

/// The computations that these registers' values pass through.
std::set<const isa::Compute*> slice(const Definitions& definitions, std::vector<isa::Register> pending) {
  std::set<const isa::Compute*> found;
  while (!pending.empty()) {
    const auto [first, end] = definitions.equal_range(pending.back());
    pending.pop_back();
    for (auto entry = first; entry != end; ++entry) {
      if (found.insert(entry->second).second)
        pending.insert(pending.end(), entry->second->sources.begin(), entry->second->sources.end());
    }
  }
  return found;
}

bool isSum(const isa::Compute& compute) {
  using namespace isa;
  constexpr std::array sums = {scalar<add<uint32_t>>, scalar<add<uint64_t>>, scalar<subtract<uint32_t>>,
                               scalar<subtract<uint64_t>>};
  return std::find(sums.begin(), sums.end(), compute.function) != sums.end();
}

/// Whether some way out of the loop depends on a sum that feeds itself.
bool isCounted(const std::vector<BasicBlock>& blocks, uint32_t header, uint32_t latch) {
  Definitions definitions;
  std::vector<isa::Register> conditions;
  for (uint32_t index = header; index <= latch; ++index) {
    const BasicBlock& block = blocks[index];
    for (const isa::Operation& operation : block.body) {
      if (const auto* compute = std::get_if<isa::Compute>(&operation.action))
        definitions.emplace(compute->result, compute);
    }
    const auto leaves = [&](uint32_t to) { return to < header || to > latch; };
    if (block.taken != isa::none && (leaves(block.taken) || leaves(block.next)))
      conditions.push_back(block.exitAs<isa::Branch>()->condition);
  }
  const std::set<const isa::Compute*> deciding = slice(definitions, conditions);
  return std::any_of(deciding.begin(), deciding.end(), [&](const isa::Compute* compute) {
    return isSum(*compute) && slice(definitions, {compute->sources[0], compute->sources[1]}).contains(compute);
  });
}

bool mayPoll(const BasicBlock& block) {
  return block.exitAs<isa::Call>() != nullptr ||
         std::any_of(block.body.begin(), block.body.end(), [](const isa::Operation& operation) {
           const isa::Effects effects = effectsOf(operation);
           return effects.observes && effects.order != isa::Order::weak;
         });
}

}  // namespace

void findCountedLoops(Function& function) {
  std::vector<BasicBlock>& blocks = function.blocks;
  if (std::none_of(blocks.begin(), blocks.end(), mayPoll)) return;
  // Going backward meets outer loops first. A counted loop inside one that only waits is a part of that wait.
  uint32_t waitBegins = isa::none;
  for (uint32_t latch = blocks.size(); latch-- > 0;) {
    const uint32_t header = std::min(blocks[latch].next, blocks[latch].taken);
    if (header > latch || latch >= waitBegins) continue;
    blocks[latch].closesCountedLoop = isCounted(blocks, header, latch);
    if (!blocks[latch].closesCountedLoop) waitBegins = header;
  }
}

}  // namespace wc::passes
