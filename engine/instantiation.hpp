// A kernel template has code only for the arguments that something instantiates it with.
#pragma once

#include <string>

#include "engine/run.hpp"

namespace wc::engine {

/// As loadFile. But if `kernel` has template arguments, as "scale<16>" has, and the source has no such kernel, the
/// source is compiled again with that instance. Where that fails, the file is given as it is.
LoadedFile loadFileWith(const std::string& kernel, const std::string& path, const cuda::CompileOptions& options);

}  // namespace wc::engine
