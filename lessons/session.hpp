// One run of a lesson. It takes experiments to the emulator and the GPU, shows progress, and collects what went wrong.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/run.hpp"
#include "lessons/gpu_source.hpp"
#include "lessons/kernel_run.hpp"
#include "lessons/prose.hpp"

namespace wc::lessons {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Keeps the verdict on a GPU's output with its measurement, so that a recording has it too.
cuda::Measurement withChecks(cuda::Measurement measurement, const kernels::Agreement& agreement, uint32_t n);

struct Emulation {
  Launch launch;  ///< With its outputs.
  engine::LaunchResult result;
};

class Session {
 public:
  Session(std::string_view lesson, Settings chosen);

  const Settings& settings() const { return settings_; }
  GpuSource& gpu() { return gpu_; }
  /// What a recording says of inputs that follow from the seed.
  std::string recipe() const { return "random, seed " + std::to_string(settings_.seed); }
  /// Since the run began.
  double seconds() const { return stopwatch_.seconds(); }

  /// Announces work to come, before the first step.
  void plan(double work) { plannedWork_ += work; }
  /// Ends the last step and starts another. An emulation moves the progress line through it.
  void step(std::string activity, double work = 0);

  /// In the emulator alone, unchecked, and on the settings' threads unless the options name a number.
  /// Throws Error if the kernel faults.
  Emulation emulate(const Experiment& experiment, engine::RunOptions options = {});
  /// On the GPU alone, or from its recording. A wrong output is a failure.
  KernelRun measure(const Experiment& experiment);
  /// On both machines. A wrong output is a failure, and so is a count that is not the closed form's.
  KernelRun run(const Experiment& experiment, const engine::RunOptions& options = {});

  /// Notes that something which the lesson teaches did not hold. The file is still written, and shows it.
  void expect(bool holds, std::string_view proseKey, const Json& values = Json::object());
  const std::vector<std::string>& failures() const { return failures_; }

 private:
  void showProgress(double fractionOfStep) const;

  Stopwatch stopwatch_;
  Prose prose_;
  Settings settings_;
  GpuSource gpu_;
  std::map<std::string, std::shared_ptr<const ptx::Module>> modules_;
  std::string activity_;
  double plannedWork_ = 0, finishedWork_ = 0, stepWork_ = 0;
  std::vector<std::string> failures_;
};

/// A `device` section with rows for `counted`, and a summary of `checked`. Its verdict says how the GPU bore out the
/// emulator, and then `conclusion`. Call it after the last measurement.
Json deviceSummary(const GpuSource& gpu, const KernelRuns& counted, const KernelRuns& checked,
                   const std::string& conclusion);

/// An analysis that watches a few workgroups on one worker, and so can be its own observer.
class SerialAnalysis : public exec::Analysis, protected exec::Observer {
 public:
  explicit SerialAnalysis(exec::Interests interests) : interests_(interests) {}

  /// `options`, changed so that only those workgroups run, and this analysis watches them.
  engine::RunOptions watching(exec::WorkgroupRange workgroups, engine::RunOptions options = {}) {
    options.emulation.workgroups = workgroups;
    options.emulation.threads = 1;
    options.analyses = {this};
    return options;
  }

 private:
  exec::Interests interests() const final { return interests_; }
  exec::Observer& addObserver() final { return *this; }

  exec::Interests interests_;
};

}  // namespace wc::lessons
