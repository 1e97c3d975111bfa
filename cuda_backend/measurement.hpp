// What a real GPU said about one piece of work, as plain data.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace wc::cuda {

struct GpuInfo {
  std::string name;           ///< "NVIDIA H200"
  std::string driver;         ///< "580.95.05 (CUDA 13.0)", or "CUDA 13.0" where the system does not tell the release.
  uint32_t architecture = 0;  ///< 90 for compute capability 9.0.
  uint32_t multiprocessors = 0;
  uint32_t clockKhz = 0;  ///< The multiprocessors' peak clock.
  uint32_t l2Bytes = 0;

  bool operator==(const GpuInfo&) const = default;
};

/// How many batches a median is taken of, unless a launch is very slow.
inline constexpr uint32_t timedBatches = 9;

/// The time of one launch, over several batches of launches with warm caches.
struct Timing {
  double medianMs = 0, minMs = 0, maxMs = 0;
  uint32_t batches = 0, launchesPerBatch = 0;

  bool operator==(const Timing&) const = default;
};

/// Hardware counters under the keys of our counts: fma, {global,shared}{Load,Store}Requests,
/// global{Load,Store}Sectors and shared{Load,Store}Wavefronts.
using Counters = std::map<std::string, uint64_t>;

struct Measurement {
  GpuInfo gpu;
  std::string date;                      ///< "2026-01-31", in UTC.
  std::optional<Timing> timing;          ///< Of the normal build.
  Counters counters;                     ///< Of the -O0 build, which keeps memory instructions as the PTX has them.
  Counters countersOptimized;            ///< Of the normal build.
  std::string countersMissing;           ///< If counters were asked for in vain: one line on why, and how to get them.
  std::string outputDigest;              ///< digestOfBuffers after one launch.
  std::map<std::string, double> checks;  ///< The caller's own verdicts on the output, such as "mismatches".

  bool operator==(const Measurement&) const = default;
};

}  // namespace wc::cuda
