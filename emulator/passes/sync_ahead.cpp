#include "emulator/passes/sync_ahead.hpp"

#include <algorithm>

namespace wc::passes {

SyncAhead syncOf(const isa::Operation& operation) {
  if (const auto* barrier = std::get_if<isa::Barrier>(&operation.action)) {
    return barrier->threads != isa::none ? SyncAhead::any : SyncAhead::none;
  }
  const isa::Effects effects = effectsOf(operation);
  if (std::holds_alternative<isa::Collective>(operation.action))
    return effects.synchronizes ? SyncAhead::warp : SyncAhead::none;
  return effects.order >= isa::Order::release ? SyncAhead::any : SyncAhead::none;
}

std::vector<SyncAhead> findSyncAhead(const std::vector<BasicBlock>& blocks, size_t instructions) {
  std::vector<SyncAhead> ofInstruction(instructions), atEntry(blocks.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t index = blocks.size(); index-- > 0;) {
      const BasicBlock& block = blocks[index];
      SyncAhead ahead = block.exit ? syncOf(*block.exit) : SyncAhead::none;
      for (const uint32_t successor : {block.next, block.taken}) {
        if (successor != isa::none && block.exitAs<isa::Barrier>() == nullptr)
          ahead = std::max(ahead, atEntry[successor]);
      }
      for (auto operation = block.body.rbegin(); operation != block.body.rend(); ++operation) {
        ahead = std::max(ahead, syncOf(*operation));
        if (operation->instruction < instructions)
          ofInstruction[operation->instruction] = std::max(ofInstruction[operation->instruction], ahead);
      }
      changed |= std::exchange(atEntry[index], ahead) != ahead;
    }
  }
  return ofInstruction;
}

}  // namespace wc::passes
