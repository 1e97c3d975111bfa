// Where a kernel stands between a GPU's bandwidth and its arithmetic peak. There is no cache model, so a position is
// only as good as the bytes that it counts, and each says which those are.
#pragma once

#include <cstdint>
#include <string_view>

#include "counts/counts.hpp"
#include "counts/gpus/gpu_model.hpp"

namespace wc::counts {

struct Traffic {
  uint64_t bytes = 0;
  std::string_view description;  ///< Which bytes these are. Must outlive whatever holds it.
};

/// Every sector of every global load and store, as if no cache ever hit.
Traffic sectorTraffic(const Counts& counts);
/// Each of these bytes once, as if caches served every repeat.
Traffic compulsoryTraffic(uint64_t bufferBytes);

struct Roofline {
  uint64_t flops = 0;
  Traffic traffic;
  bool onTensorCores = false;
  double peakGflops = 0, gbPerSecond = 0;

  /// Flops a byte. Infinite if there are flops but no bytes, and 0 without flops.
  double intensity() const;
  /// The intensity from which arithmetic binds.
  double ridge() const { return peakGflops / gbPerSecond; }
  bool computeBound() const { return intensity() >= ridge(); }
  /// The roof above this intensity.
  double roofGflops() const;
};

/// Under the tensor cores' roof if the kernel used them, else under that of float32.
Roofline rooflineOf(const Counts& counts, const Traffic& traffic, const GpuModel& gpu);

}  // namespace wc::counts
