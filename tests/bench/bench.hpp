// The benchmarks. Speed is always a ratio to something measured in the same run, since a machine's own speed drifts.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "tests/bench/workload.hpp"

namespace wc::bench {

struct Request {
  std::string self;               ///< This program's path.
  std::vector<std::string> only;  ///< Names of rows; all if empty.
  bool peers = true;
  bool checks = true;
  bool referencePath = false;
  std::string otherProgram;  ///< Another build of warpcount, to set beside this one.

  bool wants(const std::string& name) const;
};

/// What a peer printed. Throws if it fails.
std::string outputOf(const Command& command);

double geometricMean(std::span<const double> values);

/// The lesson's products against the JavaScript loops.
void benchTiling(const Request& request);
/// Two threads against two processes.
void benchThreads(const Request& request);
/// What each of those processes does: prints the wall time of one product.
void benchOnce(const Request& request);
/// Products on tensor cores against Eigen's in float32.
void benchTensor(const Request& request);
/// Eight kinds of kernel against Oclgrind and PoCL.
void benchKinds(const Request& request);
/// The same kernels built with -G.
void benchDebug(const Request& request);
/// Time and memory as the grid grows.
void benchScale(const Request& request);
/// The classes of kernel that users bring, with checks and without.
void benchClasses(const Request& request);
/// Those on all cores against one.
void benchPrediction(const Request& request);
void benchCores(const Request& request);
/// The same work done in different ways.
void benchVariants(const Request& request);
/// The cost of a launch under `exec`.
void benchLaunch(const Request& request);
/// Triton kernels against Triton's own interpreter.
void benchPython(const Request& request);

}  // namespace wc::bench
