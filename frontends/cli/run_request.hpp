// What the command line of `run` or `compare` asks for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/arrays/comparison.hpp"
#include "frontends/cli/command.hpp"
#include "frontends/cli/common_options.hpp"

namespace wc::cli {

/// NAME=VALUE
struct Assignment {
  std::string name, value;
};

struct RunRequest : CommonRequest {
  bool comparesWithGpu = false;
  std::string file, kernel;
  Geometry geometry;
  std::vector<std::string> arguments;
  uint32_t seed = 1;
  std::vector<Assignment> symbols, saves, expectations;
  engine::ToleranceChoice tolerance;
  /// If set, it takes the result of a kernel that ran to its end, and no JSON is written.
  std::function<void(const engine::LaunchResult&)> takeCounts;

  bool wantsJsonAlone() const { return isStandardOutput(json); }
};

/// The request must outlive its options.
std::vector<Option> optionsOf(RunRequest& request);

/// Throws InputError for what would fail, or destroy a file, only after the kernel has run.
void checkRequest(const RunRequest& request);

}  // namespace wc::cli
