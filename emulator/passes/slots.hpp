// Packs PTX's endless registers into a few slots, so that a workgroup's values stay in the L1 cache.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/passes/control_flow.hpp"

namespace wc::passes {

/// Into a frame's registers.
using Slot = uint32_t;

/// Holds a 32-bit 0 in every function. It stands in for the sources that a Compute does not have.
inline constexpr Slot zeroSlot = 0;

/// Rewrites every Register in `blocks` to a Slot, fills in the blocks' live slots, and says what each slot holds.
/// A register that may be read before it is written is zeroed in the prologue, so that no run depends on leftovers.
/// An atomic whose result nobody reads loses it, and products of two fresh loads are noted.
std::vector<isa::RegisterInfo> assignSlots(std::vector<BasicBlock>& blocks, std::vector<isa::RegisterInfo> registers);

}  // namespace wc::passes
