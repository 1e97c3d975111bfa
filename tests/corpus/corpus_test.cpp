#include "tests/corpus/cases/corpus.hpp"

#include <cstring>

#include "engine/arrays/comparison.hpp"
#include "engine/run.hpp"
#include "report/finding_wording.hpp"
#include "tests/answers/answers.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// Runs the case in place.
LaunchResult runCorpusCase(CorpusCase& each, CorpusBuild build, EmulationOptions options = {}) {
  options.timeoutSeconds = 20;
  return runLaunch(corpusModule(each.file, build), each.launch, {.emulation = options, .checks = false});
}

Counts corpusCounts(std::string_view kernel, CorpusBuild build) {
  CorpusCase each = corpusCase(kernel);
  return runCorpusCase(each, build).counts;
}

/// The launch as the GPU left it. What has no answer did not change.
Launch afterGpu(Launch launch, CorpusBuild build, const GpuAnswers& answers) {
  for (Argument& argument : launch.arguments) {
    auto* buffer = std::get_if<Buffer>(&argument);
    if (buffer == nullptr) continue;
    const auto answer = answers.bytes.find(corpusAnswerName(launch, build, buffer->name));
    if (answer == answers.bytes.end()) continue;
    REQUIRE(answer->second.size() == buffer->bytes.size());
    std::memcpy(buffer->bytes.data(), answer->second.data(), buffer->bytes.size());
  }
  return launch;
}

void checkSameBuffers(const Launch& actual, const Launch& reference, std::optional<CorpusTolerance> allowed = {}) {
  std::optional<Tolerance> tolerance;
  if (allowed) tolerance = {allowed->relative, allowed->absolute};
  for (const Buffer* buffer : buffersOf(actual)) {
    const Comparison comparison = compareBuffers(*buffer, reference.buffer(buffer->name), tolerance);
    if (const auto& first = comparison.firstMismatch) {
      FAIL_CHECK(first->element << " is " << first->actual << ", not " << first->reference << "; "
                                << comparison.mismatches << " elements differ");
    }
  }
}

/// Runs a copy of the case and holds it to the GPU's answers.
Counts checkAgainstGpu(CorpusCase each, CorpusBuild build, const EmulationOptions& options) {
  static const GpuAnswers answers = GpuAnswers::read(WARPCOUNT_SOURCE_DIR "/data/conformance/corpus.zst");
  // Another release of nvcc may fuse other products, or bring other polynomials.
  static const bool sameCompiler = corpusCompiler() == answers.at("compiler");

  INFO(each.launch.kernel << ", " << nameOf(build) << " build, " << (options.referencePath ? "reference" : "tuned")
                          << " path, " << nameOf(options.schedule));
  const Launch onGpu = afterGpu(each.launch, build, answers);
  const LaunchResult result = runCorpusCase(each, build, options);
  for (const Finding& finding : result.findings) FAIL_CHECK(messageOf(finding));
  CHECK(result.printed == answers.at(corpusAnswerName(onGpu, build, "printf")));
  if (each.tolerance) CHECK(result.inexact);
  if (sameCompiler || !each.roundsFloats) checkSameBuffers(each.launch, onGpu, each.tolerance);
  return result.counts;
}

}  // namespace

TEST_CASE("every kernel of the corpus gives the GPU's output, and the same counts on both paths") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  const CorpusBuild build = GENERATE(from_range(corpusBuilds));
  for (const CorpusCase& each : corpusCases()) {
    const Counts tuned = checkAgainstGpu(each, build, {});
    const Counts reference = checkAgainstGpu(each, build, {.referencePath = true});
    for (const Metric& metric : metrics()) {
      if (tuned.*metric.member == reference.*metric.member) continue;
      FAIL_CHECK(each.launch.kernel << ", " << nameOf(build) << " build: " << metric.key << " is "
                                    << tuned.*metric.member << ", not " << reference.*metric.member);
    }
  }
}

TEST_CASE("the corpus gives the GPU's output in any order of warps and at every SIMD level") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  for (const CorpusCase& each : corpusCases()) {
    for (const auto kind : {Schedule::Kind::forward, Schedule::Kind::reverse, Schedule::Kind::random}) {
      checkAgainstGpu(each, CorpusBuild::plain, {.schedule = {kind, 1}});
    }
    for (const SimdLevel level : supportedSimdLevels()) {
      INFO(nameOf(level));
      checkAgainstGpu(each, CorpusBuild::plain, {.simd = level});
    }
  }
}

TEST_CASE("the three builds of a kernel give the same integers") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  for (const char* kernel : {"treeReduce", "radixSort", "recursion", "interpreter", "everySpace"}) {
    INFO(kernel);
    CorpusCase plain = corpusCase(kernel);
    runCorpusCase(plain, CorpusBuild::plain);
    for (const CorpusBuild build : {CorpusBuild::lineinfo, CorpusBuild::debug}) {
      CorpusCase other = corpusCase(kernel);
      runCorpusCase(other, build);
      checkSameBuffers(other.launch, plain.launch);
    }
  }
}

TEST_CASE("accesses are counted in their own space, even where -G makes them all generic") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  const CorpusBuild build = GENERATE(from_range(corpusBuilds));
  INFO(nameOf(build));

  const Counts transpose = corpusCounts("transpose", build);
  CHECK(std::vector{transpose.globalLoads, transpose.sharedStores, transpose.sharedLoads, transpose.globalStores} ==
        std::vector<uint64_t>(4, 13 * 45));

  const Counts mixed = corpusCounts("everySpace", build);
  CHECK(std::vector{mixed.globalLoads, mixed.sharedLoads, mixed.constantLoads} == std::vector<uint64_t>(3, 64 / 4));
  CHECK(std::vector{mixed.sharedStores, mixed.globalStores} == std::vector<uint64_t>(2, 64));
  CHECK(mixed.localLoads >= 64 / 4);  // -G keeps more variables there.
}

TEST_CASE("a build with -G fuses no multiply-add, and does the same arithmetic") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  const Counts plain = corpusCounts("registerTiledProduct", CorpusBuild::plain);
  const Counts debug = corpusCounts("registerTiledProduct", CorpusBuild::debug);
  CHECK(plain.fma == 32 * 32 * 24);
  CHECK(debug.fma == 0);
  CHECK(debug.flops == plain.flops);
}

TEST_CASE("a failed assert is a finding in every build") {
  if (!corpusIsCompiled()) return skip(Need::toolkit);
  CorpusCase report = corpusCase("report");
  report.launch.arguments.back() = Scalar::of(40);
  const LaunchResult result = runCorpusCase(report, GENERATE(from_range(corpusBuilds)));
  REQUIRE(result.findings.size() == 1);
  CHECK(result.findings[0].kind == FindingKind::assertion);
  CHECK_THAT(messageOf(result.findings[0]), mentions("a thread without an element"));
  CHECK(result.findings[0].sites.at(0).thread.x == 40);
}

}  // namespace wc::test
