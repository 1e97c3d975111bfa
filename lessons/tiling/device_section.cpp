// The lesson's first kernels on a real GPU: how they were measured, and what came out.
#include <algorithm>
#include <array>

#include "lessons/tiling/tiling.hpp"
#include "lessons/tiling/utilization.hpp"

namespace wc::lessons {
namespace {

bool wasTimed(const VariantRun& run) { return run.medianMs().has_value(); }

Json deviceRow(const SizeResults& size, const VariantRun& run) {
  const cuda::Timing& timing = *run.measurement->timing;
  Json row = rowOf(run, {{"medianMs", timing.medianMs}, {"minMs", timing.minMs}, {"maxMs", timing.maxMs}});
  row.update(run.deviceRow("predictedMs gflops"));
  row["speedVsNaive"] = orNull(run.speedOver(size.naive()));
  return merged(row, comparisonsOf(run));
}

/// Why the gain is not the saving: what counts is the passes through the unit that serves both kinds of load.
std::string explainSpeeds(const SizeResults& size) {
  const auto facts = [&](const VariantRun& run) { return merged(deviceRow(size, run), size.factsOf(run)); };
  Json values =
      merged(facts(size.naive()), {{"tiled", listOf(size.tiled(), facts)}, {"stale", listOf(size.stale(), facts)}});
  bool boundByLoads = false;
  for (const VariantRun& run : size.correct()) {
    const Utilization use = *utilizationOf(run, run, run.counts().workgroups);
    const double passes = use.loadPathShare() * use.clocks / ratio(run.counts().fma, lanesPerWarp);
    values["correct"].push_back(merged(size.factsOf(run), {{"passes", passes}}));
    values["shares"].push_back(use.loadPathShare());
    boundByLoads |= use.limit() == Utilization::Limit::globalLoads || use.limit() == Utilization::Limit::sharedLoads;
  }
  values["conclusion"] = tilingProse(boundByLoads ? "device.boundByLoads" : "device.notBoundByLoads");
  values["elements"] = uint64_t{size.n} * size.n;
  return tilingProse("device.speeds", values);
}

}  // namespace

std::string agreementVerdict(const std::vector<const KernelRun*>& runs) {
  PassCount bits, counters;
  std::string missing;
  for (const KernelRun* run : runs) {
    bits.add(run->sameBits);
    counters.add(run->matchesCounters());
    if (run->measurement != nullptr && missing.empty()) missing = run->measurement->countersMissing;
  }
  const Json values = {{"bits", bits.text()}, {"counters", counters.text()}, {"missing", missing}};
  return paragraph({tilingProse("device.bits", values),
                    tilingProse(counters.total == 0 ? "device.noCounters" : "device.counters", values)});
}

Json deviceSection(const GpuSource& source, const TilingResults& results) {
  Json rows = Json::array(), absent;
  std::vector<const KernelRun*> runs;
  const SizeResults* largest = nullptr;
  for (const SizeResults& size : results.sizes) {
    for (const VariantRun& run : size.runs) {
      runs.push_back(&run);
      if (wasTimed(run)) rows.push_back(deviceRow(size, run));
    }
    if (std::ranges::all_of(size.runs, wasTimed)) {
      largest = &size;
    } else if (source.gpu() != nullptr) {
      absent.push_back(size.n);
    }
  }
  std::string verdict =
      paragraph({source.provenance(), absent.empty() ? "" : tilingProse("device.absent", {{"sizes", absent}})});
  if (largest != nullptr) verdict = paragraph({verdict, agreementVerdict(runs), explainSpeeds(*largest)});
  return merged(source.heading(), {{"about", tilingProse("device.about")}, {"verdict", verdict}, {"rows", rows}});
}

Json labSection(const TilingResults& results) {
  const SizeResults& largest = results.sizes.back();
  const auto kernel = [](const VariantRun& run) { return Json::array({run.variant->name, run.variant->tile()}); };
  const Json savings =
      listOf(largest.tiled(), [&](const VariantRun& run) { return largest.factsOf(run).at("saving"); });
  const std::array measures = {"lab.time", "lab.gflops", "lab.speed", "lab.check", "lab.counters"};
  return {{"about", tilingProse("lab.about", {{"batches", cuda::timedBatches}})},
          {"sizes", listOf(results.sizes, &SizeResults::n)},
          {"kernels", listOf(largest.correct(), kernel)},
          {"reps", cuda::timedBatches},
          {"warmup", 1},
          {"rowsCheckedAbove512", largest.naive().agreement.checked / largest.n},
          {"measures", listOf(measures, tilingProse)},
          {"predicts", tilingProse("lab.predicts", {{"savings", savings}, {"n", largest.n}})}};
}

}  // namespace wc::lessons
