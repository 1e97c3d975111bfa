#include <algorithm>
#include <string>

#include <Eigen/Core>

#include "base/errors.hpp"
#include "kernels/product.hpp"

namespace wc::kernels {
namespace {

template <class T>
using RowMajor = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

std::vector<uint32_t> spreadRows(uint32_t n, uint32_t limit) {
  std::vector<uint32_t> rows(std::clamp(limit, 1U, n));
  for (size_t i = 1; i < rows.size(); ++i) rows[i] = static_cast<uint32_t>(i * (n - 1) / (rows.size() - 1));
  return rows;
}

}  // namespace

ProductReference::ProductReference(const ProductInputs& inputs, uint32_t rowLimit)
    : n_(inputs.n), rows_(spreadRows(n_, rowLimit)), exact_(rows_.size() * n_), magnitude_(exact_.size()) {
  const Eigen::Map<const RowMajor<float>> a(inputs.a.as<float>().data(), n_, n_);
  const Eigen::Map<const RowMajor<float>> b(inputs.b.as<float>().data(), n_, n_);
  Eigen::Map<RowMajor<double>> exact(exact_.data(), rowsChecked(), n_);
  Eigen::Map<RowMajor<double>> magnitude(magnitude_.data(), rowsChecked(), n_);

  // A panel of k at a time, so that no float64 copy of a whole input exists.
  constexpr uint32_t panelDepth = 256;
  for (uint32_t first = 0; first < n_; first += panelDepth) {
    const uint32_t depth = std::min(panelDepth, n_ - first);
    RowMajor<double> left = a(rows_, Eigen::seqN(first, depth)).cast<double>();
    RowMajor<double> right = b.middleRows(first, depth).cast<double>();
    exact.noalias() += left * right;
    left = left.cwiseAbs();
    right = right.cwiseAbs();
    magnitude.noalias() += left * right;
  }
}

Agreement ProductReference::check(std::span<const float> c, double tolerance) const {
  const size_t n = n_;
  if (c.size() != n * n) {
    throw InputError("the result has " + std::to_string(c.size()) + " elements, not " + std::to_string(n * n));
  }
  const double scale = tolerance * roundingBound(n);
  Agreement agreement;
  for (size_t i = 0; i < exact_.size(); ++i) {
    agreement.add(c[rows_[i / n] * n + i % n], exact_[i], scale * magnitude_[i]);
  }
  return agreement;
}

std::vector<float> ProductReference::rounded() const {
  const size_t n = n_;
  std::vector<float> c(n * n);
  for (size_t i = 0; i < exact_.size(); ++i) c[rows_[i / n] * n + i % n] = static_cast<float>(exact_[i]);
  return c;
}

}  // namespace wc::kernels
