// The float64 product, and the check of a float32 result against it.
//
// An element passes when its error is at most gamma_n * sum_k |a_ik b_kj|. That is the worst case for a float32 inner
// product in any order, fused or not (Higham, Accuracy and Stability of Numerical Algorithms, equation 3.5).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/agreement.hpp"
#include "kernels/product.hpp"

namespace wc::kernels {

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
