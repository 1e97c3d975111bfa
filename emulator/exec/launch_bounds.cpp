#include "emulator/exec/launch_bounds.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"

namespace wc::exec {

void checkLaunchBounds(const ptx::Function& kernel, Dim3 block) {
  if (kernel.maxThreads && block.volume() > kernel.maxThreads->volume()) {
    throw InputError(fmt::format("the block has {} threads, but the kernel's launch bounds allow {}", block.volume(),
                                 kernel.maxThreads->volume()));
  }
  if (const auto& required = kernel.requiredThreads; required && block != *required) {
    throw InputError(fmt::format("the kernel requires a block of {},{},{}", required->x, required->y, required->z));
  }
}

Geometry withClusterOf(const ptx::Function& kernel, Geometry geometry) {
  if (const auto& required = kernel.requiredCluster) {
    if (geometry.cluster.value_or(*required) != *required) {
      throw InputError(fmt::format("the kernel requires a cluster of {},{},{}", required->x, required->y, required->z));
    }
    geometry.cluster = required;
  }
  if (kernel.needsCluster && !geometry.cluster) throw InputError("the kernel must be launched with a cluster size");
  if (geometry.cluster && geometry.cluster->volume() > kernel.mostClusterBlocks) {
    throw InputError(fmt::format("the cluster has {} blocks, but the kernel's launch bounds allow {}",
                                 geometry.cluster->volume(), kernel.mostClusterBlocks));
  }
  return geometry;
}

}  // namespace wc::exec
