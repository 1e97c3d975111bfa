// What the built-in kernels' launches are put together from. Their CUDA sources, and the PTX that was generated from
// them, are embedded in the program.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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

/// Never 0, since no grid may be empty.
inline uint32_t blocksFor(uint32_t items, uint32_t perBlock) { return std::max(1U, (items + perBlock - 1) / perBlock); }

Buffer zeroedInput(std::string name, ElementType type, std::vector<uint64_t> shape);
/// An outline is a launch whose buffers have types and shapes but no bytes. It is enough to look up a recording.
Buffer outputOutline(std::string name, ElementType type, std::vector<uint64_t> shape);

/// The outline with all its buffers allocated and zeroed.
Launch allocated(Launch outline);

}  // namespace wc::kernels
