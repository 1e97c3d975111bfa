// The names of kernels and variables as the source has them, recovered from their mangled names in the PTX.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/ptx/module.hpp"

namespace wc::engine {

struct SourceName {
  std::string name;                                    ///< "ns::tiled<16>"
  std::optional<std::vector<std::string>> parameters;  ///< {"float const*", "int"}, for a mangled function.
};

/// A name that is not mangled stays as it is.
SourceName demangle(const std::string& ptxName);

/// The kernel with this PTX name or source name. Namespaces and template arguments may be left out where that is not
/// ambiguous, and parameter types added where it is. An empty name finds a module's only kernel.
/// Throws InputError, listing the candidates. `option` is where the user gives the name.
const ptx::Function& findKernel(const ptx::Module& module, std::string_view name, std::string_view option = "--kernel");

/// The __device__ or __constant__ variables that a name could mean, by the same rules.
std::vector<const ptx::Variable*> variablesNamed(const ptx::Module& module, std::string_view name);

/// The one such variable. Throws InputError, listing the candidates.
const ptx::Variable& findVariable(const ptx::Module& module, std::string_view name);

}  // namespace wc::engine
