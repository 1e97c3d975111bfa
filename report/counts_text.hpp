// A launch's totals as text, under the keys that JSON and --require use.
#pragma once

#include <string>

#include "engine/results/result.hpp"

namespace wc::report {

/// The counts that are not zero, and then those for which a GPU has counters, beside these.
std::string countsText(const engine::LaunchResult& result);

}  // namespace wc::report
