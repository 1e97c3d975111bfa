// The benchmarks. Speed is always a ratio to something measured in the same run, since a machine's own speed drifts.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "engine/run.hpp"

namespace wc::bench {

using namespace test;

struct Request {
  std::string self;               ///< This program's path.
  std::vector<std::string> only;  ///< Names of kernels; all if empty.
  bool peers = true;

  bool wants(const std::string& name) const;
};

/// A launch that can be run again and again.
struct Workload {
  std::string name;
  std::shared_ptr<const ptx::Module> module;
  Launch launch;
  EmulationOptions options;
};

struct Times {
  double cpu = 0, wall = 0;  ///< Seconds.
};

enum class Checks : uint8_t { off, on };

/// The least of so many runs, with all counts on. Throws if the kernel has a finding, which would end it early.
Times bestOf(uint32_t runs, Workload& workload, uint32_t threads = 1, Checks checks = Checks::off);

/// What a peer printed. Throws if it fails.
std::string outputOf(const Command& command);

double geometricMean(std::span<const double> values);

/// The lesson's products against the JavaScript loops.
void benchTiling(const Request& request);
/// Two threads against two processes.
void benchThreads(const Request& request);
/// What each of those processes does: prints the wall time of one product.
void benchOnce(const Request& request);
/// Eight kinds of kernel against Oclgrind and PoCL.
void benchKinds(const Request& request);
/// Time and memory as the grid grows.
void benchScale(const Request& request);

}  // namespace wc::bench
