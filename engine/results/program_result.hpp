// What came of a whole program under `warpcount exec`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "engine/results/result.hpp"

namespace wc::engine {

struct ProgramResult {
  std::vector<LaunchResult> kernels;  ///< Each summed over its counted launches, in the order of their first.
  std::vector<Finding> findings;      ///< Of host code, and faults in launches that were not counted.
  uint64_t launches = 0;              ///< Counted or not.
  Exit exit;
  std::string interruptedKernel;          ///< The one that was running when the program ended, if any.
  std::vector<std::string> missingCalls;  ///< Of the runtime, which the program made and we lack.
  std::string cannotRun;                  ///< Why we had to end the program, if we did.
  bool timedEvents = false;

  void addCounted(LaunchResult launch);
  /// Folds it into an earlier one that differs only in its numbers.
  void addFinding(Finding finding);

  uint64_t countedLaunches() const;
  bool hasFinding(Severity severity) const;
};

/// {"schema": 1, "kernels": [...], ...}
std::string jsonTextOf(const ProgramResult& result);

}  // namespace wc::engine
