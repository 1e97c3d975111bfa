// What a launch would cost on a GPU: the normal build's counts, its traffic through the caches, and its time.
// Unlike Counts, all of it comes from models. docs/prediction.md has their methods and their errors.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "counts/access_sample.hpp"
#include "counts/counts.hpp"
#include "counts/timing/prediction.hpp"
#include "emulator/isa/instruction_class.hpp"
#include "emulator/launch/finding.hpp"

namespace wc::counts {

/// Of the whole grid, from cold caches. Local memory includes spills.
struct MemoryTraffic {
  uint64_t l1ReadSectors = 0, l1WriteSectors = 0;
  uint64_t l2ReadSectors = 0, l2WriteSectors = 0;
  uint64_t dramReadBytes = 0, dramWriteBytes = 0, dirtyBytes = 0;
  uint64_t atomicRequests = 0, atomicSectors = 0;
  uint64_t localSectors = 0, spillSectors = 0;
  uint64_t constantRequests = 0, constantPasses = 0;

  bool operator==(const MemoryTraffic&) const = default;
};

struct MemoryMetric {
  std::string_view key;
  uint64_t MemoryTraffic::*member;
  std::string_view description;
};

/// Every member of MemoryTraffic.
std::span<const MemoryMetric> memoryMetrics();

/// What advice is made from. Only sites that access memory have one.
struct AccessEstimate {
  uint32_t instruction = 0, blame = 0;
  Demand ideal;  ///< The site's demand if its lanes touched neighbouring elements, or in constant memory the same one.
  double distinctSectors = 0, sectors = 0;  ///< Of global loads: those that the grid needs, and those that it asks for.
  uint64_t requests = 0, transfers = 0;     ///< Of atomics, in sectors, and of constant loads, in passes.
  AccessSample sample;                      ///< Of the same.
  uint32_t outermostLine = 0;               ///< The kernel's own line that it was inlined into.
  std::vector<SourceLine> callers;          ///< The user's calls that lead to it, innermost first, if it is wasteful.
};

struct SiteEstimate {
  uint32_t instruction = 0, blame = 0;
  Counts optimized;
  Demand demand;
  double microseconds = 0;  ///< Its share of the predicted time, the launch itself aside.
  bool divides = false;     ///< Integers, by a variable.
};

struct Estimate {
  Counts optimized;  ///< Of the workgroups that were emulated, like the counts.
  MemoryTraffic memory;
  Prediction prediction;

  std::vector<SiteEstimate> sites;  ///< One for each of Profile::sites.
  std::vector<AccessEstimate> accesses;
  Demand demand, spills, background;  ///< Of the whole grid. The others are parts of the first.
  std::array<uint64_t, isa::precisionCount> flops{};
  uint32_t blocksPerSm = 1, spilledBytes = 0;
  uint64_t blocks = 0,
           residentBlocks = 0;  ///< Those of the grid, and those that the GPU can hold. Of the first launch.
  /// If the grid leaves SMs idle and its warps need not share a block: the best smaller block, and what it would save.
  uint32_t smallerBlock = 0;
  double savedBySmallerBlock = 0;

  /// What goes to and from DRAM, sooner or later.
  uint64_t dramBytes() const { return memory.dramReadBytes + memory.dramWriteBytes + memory.dirtyBytes; }

  /// Adds another launch of the same kernel.
  void add(const Estimate& other);
};

}  // namespace wc::counts
