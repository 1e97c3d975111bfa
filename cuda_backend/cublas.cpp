#include "cuda_backend/cublas.hpp"

#include <cstdlib>
#include <string_view>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "cuda_backend/toolkit.hpp"

namespace wc::cuda {
namespace {

constexpr const char* cublasRemedy =
    "install the CUDA Toolkit or `pip install nvidia-cublas`, or set WARPCOUNT_LIBCUBLAS";

LibrarySearch cublasSearch(const Driver& driver) {
  LibrarySearch search{
      .title = "cuBLAS", .variable = "WARPCOUNT_LIBCUBLAS", .folders = toolkitLibraryFolders(), .remedy = cublasRemedy};
  // A release later than the driver's would load, but not start.
  for (int major = driver.cudaMajor(); major >= 11; --major) {
    search.fileNames.push_back(fmt::format("libcublas.so.{}", major));
  }
  search.fileNames.emplace_back("libcublas.so");
  return search;
}

}  // namespace

Cublas::Cublas(const Driver& driver) : NativeLibrary(cublasSearch(driver)) {
  const char* tf32 = std::getenv("NVIDIA_TF32_OVERRIDE");
  if (tf32 != nullptr && std::string_view(tf32) == "1") {
    throw MissingError("cuBLAS cannot be held to float32 while NVIDIA_TF32_OVERRIDE is 1; unset it");
  }
  if (const int status = create.attempt(&handle_); status != 0) {
    throw MissingError(
        fmt::format("cuBLAS at {} did not start: cublasCreate_v2: {}; {}", path(), describe(status), cublasRemedy));
  }
  owner_ = Cleanup([this] { destroy.quietly(handle_); });
  setStream(handle_, driver.stream());
  setMathMode(handle_, cu::defaultMath);  // It keeps float32's precision; TF32 is another mode.
}

void Cublas::queueProduct(uint32_t n, cu::Address a, cu::Address b, cu::Address c) const {
  const float one = 1, zero = 0;
  const int size = static_cast<int>(n);
  // cuBLAS is column-major, so it sees each matrix transposed, and c' = b' a'.
  sgemm(handle_, cu::notTransposed, cu::notTransposed, size, size, size, &one, reinterpret_cast<const float*>(b), size,
        reinterpret_cast<const float*>(a), size, &zero, reinterpret_cast<float*>(c), size);
}

std::string Cublas::describe(int status) const {
  const auto statusName = reinterpret_cast<const char* (*)(int)>(find("cublasGetStatusName"));
  return statusName != nullptr ? statusName(status) : fmt::format("status {}", status);
}

void Cublas::fail(const char* name, int status) const {
  throw GpuError(fmt::format("cuBLAS failed in {}: {}", name, describe(status)));
}

}  // namespace wc::cuda
