#include "frontends/cli/common_options.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "frontends/cli/values.hpp"

namespace wc::cli {
namespace {

exec::Schedule parseSchedule(std::string_view text) {
  constexpr std::string_view random = "random:";
  if (text.starts_with(random))
    return {exec::Schedule::Kind::random, parseWhole(text.substr(random.size()), 0, UINT64_MAX)};
  constexpr std::array<std::string_view, 5> kinds = {"lockstep", "forward", "reverse", "random:SEED", "stale"};
  return {static_cast<exec::Schedule::Kind>(parseChoice(text, kinds))};
}

double parseTimeout(const std::string& text) {
  constexpr double longest = 1e8;
  const double seconds = parseNonNegative(text);
  if (seconds == 0 || seconds > longest) {
    throw InputError(fmt::format("'{}' is not a number of seconds above 0 and at most {:.0f}", text, longest));
  }
  return seconds;
}

}  // namespace

std::vector<std::string> CommonRequest::reportFiles() const {
  std::vector<std::string> paths;
  if (json && !isStandardOutput(json)) paths.push_back(*json);
  if (html) paths.push_back(*html);
  return paths;
}

void addCommonOptions(std::vector<Option>& options, CommonRequest& request) {
  exec::EmulationOptions& emulation = request.run.emulation;
  Option gpu = gpuOption(request.gpu);
  gpu.take = [&](const std::string& text) {
    request.gpu = counts::loadGpuModel(text);
    request.compile.architecture = request.gpu.compileArchitecture();
    emulation.limits = request.gpu.limits();
  };
  options.insert(options.end(),
                 {flagOption("--strict", "Fail on warnings too", request.strict),
                  gpu,
                  threadsOption(emulation.threads),
                  {"--schedule", "ORDER",
                   "Of the warps between barriers: lockstep (default), forward, reverse, random:SEED or stale",
                   [&](const std::string& text) { emulation.schedule = parseSchedule(text); }},
                  {"--timeout", "SECONDS", "Stop a kernel that runs longer, and say where it was",
                   [&](const std::string& text) { emulation.timeoutSeconds = parseTimeout(text); }},
                  {"--no-checks", "", "Do not look for races and unwritten reads; bounds are always checked",
                   [&](const std::string& /*flag*/) { request.run.checks = false; }},
                  flagOption("--reference-path", "Use the interpreter's plain, slow path", emulation.referencePath),
                  listOption("-I", "DIR", "Where nvcc looks for headers", request.compile.includeDirectories),
                  listOption("-D", "NAME[=VALUE]", "A macro for nvcc", request.compile.definitions),
                  listOption("--nvcc-flag", "FLAG", "Any other argument for nvcc, such as -G", request.compile.flags)});
}

Option gpuOption(counts::GpuModel& gpu) {
  return {"--gpu", "NAME|FILE.json",
          fmt::format("The GPU model: {}, or a file (default: {})", fmt::join(counts::builtInGpuNames(), ", "),
                      counts::defaultGpuName),
          [&gpu](const std::string& text) { gpu = counts::loadGpuModel(text); }};
}

Option jsonOption(std::optional<std::string>& path) {
  return {"--json", "FILE", "Write the result as JSON; with `-`, alone to stdout",
          [&path](const std::string& text) { path = text; }};
}

Option htmlOption(std::optional<std::string>& path) {
  return {"--html", "FILE", "Write the result as a page that opens from disk", [&path](const std::string& text) {
            if (isStandardOutput(text)) throw InputError("stdout has the report, so the page needs a file");
            path = text;
          }};
}

bool isStandardOutput(const std::optional<std::string>& path) { return path == "-" || path == "/dev/stdout"; }

bool isSameFile(const std::string& a, const std::string& b) {
  struct stat first {
  }, second{};
  if (stat(a.c_str(), &first) != 0 || stat(b.c_str(), &second) != 0) return a == b;
  return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void checkOutputs(const std::vector<std::string>& paths, const std::vector<std::string>& inputs) {
  for (auto path = paths.begin(); path != paths.end(); ++path) {
    const auto isSame = [&](const std::string& other) { return isSameFile(*path, other); };
    if (std::any_of(inputs.begin(), inputs.end(), isSame)) {
      throw InputError(fmt::format("'{}' holds the kernel, and would be overwritten", *path));
    }
    if (std::any_of(paths.begin(), path, isSame)) throw InputError(fmt::format("'{}' would be written twice", *path));
    checkWritable(*path);
  }
}

exec::WorkgroupRange parseRange(std::string_view text) {
  const std::vector<std::string_view> parts = splitAt(text, ':');
  if (parts.size() != 2) throw InputError(fmt::format("'{}' is not FIRST:COUNT", text));
  return {parseWhole(parts[0], 0, INT64_MAX), parseWhole(parts[1], 1, INT64_MAX)};
}

Option listOption(std::string names, std::string value, std::string help, std::vector<std::string>& list) {
  return {.names = std::move(names),
          .value = std::move(value),
          .help = std::move(help),
          .take = [&list](const std::string& text) { list.push_back(text); },
          .repeatable = true};
}

Option flagOption(std::string name, std::string help, bool& setting) {
  return {std::move(name), "", std::move(help), [&setting](const std::string& /*flag*/) { setting = true; }};
}

}  // namespace wc::cli
