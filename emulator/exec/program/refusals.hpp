// All that stands between a kernel and the emulator, so that a user need not find it out one instruction at a time.
#pragma once

#include <string>

#include "emulator/ptx/module.hpp"

namespace wc::exec {

/// Lines to follow the error about the first refused instruction: each refused form, where the source first has it.
/// Empty if they would add nothing.
std::string listRefusals(const ptx::Module& module, const ptx::Function& kernel);

}  // namespace wc::exec
