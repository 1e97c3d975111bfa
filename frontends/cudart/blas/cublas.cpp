// cuBLAS for real types, computed on the host: its handles, and the forms in which its routines come.
#include <algorithm>

#include "frontends/cudart/blas/routines.hpp"
#include "frontends/cudart/commands.hpp"

namespace wc::cudart {
namespace {

using Op = cublasOperation_t;
using Fill = cublasFillMode_t;
using Side = cublasSideMode_t;
using Diagonal = cublasDiagType_t;
using Type = cudaDataType;
using Stride = long long;

constexpr std::optional<int64_t> packed;
constexpr bool multiplies = false, solves = true;

cublasStatus_t addScaled(Call& call, int64_t count, Data alpha, Data x, int64_t incx, Data y, int64_t incy) {
  const Operand sum = call.anyVector(y, count, incy);
  return weightedSum(call, call.factor(alpha), call.anyVector(x, count, incx), {1}, sum, sum);
}

cublasStatus_t scaleVector(Call& call, int64_t count, Data alpha, Data x, int64_t step) {
  return call.run([factor = call.factor(alpha), vector = call.anyVector(x, step > 0 ? count : 0, step)](
                      Problem& problem) { problem.store(vector, problem.load(factor) * problem.load(vector)); });
}

/// The second level gives a matrix's sizes before its operation.
Operand storedAs(Call& call, Data a, int64_t rows, int64_t columns, int64_t step, Op op) {
  return op == CUBLAS_OP_N ? call.matrix(a, rows, columns, step) : call.matrix(a, columns, rows, step, op);
}

cublasStatus_t timesVector(Call& call, Data alpha, const Operand& a, Data x, int64_t incx, Data beta, Data y,
                           int64_t incy) {
  const int64_t rows = a.isTransposed ? a.layout.columns : a.layout.rows,
                columns = a.layout.rows + a.layout.columns - rows;
  if (columns == 0) call.times(0);
  return multiplyAdd(call, alpha, a, call.anyVector(x, columns, incx), beta, call.vector(y, rows, incy));
}

cublasStatus_t triangleOnVector(Call& call, const Operand& a, Op op, Diagonal diagonal, bool inverts, Data x,
                                int64_t step) {
  const Operand vector = call.vector(x, a.layout.rows, step);
  return applyTriangle(call, std::nullopt, call.triangular(a, op, diagonal), inverts, vector, vector);
}

int64_t sizeOn(Call& call, Side side, int64_t rows, int64_t columns) {
  call.need(side <= CUBLAS_SIDE_RIGHT);
  return side == CUBLAS_SIDE_LEFT ? rows : columns;
}

/// A product from the right is one from the left, with everything transposed.
Operand seenFrom(Side side, const Operand& operand) { return side == CUBLAS_SIDE_LEFT ? operand : operand.turned(); }

struct SideTriangle {
  Side side;
  Fill fill;
  Op op;
  Diagonal diagonal;
  Data data;
  int64_t step;
};

cublasStatus_t triangleOnMatrix(Call& call, const SideTriangle& a, Data alpha, bool inverts, const Operand& b,
                                const Operand& c) {
  const Operand stored = call.triangle(a.data, a.fill, sizeOn(call, a.side, b.layout.rows, b.layout.columns), a.step);
  return applyTriangle(call, alpha, seenFrom(a.side, call.triangular(stored, a.op, a.diagonal)), inverts,
                       seenFrom(a.side, b), seenFrom(a.side, c));
}

struct GemmShape {
  Op opA, opB;
  int64_t m, n, k, lda, ldb, ldc;
};

cublasStatus_t gemm(Call& call, const GemmShape& shape, Data alpha, Data a, Data b, Data beta, Data c) {
  const auto& [opA, opB, m, n, k, lda, ldb, ldc] = shape;
  return multiplyAdd(call, alpha, call.matrix(a, m, k, lda, opA), call.matrix(b, k, n, ldb, opB), beta,
                     call.matrix(c, m, n, ldc));
}

cublasStatus_t mixedGemm(Call& call, const GemmShape& shape, cublasComputeType_t compute, const void* alpha, Data a,
                         Data b, const void* beta, Data c) {
  // Programs in C may still name a data type here.
  const bool isDataType = compute < CUBLAS_COMPUTE_16F;
  const Type scale = isDataType ? static_cast<Type>(compute) : scaleTypeOf(compute);
  call.need(isDataType || bytesOf(a.type) == 0 || hasProduct(compute, a.type, b.type, c.type),
            CUBLAS_STATUS_NOT_SUPPORTED);
  return gemm(call, shape, {alpha, scale}, a, b, {beta, scale}, c);
}

cublasStatus_t copyMatrix(const char* name, int64_t rows, int64_t columns, int64_t bytes, const void* from,
                          int64_t fromStep, void* to, int64_t toStep, bool toDevice,
                          std::optional<cudaStream_t> stream = {}) {
  if (rows < 0 || columns < 0 || std::min({bytes, fromStep, toStep}) <= 0 || rows > std::min(fromStep, toStep))
    return CUBLAS_STATUS_INVALID_VALUE;
  const auto rowsAt = [&](const void* start, int64_t step) {
    return engine::Rows{addressOf(start), static_cast<uint64_t>(step * bytes)};
  };
  const auto command = [&](Runtime&) {
    return copyCommand(name, rowsAt(to, toStep), rowsAt(from, fromStep),
                       {static_cast<uint64_t>(rows * bytes), static_cast<uint64_t>(columns)},
                       toDevice ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost);
  };
  return onBehalfOf(name,
                    [&] {
                      return serveTransfer({name, stream}, command);
                    }) == cudaSuccess
             ? CUBLAS_STATUS_SUCCESS
             : CUBLAS_STATUS_MAPPING_ERROR;
}

template <class Value>
cublasStatus_t setIn(cublasHandle_t handle, Value cublasContext::*setting, Value value, bool isValid = true) {
  if (handle == nullptr || !isValid)
    return handle == nullptr ? CUBLAS_STATUS_NOT_INITIALIZED : CUBLAS_STATUS_INVALID_VALUE;
  handle->*setting = value;
  return CUBLAS_STATUS_SUCCESS;
}

template <class Value>
cublasStatus_t getFrom(cublasHandle_t handle, Value cublasContext::*setting, Value* value) {
  if (handle == nullptr || value == nullptr)
    return handle == nullptr ? CUBLAS_STATUS_NOT_INITIALIZED : CUBLAS_STATUS_INVALID_VALUE;
  *value = handle->*setting;
  return CUBLAS_STATUS_SUCCESS;
}

struct StatusText {
  cublasStatus_t status;
  const char *name, *meaning;
};

/// In the library's own words, which programs print.
StatusText textOfStatus(cublasStatus_t status) {
  constexpr StatusText texts[] = {
      {CUBLAS_STATUS_SUCCESS, "CUBLAS_STATUS_SUCCESS", "success"},
      {CUBLAS_STATUS_NOT_INITIALIZED, "CUBLAS_STATUS_NOT_INITIALIZED", "the library was not initialized"},
      {CUBLAS_STATUS_ALLOC_FAILED, "CUBLAS_STATUS_ALLOC_FAILED", "the resource allocation failed"},
      {CUBLAS_STATUS_INVALID_VALUE, "CUBLAS_STATUS_INVALID_VALUE",
       "an unsupported value or parameter was passed to the function"},
      {CUBLAS_STATUS_MAPPING_ERROR, "CUBLAS_STATUS_MAPPING_ERROR", "an access to GPU memory space failed"},
      {CUBLAS_STATUS_EXECUTION_FAILED, "CUBLAS_STATUS_EXECUTION_FAILED", "the function failed to launch on the GPU"},
      {CUBLAS_STATUS_NOT_SUPPORTED, "CUBLAS_STATUS_NOT_SUPPORTED", "the requested functionality is not supported"}};
  const auto* found = std::ranges::find(texts, status, &StatusText::status);
  return found != std::end(texts) ? *found : StatusText{status, "<unknown>", "<unknown>"};
}

}  // namespace

extern "C" {

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  if (handle == nullptr || cudaFree(nullptr) != cudaSuccess) return CUBLAS_STATUS_NOT_INITIALIZED;
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

/// It waits for the device, as the manual says.
cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  onBehalfOf(__func__, cudaDeviceSynchronize);
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetVersion(cublasHandle_t /*handle*/, int* version) {
  if (version == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  *version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) {
  if (value == nullptr || type > PATCH_LEVEL) return CUBLAS_STATUS_INVALID_VALUE;
  *value = std::array{CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH}[type];
  return CUBLAS_STATUS_SUCCESS;
}

size_t cublasGetCudartVersion() { return CUDART_VERSION; }
const char* cublasGetStatusName(cublasStatus_t status) { return textOfStatus(status).name; }
const char* cublasGetStatusString(cublasStatus_t status) { return textOfStatus(status).meaning; }

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return setIn(handle, &cublasContext::stream, stream);
}
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream) {
  return getFrom(handle, &cublasContext::stream, stream);
}
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  return setIn(handle, &cublasContext::pointerMode, mode, mode <= CUBLAS_POINTER_MODE_DEVICE);
}
cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return getFrom(handle, &cublasContext::pointerMode, mode);
}
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return setIn(handle, &cublasContext::math, mode);
}
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return getFrom(handle, &cublasContext::math, mode);
}
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
  return setIn(handle, &cublasContext::atomics, mode);
}
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode) {
  return getFrom(handle, &cublasContext::atomics, mode);
}
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* /*workspace*/, size_t /*bytes*/) {
  return handle != nullptr ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

}  // extern "C"

