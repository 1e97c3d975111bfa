// Passes that look at a few operations at a time, and at how often their results are read.
#pragma once

#include "emulator/passes/ir.hpp"

namespace wc::passes {

/// An atomic whose result nobody reads loses it, and so cannot tell its thread anything.
void dropUnusedResults(Function& function);

/// Fills in BasicBlock::loadedProducts.
void fuseLoadedProducts(Function& function);

}  // namespace wc::passes
