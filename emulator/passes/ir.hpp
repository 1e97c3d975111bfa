// The form that passes work on: a function as basic blocks of operations. print.hpp shows it.
//
// A pass may change operations freely. Counts come from `issued` and `executed`, and so stay those of the PTX.
#pragma once

#include <optional>
#include <vector>

#include "emulator/isa/effects.hpp"
#include "emulator/passes/dot_product.hpp"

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

  std::vector<DotProduct> dotProducts;  ///< In the order of `body`.
  /// If its backward edge is that of a loop that a count can end: the blocks in which the count moves on.
  std::vector<uint32_t> countingBlocks;

  template <class Action>
  const Action* exitAs() const {
    return exit ? std::get_if<Action>(&exit->action) : nullptr;
  }
};

struct Function {
  std::vector<isa::RegisterInfo> registers;  ///< Slots, once those are assigned.
  std::vector<BasicBlock> blocks;            ///< The first is a prologue that nothing branches to.
  std::vector<isa::Operation> invariants;    ///< They run once for many workgroups, in all lanes, before any block.
  const ptx::Function* syntax = nullptr;
  /// The toolkit's own, as -G leaves it. Its waits have branches for time limits that the caller may not have set.
  bool isToolkitCall = false;
};

template <class Block, class Visit>
void forEachOperation(Block& block, Visit&& visit) {
  for (auto& operation : block.body) visit(operation);
  if (block.exit) visit(*block.exit);
}

}  // namespace wc::passes
