// The built-in kernels' CUDA sources and the PTX that was generated from them, both embedded in the program.
#pragma once

#include <string>
#include <string_view>

#include "base/embedded.hpp"
#include "emulator/launch/launch.hpp"

namespace wc::kernels {

/// Everything in kernels/cuda/ and kernels/ptx/, by its path in the repository, which is how line information names it.
EmbeddedFiles kernelFiles();

struct KernelSource {
  std::string path;
  std::string sha256;
};

/// The PTX of kernels/cuda/`stem`.cu. Throws InputError if there is no such file.
Ptx builtInPtx(std::string_view stem);

/// The file that `builtInPtx(stem)` was generated from.
KernelSource builtInSource(std::string_view stem);

}  // namespace wc::kernels
