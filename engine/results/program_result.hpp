// What came of a whole program: the sum of its notices.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "engine/results/notice.hpp"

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

  std::vector<Finding> uncheckedRefusals;  ///< They join `findings` once it is known whether the program noticed.

  void add(Notice notice);
  void finish(Exit programExit);

  uint64_t countedLaunches() const;
  bool hasFinding(Severity severity) const;
};

}  // namespace wc::engine
