// Which threads can use what a load gives them.
//
// Triton has every thread of a block load a tensor that is smaller than the block, and masks the spare threads off only
// at the store. So `x[0:16] += 1` has loads that race with the store, and whose values go nowhere. But the same load is
// a fault once a spare thread passes its value on.
#pragma once

#include <map>

#include "emulator/exec/lane_mask.hpp"
#include "emulator/isa/operation.hpp"

namespace wc::exec {

/// For each plain load of a kernel that has spare lanes, by its instruction: the others. It errs only towards more.
std::map<uint32_t, LaneMask> findLoadUsers(const isa::LoweredFunction& kernel, Dim3 block);

}  // namespace wc::exec
