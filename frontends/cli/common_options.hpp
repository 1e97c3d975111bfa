// What the commands make their options from, and those that they share. The settings must outlive the options.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cuda_backend/ptxas.hpp"
#include "cuda_backend/toolkit.hpp"
#include "engine/results/waiver.hpp"
#include "engine/run.hpp"
#include "frontends/cli/command.hpp"
#include "frontends/cli/demands.hpp"

namespace wc::cli {

struct KeptFile {
  std::shared_ptr<const ptx::Module> module;
  cuda::Ptxas ptxas;
};

/// By the file and the words that it was compiled with.
using LoadedFiles = std::map<std::string, KeptFile>;

/// What `run`, `compare` and `exec` all ask for.
struct CommonRequest {
  std::optional<std::string> json, html;
  bool strict = false;
  counts::GpuModel gpu = counts::loadGpuModel();
  bool choseGpu = false;
  cuda::CompileOptions compile;
  engine::RunOptions run;
  std::vector<engine::Waiver> waivers;
  Demands demands;
  std::shared_ptr<LoadedFiles> loadedFiles;  ///< Shared by the runs of one --let.

  /// Also for its limits, and as what source is compiled for.
  void useGpu(const counts::GpuModel& model);
  /// The reports that go to files.
  std::vector<std::string> reportFiles() const;
};

/// --strict, --gpu, and the options of the emulator and of nvcc.
void addCommonOptions(std::vector<Option>& options, CommonRequest& request);

Option gpuOption(counts::GpuModel& gpu);
Option threadsOption(uint32_t& threads);
Option jsonOption(std::optional<std::string>& path);
Option htmlOption(std::optional<std::string>& path);
bool isStandardOutput(const std::optional<std::string>& path);
/// Whether writing one would replace the other.
bool isSameFile(const std::string& a, const std::string& b);
/// Throws InputError unless each report and array can be written, and is not an input, another of them, source code or
/// a program: in `exec --html helper.cu main.cu` the page's name has been forgotten.
void checkOutputs(const std::vector<std::string>& reports, const std::vector<std::string>& inputs = {},
                  const std::vector<std::string>& arrays = {});

// Readers of values. Each throws InputError, quoting the text and saying what would do.

/// A whole number from `least` to `most`.
uint64_t parseWhole(std::string_view text, uint64_t least, uint64_t most);

/// "49152", "48K", "48 KiB"
uint32_t parseBytes(std::string_view text);

// These two warn on stderr if a comma seems to stand between thousands.
Dim3 parseExtents(std::string_view text);
std::vector<uint64_t> parseWholeList(std::string_view text, uint64_t least, uint64_t most);

/// The place of `text` among `choices`.
size_t parseChoice(std::string_view text, std::span<const std::string_view> choices);

/// A finite number that is not negative.
double parseNonNegative(std::string_view text);

/// FIRST:COUNT
exec::WorkgroupRange parseRange(std::string_view text);

// What an option may do with its value, for Option::take.

template <class Setting, class Parse = std::identity>
auto into(Setting& setting, Parse parse = {}) {
  return [&setting, parse](const std::string& text) { setting = parse(text); };
}

template <class Setting>
auto intoWhole(Setting& setting, uint64_t least, uint64_t most) {
  return into(setting, [=](std::string_view text) { return parseWhole(text, least, most); });
}

template <class Item, class Parse = std::identity>
auto onto(std::vector<Item>& list, Parse parse = {}) {
  return [&list, parse](const std::string& text) { list.push_back(parse(text)); };
}

inline auto sets(bool& flag, bool value = true) {
  return [&flag, value](const std::string& /*empty*/) { flag = value; };
}

template <class Seed>
Option seedOption(Seed& seed) {
  return {"--seed", "N", "Seed of the random inputs (default: 1)", intoWhole(seed, 0, UINT32_MAX)};
}

}  // namespace wc::cli
