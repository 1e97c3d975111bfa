// Finds the instructions that start work in the background or wait for it.
#pragma once

#include <span>

#include "counts/machine/machine_code.hpp"

namespace wc::counts {

/// Sets each instruction's Asynchrony. All three are of one function, and `code` has its regions.
void findAsynchrony(const DataFlow& flow, std::span<const exec::InstructionInfo> instructions,
                    std::span<MachineInstruction> code);

}  // namespace wc::counts
