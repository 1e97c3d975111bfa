// Matrices of doubles, in which every routine computes whatever the types of its operands.
#pragma once

#include <cstdint>
#include <vector>

namespace wc::cudart {

/// Column by column. A vector is one column.
struct Matrix {
  Matrix() = default;
  Matrix(int64_t rowCount, int64_t columnCount)
      : rows(rowCount), columns(columnCount), values(rowCount * columnCount) {}

  double& operator()(int64_t row, int64_t column) { return values[column * rows + row]; }
  double operator()(int64_t row, int64_t column) const { return values[column * rows + row]; }

  int64_t rows = 0, columns = 0;
  std::vector<double> values;
};

Matrix operator*(const Matrix& a, const Matrix& b);
Matrix operator*(double factor, Matrix matrix);
Matrix operator+(Matrix a, const Matrix& b);
Matrix transposed(const Matrix& matrix);
/// X, where `triangle` X = `right`.
Matrix solved(const Matrix& triangle, bool isLower, Matrix right);

}  // namespace wc::cudart
