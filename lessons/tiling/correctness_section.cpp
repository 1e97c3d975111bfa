// Whether the kernels are right, and whether the checker that says so can fail.
#include <algorithm>

#include <fmt/format.h>

#include "lessons/tiling/sections.hpp"

namespace wc::lessons {
namespace {

report::Json correctnessRow(const VariantRun& run) {
  report::Json row = rowOf(run);
  row.update({{"ok", run.agreement.ok()},
              {"mismatches", run.agreement.mismatches},
              {"maxErr", figure(run.agreement.maxErr)},
              {"maxRatio", figure(run.agreement.maxRatio)},
              {"gamma", figure(kernels::roundingBound(run.trial.n))},
              {"sameBitsAsNaive", flag(run.sameBitsAsNaive)}});
  return row;
}

std::string correctKernelsVerdict(const TilingStudy& study) {
  size_t runs = 0, passed = 0, tiled = 0, identical = 0;
  double worst = 0;
  for (const SizeStudy& size : study.sizes) {
    for (const VariantRun& run : size.correct()) {
      ++runs;
      if (run.agreement.ok()) ++passed;
      worst = std::max(worst, run.agreement.maxRatio);
    }
    for (const VariantRun& run : size.tiled()) {
      ++tiled;
      if (run.sameBitsAsNaive == true) ++identical;
    }
  }
  return fmt::format(
      "{} of {} naive and tiled runs pass, and their worst error is {} of its bound. {} of {} tiled results "
      "have the naive kernel's bits.",
      passed, runs, roughly(worst), identical, tiled);
}

std::string staleKernelVerdict(const TilingStudy& study) {
  size_t runs = 0, failed = 0;
  const VariantRun* mildest = &study.sizes.front().stale().front();
  for (const SizeStudy& size : study.sizes) {
    for (const VariantRun& run : size.stale()) {
      ++runs;
      if (!run.agreement.ok()) ++failed;
      if (run.agreement.maxRatio < mildest->agreement.maxRatio) mildest = &run;
    }
  }
  const kernels::Agreement& agreement = mildest->agreement;
  return fmt::format(
      "Without the first barrier {} of {} runs fail. The nearest to passing, {} at n = {}, has {} of {} "
      "elements wrong, and an error of {} times its bound.",
      failed, runs, mildest->variant.label(), mildest->trial.n, grouped(agreement.mismatches),
      grouped(agreement.checked), roughly(agreement.maxRatio));
}

}  // namespace

report::Json correctnessSection(const TilingStudy& study, uint32_t seed) {
  report::Json rows = report::Json::array();
  for (const SizeStudy& size : study.sizes) {
    for (const VariantRun& run : size.runs) rows.push_back(correctnessRow(run));
  }
  const std::string about = fmt::format(
      "Each emulated result against the float64 product of the same inputs, which are uniform in [-1, 1) from seed {}. "
      "An element passes if its error is at most gamma times the sum of |a_ik b_kj| over k, where gamma = n u / (1 - n "
      "u) "
      "and u = 2^-24. No order of a float32 sum, fused or not, can exceed that (Higham, Accuracy and Stability of "
      "Numerical Algorithms, equation 3.5). maxRatio is the largest error over its bound. Here and in `controls` each "
      "multiply-add rounds twice, after the product and after the sum; a GPU's rounds once, and `device` and `ladder` "
      "compare with that fused result. The counts are the same either way. stale is the tiled kernel without its first "
      "barrier, under a schedule in which a shared store lands only at the next barrier, so that every read finds the "
      "previous tile. That is harsher than a GPU, where a thread at least sees its own store.",
      seed);
  return {{"about", about},
          {"rows", std::move(rows)},
          {"verdict", correctKernelsVerdict(study) + ' ' + staleKernelVerdict(study)}};
}

report::Json controlsSection(Workshop& workshop) {
  constexpr uint32_t n = 64, seed = 3, movedElement = 777;
  constexpr double distance = 0.001;
  const Variant variant{"tiled", 16};
  ProductBench bench(workshop, n, seed);
  const EmulatedProduct run = bench.emulate(variant.kernel(), variant.roundingTwice());
  const kernels::ProductReference& reference = bench.reference();
  std::vector<float> moved(run.product().begin(), run.product().end());
  moved[movedElement] = static_cast<float>(moved[movedElement] + distance);

  const std::string about = fmt::format(
      "The checker, itself checked at n = {} with seed {}. tiled: whether {} passes. roundedReference: whether the "
      "exact "
      "product passes once it is rounded to float32. oneElementOff: the mismatches after {} is added to element {}. "
      "zeroTolerance: whether the kernel still passes when no error at all is allowed.",
      n, seed, variant.label(), distance, movedElement);
  return {{"about", about},
          {"tiled", reference.check(run.product()).ok()},
          {"roundedReference", reference.check(reference.rounded()).ok()},
          {"oneElementOff", reference.check(moved).mismatches},
          {"zeroTolerance", reference.check(run.product(), 0).ok()}};
}

}  // namespace wc::lessons
