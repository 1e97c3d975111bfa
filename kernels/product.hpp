// The matrix product C = A x B on square, row-major float32 matrices: its inputs, kernels and launches.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "emulator/launch/launch.hpp"

namespace wc::kernels {

/// The kernels index with `int`, also a little past the matrix.
inline constexpr uint32_t largestProductSize = 32768;

struct ProductInputs {
  uint32_t n = 0;
  Buffer a, b;

  /// Uniform in [-1, 1): all of A is drawn, then all of B. Throws InputError unless 1 <= n <= largestProductSize.
  static ProductInputs random(uint32_t n, uint32_t seed = 1);
};

struct ProductKernel {
  std::string_view file;  ///< For builtInPtx and builtInSource.
  std::string entry;
  Dim3 block;
  uint32_t rows = 0, columns = 0;  ///< Of the block of C that one workgroup computes.

  Ptx ptx() const;
  Geometry geometry(uint32_t n) const;
  /// The launch with its buffers' types and shapes but no bytes, which is enough to look up a recording.
  Launch outline(uint32_t n) const;
  /// Holds copies of the inputs as the buffers "a" and "b". The result is left in "c".
  Launch launch(const ProductInputs& inputs) const;
};

/// With workgroups of `tile` x `tile` threads. Each throws InputError unless `tile` is 8 or 16.
ProductKernel naiveKernel(uint32_t tile = 16);
ProductKernel tiledKernel(uint32_t tile);
ProductKernel staleKernel(uint32_t tile);

/// The ladder's rungs above the tiled kernel, from the lowest. Their sources say what each one adds.
ProductKernel volkovKernel();
ProductKernel registerTilesKernel();
ProductKernel vectorLoadsKernel();
ProductKernel warpTilesKernel();

}  // namespace wc::kernels
