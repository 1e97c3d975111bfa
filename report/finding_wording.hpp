// The sentence for a finding: what happened, and the cure if one is known.
#pragma once

#include <string>

#include "emulator/launch/finding.hpp"
#include "engine/results/variant.hpp"

namespace wc::report {

std::string messageOf(const Finding& finding, engine::Dialect dialect = engine::Dialect::cuda);

}  // namespace wc::report