#define UNBRACKETED(...) __VA_ARGS__
#define ROUTINE(name, parameters, ...)                                            \
  extern "C" cublasStatus_t name(cublasHandle_t handle, UNBRACKETED parameters) { \
    Call call(handle, __func__);                                                  \
    return __VA_ARGS__;                                                           \
  }
#define COPY_ROUTINE(name, parameters, ...) \
  extern "C" cublasStatus_t SIZED(name) parameters { return copyMatrix(__func__, __VA_ARGS__); }

ROUTINE(cublasSrotg, (float* a, float* b, float* c, float* s), findRotation(call, a, b, c, s))
ROUTINE(cublasDrotg, (double* a, double* b, double* c, double* s), findRotation(call, a, b, c, s))

namespace sizes32 {
using Size = int;
#define SIZED(name) cublas##name
#include "frontends/cudart/blas/mixed_forms-inl.hpp"

namespace floats {
using T = float;
#define BLAS(name) cublasS##name##_v2
#define MORE(name) cublasS##name
#define INDEX(name) cublasIs##name##_v2
#include "frontends/cudart/blas/real_forms-inl.hpp"
}

namespace doubles {
using T = double;
#define BLAS(name) cublasD##name##_v2
#define MORE(name) cublasD##name
#define INDEX(name) cublasId##name##_v2
#include "frontends/cudart/blas/real_forms-inl.hpp"
}
}

namespace sizes64 {
using Size = int64_t;
#define SIZED(name) cublas##name##_64
#include "frontends/cudart/blas/mixed_forms-inl.hpp"

namespace floats {
using T = float;
#define BLAS(name) cublasS##name##_v2_64
#define MORE(name) cublasS##name##_64
#define INDEX(name) cublasIs##name##_v2_64
#include "frontends/cudart/blas/real_forms-inl.hpp"
}

namespace doubles {
using T = double;
#define BLAS(name) cublasD##name##_v2_64
#define MORE(name) cublasD##name##_64
#define INDEX(name) cublasId##name##_v2_64
#include "frontends/cudart/blas/real_forms-inl.hpp"
}
}

}  // namespace wc::cudart
