// `warpcount calibrate`: measures the GPU in this machine, and writes a model of it.
#include <cstdio>
#include <memory>

#include <fmt/format.h>

#include "base/files.hpp"
#include "cuda_backend/gpu.hpp"
#include "engine/calibration.hpp"
#include "frontends/cli/command.hpp"
#include "frontends/cli/common_options.hpp"
#include "frontends/cli/present_gpu.hpp"
#include "kernels/built_in.hpp"

namespace wc::cli {
namespace {

int calibrate(const std::string& path) {
  checkOutputs({path});
  cuda::Gpu gpu;
  counts::GpuModel model = engine::adaptedModel(nearestModel(gpu.info()), gpu.info());
  const Ptx common = kernels::builtInPtx("calibration"), hopper = kernels::builtInPtx("calibration_sm90a");
  std::string date;
  fmt::print("Microseconds on {}, driver {}:\n", gpu.info().name, gpu.info().driver);
  model.rates = engine::measureRates(model, [&](const std::string& name, const Launch& launch) {
    const bool isHoppers = hopper.text.find(".entry " + launch.kernel + '(') != std::string::npos;
    const cuda::Measurement measurement = gpu.measureInPlace(isHoppers ? hopper : common, launch);
    const double microseconds = 1e3 * measurement.timing.value_or(cuda::Timing()).medianMs;
    date = measurement.date;
    fmt::print("  {:<22}{:>10.3f}\n", name, microseconds);
    std::fflush(stdout);
    return microseconds;
  });
  model.calibration =
      fmt::format("warpcount calibrate on {}, driver {}, {}.", gpu.info().name, gpu.info().driver, date);
  writeFile(path, counts::fileTextOf(model));
  fmt::print("Wrote {0}. Use it with --gpu {0}.\n", path);
  return fine;
}

}  // namespace

Command calibrateCommand() {
  const auto path = std::make_shared<std::string>();
  return {.name = "calibrate",
          .summary = "Measure the GPU in this machine, and write a model of it for --gpu",
          .examples = {"warpcount calibrate --out my_gpu.json"},
          .options = {{"--out", "MODEL.json", "Where to write the model", into(*path), Option::once}},
          .run = [path] { return calibrate(*path); }};
}

}  // namespace wc::cli
