// Whether the kernels are right, and whether the checker that says so can fail.
#include <algorithm>

#include "lessons/tiling/tiling.hpp"

namespace wc::lessons {
namespace {

Json correctnessRow(const VariantRun& run) {
  return rowOf(run, {{"ok", run.roundedTwice.ok()},
                     {"mismatches", run.roundedTwice.mismatches},
                     {"maxErr", run.roundedTwice.maxErr},
                     {"maxRatio", run.roundedTwice.maxRatio},
                     {"gamma", kernels::roundingBound(run.n)},
                     {"sameBitsAsNaive", orNull(run.sameBitsAsNaive)}});
}

std::string correctnessVerdict(const TilingResults& results) {
  PassCount passing, identical, failing;
  double worst = 0;
  const VariantRun* mildest = &results.sizes.front().stale().front();
  for (const SizeResults& size : results.sizes) {
    for (const VariantRun& run : size.tiled()) identical.add(run.sameBitsAsNaive);
    for (const VariantRun& run : size.correct()) {
      passing.add(run.roundedTwice.ok());
      worst = std::max(worst, run.roundedTwice.maxRatio);
    }
    for (const VariantRun& run : size.stale()) {
      failing.add(!run.roundedTwice.ok());
      if (run.roundedTwice.maxRatio < mildest->roundedTwice.maxRatio) mildest = &run;
    }
  }
  const Json correct = {{"passing", passing.text()}, {"worst", worst}, {"identical", identical.text()}};
  const Json stale = {
      {"failing", failing.text()}, {"label", mildest->variant->label()}, {"checked", mildest->roundedTwice.checked}};
  return paragraph({tilingProse("correctness.correct", correct),
                    tilingProse("correctness.stale", merged(correctnessRow(*mildest), stale))});
}

}  // namespace

Json correctnessSection(const TilingResults& results, uint32_t seed) {
  Json rows;
  for (const SizeResults& size : results.sizes) {
    for (const VariantRun& run : size.runs) rows.push_back(correctnessRow(run));
  }
  return {{"about", tilingProse("correctness.about", {{"seed", seed}})},
          {"rows", rows},
          {"verdict", correctnessVerdict(results)}};
}

Json controlsSection(Session& session) {
  constexpr uint32_t n = 64, seed = 3, movedElement = 777;
  constexpr double distance = 0.001;
  const Variant variant = tiledVariant(16);
  Problem problem(n, seed);
  const Emulation run = session.emulate(problem.experiment(variant), variant.roundingTwice());
  const std::span<const float> product = run.launch.buffer("c").as<float>();
  std::vector<float> moved(product.begin(), product.end());
  moved[movedElement] = static_cast<float>(moved[movedElement] + distance);

  const kernels::ProductReference& reference = problem.reference();
  const Json setup = {{"n", n}, {"seed", seed}, {"label", variant.label()}, {"by", distance}, {"at", movedElement}};
  return {{"about", tilingProse("controls.about", setup)},
          {"tiled", reference.check(product).ok()},
          {"roundedReference", reference.check(reference.rounded()).ok()},
          {"oneElementOff", reference.check(moved).mismatches},
          {"zeroTolerance", reference.check(product, 0).ok()}};
}

}  // namespace wc::lessons
