// cuBLASLt's product with its epilogues. A descriptor is an array of words, one for each attribute, at its number.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include <cublasLt.h>

#include "frontends/cudart/blas/routines.hpp"

namespace wc::cudart {
namespace {

constexpr uint64_t unsetType = UINT32_MAX;

template <class Opaque>
cublasStatus_t initialize(Opaque* descriptor, std::initializer_list<std::pair<int, uint64_t>> attributes) {
  if (descriptor == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  *descriptor = {};
  for (const auto& [attribute, value] : attributes) descriptor->data[attribute] = value;
  return CUBLAS_STATUS_SUCCESS;
}

/// An attribute beyond the descriptor's room is for something that we lack, and may only keep its default.
template <class Opaque>
cublasStatus_t setAttribute(Opaque* descriptor, size_t attribute, const void* value, size_t bytes) {
  uint64_t word = 0;
  if (descriptor == nullptr || value == nullptr || bytes == 0 || bytes > sizeof word)
    return CUBLAS_STATUS_INVALID_VALUE;
  std::memcpy(&word, value, bytes);
  if (attribute >= std::size(descriptor->data)) return word == 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
  descriptor->data[attribute] = word;
  return CUBLAS_STATUS_SUCCESS;
}

template <class Opaque>
cublasStatus_t getAttribute(const Opaque* descriptor, size_t attribute, void* value, size_t bytes, size_t* written) {
  if (descriptor == nullptr || value == nullptr || bytes == 0 || bytes > sizeof(uint64_t))
    return CUBLAS_STATUS_INVALID_VALUE;
  const uint64_t word = attribute < std::size(descriptor->data) ? descriptor->data[attribute] : 0;
  std::memcpy(value, &word, bytes);
  if (written != nullptr) *written = bytes;
  return CUBLAS_STATUS_SUCCESS;
}

template <class Opaque>
cublasStatus_t destroy(Opaque* descriptor) {
  delete descriptor;
  return CUBLAS_STATUS_SUCCESS;
}

Operand operandOf(Call& call, const void* start, cublasLtMatrixLayout_t layout, uint64_t operation = CUBLAS_OP_N) {
  const auto get = [&](cublasLtMatrixLayoutAttribute_t attribute) {
    return static_cast<int64_t>(layout->data[attribute]);
  };
  const bool isByRows = get(CUBLASLT_MATRIX_LAYOUT_ORDER) == CUBLASLT_ORDER_ROW;
  call.need(get(CUBLASLT_MATRIX_LAYOUT_ORDER) <= CUBLASLT_ORDER_ROW, CUBLAS_STATUS_NOT_SUPPORTED);
  const Data data = Data(start, static_cast<cudaDataType>(get(CUBLASLT_MATRIX_LAYOUT_TYPE)))
                        .every(get(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET));
  const Operand stored = call.matrix(data, get(CUBLASLT_MATRIX_LAYOUT_ROWS), get(CUBLASLT_MATRIX_LAYOUT_COLS),
                                     get(CUBLASLT_MATRIX_LAYOUT_LD), isByRows ? CUBLAS_OP_T : CUBLAS_OP_N);
  return operation == CUBLAS_OP_N ? stored : stored.turned();
}

std::pair<int64_t, int64_t> sizesOf(const Operand& operand) {
  const Layout& layout = operand.layout;
  return operand.isTransposed ? std::pair(layout.columns, layout.rows) : std::pair(layout.rows, layout.columns);
}

/// The approximation by tanh that the manual gives, and its slope.
std::pair<double, double> geluAt(double x) {
  const double scale = std::sqrt(2 / std::numbers::pi), cubic = 0.044715,
               tangent = std::tanh(scale * (x + cubic * x * x * x));
  return {x * (1 + tangent) / 2, (1 + tangent) / 2 + x * (1 - tangent * tangent) * scale * (1 + 3 * cubic * x * x) / 2};
}

Matrix rowSums(const Matrix& matrix) {
  Matrix sums(matrix.rows, 1);
  for (size_t index = 0; index < matrix.values.size(); ++index)
    sums.values[index % matrix.rows] += matrix.values[index];
  return sums;
}

/// The flags that cublasLtEpilogue_t is made of.
struct Epilogue {
  enum : uint64_t {
    relu = 2,
    addsBias = 4,
    reluSlope = 8,
    biasGradient = 16,
    gelu = 32,
    geluSlope = 64,
    hasAuxiliary = 128,
    gradientOfA = 256,
    gradientOfB = 512
  };

  void apply(Problem& problem, const Matrix& a, const Matrix& b, Matrix& result) const {
    std::vector<double>& values = result.values;
    if (has(addsBias)) {
      const Matrix added = problem.load(bias);
      for (size_t index = 0; index < values.size(); ++index) values[index] += added.values[index % result.rows];
    }
    if (has(gelu) && has(hasAuxiliary)) problem.store(auxiliary, result);
    for (double& value : values) value = has(relu) ? std::max(value, 0.0) : has(gelu) ? geluAt(value).first : value;
    if (has(geluSlope)) {
      const Matrix inputs = problem.load(auxiliary);
      for (size_t index = 0; index < values.size(); ++index) values[index] *= geluAt(inputs.values[index]).second;
    }
    if (has(biasGradient | gradientOfA | gradientOfB))
      problem.store(bias, rowSums(has(gradientOfA) ? a : has(gradientOfB) ? transposed(b) : result));
  }
  bool has(uint64_t flag) const { return (flags & flag) != 0; }

  uint64_t flags;
  Operand bias, auxiliary;
};

Epilogue epilogueOf(Call& call, cublasLtMatmulDesc_t product, const Operand& d) {
  const auto get = [&](cublasLtMatmulDescAttributes_t attribute) { return product->data[attribute]; };
  const auto dataAt = [&](auto pointer, auto type, auto stride) {
    return Data(reinterpret_cast<const void*>(get(pointer)),
                get(type) != unsetType ? static_cast<cudaDataType>(get(type)) : d.data.type)
        .every(static_cast<int64_t>(get(stride)));
  };
  const uint64_t flags = get(CUBLASLT_MATMUL_DESC_EPILOGUE);
  const bool hasAuxiliary = (flags & Epilogue::hasAuxiliary) != 0;
  if (hasAuxiliary && (flags & (Epilogue::relu | Epilogue::reluSlope)) != 0) {
    onBehalfOf("cublasLtMatmul", [] { return failMissingCall("cublasLtMatmul with the mask of a ReLU"); });
    call.need(false, CUBLAS_STATUS_NOT_SUPPORTED);
  }
  const auto [rows, columns] = sizesOf(d);
  return {flags,
          call.vector(dataAt(CUBLASLT_MATMUL_DESC_BIAS_POINTER, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE,
                             CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE),
                      (flags & Epilogue::gradientOfB) != 0 ? columns : rows, 1),
          !hasAuxiliary ? d
                        : call.matrix(dataAt(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER,
                                             CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE,
                                             CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE),
                                      rows, columns, static_cast<int64_t>(get(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD)))};
}

}  // namespace

extern "C" {

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return cublasCreate(reinterpret_cast<cublasHandle_t*>(handle));
}
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return cublasDestroy(reinterpret_cast<cublasHandle_t>(handle));
}
size_t cublasLtGetVersion() { return CUBLAS_VERSION; }
size_t cublasLtGetCudartVersion() { return CUDART_VERSION; }
cublasStatus_t cublasLtGetProperty(libraryPropertyType type, int* value) { return cublasGetProperty(type, value); }
const char* cublasLtGetStatusName(cublasStatus_t status) { return cublasGetStatusName(status); }
const char* cublasLtGetStatusString(cublasStatus_t status) { return cublasGetStatusString(status); }

cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t layout, size_t /*bytes*/, cudaDataType type,
                                                 uint64_t rows, uint64_t columns, int64_t step) {
  return initialize(layout, {{CUBLASLT_MATRIX_LAYOUT_TYPE, type},
                             {CUBLASLT_MATRIX_LAYOUT_ROWS, rows},
                             {CUBLASLT_MATRIX_LAYOUT_COLS, columns},
                             {CUBLASLT_MATRIX_LAYOUT_LD, step},
                             {CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 1}});
}

cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t product, size_t /*bytes*/,
                                               cublasComputeType_t compute, cudaDataType_t scale) {
  return initialize(product, {{CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, compute},
                              {CUBLASLT_MATMUL_DESC_SCALE_TYPE, scale},
                              {CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_DEFAULT},
                              {CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, unsetType},
                              {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, unsetType}});
}

cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t preference, size_t /*bytes*/) {
  return initialize(preference, {});
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t step) {
  return cublasLtMatrixLayoutInit(layout != nullptr ? *layout = new cublasLtMatrixLayoutOpaque_t : nullptr, type, rows,
                                  columns, step);
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* product, cublasComputeType_t compute,
                                        cudaDataType_t scale) {
  return cublasLtMatmulDescInit(product != nullptr ? *product = new cublasLtMatmulDescOpaque_t : nullptr, compute,
                                scale);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return cublasLtMatmulPreferenceInit(preference != nullptr ? *preference = new cublasLtMatmulPreferenceOpaque_t
                                                            : nullptr);
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) { return destroy(layout); }
cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t product) { return destroy(product); }
cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) { return destroy(preference); }

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute, const void* value,
                                                size_t bytes) {
  return setAttribute(layout, attribute, value, bytes);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t product, cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, size_t bytes) {
  return setAttribute(product, attribute, value, bytes);
}

