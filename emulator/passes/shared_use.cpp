#include "emulator/passes/shared_use.hpp"

#include <utility>

namespace wc::passes {
namespace {

SharedUse operator|(SharedUse a, SharedUse b) {
  return static_cast<SharedUse>(static_cast<uint8_t>(a) | static_cast<uint8_t>(b));
}

bool endsPhase(const BasicBlock& block) {
  const auto* barrier = block.exitAs<isa::Barrier>();
  return barrier != nullptr && barrier->threads == isa::none && barrier->kind != isa::Barrier::Kind::arrive;
}

SharedUse sharedUseOf(const isa::Operation& operation) {
  // A call may do anything, and lanes that wait at a lesser barrier may be let into the next phase by it.
  if (std::holds_alternative<isa::Call>(operation.action) || std::holds_alternative<isa::Barrier>(operation.action))
    return SharedUse::mixed;
  const isa::Effects effects = isa::effectsOf(operation);
  if (!effects.mayWrite(Space::shared)) return effects.mayRead(Space::shared) ? SharedUse::loads : SharedUse::none;
  return std::holds_alternative<isa::Atomic>(operation.action) ? SharedUse::atomics : SharedUse::mixed;
}

}  // namespace

std::vector<SharedUse> findSharedUse(const std::vector<BasicBlock>& blocks, size_t instructions) {
  std::vector<SharedUse> atEntry(blocks.size()), ofInstruction(instructions, SharedUse::mixed);
  for (size_t index = 0; index < blocks.size(); ++index) {
    const BasicBlock& block = blocks[index];
    for (const isa::Operation& operation : block.body) atEntry[index] = atEntry[index] | sharedUseOf(operation);
    if (block.exit && !endsPhase(block)) atEntry[index] = atEntry[index] | sharedUseOf(*block.exit);
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t index = blocks.size(); index-- > 0;) {
      for (const uint32_t successor : {blocks[index].next, blocks[index].taken}) {
        if (successor == isa::none || endsPhase(blocks[index])) continue;
        const SharedUse use = atEntry[index] | atEntry[successor];
        changed |= std::exchange(atEntry[index], use) != use;
      }
    }
  }
  // A pass may have put one barrier in several blocks.
  std::vector<bool> wasMet(instructions);
  for (const BasicBlock& block : blocks) {
    if (!endsPhase(block) || block.exit->instruction >= instructions) continue;
    SharedUse& use = ofInstruction[block.exit->instruction];
    use = (wasMet[block.exit->instruction] ? use : SharedUse::none) | atEntry[block.next];
    wasMet[block.exit->instruction] = true;
  }
  return ofInstruction;
}

}  // namespace wc::passes
