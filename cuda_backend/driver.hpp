// NVIDIA's driver, with the first GPU's primary context and one stream on it.
//
// Calls that touch the GPU, and the destructors of what they made, need the context to be current: see enter().
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "cuda_backend/driver_api.hpp"
#include "cuda_backend/measurement.hpp"
#include "cuda_backend/native_library.hpp"

namespace wc::cuda {

class Driver final : public NativeLibrary {
 public:
  WARPCOUNT_DRIVER_CALLS(WARPCOUNT_NATIVE_CALL)

  /// Throws MissingError if there is no driver or no GPU.
  Driver();
  ~Driver() override;

  /// Makes the context current on this thread, until the result goes.
  Cleanup enter() const;

  const GpuInfo& info() const { return info_; }
  /// 13 for a driver that supports CUDA 13.x.
  int cudaMajor() const { return version_ / 1000; }
  cu::Context context() const { return context_; }
  /// A blocking stream, so plain copies wait for it and it waits for them.
  cu::Stream stream() const { return stream_; }

  /// "out of memory (CUDA_ERROR_OUT_OF_MEMORY)"
  std::string describe(int status) const;

  void* lookUp(const char* name) const override;
  [[noreturn]] void fail(const char* name, int status) const override;

 private:
  GpuInfo queryInfo(int device) const;

  int version_ = 0;
  GpuInfo info_;
  cu::Context context_ = nullptr;
  Cleanup contextOwner_;
  cu::Stream stream_ = nullptr;
};

/// Memory on the GPU.
class GpuAllocation {
 public:
  GpuAllocation(const Driver& driver, size_t bytes);
  GpuAllocation(const Driver& driver, std::span<const std::byte> contents);

  cu::Address address() const { return address_; }

 private:
  cu::Address address_ = 0;
  Cleanup owner_;
};

}  // namespace wc::cuda
