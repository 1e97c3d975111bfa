// What a program's use of the device gives rise to, as it happens. Notices go to a sink, which may be the caller's own
// function or the pipe of engine/channel.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/process.hpp"
#include "engine/results/result.hpp"
#include "engine/results/waiver.hpp"

namespace wc::engine {
namespace notice {

struct LaunchStarted {
  std::string kernel;
};

struct LaunchEnded {
  LaunchResult result;
  bool counted = true;  ///< If not, the result has no counts and no races, but may have a fault.
};

/// The program has asked for the error of the launches that were refused so far.
struct RefusalsChecked {};

struct EventsTimed {
  bool predicted = false;  ///< Otherwise they are the emulation's.
};

/// Host code turns out to be written in these terms.
struct HostedBy {
  Dialect dialect{};
};

/// An autotuner has tried a kernel's configurations.
struct Tuned {
  struct Trial {
    std::string configuration;
    std::optional<double> microseconds;  ///< Empty if it does not fit the GPU.
    bool isChosen = false;
  };

  std::string kernel, key;  ///< The key says for which arguments.
  std::vector<Trial> trials;
};

/// A library's function was computed on the host.
struct RoutineRan {
  std::string name;
};

struct MissingCall {
  std::string name;
};

/// The program is ended here.
struct CannotRun {
  std::string reason;
};

}  // namespace notice

/// A Finding is a mistake of host code.
using Notice =
    std::variant<Finding, notice::LaunchStarted, notice::LaunchEnded, notice::RefusalsChecked, notice::EventsTimed,
                 notice::RoutineRan, notice::MissingCall, notice::CannotRun, notice::HostedBy, notice::Tuned>;

/// Called on the thread that uses the device.
using Sink = std::function<void(Notice)>;

/// What came of a whole program: the sum of its notices.
struct ProgramResult {
  std::vector<LaunchResult> kernels;  ///< Each summed over its counted launches, in the order of their first.
  std::vector<Finding> findings;      ///< Of host code, and faults in launches that were not counted.
  std::vector<Finding> allowed;       ///< Those of them that the user has waived.
  uint64_t launches = 0;              ///< Counted or not.
  Exit exit;
  std::string interruptedKernel;          ///< The one that was running when the program ended, if any.
  std::vector<std::string> missingCalls;  ///< Of the runtime, which the program made and we lack.
  std::vector<std::string> routines;      ///< Of libraries, which were computed on the host and so not counted.
  std::string cannotRun;                  ///< Why we had to end the program, if we did.
  bool timedEvents = false, predictedEvents = false;  ///< It read times of the emulation, or predicted ones.
  Dialect dialect = Dialect::cuda;                    ///< Of its host code.
  std::vector<notice::Tuned> tunings;

  std::vector<Finding> uncheckedRefusals;  ///< They join `findings` once it is known whether the program noticed.

  void add(Notice notice);
  void finish(Exit programExit, std::span<const Waiver> waivers = {});
  /// Adds a warning if no launch was counted and checked, which would otherwise look like a clean run.
  void warnIfNothingWasChecked(const std::string& kernelPattern, bool launchesWereChosen);

  uint64_t countedLaunches() const;
  bool hasFinding(Severity severity) const;
};

}  // namespace wc::engine
