// An experiment, what came of it, and the rows that any lesson can make of that.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counts/closed_forms.hpp"
#include "cuda_backend/gpu.hpp"
#include "engine/run.hpp"
#include "kernels/agreement.hpp"
#include "lessons/figures.hpp"

namespace wc::lessons {

/// A launch of a built-in kernel, and how to tell that it is right: the unit of every lesson.
struct Experiment {
  std::string name;
  Ptx ptx;
  Launch launch;
  /// Holds the output of a launch that has run against the reference.
  std::function<kernels::Agreement(const Launch&)> check;
  std::optional<counts::ClosedForm> closedForm;
  cuda::MeasureOptions onGpu;
  /// For large inputs that follow from the seed. `launch` is then only an outline, which is enough to find a recording.
  std::function<Launch()> makeLaunch;
  uint32_t n = 0;     ///< The side of the matrices, if it is a product.
  bool racy = false;  ///< If so, a wrong output is no failure of the lesson.

  Launch freshLaunch() const { return makeLaunch ? makeLaunch() : launch; }
};

/// For launches whose only question to a GPU is whether they are right there too.
inline constexpr cuda::MeasureOptions outputsOnly{.time = false, .counters = false};
/// For launches that are not emulated, so that counters and bits have nothing to be held against.
inline constexpr cuda::MeasureOptions timeOnly{.counters = false, .digest = false};

/// The multiply-adds of a product of size n, and 1 for anything else. The progress line counts in these.
inline double workAt(uint32_t n) { return n == 0 ? 1 : static_cast<double>(n) * n * n; }

/// One launch as the emulator, its closed form and a GPU have it. Any of the three may be missing, and a comparison
/// that needs it is then empty.
struct KernelRun {
  std::string name;
  uint32_t n = 0;  ///< As in Experiment.
  std::optional<counts::ClosedForm> closedForm;
  const cuda::Measurement* measurement = nullptr;
  std::optional<engine::LaunchResult> emulation;
  kernels::Agreement agreement;  ///< Of the emulator's output with the reference.
  std::optional<bool> sameBits;  ///< Of the two machines' outputs.

  const counts::Counts& counts() const { return emulation.value().counts; }
  uint64_t count(std::string_view key) const { return counts().*counts::metricNamed(key).member; }

  std::optional<double> medianMs() const;

  std::optional<double> speedOver(const KernelRun& other) const;

  std::optional<bool> passedOnGpu() const;

  std::optional<bool> matchesClosedForm() const;
  std::optional<bool> matchesCounters(std::string_view except = {}) const;
  /// Leaves out `fma`, whose counter also sees how the GPU divides.
  std::optional<bool> matchesMemoryCounters() const { return matchesCounters("fma"); }
  /// Why the normal build's counters differ from those of -O0; empty if they do not.
  std::string whyBuildsDiffer() const;

  /// Those columns, as for `picked`, of all that a table of GPU figures can say of a run. What is not known is null.
  Json deviceRow(std::string_view columns) const;
};

using KernelRuns = std::vector<KernelRun>;

/// The name, and what the check and the closed form said of the emulator.
Json checkRow(const KernelRun& run);
/// That, with the launch and all its counts.
Json launchRow(const KernelRun& run);

}  // namespace wc::lessons
