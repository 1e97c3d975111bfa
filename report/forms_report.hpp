// What `fit` prints and writes.
#pragma once

#include <string>

#include "engine/forms/fitted.hpp"

namespace wc::report {

/// Each form stands as a condition that --require takes.
std::string formsText(const engine::FittedForms& fitted);
std::string jsonTextOf(const engine::FittedForms& fitted);

}  // namespace wc::report
