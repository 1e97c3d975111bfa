

#include <cmath>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/text.hpp"
#include "engine/arguments/arguments.hpp"
#include "engine/arguments/names.hpp"
#include "engine/run.hpp"
#include "report/advice_wording.hpp"
#include "report/race_wording.hpp"
#include "report/table.hpp"
#include "report/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

struct Pattern {
  const char* kernel;
  Geometry geometry;
  const char* advice;  ///< As adviceOf gives it.
};

const Geometry tiles = {{2, 2}, {32, 32}}, fourWarps = {{1}, {128}};

const std::vector<Pattern> patterns = {
    {"plain", tiles,
     "transpose.cu:7 Uncoalesced stores to 'out', 32 sectors a request where 4 would do: neighbouring lanes are 256 "
     "bytes apart.\n"},
    {"tiled", tiles,
     "transpose.cu:16 A 32-way bank conflict on loads, 32 wavefronts a request where 1 would do: neighbouring lanes "
     "are 128 bytes apart.\n"},
    {"padded", tiles, ""},
    {"throughHeader", fourWarps,
     "scaled.cuh:3 Uncoalesced loads from 'in', 32 sectors a request where 4 would do: neighbouring lanes are 32 bytes "
     "apart.\n"},
    {"gather",
     {{32}, {128}},
     "patterns.cu:9 Uncoalesced loads from 'in', 31.1 sectors a request where 4 would do: the lanes are scattered.\n"},
    {"shiftedAndGuarded", {{2}, {128}}, ""},
    {"product", {{4, 4}, {16, 16}}, "patterns.cu:20 Repeated loads from 'in': each sector is asked for 64 times.\n"},
    {"product",
     {{16, 8}, {4, 8}},
     "patterns.cu:20 Uncoalesced loads from 'in', 8 sectors a request where 4 would do: runs of 4 lanes share an "
     "address, and the runs are 256 bytes apart.\n"},
    {"branchy<1>", fourWarps,
     "patterns.cu:27 Divergence, 4 of 4 branches split their warp: the kernel keeps 18.7 of 32 lanes active.\n"},
    {"eitherArray", fourWarps,
     "patterns.cu:48 Uncoalesced stores, 32 sectors a request where 4 would do: the lanes point into different "
     "allocations.\n"},
    {"branchy<32>", fourWarps, ""},
    {"sharedPairs", fourWarps, ""}};

LaunchResult runPattern(const Pattern& pattern, const EmulationOptions& options = {}) {
  static const auto module = loadFile(sourcePath("tests/report/text/data/patterns.cu")).module;
  Launch launch{.geometry = pattern.geometry};
  const std::vector<std::string> arguments = {"in=f32:64x64:random", "out=f32:64x64", "64"};
  LaunchBuilder(*module, findKernel(*module, pattern.kernel), 1, launch).addArguments(arguments);
  return runLaunch(module, launch, {.emulation = options, .checks = false});
}

std::string adviceOf(const LaunchResult& result) {
  std::string text;
  for (const LineExplanation& line : explainLines(result)) {
    for (const Advice& advice : line.advice) {
      text += fmt::format("{}:{} {}\n", splitAt(line.source.file, '/').back(), line.source.line, causeText(advice));
    }
  }
  return text;
}

std::vector<AccessSample> samplesOf(const LaunchResult& result) {
  std::vector<AccessSample> samples;
  for (const SiteCounts& site : result.sites) samples.insert(samples.end(), {site.globalSample, site.sharedSample});
  return samples;
}

TEST_CASE("advice names the line at fault and its cause, and is absent where nothing is wrong") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  for (const Pattern& pattern : patterns) CHECK(adviceOf(runPattern(pattern)) == pattern.advice);
}

TEST_CASE("the counts of the lines sum to the totals") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  for (const Pattern& pattern : patterns) {
    const LaunchResult result = runPattern(pattern);
    Counts sum{.workgroups = pattern.geometry.grid.volume()};
    for (const LineExplanation& line : explainLines(result)) sum += line.counts;
    INFO(pattern.kernel);
    CHECK((sum == result.counts && sum.globalStores != 0));
  }
}

