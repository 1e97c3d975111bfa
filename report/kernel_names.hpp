// Libraries instantiate kernels with pages of template arguments. The JSON keeps them, and the text does not.
#pragma once

#include <span>
#include <string>

#include "engine/results/result.hpp"

namespace wc::report {

/// Of a long name's arguments it keeps only a few words that tell it from the others: "for_each<...Negate...>".
std::string briefNameAmong(const std::string& kernel, std::span<const engine::LaunchResult> all);

}  // namespace wc::report
