// What came of a launch. Every printer takes this one type.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "counts/advice.hpp"
#include "counts/buffer_tally.hpp"
#include "counts/gpus/fit.hpp"
#include "counts/tally.hpp"
#include "cuda_backend/measurement.hpp"
#include "cuda_backend/toolkit.hpp"
#include "emulator/exec/options.hpp"
#include "emulator/launch/finding.hpp"
#include "engine/arrays/comparison.hpp"
#include "engine/results/variant.hpp"
#include "engine/results/verdict.hpp"

namespace wc::engine {

struct GpuFit {
  counts::GpuModel gpu;
  counts::Occupancy occupancy;
  uint32_t spilledBytes = 0;  ///< Of registers that ptxas stores to local memory, per thread.
  /// The size of all buffers, where they are known and the whole grid ran.
  std::optional<uint64_t> bufferBytes;

  /// The place on the roofline that counts the buffers once, if those are fewer bytes than all sectors.
  std::optional<counts::Roofline> cached(const counts::Counts& counts) const;
};

/// The same launch on a real GPU.
struct DeviceResult {
  cuda::Measurement measurement;

  std::vector<Comparison> outputs;  ///< Each emulated buffer against the GPU's, if they were compared.
  bool outputsAreFused = false;     ///< They are the normal build's, and not those of -O0.
};

/// How much of a launch the checks saw. Of several launches, the later value stands.
enum class Coverage : uint8_t { complete, incomplete, off };

std::string_view nameOf(Coverage coverage);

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
  Coverage checks = Coverage::complete;
  std::vector<Finding> findings;
  std::vector<Finding> allowed;  ///< Findings that the user has waived.
  std::string printed;           ///< By the kernel's printf.

  std::optional<counts::Estimate> estimate;  ///< Unless it was not asked for, or the kernel was stopped.
  std::optional<GpuFit> fit;
  std::optional<DeviceResult> device;

  std::vector<std::string> warnings;     ///< About the arguments.
  std::vector<Comparison> expectations;  ///< Buffers against the user's references.
  std::vector<Verdict> requirements;
  std::vector<counts::BufferCounts> buffers;  ///< In order of name, if they were asked for.

  /// One for each geometry, in the order of their first launches, if there were several.
  std::vector<LaunchResult> shapes;
  Variant variant;

  /// Whether there is an error finding, or an output, expectation or requirement that is wrong.
  bool failed() const;
  bool hasWarning() const;

  /// Adds another launch of the same kernel. The geometry stays the first one's, and `printed` is not kept.
  void add(const LaunchResult& other);
};

inline std::vector<counts::LineExplanation> explainLines(const LaunchResult& result) {
  return counts::explainLines(result.counts, result.lines, result.sites, result.geometry.block,
                              result.estimate ? &*result.estimate : nullptr);
}

/// From DRAM's bytes, or without an estimate from every sector. The result must have a fit.
counts::Roofline rooflineOf(const LaunchResult& result);

/// Whether one of these ended the launch early. A racy kernel runs to its end.
bool wasStopped(std::span<const Finding> findings);

/// `resources` is what ptxas said of the kernel, if it could be asked.
counts::BlockNeeds needsOf(const LaunchResult& result, const std::optional<cuda::KernelResources>& resources);
GpuFit fitOf(const LaunchResult& result, const counts::GpuModel& gpu,
             const std::optional<cuda::KernelResources>& resources);

}  // namespace wc::engine
