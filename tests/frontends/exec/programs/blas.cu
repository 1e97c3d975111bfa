// cuBLAS on small whole numbers, against results that were worked out by hand. With an argument, one mistake.
#include <string>
#include <vector>

#include <cublasLt.h>
#include <cublas_v2.h>

#include "check.cuh"

#define OK(call) EXPECT(call, 0)

constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER, upper = CUBLAS_FILL_MODE_UPPER;
constexpr cublasDiagType_t stored = CUBLAS_DIAG_NON_UNIT;
const float zero = 0, one = 1, two = 2;
cublasHandle_t handle;

template <class E = float>
E* onDevice(const std::vector<E>& values) {
  E* memory;
  CHECK(cudaMalloc(&memory, values.size() * sizeof(E)));
  OK(cublasSetVector(values.size(), sizeof(E), values.data(), 1, memory, 1));
  return memory;
}

template <class E>
void expectValues(int line, const E* memory, const std::vector<float>& expected) {
  for (size_t i = 0; i < expected.size(); ++i)
    expectEqual(line, "an element", float(fromDevice(memory + i)), expected[i]);
}

#define EXPECT_VALUES(memory, ...) expectValues(__LINE__, memory, {__VA_ARGS__})

void onVectors() {
  float *x = onDevice({3, -4, 1}), *y = onDevice({1, 2, 3}), result = 0;
  int place = 0;
  OK(cublasSdot(handle, 3, x, 1, y, -1, &result));
  EXPECT(result, 2);
  OK(cublasSnrm2(handle, 2, x, 1, &result));
  EXPECT(result, 5);
  OK(cublasSasum(handle, 2, x, 2, &result));
  EXPECT(result, 4);
  OK(cublasIsamax(handle, 3, x, 1, &place));
  EXPECT(place, 2);
  OK(cublasSaxpy_64(handle, 3, &two, x, 1, y, 1));
  OK(cublasSrot(handle, 2, x, 1, y, 1, &zero, &one));
  EXPECT_VALUES(x, 7, -6, 1);
  EXPECT_VALUES(y, -3, 4, 5);
  OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  OK(cublasSscal(handle, 2, y + 2, x, 2));
  OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
  EXPECT_VALUES(x, 35, -6, 5);
}

void onMatrices() {
  float *a = onDevice({1, 2, 3, 4, 5, 6}), *x = onDevice({1, 10, 100}), *y = onDevice({1, 1, 1, 1});
  OK(cublasSgemv(handle, N, 2, 3, &one, a, 2, x, 1, &two, y, 1));
  EXPECT_VALUES(y, 533, 644);
  OK(cublasSgbmv(handle, T, 3, 3, 1, 0, &one, a, 2, x, 1, &zero, y, 1));
  EXPECT_VALUES(y, 21, 430, 500);
  OK(cublasSspmv(handle, lower, 3, &one, a, x, 1, &zero, y, 1));
  EXPECT_VALUES(y, 321, 542, 653);
  OK(cublasStpmv(handle, upper, N, stored, 3, a, x, 1));
  EXPECT_VALUES(x, 421, 530, 600);
  OK(cublasStpsv(handle, upper, N, stored, 3, a, x, 1));
  EXPECT_VALUES(x, 1, 10, 100);
  OK(cublasSgemm(handle, N, T, 2, 2, 3, &one, a, 2, a, 2, &zero, y, 2));
  EXPECT_VALUES(y, 35, 44, 44, 56);
  OK(cublasSsyrk(handle, upper, N, 2, 1, &one, x, 2, &one, y, 2));
  EXPECT_VALUES(y, 36, 44, 54, 156);
  OK(cublasStrmm(handle, CUBLAS_SIDE_RIGHT, lower, T, stored, 1, 2, &one, a, 2, x, 1, y, 1));
  EXPECT_VALUES(y, 1, 42);
  OK(cublasStrsm(handle, CUBLAS_SIDE_RIGHT, lower, T, stored, 1, 2, &two, a, 2, y, 1));
  EXPECT_VALUES(y, 2, 20);

  OK(cublasSgemmStridedBatched(handle, N, N, 1, 1, 2, &one, a, 1, 2, x, 2, 0, &zero, y, 1, 1, 3));
  EXPECT_VALUES(y, 21, 43, 65);
  OK(cublasSgemmBatched(handle, N, N, 1, 1, 1, &one, onDevice<float*>({a + 4, a}), 1, onDevice<float*>({x + 1, x + 2}),
                        1, &zero, onDevice<float*>({y + 1, y}), 1, 2));
  EXPECT_VALUES(y, 100, 50);
  __half* halves = onDevice<__half>({1.5f, 2.0f, 0.0f});
  OK(cublasGemmEx(handle, T, N, 1, 1, 2, &two, halves, CUDA_R_16F, 2, halves, CUDA_R_16F, 2, &zero, halves + 2,
                  CUDA_R_16F, 1, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  EXPECT_VALUES(halves + 2, 12.5f);

  // These statuses are an H200's.
  EXPECT(cublasSgemm(handle, N, N, 2, 2, 2, &one, a, 1, a, 2, &one, y, 2), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT(cublasSgemm(handle, N, N, -1, 2, 2, &one, a, 2, a, 2, &one, y, 2), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT(cublasSscal(nullptr, 1, &one, y, 1), CUBLAS_STATUS_NOT_INITIALIZED);
  OK(cublasSscal(handle, -1, &one, y, 1));
  EXPECT(cublasGemmEx(handle, N, N, 2, 2, 2, &one, a, CUDA_R_16F, 2, a, CUDA_R_32F, 2, &one, y, CUDA_R_32F, 2,
                      CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
         CUBLAS_STATUS_NOT_SUPPORTED);
}

void withEpilogue() {
  float *a = onDevice({1, 2, 3, 4}), *bias = onDevice({-8, 1}), *d = onDevice({0, 0, 0, 0});
  cublasLtHandle_t light;
  cublasLtMatmulDesc_t product;
  cublasLtMatrixLayout_t square;
  const cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_RELU_BIAS;
  OK(cublasLtCreate(&light));
  OK(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  OK(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_TRANSA, &T, sizeof T));
  OK(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue));
  OK(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias));
  OK(cublasLtMatrixLayoutCreate(&square, CUDA_R_32F, 2, 2, 2));
  OK(cublasLtMatmul(light, product, &one, a, square, a, square, &zero, d, square, d, square, nullptr, nullptr, 0,
                    nullptr));
  EXPECT_VALUES(d, 0, 12, 3, 26);
}

int main(int argc, char** argv) {
  const std::string mistake = argc > 1 ? argv[1] : "";
  OK(cublasCreate(&handle));
  float* x = onDevice({1, 2, 3, 4});
  cudaStream_t apart;
  CHECK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
  if (mistake == "bounds") cublasSgemm(handle, N, N, 2, 2, 3, &one, x, 2, x, 3, &zero, x, 2);
  if (mistake == "race") cudaMemsetAsync(x, 0, 4, apart), cublasSscal(handle, 4, &two, x, 1);
  if (mistake == "complex") cublasCsscal(handle, 2, &two, reinterpret_cast<cuComplex*>(x), 1);
  if (!mistake.empty()) return 0;
  onVectors();
  onMatrices();
  withEpilogue();
  return verdict(allAsExpected);
}
