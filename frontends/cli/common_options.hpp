// Options that mean the same to every command that runs users' kernels. The settings must outlive the options.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda_backend/toolkit.hpp"
#include "engine/run.hpp"
#include "frontends/cli/command.hpp"

namespace wc::cli {

/// -I, -D and --nvcc-flag.
void addCompileOptions(std::vector<Option>& options, cuda::CompileOptions& compile);

/// --threads, --schedule, --timeout and --reference-path.
void addEmulationOptions(std::vector<Option>& options, engine::RunOptions& run);

/// --gpu, for a command that only needs the model,
Option gpuOption(counts::GpuModel& gpu);
/// and for one that also compiles for it and launches within its limits.
Option gpuOption(counts::GpuModel& gpu, cuda::CompileOptions& compile, engine::RunOptions& run);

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

}  // namespace wc::cli
