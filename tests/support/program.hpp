// Starts the built program as a user would. A test target that does so needs `add_dependencies(... warpcount_cli)`.
#pragma once

#include <string>
#include <vector>

#include "base/process.hpp"

namespace wc::test {

/// `warpcount ARGUMENTS...`, for a caller who wants to set its directory or environment first.
Command warpcountCommand(std::vector<std::string> arguments);

/// Runs it to its end, in `directory` if one is given.
ProgramOutput runWarpcount(std::vector<std::string> arguments, std::string directory = {});

/// The path of a file in the repository.
std::string sourcePath(std::string_view relative);

}  // namespace wc::test
