// How a kernel fits a model of a GPU: its occupancy, and its place on the roofline.
#pragma once

#include <cstdint>
#include <optional>

#include "counts/gpus/occupancy.hpp"
#include "counts/gpus/roofline.hpp"
#include "cuda_backend/toolkit.hpp"

namespace wc {

struct LaunchResult;

struct GpuFit {
  GpuModel gpu;
  Occupancy occupancy;
  uint32_t spilledBytes = 0;  ///< Of registers that ptxas stores to local memory, per thread.
  /// The size of all buffers, where they are known and the whole grid ran.
  std::optional<uint64_t> bufferBytes;

  /// The position that counts every sector.
  Roofline uncached(const Counts& counts) const { return rooflineOf(counts, sectorTraffic(counts), gpu); }
  /// The one that counts the buffers once, if those are fewer bytes.
  std::optional<Roofline> cached(const Counts& counts) const;
};

/// `resources` is what ptxas said of the kernel, if it could be asked.
GpuFit fitOf(const LaunchResult& result, const GpuModel& gpu, const std::optional<KernelResources>& resources);

}  // namespace wc
