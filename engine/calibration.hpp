// Measures a GPU's rates with the microbenchmarks of kernels/cuda/calibration.cu, and Hopper's with those of
// calibration_sm90a.cu.
#pragma once

#include <functional>
#include <string>

#include "counts/gpus/gpu_model.hpp"
#include "cuda_backend/measurement.hpp"
#include "emulator/launch/launch.hpp"

namespace wc::engine {

/// The microseconds of one launch among others like it. No two have the same `name`. Buffers have shapes but no bytes.
using Stopwatch = std::function<double(const std::string& name, const Launch& launch)>;

/// `gpu` gives the sizes and the clock. Each rate has four digits. Throws GpuError if the times make no sense.
counts::Rates measureRates(const counts::GpuModel& gpu, const Stopwatch& stopwatch);

/// The model, as far as the driver knows better: under the GPU's name, and with its SMs, clock and L2.
counts::GpuModel adaptedModel(counts::GpuModel nearest, const cuda::GpuInfo& gpu);

}  // namespace wc::engine
