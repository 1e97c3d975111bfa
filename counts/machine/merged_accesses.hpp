// Finds the shared loads and stores that ptxas merges into wider ones.
// Like ptxas, it merges only where the code proves the alignment, whatever the addresses turn out to be.
#pragma once

#include <span>

#include "counts/machine/machine_code.hpp"

namespace wc::counts {

/// `code` is that of the function, with its regions and loops found.
void mergeAccesses(const DataFlow& flow, const exec::Program& program, std::span<MachineInstruction> code);

}  // namespace wc::counts
