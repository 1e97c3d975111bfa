// A parameter passed by value, as a command line gives it: `3`, `0.5`, `true`, `null`, `1,2,3` for a dim3, and
// `{i32:3,f32:0.5}` for a structure.
#pragma once

#include <string_view>

#include "emulator/launch/launch.hpp"
#include "engine/arguments/signature.hpp"

namespace wc::engine {

/// Throws InputError, saying what the parameter takes, if the value does not fit it.
Scalar parseScalar(std::string_view text, const Parameter& parameter);

}  // namespace wc::engine
