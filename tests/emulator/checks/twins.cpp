#include "tests/emulator/checks/twins.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/files.hpp"
#include "engine/arguments/arguments.hpp"
#include "engine/arguments/names.hpp"
#include "report/finding_wording.hpp"

namespace wc::test {
namespace {

using SourceLines = std::vector<std::string>;

Dim3 readDim3(std::istream& words) {
  Dim3 extent;
  words >> extent.x;
  if (words.peek() == ',') words.ignore() >> extent.y;
  return extent;
}

/// A mark of one letter is the next of its kind. A longer one is unique in its file.
uint32_t lineMarked(const SourceLines& lines, size_t from, const std::string& mark) {
  const auto isMarked = [&](const std::string& line) { return line.ends_with("  // " + mark); };
  const auto found =
      std::find_if(lines.begin() + (mark.size() == 1 ? static_cast<ptrdiff_t>(from) : 0), lines.end(), isMarked);
  if (found == lines.end()) throw std::logic_error("no line is marked " + mark);
  return static_cast<uint32_t>(found - lines.begin() + 1);
}

Twins::Expected readExpected(std::istream& words, const SourceLines& lines, size_t from) {
  std::string severity, kind, quoted;
  words >> severity >> kind;
  std::vector<uint32_t> marked;
  for (std::string mark; (words >> std::ws).good() && words.peek() != '"' && words >> mark;) {
    marked.push_back(lineMarked(lines, from, mark));
  }
  std::sort(marked.begin(), marked.end());
  std::getline(words.ignore(), quoted, '"');
  return {fmt::format("{} {} {}", severity, kind, fmt::join(marked, " ")), quoted};
}

void readTwins(const std::string& file, std::vector<Twins>& all) {
  std::istringstream text(readFile(WARPCOUNT_SOURCE_DIR "/tests/emulator/checks/kernels/" + file + ".cu"));
  SourceLines lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  for (size_t index = 0; index < lines.size(); ++index) {
    std::istringstream words(lines[index]);
    std::string first, second;
    words >> first >> second;
    if (second == "launch:") {
      Twins& twins = all.emplace_back(Twins{.file = file, .geometry = {readDim3(words), readDim3(words)}});
      if ((words >> std::ws).peek() == '+') words >> twins.geometry.dynamicSharedBytes;
      twins.arguments.assign(std::istream_iterator<std::string>(words), {});
    } else if (second == "finds:") {
      all.back().expected.push_back(readExpected(words, lines, index));
    } else if (first == "KERNEL") {
      all.back().kernel = second.substr(0, second.find('('));
    }
  }
}

}  // namespace

LaunchResult Twins::run(bool buggy, const EmulationOptions& options, CorpusBuild build, Launch* launch) const {
  static std::map<std::string, std::shared_ptr<const ptx::Module>> modules;
  const std::string path = fmt::format("{}/{}.{}.{}.ptx", WARPCOUNT_TWINS_DIR, file,
                                       build == CorpusBuild::debug ? "debug" : "lineinfo", buggy);
  std::shared_ptr<const ptx::Module>& module = modules[path];
  if (!module) module = std::make_shared<const ptx::Module>(ptx::parse({path, readFile(path)}));

  Launch own;
  if (launch == nullptr) launch = &own;
  launch->geometry = geometry;
  LaunchBuilder(*module, findKernel(*module, kernel), 1, *launch).addArguments(arguments);
  RunOptions run{.emulation = options};
  run.emulation.timeoutSeconds = 120;
  return runLaunch(module, *launch, run);
}

const std::vector<Twins>& allTwins() {
  static const std::vector<Twins> all = [] {
    std::vector<Twins> read;
    for (const char* file : {"barriers", "library", "loops", "memory", "signals", "values"}) readTwins(file, read);
    return read;
  }();
  return all;
}

const Twins& twinsNamed(std::string_view kernel) {
  for (const Twins& twins : allTwins()) {
    if (twins.kernel == kernel) return twins;
  }
  throw std::logic_error("no such twins");
}

std::string summaryOf(const Finding& finding) {
  std::vector<uint32_t> lines;
  lines.reserve(finding.sites.size());
  for (const FindingSite& site : finding.sites) lines.push_back(site.source.line);
  std::sort(lines.begin(), lines.end());
  return fmt::format("{} {} {}", nameOf(finding.severity), nameOf(finding.kind), fmt::join(lines, " "));
}

std::vector<std::string> summariesOf(std::span<const Finding> findings) {
  std::vector<std::string> summaries(findings.size());
  std::transform(findings.begin(), findings.end(), summaries.begin(), summaryOf);
  std::sort(summaries.begin(), summaries.end());
  return summaries;
}

std::string fullTextOf(std::span<const Finding> findings) {
  std::string text;
  for (const Finding& finding : findings) {
    text += fmt::format("{}: {} ({} times)", summaryOf(finding), messageOf(finding), finding.count);
    for (const auto& [source, block, thread, onHost] : finding.sites) {
      text += fmt::format(" [{},{} {},{}]", block.x, block.y, thread.x, thread.y);
    }
    text += '\n';
  }
  return text;
}

}  // namespace wc::test
