// Copies and fills, row by row. Each end is held to its allocation first, so one that fails changes nothing.
#pragma once

#include "engine/device/allocations.hpp"
#include "engine/device/commands.hpp"

namespace wc::engine {

void transfer(Allocations& allocations, const command::Copy& copy);
void transfer(Allocations& allocations, const command::Fill& fill);

}  // namespace wc::engine
