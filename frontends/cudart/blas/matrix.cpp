#include "frontends/cudart/blas/matrix.hpp"

#include <Eigen/Core>

namespace wc::cudart {

/// The one use of Eigen, since each is slow to compile.
Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product(a.rows, b.columns);
  if (product.values.empty() || a.columns == 0) return product;
  const auto viewOf = [](const Matrix& matrix) {
    return Eigen::Map<const Eigen::MatrixXd>(matrix.values.data(), matrix.rows, matrix.columns);
  };
  Eigen::Map<Eigen::MatrixXd>(product.values.data(), a.rows, b.columns).noalias() += viewOf(a) * viewOf(b);
  return product;
}

Matrix operator*(double factor, Matrix matrix) {
  for (double& value : matrix.values) value *= factor;
  return matrix;
}

Matrix operator+(Matrix a, const Matrix& b) {
  for (size_t index = 0; index < a.values.size(); ++index) a.values[index] += b.values[index];
  return a;
}

Matrix transposed(const Matrix& matrix) {
  Matrix turned(matrix.columns, matrix.rows);
  for (int64_t column = 0; column < matrix.columns; ++column) {
    for (int64_t row = 0; row < matrix.rows; ++row) turned(column, row) = matrix(row, column);
  }
  return turned;
}

Matrix solved(const Matrix& triangle, bool isLower, Matrix right) {
  const int64_t size = triangle.rows;
  for (int64_t column = 0; column < right.columns; ++column) {
    for (int64_t step = 0; step < size; ++step) {
      const int64_t pivot = isLower ? step : size - 1 - step;
      const double known = right(pivot, column) /= triangle(pivot, pivot);
      for (int64_t row = isLower ? pivot + 1 : 0; row < (isLower ? size : pivot); ++row)
        right(row, column) -= known * triangle(row, pivot);
    }
  }
  return right;
}

}  // namespace wc::cudart
