// What came of a launch. Every printer takes this one type.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "counts/advice.hpp"
#include "counts/tally.hpp"
#include "cuda_backend/measurement.hpp"
#include "emulator/exec/options.hpp"
#include "emulator/launch/finding.hpp"
#include "engine/arrays/comparison.hpp"
#include "engine/results/gpu_fit.hpp"
#include "engine/results/requirement.hpp"

namespace wc::engine {

/// The same launch on a real GPU.
struct DeviceResult {
  cuda::Measurement measurement;

  std::vector<Comparison> outputs;  ///< Each emulated buffer against the GPU's, if they were compared.
};

struct LaunchResult {
  std::string kernel;  ///< As the source names it: "ns::tiled<16>".
  std::string entry;   ///< As the PTX names it.
  Geometry geometry;
  uint32_t staticSharedBytes = 0;
  exec::Schedule schedule;
  std::optional<exec::WorkgroupRange> part;  ///< Set if only these workgroups were asked for.
  uint64_t launches = 1;
  double emulationSeconds = 0;  ///< Wall time of the launch alone.

  counts::Counts counts;
  std::vector<counts::LineCounts>
      lines;  ///< In order of file and line. Their counts sum to the total, `workgroups` aside.
  std::vector<counts::SiteCounts> sites;  ///< Likewise, for each instruction.
  bool inexact = false;                   ///< An instruction ran whose bits a GPU is free to choose.
  std::vector<Finding> findings;
  std::string printed;  ///< By the kernel's printf.

  std::optional<GpuFit> fit;
  std::optional<DeviceResult> device;

  std::vector<std::string> warnings;     ///< About the arguments.
  std::vector<Comparison> expectations;  ///< Buffers against the user's references.
  std::vector<Requirement> requirements;

  /// Whether there is an error finding, or an output, expectation or requirement that is wrong.
  bool failed() const;
  bool hasWarning() const;

  /// Adds another launch of the same kernel. The geometry stays the first one's, and `printed` is not kept.
  void add(const LaunchResult& other);
};

inline std::vector<counts::LineExplanation> explainLines(const LaunchResult& result) {
  return counts::explainLines(result.counts, result.lines, result.sites, result.geometry.block);
}

/// Whether one of these ended the launch early. A racy kernel runs to its end.
bool wasStopped(std::span<const Finding> findings);

/// "_ZN2ns5tiledILi16EEEvPf" gives "ns::tiled<16>". A name that is not mangled stays as it is.
std::string sourceNameOf(const std::string& entry);

}  // namespace wc::engine
