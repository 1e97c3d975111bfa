// A user's file as a module. What ends in .ptx is read as it is, and CUDA source goes through nvcc.
#pragma once

#include <memory>
#include <string>

#include "cuda_backend/toolkit.hpp"
#include "emulator/ptx/module.hpp"

namespace wc::engine {

struct LoadedFile {
  std::shared_ptr<const ptx::Module> module;
  std::string compilerWarnings;  ///< What nvcc printed.
};

/// Throws InputError for a file that is unreadable or wrong, and MissingError for source without nvcc.
LoadedFile loadFile(const std::string& path, const cuda::CompileOptions& options = {});

}  // namespace wc::engine
