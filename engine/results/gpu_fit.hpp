// How a kernel fits a model of a GPU: its occupancy, and its place on the roofline.
#pragma once

#include <cstdint>
#include <optional>

#include "counts/gpus/occupancy.hpp"
#include "counts/gpus/roofline.hpp"
#include "cuda_backend/toolkit.hpp"

namespace wc::engine {

struct LaunchResult;

struct GpuFit {
  counts::GpuModel gpu;
  counts::Occupancy occupancy;
  uint32_t spilledBytes = 0;  ///< Of registers that ptxas stores to local memory, per thread.
  /// The size of all buffers, where they are known and the whole grid ran.
  std::optional<uint64_t> bufferBytes;

  /// The position that counts every sector.
  counts::Roofline uncached(const counts::Counts& counts) const {
    return counts::rooflineOf(counts, counts::sectorTraffic(counts), gpu);
  }
  /// The one that counts the buffers once, if those are fewer bytes.
  std::optional<counts::Roofline> cached(const counts::Counts& counts) const;
};

/// `resources` is what ptxas said of the kernel, if it could be asked.
GpuFit fitOf(const LaunchResult& result, const counts::GpuModel& gpu,
             const std::optional<cuda::KernelResources>& resources);

}  // namespace wc::engine
