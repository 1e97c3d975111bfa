// The words for a requirement that was met or missed.
#pragma once

#include <string>

#include "engine/results/verdict.hpp"

namespace wc::report {

/// What stands after the condition: "globalLoads is 65536 and n^3/8 is 32768, where n = 64".
std::string outcomeText(const engine::Verdict& verdict);

}  // namespace wc::report
