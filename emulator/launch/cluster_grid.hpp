// How a grid divides into clusters. Workgroups, clusters and ranks all count with x running fastest.
#pragma once

#include "emulator/launch/launch.hpp"

namespace wc::inline launch {

class ClusterGrid {
 public:
  /// Without clusters, each workgroup is one.
  explicit ClusterGrid(const Geometry& geometry)
      : grid_(geometry.grid),
        size_(geometry.cluster.value_or(Dim3{})),
        clusters_{grid_.x / size_.x, grid_.y / size_.y, grid_.z / size_.z} {}

  uint32_t blocks() const { return static_cast<uint32_t>(size_.volume()); }

  uint32_t rankOf(uint64_t workgroup) const {
    const Dim3 at = grid_.point(workgroup);
    return static_cast<uint32_t>(size_.indexOf({at.x % size_.x, at.y % size_.y, at.z % size_.z}));
  }

  uint64_t workgroupAt(uint64_t cluster, uint32_t rank) const {
    const Dim3 outer = clusters_.point(cluster), inner = size_.point(rank);
    return grid_.indexOf({outer.x * size_.x + inner.x, outer.y * size_.y + inner.y, outer.z * size_.z + inner.z});
  }

 private:
  Dim3 grid_, size_, clusters_;
};

}  // namespace wc::inline launch
