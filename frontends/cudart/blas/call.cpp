#include "frontends/cudart/blas/call.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>
#include <set>

#include "emulator/isa/rounding.hpp"

namespace wc::cudart {
namespace {

template <class T>
T elementAt(const std::byte* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

double readElement(const std::byte* place, cudaDataType type) {
  switch (type) {
    case CUDA_R_32F: return elementAt<float>(place);
    case CUDA_R_64F: return elementAt<double>(place);
    case CUDA_R_16F: return isa::fromHalf(elementAt<uint16_t>(place));
    case CUDA_R_16BF: return isa::fromBfloat(elementAt<uint16_t>(place));
    case CUDA_R_8I: return elementAt<int8_t>(place);
    case CUDA_R_32I: return elementAt<int32_t>(place);
    default: return static_cast<double>(elementAt<int64_t>(place));
  }
}

void writeElement(std::byte* place, cudaDataType type, double value) {
  const auto put = [&](auto element) { std::memcpy(place, &element, sizeof element); };
  switch (type) {
    case CUDA_R_32F: return put(static_cast<float>(value));
    case CUDA_R_64F: return put(value);
    case CUDA_R_16F: return put(isa::toHalf(value));
    case CUDA_R_16BF: return put(isa::toBfloat(value));
    case CUDA_R_8I: return put(static_cast<int8_t>(std::lrint(std::clamp(value, -128.0, 127.0))));
    case CUDA_R_32I: return put(static_cast<int32_t>(std::llrint(value)));
    default: return put(static_cast<int64_t>(std::llrint(value)));
  }
}

/// In elements, of the first that is stored of a column.
int64_t startOfColumn(const Layout& layout, int64_t column, int64_t firstRow) {
  switch (layout.storage) {
    case Layout::Storage::banded: return column * layout.step + layout.above + firstRow - column;
    case Layout::Storage::packed:
      return layout.below == 0 ? column * (column + 1) / 2 : column * (2 * layout.rows - column + 1) / 2;
    default: return column * layout.step + firstRow;
  }
}

/// As the program's source has it: "cublasSgemm" for "cublasSgemm_v2".
const char* spelledName(std::string_view function) {
  static std::mutex mutex;
  static std::set<std::string> names;
  const std::lock_guard lock(mutex);
  return names.emplace(function.substr(0, function.find("_v2"))).first->c_str();
}

}  // namespace

uint32_t bytesOf(cudaDataType type) {
  return type == CUDA_R_64F || type == CUDA_R_64I    ? 8
         : type == CUDA_R_32F || type == CUDA_R_32I  ? 4
         : type == CUDA_R_16F || type == CUDA_R_16BF ? 2
         : type == CUDA_R_8I                         ? 1
                                                     : 0;
}

void Problem::forEachElement(const Operand& operand, bool writes, const Visit& visit) {
  const Data& data = operand.data;
  const Layout& layout = operand.layout;
  if (layout.rows == 0 || layout.columns == 0) return;
  const uint64_t bytes = bytesOf(data.type);
  const uint64_t start =
      data.isList
          ? elementAt<uint64_t>(operands_.read({data.address + index_ * sizeof(void*), 0, 0, true}, {sizeof(void*)}))
          : data.address + index_ * data.stride * bytes;
  const auto reach = [&](uint64_t first, uint64_t count, uint64_t runs, uint64_t step) {
    const engine::Rows rows{start + first * bytes, step * bytes, 0, data.mustBeOnDevice};
    const engine::Box box{count * bytes, step != 0 ? runs : 1};
    return writes ? operands_.write(rows, box) : const_cast<std::byte*>(operands_.read(rows, box));
  };
  if (layout.storage == Layout::Storage::vector) {
    const int64_t step = std::abs(layout.step);
    std::byte* first = reach(0, 1, layout.rows, step);
    for (int64_t row = 0; row < layout.rows; ++row)
      visit(first + (layout.step < 0 ? layout.rows - 1 - row : row) * step * bytes, row, 0);
    return;
  }
  const bool isWhole = layout.below == Layout::all && layout.above == Layout::all;
  std::byte* whole = isWhole ? reach(0, layout.rows, layout.columns, layout.step) : nullptr;
  for (int64_t column = 0; column < layout.columns; ++column) {
    const int64_t first = std::max<int64_t>(0, column - layout.above),
                  end = std::min(layout.rows, column + layout.below + 1);
    if (first >= end) continue;
    const int64_t offset = startOfColumn(layout, column, first);
    std::byte* element = isWhole ? whole + offset * bytes : reach(offset, end - first, 1, 0);
    for (int64_t row = first; row < end; ++row, element += bytes) visit(element, row, column);
  }
}

Matrix Problem::load(const Operand& operand) {
  Matrix matrix;
  forEachElement(operand, false, [&](const std::byte* element, int64_t row, int64_t column) {
    // Only now, so that a size beyond all memory is reported as out of bounds.
    if (matrix.values.empty()) matrix = {operand.layout.rows, operand.layout.columns};
    matrix(row, column) = operand.hasUnitDiagonal && row == column ? 1 : readElement(element, operand.data.type);
    if (operand.isSymmetric) matrix(column, row) = matrix(row, column);
  });
  if (matrix.values.empty()) matrix = {operand.layout.rows, operand.layout.columns};
  return operand.isTransposed ? transposed(matrix) : matrix;
}

double Problem::load(const Factor& factor) { return factor.onDevice ? load(*factor.onDevice)(0, 0) : factor.value; }

Matrix Problem::load(const Factor& factor, const Operand& operand) {
  const double value = load(factor);
  if (value != 0) return value * load(operand);
  const Layout& layout = operand.layout;
  return operand.isTransposed ? Matrix(layout.columns, layout.rows) : Matrix(layout.rows, layout.columns);
}

void Problem::store(const Operand& operand, const Matrix& matrix) {
  forEachElement(operand, true, [&](std::byte* element, int64_t row, int64_t column) {
    writeElement(element, operand.data.type, operand.isTransposed ? matrix(column, row) : matrix(row, column));
  });
}

void Problem::store(const Operand& operand, double value) {
  forEachElement(operand, true,
                 [&](std::byte* element, int64_t, int64_t) { writeElement(element, operand.data.type, value); });
}

Call::Call(cublasHandle_t handle, const char* function)
    : context_(handle != nullptr ? *handle : cublasContext()),
      name_(spelledName(function)),
      status_(handle != nullptr ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED) {}

void Call::need(bool condition, cublasStatus_t otherwise) {
  if (!condition && status_ == CUBLAS_STATUS_SUCCESS) status_ = otherwise;
}

Operand Call::checked(Operand operand, cublasOperation_t operation) {
  need(operand.layout.rows >= 0 && operand.layout.columns >= 0 && operation <= CUBLAS_OP_C);
  if (bytesOf(operand.data.type) == 0 && status_ == CUBLAS_STATUS_SUCCESS) {
    onBehalfOf(name_, [&] { return failMissingCall((std::string(name_) + " for complex or 8-bit floats").c_str()); });
    status_ = CUBLAS_STATUS_NOT_SUPPORTED;
  }
  operand.isTransposed = operation != CUBLAS_OP_N;
  return operand;
}

Operand Call::matrix(Data data, int64_t rows, int64_t columns, int64_t step, cublasOperation_t operation) {
  if (operation != CUBLAS_OP_N) std::swap(rows, columns);
  need(step >= std::max<int64_t>(1, rows));
  return checked({data, {rows, columns, step}}, operation);
}

Operand Call::band(Data data, int64_t rows, int64_t columns, int64_t below, int64_t above, int64_t step,
                   cublasOperation_t operation) {
  need(below >= 0 && above >= 0 && step > below + above);
  return checked({data, {rows, columns, step, below, above, Layout::Storage::banded}}, operation);
}

Operand Call::triangle(Data data, cublasFillMode_t fill, int64_t size, std::optional<int64_t> step,
                       std::optional<int64_t> width) {
  const bool isLower = fill == CUBLAS_FILL_MODE_LOWER;
  need(isLower || fill == CUBLAS_FILL_MODE_UPPER);
  if (width) return band(data, size, size, isLower ? *width : 0, isLower ? 0 : *width, *step, CUBLAS_OP_N);
  need(!step || *step >= std::max<int64_t>(1, size));
  return checked({data,
                  {size, size, step.value_or(0), isLower ? Layout::all : 0, isLower ? 0 : Layout::all,
                   step ? Layout::Storage::full : Layout::Storage::packed}});
}

Operand Call::triangular(Operand triangle, cublasOperation_t operation, cublasDiagType_t diagonal) {
  need(diagonal <= CUBLAS_DIAG_UNIT);
  triangle.hasUnitDiagonal = diagonal == CUBLAS_DIAG_UNIT;
  return checked(triangle, operation);
}

Operand Call::vector(Data data, int64_t count, int64_t step) {
  need(count >= 0 && step != 0);
  return anyVector(data, count, step);
}

Operand Call::anyVector(Data data, int64_t count, int64_t step) {
  return checked(
      {data, {.rows = std::max<int64_t>(count, 0), .columns = 1, .step = step, .storage = Layout::Storage::vector}});
}

Factor Call::factor(Data data, int64_t index) {
  need(data.address != 0);
  data.address += index * bytesOf(data.type);
  const Operand operand = anyVector(data, 1, 1);
  if (context_.pointerMode == CUBLAS_POINTER_MODE_DEVICE) return {.onDevice = operand};
  return {status_ == CUBLAS_STATUS_SUCCESS ? readElement(reinterpret_cast<const std::byte*>(data.address), data.type)
                                           : 0};
}

Operand Call::result(Data data, int64_t count) {
  need(data.address != 0);
  waits_ = context_.pointerMode == CUBLAS_POINTER_MODE_HOST;
  data.mustBeOnDevice = !waits_;
  return anyVector(data, count, 1);
}

Call& Call::times(int64_t problems) {
  need(problems >= 0);
  problems_ = problems;
  return *this;
}

cublasStatus_t Call::run(std::function<void(Problem&)> compute) {
  if (status_ != CUBLAS_STATUS_SUCCESS) return status_;
  const engine::command::Routine routine{
      name_, [compute = std::move(compute), problems = problems_](engine::Operands& operands) {
        for (int64_t index = 0; index < problems; ++index) {
          Problem problem(operands, index);
          compute(problem);
        }
      }};
  const auto submit = [&](Runtime& runtime) {
    if (waits_) runtime.device.captures().forbidWaitFor(handleOf(context_.stream));
    const engine::VectorClock done = runtime.device.submit(handleOf(context_.stream), routine);
    if (waits_) runtime.waitFor(done);
  };
  const cudaError_t status = onBehalfOf(name_, [&] { return serve(Needs::device, context_.stream, submit); });
  return status == cudaSuccess                 ? CUBLAS_STATUS_SUCCESS
         : status == cudaErrorMemoryAllocation ? CUBLAS_STATUS_ALLOC_FAILED
                                               : CUBLAS_STATUS_EXECUTION_FAILED;
}

}  // namespace wc::cudart
