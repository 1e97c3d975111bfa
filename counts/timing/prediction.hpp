// A launch's time on a model of a GPU, from all that it asks of each limit.
#pragma once

#include <cstdint>
#include <string>

#include "counts/timing/limits.hpp"

namespace wc::counts {

struct GpuModel;
struct Placement;

/// For one launch among others like it in a stream, so with warm caches.
struct Prediction {
  double microseconds = 0, low = 0, high = 0;
  Limit limitedBy = Limit::launch;
  PerLimit limits;  ///< The microseconds that each alone would allow.
  /// If the same blocks were part of a grid that fills the GPU. Never more than `microseconds`.
  double filledMicroseconds = 0;
  std::string gpu;
  bool calibrated = false;
  bool scaled = false;  ///< Only a part of the grid was emulated, and the rest is taken to be like it.

  /// Adds another launch. The limit stays that of whichever side takes longer.
  void add(const Prediction& other);
  bool operator==(const Prediction&) const = default;
};

/// `demand` is the whole grid's. `background` is the part of it that asynchronous copies ask for while warps go on.
Prediction predict(const Demand& demand, const Demand& background, const Placement& placement, const GpuModel& gpu);

/// In proportion to the time that this demand takes where each SM always has `blocksPerSm` blocks.
double filledTime(const Demand& demand, const Demand& background, double blocksPerSm);

/// The cycles that each limit alone allows a wave in which the busiest SM has `most` blocks, and the mean one `mean`.
PerLimit waveOf(const Demand& ofBlock, double most, double mean);

}  // namespace wc::counts
