#include "emulator/launch/limits.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "base/errors.hpp"

namespace wc::inline launch {
namespace {

void checkExtents(std::string_view what, Dim3 extents, Dim3 most) {
  for (const auto& [axis, extent, limit] :
       {std::tuple{'x', extents.x, most.x}, std::tuple{'y', extents.y, most.y}, std::tuple{'z', extents.z, most.z}}) {
    if (extent == 0 || extent > limit) {
      throw InputError(fmt::format("the {}'s {} is {}, but it must be from 1 to {}", what, axis, extent, limit));
    }
  }
}

void checkCluster(Dim3 cluster, Dim3 grid) {
  constexpr uint32_t mostBlocks = 16;
  checkExtents("cluster", cluster, {mostBlocks, mostBlocks, mostBlocks});
  if (cluster.volume() > mostBlocks) {
    throw InputError(fmt::format("the cluster has {} blocks, but the limit is {}", cluster.volume(), mostBlocks));
  }
  if (grid.x % cluster.x != 0 || grid.y % cluster.y != 0 || grid.z % cluster.z != 0) {
    throw InputError(fmt::format("a grid of {},{},{} blocks does not divide into clusters of {},{},{}", grid.x, grid.y,
                                 grid.z, cluster.x, cluster.y, cluster.z));
  }
}

}  // namespace

void checkGeometry(const Geometry& geometry, uint64_t staticSharedBytes, const Limits& limits) {
  checkExtents("grid", geometry.grid, limits.grid);
  checkExtents("block", geometry.block, limits.block);
  if (geometry.cluster) checkCluster(*geometry.cluster, geometry.grid);
  if (geometry.block.volume() > limits.threadsPerBlock) {
    throw InputError(fmt::format("the block has {} threads, but the limit is {} threads per block",
                                 geometry.block.volume(), limits.threadsPerBlock));
  }
  if (staticSharedBytes + geometry.dynamicSharedBytes > limits.sharedBytesPerBlock) {
    throw InputError(
        fmt::format("the launch needs {} static and {} dynamic bytes of shared memory, but the limit is "
                    "{} bytes per block",
                    staticSharedBytes, geometry.dynamicSharedBytes, limits.sharedBytesPerBlock));
  }
}

uint32_t residentWorkgroups(const Geometry& geometry, const Limits& limits) {
  const auto warps = static_cast<uint32_t>((geometry.block.volume() + lanesPerWarp - 1) / lanesPerWarp);
  const uint32_t byThreads = limits.threadsPerMultiprocessor / (warps * lanesPerWarp);
  return limits.multiprocessors * std::max(1U, std::min(limits.blocksPerMultiprocessor, byThreads));
}

}  // namespace wc::inline launch
