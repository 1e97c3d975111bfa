// Joins the files of relocatable device code (nvcc -rdc=true) into one module.
#pragma once

#include <vector>

#include "emulator/ptx/module.hpp"

namespace wc::ptx {

/// Every use of a name goes to its first definition. A name that no file defines troubles only the kernels that use it.
ptx::Module linkModules(std::vector<ptx::Module> files);

}  // namespace wc::ptx
