#include "frontends/cli/present_gpu.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "cuda_backend/gpu.hpp"

namespace wc::cli {

/// The architecture sets the limits, so it comes before the name and the size.
counts::GpuModel nearestModel(const cuda::GpuInfo& gpu) {
  std::vector<counts::GpuModel> models;
  for (const std::string& name : counts::builtInGpuNames()) {
    if (name != "exam") models.push_back(counts::loadGpuModel(name));  // No such GPU was ever made.
  }
  const auto distance = [](int64_t a, int64_t b) { return std::abs(a - b); };
  return std::ranges::min(models, {}, [&](const counts::GpuModel& model) {
    return std::tuple(distance(model.computeCapability, gpu.architecture), model.name != gpu.name,
                      distance(model.multiprocessors, gpu.multiprocessors));
  });
}

void aimAtPresentGpu(CommonRequest& request) {
  cuda::GpuInfo gpu;
  try {
    gpu = cuda::Gpu().info();
  } catch (const MissingError&) {
    return;
  }
  const counts::GpuModel model = nearestModel(gpu);
  if (!request.choseGpu) {
    request.useGpu(model);
    if (model.name != gpu.name) {
      fmt::print(stderr, "note: there is no model of {}, so the nearest one stands for it: {}\n", gpu.name, model.name);
    }
  }
  request.compile.architecture = std::min(request.compile.architecture, model.compileArchitecture());
}

}  // namespace wc::cli
