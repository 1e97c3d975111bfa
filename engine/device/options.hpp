// What a device is a model of, and how it runs launches.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "counts/gpus/gpu_model.hpp"
#include "engine/results/waiver.hpp"
#include "engine/run.hpp"

namespace wc::engine {

struct DeviceOptions {
  counts::GpuModel gpu;
  RunOptions run;  ///< The limits in it give way to the model's.
  /// Launches are counted and checked only if their kernel matches, and their number among such is in the range.
  std::string kernelPattern;
  exec::WorkgroupRange launches{0, UINT64_MAX};
  std::vector<Waiver> waivers;
  int watcher = 0;  ///< The process that started the program.
};

}  // namespace wc::engine
