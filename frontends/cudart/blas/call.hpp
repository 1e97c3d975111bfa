// One call of cuBLAS: its operands as the program has laid them out, and their way to and from the host's matrices.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include <cublas_v2.h>

#include "frontends/cudart/blas/matrix.hpp"
#include "frontends/cudart/runtime.hpp"

struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointerMode = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomics = CUBLAS_ATOMICS_NOT_ALLOWED;
};

namespace wc::cudart {

/// Where an operand starts, for each problem of a batch.
struct Data {
  Data(const void* start, cudaDataType elementType) : address(addressOf(start)), type(elementType) {}
  Data(const float* start) : Data(start, CUDA_R_32F) {}
  Data(const double* start) : Data(start, CUDA_R_64F) {}
  Data(const __half* start) : Data(start, CUDA_R_16F) {}
  Data(const int* start) : Data(start, CUDA_R_32I) {}
  Data(const int64_t* start) : Data(start, CUDA_R_64I) {}
  template <class T>
  Data(T* const* starts, cudaDataType elementType) : Data(static_cast<const void*>(starts), elementType) {
    isList = true;
  }
  template <class T>
  Data(T* const* starts) : Data(starts, Data(static_cast<const T*>(nullptr)).type) {}

  Data every(int64_t elements) const {
    Data strided = *this;
    strided.stride = elements;
    return strided;
  }

  uint64_t address;
  cudaDataType type;
  int64_t stride = 0;
  bool isList = false;  ///< `address` leads to a pointer for each problem.
  bool mustBeOnDevice = true;
};

/// 0 for a type that we lack.
uint32_t bytesOf(cudaDataType type);

/// How a matrix is stored.
struct Layout {
  enum class Storage : uint8_t { full, banded, packed, vector };
  static constexpr int64_t all = INT64_MAX / 4;

  int64_t rows = 0, columns = 0;
  int64_t step = 0;                  ///< From column to column, or from element to element of a vector.
  int64_t below = all, above = all;  ///< The diagonals that are stored, beside the main one.
  Storage storage = Storage::full;
};

struct Operand {
  Data data;
  Layout layout;
  bool isTransposed = false, isSymmetric = false, hasUnitDiagonal = false;

  bool isLower() const { return (layout.above == 0) != isTransposed; }
  Operand symmetric() const { return {data, layout, false, true}; }
  Operand turned() const { return {data, layout, !isTransposed, isSymmetric, hasUnitDiagonal}; }
};

/// A factor is read at the call if it is on the host, and otherwise when the routine runs.
struct Factor {
  double value = 0;
  std::optional<Operand> onDevice;
};

/// One problem of a batch, while it runs. Members fail, with a finding, for what is out of bounds.
class Problem {
 public:
  Problem(engine::Operands& operands, int64_t index) : operands_(operands), index_(index) {}

  Matrix load(const Operand& operand);
  double load(const Factor& factor);
  /// The product, for which the operand is not read if the factor is 0.
  Matrix load(const Factor& factor, const Operand& operand);
  void store(const Operand& operand, const Matrix& matrix);
  void store(const Operand& operand, double value);

 private:
  using Visit = std::function<void(std::byte* element, int64_t row, int64_t column)>;
  void forEachElement(const Operand& operand, bool writes, const Visit& visit);

  engine::Operands& operands_;
  int64_t index_;
};

/// Gathers the arguments, and remembers if one is wrong.
class Call {
 public:
  Call(cublasHandle_t handle, const char* function);

  void need(bool condition, cublasStatus_t otherwise = CUBLAS_STATUS_INVALID_VALUE);
  /// `rows` and `columns` are those after `operation`.
  Operand matrix(Data data, int64_t rows, int64_t columns, int64_t step, cublasOperation_t operation = CUBLAS_OP_N);
  Operand band(Data data, int64_t rows, int64_t columns, int64_t below, int64_t above, int64_t step,
               cublasOperation_t operation);
  /// Full, or with a `width` banded, or with no `step` packed.
  Operand triangle(Data data, cublasFillMode_t fill, int64_t size, std::optional<int64_t> step,
                   std::optional<int64_t> width = {});
  Operand triangular(Operand triangle, cublasOperation_t operation, cublasDiagType_t diagonal);
  Operand vector(Data data, int64_t count, int64_t step);
  /// For the first level, which takes any count and step.
  Operand anyVector(Data data, int64_t count, int64_t step);
  /// Both are on the host or on the device, as the handle says. The call waits for a result on the host.
  Factor factor(Data data, int64_t index = 0);
  Operand result(Data data, int64_t count = 1);
  Call& times(int64_t problems);

  cublasStatus_t run(std::function<void(Problem&)> compute);

 private:
  Operand checked(Operand operand, cublasOperation_t operation = CUBLAS_OP_N);

  cublasContext context_;
  const char* name_;
  cublasStatus_t status_;
  int64_t problems_ = 1;
  bool waits_ = false;
};

}  // namespace wc::cudart
