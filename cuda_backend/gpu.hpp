// A real GPU, through NVIDIA's driver. The driver, CUPTI and cuBLAS are loaded at run time, each when first needed.
//
// One thread at a time may use a Gpu; several Gpu objects may be in use at once. After a kernel faults the driver
// refuses all further work in this process.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "cuda_backend/measurement.hpp"
#include "emulator/launch/launch.hpp"

namespace wc::cuda {

/// How the driver turns PTX into machine code.
enum class Build : uint8_t {
  normal,
  unoptimized,  ///< As `ptxas -O0`: nothing is fused, and no loads are merged.
};

struct MeasureOptions {
  Build outputsFrom = Build::normal;
  bool time = true;
  bool counters = true;
  bool digest = true;  ///< Hashing large buffers takes longer than the rest of a measurement.
};

/// Members throw GpuError if the GPU fails, InputError if it refuses the PTX or the launch, and MissingError if the
/// driver or the GPU is too old for the PTX.
class Gpu {
 public:
  /// The first GPU that CUDA_VISIBLE_DEVICES leaves. Throws MissingError, saying why, if there is none.
  Gpu();
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  const GpuInfo& info() const;

  /// Launches once, and leaves the result in the launch's buffers and symbols.
  void run(const Ptx& ptx, Launch& launch, Build build = Build::normal);

  /// As run, and also times the launch and reads the counters of both builds. Without counters the rest still comes.
  /// If the PTX calls printf, the whole process loses its stdout meanwhile.
  Measurement measure(const Ptx& ptx, Launch& launch, const MeasureOptions& options = {});

  /// Times launch after launch, with no input restored and no result kept. A buffer that has a shape but no bytes lives
  /// on the GPU alone, and holds varied numbers near 1. Without `time` it launches just once, for a profiler to watch.
  Measurement measureInPlace(const Ptx& ptx, Launch launch, bool time = true);

  /// Times a device-to-device copy, which reads `bytes` and writes as many.
  Measurement measureCopy(uint64_t bytes);

  /// Times cuBLAS on c = a b for row-major n x n matrices, in float32 without TF32, and leaves the product in c.
  /// Throws MissingError, in one line that says how to get it, without cuBLAS.
  Measurement measureSgemm(uint32_t n, std::span<const float> a, std::span<const float> b, std::span<float> c);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wc::cuda
