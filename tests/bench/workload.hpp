// A launch that can be timed again and again, and whose output is checked.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/run.hpp"

namespace wc::bench {

using namespace test;

struct Workload {
  std::string name;
  std::shared_ptr<const ptx::Module> module;
  Launch launch;
  EmulationOptions options;
  /// Throws if a finished launch's buffers are wrong. A racy kernel has none, and only it may have errors found.
  std::function<void(const Launch&)> checkOutput;
  bool predicts = true;
};

struct Timing {
  double cpu = 0, wall = 0;  ///< Seconds.
  uint64_t threadInstructions = 0;
  size_t findings = 0;
  bool complete = true;  ///< The checks judged every access.
};

enum class Checks : uint8_t { off, on };

/// The least times of so many runs, each on fresh buffers and with all counts on, or of fewer once they have taken a
/// second.
Timing bestOf(uint32_t runs, const Workload& workload, uint32_t threads = 1, Checks checks = Checks::off);

/// The median CPU seconds of 21 runs on one thread and the same buffers, as the OpenCL peers take it.
double medianSeconds(const Workload& workload, Checks checks);

}  // namespace wc::bench
