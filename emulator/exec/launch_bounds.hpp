// What a kernel's own __launch_bounds__ allow of a block.
#pragma once

#include "emulator/ptx/module.hpp"

namespace wc::exec {

/// Throws InputError, naming the bound.
void checkLaunchBounds(const ptx::Function& kernel, Dim3 block);

}  // namespace wc::exec
