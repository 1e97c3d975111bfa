// What a program has started may outlive it, as the compiler behind a killed `make` does.
#pragma once

#include "base/cleanup.hpp"

namespace wc::inline base {

/// While the result lives, a descendant whose parent ends becomes a child of this process.
Cleanup adoptOrphans();

/// Kills every child of this process, and every one that it adopts meanwhile, and waits until they are gone.
void killChildren();

}  // namespace wc::inline base
