// Tells a loop that looks at a flag while it counts or works towards an end from one that can only wait.
#pragma once

#include "emulator/passes/ir.hpp"

namespace wc::passes {

/// Fills in BasicBlock::countingBlocks. The blocks must have been laid out.
void findCountedLoops(Function& function);

}  // namespace wc::passes
