// A function's operations as basic blocks, in the order that makes divergent lanes rejoin.
//
// The executor always runs the strand at the lowest block. So blocks are in topological order with each loop
// contiguous, and a loop has one backward edge, from its last block: lanes that `continue` or leave early then wait
// for the others, as the source suggests.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/passes/ir.hpp"

namespace wc::passes {

Function splitIntoBlocks(const isa::LoweredFunction& function);
/// Drops the blocks that cannot be reached.
void layOutBlocks(Function& function);

std::vector<std::vector<uint32_t>> predecessorsOf(const std::vector<BasicBlock>& blocks);

}  // namespace wc::passes
