// A site's counts in the normal build.
#pragma once

#include <span>

#include "counts/machine/machine_code.hpp"
#include "counts/tally.hpp"

namespace wc::counts {

/// Of `sites[index]`, as an optimizing Tally gave them. Instructions are machine instructions.
Counts optimizedCountsOf(std::span<const SiteCounts> sites, size_t index, const MachineCode& code);

}  // namespace wc::counts
