// The names of a kernel's parameters. Compilers drop them from the PTX, so they are read from the source.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "emulator/ptx/module.hpp"

namespace wc::engine {

/// One for each parameter: the source's if line information leads there, and otherwise the PTX's own.
std::vector<std::string> parameterNames(const ptx::Module& module, const ptx::Function& kernel);

/// The names in the first list of parameters that follows `function` in C++ text. None if there is no such list.
std::vector<std::string> declaredNames(std::string_view source, std::string_view function);

}  // namespace wc::engine
