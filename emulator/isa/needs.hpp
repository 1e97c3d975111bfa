// What a kernel and the functions that it calls need of the instruction set.
#pragma once

#include <vector>

#include "emulator/ptx/module.hpp"

namespace wc::isa {

/// The kernel, and every function that it names or that those do.
std::vector<const ptx::Function*> functionsReachedFrom(const ptx::Module& module, const ptx::Function& kernel);

/// The instructions that lowering refuses, as indices.
std::vector<uint32_t> refusedInstructions(const ptx::Module& module, const ptx::Function& function);

/// Whether the kernel uses clusters, bulk copies or warpgroups, as inline assembly can under any target.
bool needsHopper(const ptx::Module& module, const ptx::Function& kernel);

}  // namespace wc::isa
