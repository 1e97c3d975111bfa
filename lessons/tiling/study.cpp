#include "lessons/tiling/study.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/format.h>

#include "lessons/tiling/rungs.hpp"

namespace wc::lessons {
namespace {

constexpr std::array<uint32_t, 2> timedOnlySizes = {2048, 4096};
constexpr std::array<uint32_t, 5> checkedSizes = {1, 17, 100, 1001, 1024};

/// Adds what the GPU and a second, fused emulation say of a variant.
void addTrial(ProductBench& bench, const engine::LaunchResult& emulated, uint32_t n, VariantRun& run) {
  const Variant& variant = run.variant;
  if (variant.isStale()) {
    // What a race leaves on a GPU is no business of the emulator's, so no bits are compared.
    run.trial = bench.measure(variant.kernel(), variant.closedForm(n));
    run.trial.evidence.emulated = emulated.counts;
    return;
  }
  FetchCensus census;
  run.trial = bench.compare(variant.kernel(), variant.closedForm(n), {.analyses = {&census}});
  run.fetches = census.fetches();
}

SizeStudy studyVariants(Workshop& workshop, ProductBench& bench, uint32_t n) {
  workshop.step(fmt::format("n = {}: the float64 reference", n), ProductBench::workAt(n));
  bench.inputs();
  const Stopwatch stopwatch;
  const kernels::ProductReference& reference = bench.reference();
  SizeStudy study{n, stopwatch.seconds()};

  Bytes naiveProduct;
  for (const Variant& variant : tilingVariants()) {
    const EmulatedProduct emulated = bench.emulate(variant.kernel(), variant.roundingTwice());
    const Bytes& product = emulated.launch.buffer("c").bytes;
    if (variant.isNaive()) naiveProduct = product;

    VariantRun& run = study.runs.emplace_back(VariantRun{variant});
    run.sharedBytes = emulated.result.staticSharedBytes;
    run.agreement = reference.check(emulated.product());
    if (!variant.isStale()) run.sameBitsAsNaive = product == naiveProduct;
    run.seconds = emulated.result.emulationSeconds;
    addTrial(bench, emulated.result, n, run);
  }
  return study;
}

/// Null if the rung is none of the variants.
const Variant* variantOfRung(const LadderRung& rung) {
  for (const Variant& variant : tilingVariants()) {
    if (variant.kernel().entry == rung.kernel.entry && variant.kernel().block == rung.kernel.block) return &variant;
  }
  return nullptr;
}

LadderStudy climbLadder(ProductBench& bench, const SizeStudy& done) {
  LadderStudy study{done.n};
  for (const LadderRung& rung : ladderRungs()) {
    const Variant* variant = variantOfRung(rung);
    study.rungs.push_back(variant != nullptr ? done.runs[variant - tilingVariants().data()].trial
                                             : bench.compare(rung.kernel, rung.closedForm(done.n)));
  }
  study.cublas = bench.measureCublas();
  return study;
}

LadderStudy measureLadder(Workshop& workshop, ProductBench& bench, uint32_t n) {
  LadderStudy study{n};
  for (const LadderRung& rung : ladderRungs()) {
    const Trial& trial = study.rungs.emplace_back(bench.measure(rung.kernel, rung.closedForm(n)));
    workshop.expect(trial.passed() != false, fmt::format("{} at n = {} fails the checker on the GPU", rung.name, n));
  }
  return study;
}

double plannedWork(const std::vector<uint32_t>& sizes) {
  double steps = 1;  // The reference.
  for (const Variant& variant : tilingVariants()) steps += variant.isStale() ? 1 : 2;
  for (const LadderRung& rung : ladderRungs()) steps += variantOfRung(rung) == nullptr ? 1 : 0;
  double work = 0;
  for (const uint32_t n : sizes) work += steps * ProductBench::workAt(n);
  return work;
}

}  // namespace

kernels::ProductKernel Variant::kernel() const {
  return isNaive() ? kernels::naiveKernel(tile) : isStale() ? kernels::staleKernel(tile) : kernels::tiledKernel(tile);
}

counts::ClosedForm Variant::closedForm(uint32_t n) const {
  return isNaive()   ? counts::naiveClosedForm(n)
         : isStale() ? counts::staleClosedForm(n, tile)
                     : counts::tiledClosedForm(n, tile);
}

engine::RunOptions Variant::roundingTwice() const {
  engine::RunOptions options;
  options.emulation.roundFmaTwice = true;
  if (isStale()) options.emulation.schedule.kind = exec::Schedule::Kind::stale;
  return options;
}

std::string Variant::key() const { return isNaive() ? kind : kind + std::to_string(tile); }
std::string Variant::label() const { return isNaive() ? kind : kind + ' ' + std::to_string(tile); }

const std::vector<Variant>& tilingVariants() {
  static const std::vector<Variant> variants = {
      {"naive", 16}, {"tiled", 8}, {"tiled", 16}, {"stale", 8}, {"stale", 16}};
  return variants;
}

std::span<const VariantRun> SizeStudy::correct() const {
  return {runs.begin(), std::find_if(runs.begin(), runs.end(), [](const auto& run) { return run.variant.isStale(); })};
}

TilingStudy studyTiling(Workshop& workshop, bool whole) {
  const Settings& settings = workshop.settings();
  workshop.plan(plannedWork(settings.sizes));
  TilingStudy study;
  for (const uint32_t n : settings.sizes) {
    ProductBench bench(workshop, n, settings.seed);
    study.sizes.push_back(studyVariants(workshop, bench, n));
    study.ladder.push_back(climbLadder(bench, study.sizes.back()));
  }
  if (!whole) return study;

  for (const uint32_t n : timedOnlySizes) {
    ProductBench bench(workshop, n, settings.seed, /*emulated=*/false);
    study.ladder.push_back(measureLadder(workshop, bench, n));
    study.ladder.back().cublas = bench.measureCublas();
  }
  for (const uint32_t n : checkedSizes) {
    ProductBench bench(workshop, n, settings.seed);
    study.checks.push_back(measureLadder(workshop, bench, n));
  }
  return study;
}

}  // namespace wc::lessons
