// What the command line of `run` or `compare` asks for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cuda_backend/toolkit.hpp"
#include "engine/arrays/comparison.hpp"
#include "engine/results/requirement.hpp"
#include "engine/run.hpp"
#include "frontends/cli/command.hpp"
#include "frontends/cli/common_options.hpp"

namespace wc::cli {

/// NAME=VALUE
struct Assignment {
  std::string name, value;
};

struct RunRequest {
  bool comparesWithGpu = false;
  std::string file, kernel;
  Geometry geometry;
  std::vector<std::string> arguments;
  uint32_t seed = 1;
  std::vector<Assignment> symbols, saves, expectations;
  engine::ToleranceChoice tolerance;
  std::vector<engine::Requirement> requirements;
  std::optional<std::string> json, html;
  bool strict = false;
  counts::GpuModel gpu = counts::loadGpuModel();
  cuda::CompileOptions compile;
  engine::RunOptions run;

  bool wantsJsonAlone() const { return isStandardOutput(json); }
};

/// The request must outlive its options.
std::vector<Option> optionsOf(RunRequest& request);

/// Throws InputError for what would fail, or destroy a file, only after the kernel has run.
void checkRequest(const RunRequest& request);

}  // namespace wc::cli
