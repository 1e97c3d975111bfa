// The matrix product C = A x B on square, row-major matrices: its inputs, kernels, launches and float64 reference.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/launch/launch.hpp"
#include "kernels/agreement.hpp"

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

/// ProductInputs::random, rounded to multiples of 1/8, for the product on tensor cores. Those have no defined rounding,
/// but these inputs are so coarse that nothing is rounded, so every machine must give the exact product.
ProductInputs coarseProductInputs(uint32_t n, uint32_t seed = 1);

Ptx tensorProductPtx();
/// For coarse inputs whose n is a multiple of 16. They become the FP16 buffers "a" and "b"; the result is left in "c".
Launch tensorProductLaunch(const ProductInputs& coarse);

/// The float64 product, and the check of a float32 result against it.
///
/// An element passes when its error is at most gamma_n * sum_k |a_ik b_kj|. That is the worst case for a float32 inner
/// product in any order, fused or not (Higham, Accuracy and Stability of Numerical Algorithms, equation 3.5).
class ProductReference {
 public:
  /// Of every row, or of `rowLimit` rows spread from the first to the last where n is larger than that.
  explicit ProductReference(const ProductInputs& inputs, uint32_t rowLimit = largestProductSize);

  uint32_t rowsChecked() const { return static_cast<uint32_t>(rows_.size()); }
  bool sampled() const { return rows_.size() < n_; }

  /// `c` is the whole n x n result. Every bound is multiplied by `tolerance`.
  Agreement check(std::span<const float> c, double tolerance = 1) const;

  /// The best result that float32 can hold, n x n. Rows outside the sample are zero.
  std::vector<float> rounded() const;

 private:
  uint32_t n_;
  std::vector<uint32_t> rows_;
  std::vector<double> exact_, magnitude_;  ///< Of `rows_`: A x B, and |A| x |B|.
};

}  // namespace wc::kernels
