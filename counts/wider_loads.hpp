// Finds the shared loads that ptxas, from -O1, can merge into wider ones, after which a profiler counts fewer.
// We never see machine code, so this is a prediction: ptxas must prove an alignment that we only observe.
#pragma once

#include <span>

#include "counts/tally.hpp"

namespace wc::counts {

/// Sets `mergeable` on each load that has a neighbour that runs as often: the same base register, the next
/// address, and together an aligned access of at most 16 bytes. `sites` are in the order of their instructions.
void markMergeableLoads(std::span<SiteCounts> sites, std::span<const exec::InstructionInfo> instructions);

}  // namespace wc::counts
