// A function's operations as basic blocks, in the order that makes divergent lanes rejoin.
//
// The executor always runs the strand at the lowest block. So blocks are in topological order with each loop
// contiguous, and a loop has one backward edge, from its last block: lanes that `continue` or leave early then wait
// for the others, as the source suggests.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "emulator/isa/operation.hpp"

namespace wc::passes {

struct BasicBlock {
  std::vector<isa::Operation> body;
  /// A Branch, Barrier, Collective, Call or Leave: whatever can split a strand or make it wait.
  std::optional<isa::Operation> exit;
  uint32_t next = isa::none;
  uint32_t taken = isa::none;  ///< Of a conditional branch.

  std::vector<uint32_t> issued, executed;  ///< The instructions that count as such when this block runs.
  std::vector<uint32_t> liveIn;            ///< Slots that a strand parked before this block still needs.
  std::vector<uint32_t> liveAtExit;        ///< Likewise for one that waits in `exit`.

  /// Where `body` loads two words that only the f32 multiply-add after them reads, as its two factors.
  std::vector<uint32_t> loadedProducts;

  template <class Action>
  const Action* exitAs() const {
    return exit ? std::get_if<Action>(&exit->action) : nullptr;
  }
};

/// Block 0 is an empty prologue that nothing branches to. Unreachable blocks are dropped.
std::vector<BasicBlock> buildBlocks(const isa::LoweredFunction& function);

std::vector<std::vector<uint32_t>> predecessorsOf(const std::vector<BasicBlock>& blocks);

}  // namespace wc::passes
