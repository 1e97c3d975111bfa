// Makes one operation of two neighbours, where the second alone reads the first.
#pragma once

#include "emulator/passes/ir.hpp"

namespace wc::passes {

/// Nearly every address is a scaled index plus a base, and every hash has `x ^ x >> n`.
void fusePairs(Function& function);

}  // namespace wc::passes