TEST_CASE("samples depend neither on the workers nor on the interpreter's path") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  for (const Pattern& pattern : patterns) {
    const std::vector<AccessSample> alone = samplesOf(runPattern(pattern, {.threads = 1}));
    INFO(pattern.kernel);
    CHECK((alone == samplesOf(runPattern(pattern, {.threads = 3})) &&
           alone == samplesOf(runPattern(pattern, {.threads = 2, .referencePath = true}))));
  }
}

TEST_CASE("a line shows its active lanes") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  for (const LineExplanation& line : explainLines(runPattern({"branchy<1>", fourWarps}))) {
    if (line.source.line >= 26) CHECK(std::round(activeLanesOf(line.counts)) == (line.source.line == 28 ? 16 : 32));
  }
}

TEST_CASE("neighbouring shared loads are marked only where they form an aligned, wider one") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  std::vector<uint32_t> marked;
  for (const LineExplanation& line : explainLines(runPattern({"sharedPairs", fourWarps}))) {
    if (line.mergeable) marked.push_back(line.source.line);
  }
  CHECK(marked == std::vector<uint32_t>{40});
}

TEST_CASE("the report fits one screen, and quotes the line at fault") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  for (const Pattern& pattern : patterns) {
    LaunchResult result = runPattern(pattern);
    result.fit = fitOf(result, loadGpuModel(), std::nullopt);
    report::SourceText sources;
    const std::string text = report::explanationText(result, sources);
    INFO(text);
    CHECK(splitAt(text, '\n').size() <= 32);
    for (const std::string_view line : splitAt(text, '\n')) {
      if (line.find(' ') != std::string_view::npos) CHECK(line.size() <= report::screenColumns);
    }
    CHECK((text.find("advice:") == std::string::npos) == std::string_view(pattern.advice).empty());
    if (result.kernel != "tiled") continue;
    std::string unwrapped = text;
    for (size_t at = 0; (at = unwrapped.find("\n  ", at)) != std::string::npos;) unwrapped.replace(at, 3, " ");
    CHECK_THAT(unwrapped, mentions("= tile[x][y];") && mentions("row by 4 bytes"));
  }
}

TEST_CASE("a stride is read from rows that the warp's ends cut short") {
  const auto layoutOf = [](uint32_t lanes, auto address) {
    std::array<uint32_t, lanesPerWarp> offsets{};
    for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) offsets[lane] = address(lane);
    AccessSample sample;
    sample.offer({.offsets = offsets.data(), .lanes = lanes}, 1, "");
    return layoutText(sample);
  };
  CHECK(layoutOf(~0U, [](uint32_t i) { return (i + 9) / 10 * 400 + (i + 9) % 10 * 4; }) ==
        "runs of 10 lanes touch neighbouring elements, and the runs are 400 bytes apart");
  CHECK(layoutOf(~0U, [](uint32_t i) { return 4096 - 64 * i; }) == "neighbouring lanes are 64 bytes apart");
  CHECK(layoutOf(0x55555555, [](uint32_t i) { return 4 * i; }) == "neighbouring lanes are 8 bytes apart");
  CHECK(layoutOf(~0U, [](uint32_t /*lane*/) { return 12; }) == "all lanes share an address");
  CHECK(layoutOf(0x80413, [](uint32_t i) { return 64 * i; }) == "neighbouring lanes are 64 bytes apart");
  CHECK(layoutOf(~0U, [](uint32_t i) { return i % 16 * 68 + i / 16 * 4; }) ==
        "neighbouring lanes are 68 bytes apart, in runs of 16");
  CHECK(layoutOf(4, [](uint32_t i) { return 4 * i; }) == "one lane is active");
}

TEST_CASE("a race names the second line's file if that is another") {
  const auto wordingIn = [](const std::string& second) {
    const std::vector<FindingSite> sites = {{{"src/map.cuh", 9}}, {{second, 4}}};
    return report::wordingOf(cause::Race{.place = {.name = "keys", .elementBytes = 4}}, sites);
  };
  CHECK_THAT(wordingIn("src/map.cuh"), mentions("it on line 4, with"));
  CHECK_THAT(wordingIn("src/vector.cuh"), mentions("it on line 4 of vector.cuh, with"));
}

}  // namespace
}  // namespace wc::test
