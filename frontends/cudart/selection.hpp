// Which launches are counted and checked, by --kernel and --launches.
#pragma once

#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {

/// Call it once for each launch: it counts those that match.
bool selectsNextLaunch(Runtime& runtime, Kernel& kernel);

}  // namespace wc::cudart
