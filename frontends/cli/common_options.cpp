#include "frontends/cli/common_options.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/input.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"

namespace wc::cli {
namespace {

exec::Schedule parseSchedule(std::string_view text) {
  constexpr std::string_view random = "random:";
  if (text.starts_with(random))
    return {exec::Schedule::Kind::random, parseWhole(text.substr(random.size()), 0, UINT64_MAX)};
  constexpr std::array<std::string_view, 5> kinds = {"lockstep", "forward", "reverse", "random:SEED", "stale"};
  return {static_cast<exec::Schedule::Kind>(parseChoice(text, kinds))};
}

/// nvcc's flag for "sm_90a", "compute_90a" or "90a".
std::string parseArchitecture(std::string_view text) {
  const std::string_view name =
      text.starts_with("sm_") || text.starts_with("compute_") ? text.substr(text.find('_') + 1) : text;
  const std::string_view number = name.substr(0, name.find_last_not_of("af") + 1);
  if (number.size() < 2 || name.size() > number.size() + 1 ||
      number.find_first_not_of("0123456789") != std::string_view::npos) {
    throw InputError(fmt::format("'{}' is not an architecture, such as sm_89 or sm_90a", text));
  }
  // -arch=compute_90a would also build a program for compute_90, which has no wgmma.
  return fmt::format("-gencode=arch=compute_{0},code=compute_{0}", name);
}

double parseTimeout(const std::string& text) {
  constexpr double longest = 1e8;
  const double seconds = parseNonNegative(text);
  if (seconds == 0 || seconds > longest) {
    throw InputError(fmt::format("'{}' is not a number of seconds above 0 and at most {:.0f}", text, longest));
  }
  return seconds;
}

void warnOfThousands(std::string_view text, const std::vector<uint64_t>& numbers) {
  if (const auto number = numberWithThousands(text)) {
    fmt::print(stderr, "warpcount: warning: the comma makes '{}' a list of {}; for one number write {}\n", text,
               fmt::join(numbers, " and "), *number);
  }
}

/// What an existing file holds, if it is something that nobody means to replace with our output.
std::optional<std::string_view> valuableContentsOf(const std::string& path, bool getsArray) {
  if (!isFile(path) || access(path.c_str(), R_OK) != 0) return std::nullopt;
  const FileView file(path);
  if (file.bytes().empty()) return std::nullopt;
  if (hasSuffix(resolvedPath(path), {".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inl",
                                     ".inc", ".ptx", ".py", ".ipynb", ".sh"})) {
    return "source code";
  }
  if (file.bytes().starts_with("\177ELF") || file.bytes().starts_with("#!")) return "a program";
  if (file.bytes().starts_with("PK\3\4") || file.bytes().starts_with("!<arch>")) return "an archive";
  if (file.bytes().starts_with("\x93NUMPY") && !getsArray) return "an array";
  return std::nullopt;
}

/// For a file that an option reads. The reports' own options are declared first, and so are known by then.
void keepFromReports(const CommonRequest& request, const std::string& path) {
  for (const std::string& report : request.reportFiles()) {
    if (isFile(path) && isSameFile(report, path)) throw InputError(fmt::format("'{}' would be overwritten", path));
  }
}

}  // namespace

std::vector<std::string> CommonRequest::reportFiles() const {
  std::vector<std::string> paths;
  if (json && !isStandardOutput(json)) paths.push_back(*json);
  if (html) paths.push_back(*html);
  if (demands.sarif) paths.push_back(*demands.sarif);
  return paths;
}

void CommonRequest::useGpu(const counts::GpuModel& model) {
  gpu = model;
  compile.architecture = model.compileArchitecture();
  const uint32_t capability = model.computeCapability;
  compile.ownArchitecture = capability >= 90 ? "90a" : capability > 80 ? std::to_string(capability) : "";
  run.emulation.limits = model.limits();
}

void addCommonOptions(std::vector<Option>& options, CommonRequest& request) {
  addDemandOptions(options, request);
  exec::EmulationOptions& emulation = request.run.emulation;
  Option gpu = gpuOption(request.gpu);
  gpu.take = [&](const std::string& text) {
    keepFromReports(request, text);
    request.useGpu(counts::loadGpuModel(text));
    request.choseGpu = true;
  };
  const Option common[] = {
      {"--strict", "", "Fail on warnings too", sets(request.strict)},
      gpu,
      threadsOption(emulation.threads),
      {"--schedule", "ORDER",
       "Of the warps between barriers: lockstep (default), forward, reverse, random:SEED or stale",
       into(emulation.schedule, parseSchedule)},
      {"--timeout", "SECONDS", "Stop a kernel that runs longer, and say where it was",
       into(emulation.timeoutSeconds, parseTimeout)},
      {"--no-checks", "", "Do not look for races and unwritten reads; bounds are always checked",
       sets(request.run.checks, false)},
      {"--no-predict", "", "Do not model the optimized build, the caches and the time",
       sets(request.run.predict, false)},
      {"--fuse", "", "Round as the normal build does, which contracts a multiply and an add", sets(emulation.fuse)},
      {"--allow", "KIND[@FILE[:LINE]]", "Count such findings in one line, and do not fail on them",
       onto(request.waivers, engine::Waiver::parse), Option::anyNumber},
      {"--allow-file", "FILE", "The same for each line of a file",
       [&](const std::string& path) {
         keepFromReports(request, path);
         std::ranges::move(engine::readWaivers(path), std::back_inserter(request.waivers));
       },
       Option::anyNumber},
      {"--leaks", "", "Report memory that is never freed", sets(request.run.leaks)},
      {"--any-order", "", "Run blocks that use the results of atomics on all cores too; their results may then vary",
       sets(emulation.anyOrder)},
      {"--reference-path", "", "Use the interpreter's plain, slow path", sets(emulation.referencePath)},
      {"--arch", "sm_NN", "What source is compiled for (default: sm_80, or the GPU's own if the source needs that)",
       onto(request.compile.flags, parseArchitecture)},
      {"-I", "DIR", "Where nvcc looks for headers", onto(request.compile.includeDirectories), Option::anyNumber},
      {"-D", "NAME[=VALUE]", "A macro for nvcc", onto(request.compile.definitions), Option::anyNumber},
      {"--nvcc-flag", "FLAG", "Any other argument for nvcc, such as -G", onto(request.compile.flags),
       Option::anyNumber}};
  options.insert(options.end(), std::begin(common), std::end(common));
}

Option gpuOption(counts::GpuModel& gpu) {
  return {"--gpu", "NAME|FILE.json",
          fmt::format("The GPU model: {}, or a file (default: {})", fmt::join(counts::builtInGpuNames(), ", "),
                      counts::defaultGpuName),
          into(gpu, counts::loadGpuModel)};
}

Option threadsOption(uint32_t& threads) {
  constexpr uint32_t mostThreads = 1024;
  return {"--threads", "N", "CPU workers (default: all cores)", intoWhole(threads, 1, mostThreads)};
}

Option jsonOption(std::optional<std::string>& path) {
  return {"--json", "FILE", "Write the result as JSON; with `-`, alone to stdout", into(path)};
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

void checkOutputs(const std::vector<std::string>& reports, const std::vector<std::string>& inputs,
                  const std::vector<std::string>& arrays) {
  std::vector<std::string> paths = reports;
  paths.insert(paths.end(), arrays.begin(), arrays.end());
  for (auto path = paths.begin(); path != paths.end(); ++path) {
    const auto isSame = [&](const std::string& other) { return isSameFile(*path, other); };
    if (std::ranges::any_of(inputs, isSame)) {
      throw InputError(fmt::format("'{}' holds the kernel, and would be overwritten", *path));
    }
    if (std::any_of(paths.begin(), path, isSame)) throw InputError(fmt::format("'{}' would be written twice", *path));
    if (const auto contents = valuableContentsOf(*path, std::ranges::count(arrays, *path) != 0)) {
      throw InputError(
          fmt::format("'{}' holds {}, and would be overwritten; give the output a name of its own", *path, *contents));
    }
    checkWritable(*path);
  }
}

exec::WorkgroupRange parseRange(std::string_view text) {
  const std::vector<std::string_view> parts = splitAt(text, ':');
  if (parts.size() != 2) throw InputError(fmt::format("'{}' is not FIRST:COUNT", text));
  return {parseWhole(parts[0], 0, INT64_MAX), parseWhole(parts[1], 1, INT64_MAX)};
}

uint64_t parseWhole(std::string_view text, uint64_t least, uint64_t most) {
  const auto value = parseCount(text);
  if (value && *value >= least && *value <= most) return *value;
  throw InputError(fmt::format("'{}' is not a whole number from {} to {}{}", text, least, most, spellingHint(text)));
}

uint32_t parseBytes(std::string_view text) {
  // Here "48k" and "48 KB" can only mean what CUDA's own tables mean by them.
  std::string plain;
  for (const char letter : text) plain += letter == 'k' ? "K" : letter == ' ' ? "" : std::string(1, letter);
  if (!plain.starts_with("0x") && (plain.ends_with('B') || plain.ends_with("Kb"))) plain.pop_back();
  const auto bytes = parseCount(plain);
  if (bytes && *bytes <= UINT32_MAX) return *bytes;
  throw InputError(fmt::format("'{}' is not a whole number from 0 to {}, such as 49152 or 48K{}", text, UINT32_MAX,
                               spellingHint(text)));
}

Dim3 parseExtents(std::string_view text) {
  auto sizes = parseSizes(text);
  if (!sizes || sizes->size() > 3 || std::ranges::max(*sizes) > UINT32_MAX) {
    throw InputError(fmt::format("'{}' is not X, X,Y or X,Y,Z, each a whole number from 0 to {}{}", text, UINT32_MAX,
                                 text.find(',') == std::string_view::npos ? spellingHint(text) : ""));
  }
  warnOfThousands(text, *sizes);
  sizes->resize(3, 1);
  // Zero passes here, so that the launch's own check can name the limits.
  const auto extent = [&](size_t axis) { return static_cast<uint32_t>((*sizes)[axis]); };
  return {extent(0), extent(1), extent(2)};
}

std::vector<uint64_t> parseWholeList(std::string_view text, uint64_t least, uint64_t most) {
  if (const auto sizes = parseSizes(text)) warnOfThousands(text, *sizes);
  std::vector<uint64_t> numbers;
  for (const std::string_view piece : splitAt(withoutBrackets(text), ','))
    numbers.push_back(parseWhole(piece, least, most));
  return numbers;
}

size_t parseChoice(std::string_view text, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) throw InputError(fmt::format("'{}' is not one of {}", text, fmt::join(choices, ", ")));
  return found - choices.begin();
}

double parseNonNegative(std::string_view text) {
  const auto value = parseNumber(text);
  if (!value || !(*value >= 0 && *value <= std::numeric_limits<double>::max())) {
    throw InputError(fmt::format("'{}' is not a number of 0 or more{}", text, spellingHint(text)));
  }
  return static_cast<double>(*value);
}

}  // namespace wc::cli
