// How many blocks of a kernel fit one SM at once, and what stops more. The kernel is taken to have opted in to all
// the shared memory that it asks for, and the SM to give shared memory all it can of its L1 cache.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "counts/gpus/gpu_model.hpp"

namespace wc::counts {

struct BlockNeeds {
  uint32_t threads = 1;               ///< At least 1.
  std::optional<uint32_t> registers;  ///< Per thread. Only ptxas knows; without them occupancy is an upper bound.
  uint64_t sharedBytes = 0;           ///< Static plus dynamic.
  uint32_t barriers = 0;              ///< How many numbered barriers it uses.

  bool operator==(const BlockNeeds&) const = default;
};

/// Of those that tie, the first is said to bind: nothing is gained by relieving a later one alone.
enum class Resource : uint8_t { warps, threads, blocks, registers, sharedMemory, barriers };

/// Its name in JSON: "sharedMemory".
std::string_view keyOf(Resource resource);
/// Its name in a sentence: "shared memory".
std::string_view nameOf(Resource resource);

struct BlockLimit {
  Resource resource = Resource::warps;
  uint32_t blocks = 0;  ///< What this resource alone would allow.
};

struct Occupancy {
  BlockNeeds needs;
  uint32_t blocksPerSm = 0;  ///< 0 if the kernel cannot launch.
  uint32_t warpsPerSm = 0, mostWarpsPerSm = 0;
  Resource limitedBy = Resource::warps;
  std::vector<BlockLimit> limits;  ///< One for each resource that the block is known to use.

  double fraction() const { return static_cast<double>(warpsPerSm) / mostWarpsPerSm; }
  std::optional<uint32_t> blocksAllowedBy(Resource resource) const;
};

Occupancy occupancyOf(const BlockNeeds& needs, const GpuModel& gpu);

}  // namespace wc::counts
