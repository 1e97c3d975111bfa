// The GPU model in the runtime's own terms.
#pragma once

#include <optional>

#include "counts/gpus/gpu_model.hpp"
#include "frontends/cudart/cuda_api.hpp"

namespace wc::cudart {

cudaDeviceProp propertiesOf(const counts::GpuModel& model);

/// Empty for a number that is no attribute. A feature that we lack is 0.
std::optional<int> attributeOf(const counts::GpuModel& model, cudaDeviceAttr attribute);

}  // namespace wc::cudart
