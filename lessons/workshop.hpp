// What a lesson works with while it runs: the settings, the emulator, the GPU figures, and the progress line.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/run.hpp"
#include "lessons/gpu_source.hpp"
#include "lessons/settings.hpp"

namespace wc::lessons {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

class Workshop {
 public:
  Workshop(std::string_view lesson, Settings chosen);

  const Settings& settings() const { return settings_; }
  GpuSource& gpu() { return gpu_; }
  /// Since the run began.
  double seconds() const { return stopwatch_.seconds(); }

  /// Announces the work of all steps to come, in any unit.
  void plan(double work) { plannedWork_ = work; }
  /// Ends the last step and starts another. An emulation moves the progress line through it.
  void step(std::string activity, double work = 0);

  /// Emulates a built-in kernel, without the checks, and on the settings' threads unless the options name a number.
  /// Throws Error if the kernel faults.
  engine::LaunchResult emulate(const Ptx& ptx, Launch& launch, engine::RunOptions options = {});

  /// Notes that something which the lesson teaches did not hold. The file is still written, and shows it.
  void expect(bool holds, const std::string& otherwise);
  const std::vector<std::string>& failures() const { return failures_; }

 private:
  void report(double fractionOfStep) const;

  Stopwatch stopwatch_;
  Settings settings_;
  GpuSource gpu_;
  std::map<std::string, std::shared_ptr<const ptx::Module>> modules_;
  std::string activity_;
  double plannedWork_ = 1, finishedWork_ = 0, stepWork_ = 0;
  std::vector<std::string> failures_;
};

}  // namespace wc::lessons