/// A preference chooses among algorithms, and we have one.
cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t /*attribute*/,
                                                    const void* value, size_t bytes) {
  return setAttribute(preference, 0, value, bytes);
}

cublasStatus_t cublasLtMatrixLayoutGetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute, void* value, size_t bytes,
                                                size_t* written) {
  return getAttribute(layout, attribute, value, bytes, written);
}

cublasStatus_t cublasLtMatmulDescGetAttribute(cublasLtMatmulDesc_t product, cublasLtMatmulDescAttributes_t attribute,
                                              void* value, size_t bytes, size_t* written) {
  return getAttribute(product, attribute, value, bytes, written);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t /*product*/,
                                              cublasLtMatrixLayout_t /*a*/, cublasLtMatrixLayout_t /*b*/,
                                              cublasLtMatrixLayout_t /*c*/, cublasLtMatrixLayout_t /*d*/,
                                              cublasLtMatmulPreference_t /*preference*/, int room,
                                              cublasLtMatmulHeuristicResult_t results[], int* count) {
  if (room < 1 || results == nullptr || count == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  results[0] = {.wavesCount = 1};
  *count = 1;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t product, const void* alpha,
                              const void* startA, cublasLtMatrixLayout_t layoutA, const void* startB,
                              cublasLtMatrixLayout_t layoutB, const void* beta, const void* startC,
                              cublasLtMatrixLayout_t layoutC, void* startD, cublasLtMatrixLayout_t layoutD,
                              const cublasLtMatmulAlgo_t* /*algorithm*/, void* /*workspace*/, size_t /*workspaceBytes*/,
                              cudaStream_t stream) {
  if (product == nullptr || layoutA == nullptr || layoutB == nullptr || layoutD == nullptr)
    return CUBLAS_STATUS_INVALID_VALUE;
  const uint64_t* attributes = product->data;
  cublasContext context{stream, attributes[CUBLASLT_MATMUL_DESC_POINTER_MODE] != 0 ? CUBLAS_POINTER_MODE_DEVICE
                                                                                   : CUBLAS_POINTER_MODE_HOST};
  Call call(handle != nullptr ? &context : nullptr, __func__);
  call.need(attributes[CUBLASLT_MATMUL_DESC_POINTER_MODE] <= CUBLASLT_POINTER_MODE_DEVICE, CUBLAS_STATUS_NOT_SUPPORTED);
  const Operand a = operandOf(call, startA, layoutA, attributes[CUBLASLT_MATMUL_DESC_TRANSA]);
  const Operand b = operandOf(call, startB, layoutB, attributes[CUBLASLT_MATMUL_DESC_TRANSB]);
  const Operand c = operandOf(call, startC, layoutC != nullptr ? layoutC : layoutD),
                d = operandOf(call, startD, layoutD);
  call.need(sizesOf(a).second == sizesOf(b).first && sizesOf(d) == std::pair(sizesOf(a).first, sizesOf(b).second) &&
            sizesOf(c) == sizesOf(d));
  const auto scale = static_cast<cudaDataType>(attributes[CUBLASLT_MATMUL_DESC_SCALE_TYPE]);
  call.times(static_cast<int32_t>(layoutD->data[CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT]));
  return call.run([=, left = call.factor({alpha, scale}), right = call.factor({beta, scale}),
                   epilogue = epilogueOf(call, product, d)](Problem& problem) {
    const Matrix first = problem.load(a), second = problem.load(b);
    Matrix result = problem.load(left) * (first * second) + problem.load(right, c);
    epilogue.apply(problem, first, second, result);
    problem.store(d, result);
  });
}

}  // extern "C"

}  // namespace wc::cudart
