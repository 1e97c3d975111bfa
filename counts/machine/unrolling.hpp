// nvcc unrolls a counted loop four times, and ptxas does so again if the body is still short. The loop's own counting
// is then spread over more turns, and more loads are under way at once.
#pragma once

#include <span>

#include "counts/machine/machine_code.hpp"

namespace wc::counts {

/// `code` is that of the function, with its regions found.
void unrollLoops(const DataFlow& flow, std::span<MachineInstruction> code);

}  // namespace wc::counts
