// Packs PTX's endless registers into a few slots, so that a workgroup's values stay in the L1 cache.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/passes/ir.hpp"

namespace wc::passes {

/// Into a frame's registers.
using Slot = uint32_t;

/// Holds a 32-bit 0 in every function. It stands in for the sources that a Compute does not have.
inline constexpr Slot zeroSlot = 0;

/// Rewrites every Register to a Slot, and fills in the blocks' live slots. A register that may be read before it is
/// written is zeroed in the prologue, so that no run depends on leftovers.
void assignSlots(Function& function);

}  // namespace wc::passes
