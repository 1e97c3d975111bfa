// Gets the user's program ready to run: builds it if it is source, and refuses what the stand-in cannot serve.
#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "cuda_backend/toolkit.hpp"

namespace wc::cli {

struct UserProgram {
  std::string path;
  bool hasRpath = false;
};

/// `files` are sources, which are built into `scratch`, or one executable. Throws InputError if a flag would mend the
/// program, and MissingError if it needs one of NVIDIA's other libraries or another major version of CUDA.
UserProgram prepareProgram(const std::vector<std::string>& files, cuda::CompileOptions options,
                           const TemporaryDirectory& scratch);

}  // namespace wc::cli
