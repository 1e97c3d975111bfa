// cuBLAS, as the yardstick for our matrix products.
#pragma once

#include <cstdint>

#include "cuda_backend/driver.hpp"

namespace wc::cuda {

class Cublas final : public NativeLibrary {
 public:
  /// Throws MissingError if it is absent or does not start.
  explicit Cublas(const Driver& driver);

  /// Queues c = a b, for row-major n x n matrices, on the driver's stream.
  void queueProduct(uint32_t n, cu::Address a, cu::Address b, cu::Address c) const;

  [[noreturn]] void fail(const char* name, int status) const override;

 private:
  WARPCOUNT_CUBLAS_CALLS(WARPCOUNT_NATIVE_CALL)

  std::string describe(int status) const;

  cu::BlasHandle handle_ = nullptr;
  Cleanup owner_;
};

}  // namespace wc::cuda
