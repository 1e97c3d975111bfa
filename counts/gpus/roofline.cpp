#include "counts/gpus/roofline.hpp"

#include <algorithm>
#include <limits>

#include "counts/warp_cost.hpp"

namespace wc::counts {

Traffic sectorTraffic(const Counts& counts) {
  return {(counts.globalLoadSectors + counts.globalStoreSectors) * sectorBytes,
          "32 bytes for each sector that a global load or store touches, as if no cache ever hit"};
}

Traffic compulsoryTraffic(uint64_t bufferBytes) {
  return {bufferBytes, "each byte of each buffer once, as if caches served every repeat"};
}

double Roofline::intensity() const {
  if (flops == 0) return 0;
  if (traffic.bytes == 0) return std::numeric_limits<double>::infinity();
  return static_cast<double>(flops) / static_cast<double>(traffic.bytes);
}

double Roofline::roofGflops() const { return std::min(peakGflops, intensity() * gbPerSecond); }

Roofline rooflineOf(const Counts& counts, const Traffic& traffic, const GpuModel& gpu) {
  const bool onTensorCores = counts.mma != 0 && gpu.tensorGflops != 0;
  return {counts.flops, traffic, onTensorCores, static_cast<double>(onTensorCores ? gpu.tensorGflops : gpu.fp32Gflops),
          static_cast<double>(gpu.memoryGBPerSecond)};
}

}  // namespace wc::counts
