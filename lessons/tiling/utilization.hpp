// How busy a timed kernel kept the two parts of a multiprocessor that can bound a matrix product.
//
// This divides measured counts by a measured time; it predicts nothing. Both shares are lower bounds, since the clock
// may have been below its peak, and a global request that spans several cache lines takes several passes.
#pragma once

#include <optional>
#include <string_view>

#include "lessons/kernel_run.hpp"

namespace wc::lessons {

struct Utilization {
  // For each clock of each multiprocessor.
  double globalRequests = 0, globalSectors = 0, sharedWavefronts = 0;
  double fmaShare = 0;  ///< Of the multiply-adds that the GPU can do.
  /// Of the multiprocessors, those that the grid can give a workgroup.
  double gridShare = 0;
  double clocks = 0;  ///< That the launch took, summed over the multiprocessors.
  /// False if the GPU gave no counters. The emulator's counts then stand in, which overstate loads that ptxas merges.
  bool fromCounters = false;

  /// Shared memory and the L1 cache are one unit, which serves one pass in a clock.
  double loadPathShare() const { return globalRequests + sharedWavefronts; }

  enum class Limit : uint8_t { globalLoads, sharedLoads, arithmetic, smallGrid, latency };
  Limit limit() const;
};

std::string_view nameOf(Utilization::Limit limit);

/// The counts of `counted` are scaled by the cube of the sizes to those of `timed`, which ran `workgroups`.
/// Empty if that has no time.
std::optional<Utilization> utilizationOf(const KernelRun& counted, const KernelRun& timed, uint64_t workgroups);

}  // namespace wc::lessons
