// A GPU's f32 arithmetic gives one NaN only, and making it so takes a third of a vector loop. Most results go straight
// into more arithmetic or a comparison, which cannot tell one NaN from another, and those need not be made so.
#pragma once

#include "emulator/passes/ir.hpp"

namespace wc::passes {

void loosenNans(Function& function);

}  // namespace wc::passes
