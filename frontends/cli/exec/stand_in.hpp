// Puts our CUDA runtime library in the place of NVIDIA's.
#pragma once

#include <string>
#include <vector>

#include "frontends/cli/exec/program.hpp"

namespace wc::cli {

/// The folder that holds it. Throws MissingError if this build has none.
std::string findStandIn();

/// The entries of the environment that make the loader choose it for this program.
std::vector<std::string> environmentForStandIn(const std::string& folder, const UserProgram& program,
                                               const TemporaryDirectory& scratch);

}  // namespace wc::cli
