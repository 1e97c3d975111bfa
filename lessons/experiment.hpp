// One launch of a built-in kernel, run on both machines and checked on each: the unit of the shorter lessons.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernels/agreement.hpp"
#include "lessons/evidence.hpp"
#include "lessons/workshop.hpp"

namespace wc::lessons {

struct Experiment {
  std::string name;
  Ptx ptx;
  /// Holds the output of a launch that has run against the reference.
  std::function<kernels::Agreement(const Launch&)> check;
  std::optional<counts::ClosedForm> closedForm;
  cuda::MeasureOptions onGpu;
};

/// For launches whose only question to a GPU is whether they are right there too.
inline constexpr cuda::MeasureOptions outputsOnly{.time = false, .counters = false};
/// For launches that are not emulated, so that counters and bits have nothing to be held against.
inline constexpr cuda::MeasureOptions timeOnly{.counters = false, .digest = false};

struct Observation {
  std::string name;
  engine::LaunchResult emulation;  ///< Empty if only a GPU ran it.
  kernels::Agreement agreement;    ///< Of the emulator's output.
  Evidence evidence;
  std::optional<bool> sameBits;

  const counts::Counts& counts() const { return emulation.counts; }
  std::optional<bool> passedOnGpu() const;
  /// Leaves out `fma`, whose counter also sees how the GPU divides.
  std::optional<bool> matchesMemoryCounters() const;

  /// The name, and what the check and the closed form said of the emulator.
  report::Json checkRow() const;
  /// That, with the launch and all its counts.
  report::Json countsRow() const;
  report::Json deviceRow() const;
};

/// Notes in the workshop if an output is wrong or a count is not the closed form's.
Observation observe(Workshop& workshop, const Experiment& experiment, Launch launch,
                    const engine::RunOptions& options = {});

/// For a launch too large to emulate. It is made only if there is a GPU; otherwise its outline finds the recording.
Observation observeOnGpu(Workshop& workshop, const Experiment& experiment, const Launch& outline,
                         const std::function<Launch()>& makeLaunch);

using Observations = std::vector<Observation>;

/// One row for each, such as `rowsOf(all, &Observation::countsRow)`.
report::Json rowsOf(const Observations& observations, report::Json (Observation::*row)() const);

/// The keys that open a lesson's file: `about`, and the kernels' source.
report::Json openingOf(std::string_view kernelFile, std::string_view subject);

/// A `device` block with rows for `counted`, and a summary of `checked`. Its verdict says how the GPU bore out the
/// emulator, and then `conclusion`. Call it after the last measurement.
report::Json deviceBlock(const GpuSource& gpu, const Observations& counted, const Observations& checked,
                         const std::string& conclusion);

}  // namespace wc::lessons
