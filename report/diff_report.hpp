// What `diff` prints and writes.
#pragma once

#include <string>

#include "engine/diff/difference.hpp"

namespace wc::report {

std::string diffText(const engine::ResultDifference& difference);
/// GitHub's flavour, and short enough for a comment on a pull request.
std::string diffMarkdown(const engine::ResultDifference& difference);
std::string diffPage(const engine::ResultDifference& difference);
std::string jsonTextOf(const engine::ResultDifference& difference);

}  // namespace wc::report
