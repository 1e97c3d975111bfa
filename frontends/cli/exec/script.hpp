// How `exec` starts Python scripts, and reaches any Python that a program starts.
#pragma once

#include <optional>
#include <string>

namespace wc::cli {

/// WARPCOUNT_PYTHON, or else python3. Empty for what is no Python script, or names its own interpreter. Throws
/// InputError if the script cannot be read, and MissingError if there is no Python.
std::string interpreterFor(const std::string& path);

/// The entry of the environment with which each Python loads our package as it starts. `link` leads to the stand-ins'
/// folder, and has no colon in it.
std::optional<std::string> entryForPython(const std::string& standIns, const std::string& link);

}  // namespace wc::cli
