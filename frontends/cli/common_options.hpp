// Options that mean the same to every command that runs users' kernels. The settings must outlive the options.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda_backend/toolkit.hpp"
#include "engine/run.hpp"
#include "frontends/cli/command.hpp"

namespace wc::cli {

/// What `run`, `compare` and `exec` all ask for.
struct CommonRequest {
  std::optional<std::string> json, html;
  bool strict = false;
  counts::GpuModel gpu = counts::loadGpuModel();
  cuda::CompileOptions compile;
  engine::RunOptions run;

  /// The reports that go to files.
  std::vector<std::string> reportFiles() const;
};

/// --strict, --gpu, and the options of the emulator and of nvcc.
void addCommonOptions(std::vector<Option>& options, CommonRequest& request);

Option gpuOption(counts::GpuModel& gpu);
Option jsonOption(std::optional<std::string>& path);
Option htmlOption(std::optional<std::string>& path);
bool isStandardOutput(const std::optional<std::string>& path);
/// Whether writing one would replace the other.
bool isSameFile(const std::string& a, const std::string& b);
/// Throws InputError unless each path can be written, and is neither an input nor another of them.
void checkOutputs(const std::vector<std::string>& paths, const std::vector<std::string>& inputs);

/// FIRST:COUNT
exec::WorkgroupRange parseRange(std::string_view text);

Option flagOption(std::string name, std::string help, bool& setting);
/// One that may be repeated, and keeps each value.
Option listOption(std::string names, std::string value, std::string help, std::vector<std::string>& list);

}  // namespace wc::cli
