// How a kernel fits a model of a GPU: its occupancy, and its place on the roofline.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "counts/counts.hpp"
#include "counts/gpus/gpu_model.hpp"
#include "emulator/isa/instruction_class.hpp"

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

/// How many blocks of a kernel fit one SM at once, and what stops more.
struct Occupancy {
  BlockNeeds needs;
  uint32_t blocksPerSm = 0;  ///< 0 if the kernel cannot launch.
  uint32_t warpsPerSm = 0, mostWarpsPerSm = 0;
  Resource limitedBy = Resource::warps;
  std::vector<BlockLimit> limits;  ///< One for each resource that the block is known to use.

  double fraction() const { return static_cast<double>(warpsPerSm) / mostWarpsPerSm; }
};

/// The kernel is taken to have opted in to all the shared memory that it asks for, and the SM to give shared memory all
/// it can of its L1 cache.
Occupancy occupancyOf(const BlockNeeds& needs, const GpuModel& gpu);

struct Traffic {
  uint64_t bytes = 0;
  std::string_view description;  ///< Which bytes these are. Must outlive whatever holds it.
};

/// Every sector of every global load and store, and what bulk copies move, as if no cache ever hit.
Traffic sectorTraffic(const Counts& counts, uint64_t bulkBytes = 0);
/// Each of these bytes once, as if caches served every repeat.
Traffic compulsoryTraffic(uint64_t bufferBytes);

/// Where a kernel stands between a GPU's bandwidth and its arithmetic peak. A position is only as good as the bytes
/// that it counts, so each says which those are.
struct Roofline {
  uint64_t flops = 0;
  Traffic traffic;
  isa::Precision precision = isa::Precision::float32;  ///< Whose peak the roof is.
  double peakGflops = 0, gbPerSecond = 0;

  /// Flops a byte. Infinite if there are flops but no bytes, and 0 without flops.
  double intensity() const;
  /// The intensity from which arithmetic binds.
  double ridge() const { return peakGflops / gbPerSecond; }
  bool computeBound() const { return intensity() >= ridge(); }
  /// The roof above this intensity.
  double roofGflops() const;
};

/// The maker's figure for arithmetic in this type, or what follows from it.
double peakGflopsOf(isa::Precision precision, const GpuModel& gpu);

/// Under the peak of the type that takes longest, given the flops in each.
Roofline rooflineOf(std::span<const uint64_t, isa::precisionCount> flops, const Traffic& traffic, const GpuModel& gpu);
/// Under the tensor cores' roof if the kernel used them, else under that of float32.
Roofline rooflineOf(const Counts& counts, const Traffic& traffic, const GpuModel& gpu);

}  // namespace wc::counts
