// The tiling lesson: a matrix product from the naive kernel up to cuBLAS.
#include "lessons/tiling/tiling.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/embedded.hpp"
#include "lessons/lesson.hpp"
#include "lessons/tiling/variants.hpp"

namespace wc::lessons {

EmbeddedFiles proseFiles();

namespace {

constexpr std::array<uint32_t, 2> timedOnlySizes = {2048, 4096};
constexpr std::array<uint32_t, 5> checkedSizes = {1, 17, 100, 1001, 1024};

SizeResults runVariants(Session& session, Problem& problem) {
  session.step(tilingProse("step.reference", {{"n", problem.n()}}), workAt(problem.n()));
  problem.inputs();
  const Stopwatch stopwatch;
  problem.reference();
  SizeResults size{problem.n(), stopwatch.seconds()};

  Bytes naiveProduct;
  for (const Variant& variant : tilingVariants()) {
    const Experiment experiment = problem.experiment(variant);
    const Emulation twice = session.emulate(experiment, variant.roundingTwice());
    const Bytes& product = twice.launch.buffer("c").bytes;
    if (variant.isNaive()) naiveProduct = product;

    // What a race leaves on a GPU is no business of the emulator's, so a stale kernel needs no fused run.
    LoadCounter counter;
    KernelRun run = variant.stale ? session.measure(experiment) : session.run(experiment, {.analyses = {&counter}});
    if (variant.stale) run.emulation = twice.result;
    const std::optional<bool> asNaive = variant.stale ? std::nullopt : std::optional(product == naiveProduct);
    size.runs.push_back({std::move(run), &variant, counter.range(), experiment.check(twice.launch), asNaive,
                         twice.result.emulationSeconds});
  }
  return size;
}

KernelRun measureCublas(Session& session, Problem& problem) {
  const uint32_t n = problem.n();
  const auto onGpu = [&](cuda::Gpu& gpu) {
    session.step(tilingProse("step.cublas", {{"n", n}}));
    std::vector<float> product(size_t{n} * n);
    const kernels::ProductInputs& inputs = problem.inputs();
    cuda::Measurement fresh = gpu.measureSgemm(n, inputs.a.as<float>(), inputs.b.as<float>(), product);
    return withChecks(std::move(fresh), problem.reference().check(product), n);
  };
  return {"cuBLAS", n, {}, session.gpu().obtainIfInstalled(cuda::RecordingKey::ofSgemm(n, session.recipe()), onGpu)};
}

/// On the GPU alone, unless the variants were `emulated` at this size. Those that are rungs too do not run again.
KernelRuns runRungs(Session& session, Problem& problem, std::span<const VariantRun> emulated = {}) {
  KernelRuns runs;
  for (const Variant& rung : ladderRungs()) {
    const auto isRung = [&](const VariantRun& run) { return run.variant->key() == rung.key(); };
    if (const auto known = std::ranges::find_if(emulated, isRung); known != emulated.end()) {
      runs.push_back(*known);
    } else {
      runs.push_back(emulated.empty() ? session.measure(problem.experiment(rung))
                                      : session.run(problem.experiment(rung)));
    }
    runs.back().name = rung.name;
  }
  return runs;
}

/// `whole` adds the ladder's large and awkward sizes to those of the settings.
TilingResults runTiling(Session& session, bool whole) {
  const Settings& settings = session.settings();
  // The reference, three correct variants twice, two stale ones, and four more rungs.
  constexpr double stepsPerSize = 13;
  for (const uint32_t n : settings.sizes) session.plan(stepsPerSize * workAt(n));
  TilingResults results;
  for (const uint32_t n : settings.sizes) {
    Problem problem(n, settings.seed);
    const SizeResults& size = results.sizes.emplace_back(runVariants(session, problem));
    results.ladder.push_back({runRungs(session, problem, size.runs), measureCublas(session, problem)});
  }
  if (!whole) return results;

  for (const uint32_t n : timedOnlySizes) {
    Problem problem(n, settings.seed, /*large=*/true);
    results.ladder.push_back({runRungs(session, problem), measureCublas(session, problem)});
  }
  for (const uint32_t n : checkedSizes) {
    Problem problem(n, settings.seed);
    for (KernelRun& run : runRungs(session, problem)) results.checks.push_back(std::move(run));
  }
  return results;
}

Json composeTiling(Session& session) {
  const Settings& settings = session.settings();
  const TilingResults results = runTiling(session, settings.sizes == tilingLesson().defaultSizes);
  // The only figures in the lesson that no run gives.
  const Json claims = Json::parse(findEmbedded(proseFiles(), "tiling_sources.json")->text);
  return {{"sources", merged({{"about", tilingProse("sources.about")}}, claims)},
          {"counts", countsSection(results)},
          {"caches", cachesSection(results)},
          {"correctness", correctnessSection(results, settings.seed)},
          {"controls", controlsSection(session)},
          {"film", filmSection(session, results)},
          {"lab", labSection(results)},
          {"speed", speedSection(session, results)},
          {"device", deviceSection(session.gpu(), results)},
          {"ladder", ladderSection(session.gpu(), results)}};
}

}  // namespace

std::span<const VariantRun> SizeResults::correct() const {
  return {runs.begin(), std::ranges::find_if(runs, [](const auto& run) { return run.variant->stale; })};
}

Json SizeResults::factsOf(const VariantRun& run) const {
  return {{"label", run.variant->label()}, {"saving", ratio(naive().counts().globalLoads, run.counts().globalLoads)}};
}

Lesson tilingLesson() {
  return {
      .name = "tiling",
      .kernelFile = "tiling",
      .compose = composeTiling,
      .defaultSizes = {64, 128, 256, 512, 1024},
      .largestSize = 4096,
      .timedPaths = {"speed.slice.msPerWorkgroup", "speed.slice.workgroupsPer40ms", "speed.runs.msReference",
                     "speed.runs.*[0-9]", "speed.fillSeconds"},
      .gpuPaths = {"ladder.rows.*.measured*", "ladder.rows.medianMs", "ladder.rows.gflops",
                   "ladder.rows.fractionOfCublas", "ladder.rows.ok", "ladder.rows.mismatches",
                   "ladder.rows.rowsChecked", "ladder.rows.sameBitsAsEmulator", "ladder.rows.matchesCounters",
                   "ladder.rows.whyBuildsDiffer", "ladder.cublas", "ladder.checks", "ladder.limits", "ladder.verdict"}};
}

}  // namespace wc::lessons
