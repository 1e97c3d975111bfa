// What tiling saves and what it costs, in counts.
#include "lessons/tiling/tiling.hpp"

namespace wc::lessons {
namespace {

Json countsRow(const SizeResults& size, const VariantRun& run) {
  const uint32_t tile = run.variant->tile();
  Json row = picked(report::toJson(run.counts()),
                    "globalLoads globalStores sharedLoads sharedStores barriers fma "
                    "barrierArrivals workgroups globalBytes sharedBytes flops");
  row["intensity"] = intensityOf(run.counts());
  row["globalLoadsVsNaive"] = ratio(run.counts().globalLoads, size.naive().counts().globalLoads);
  row["sharedPerWorkgroupBytes"] = run.emulation->staticSharedBytes;
  row["matchesClosedForm"] = orNull(run.matchesClosedForm());
  row["volkovWords"] = run.variant->isNaive() ? Json() : Json(counts::volkovWords(run.n, tile, tile));
  return rowOf(run, row);
}

Json countsVerdict(const SizeResults& size, const PassCount& closedForms) {
  const counts::Counts& naive = size.naive().counts();
  const auto facts = [&](const VariantRun& run) { return merged(countsRow(size, run), size.factsOf(run)); };
  const auto uses = [&](const VariantRun& run) { return ratio(2 * naive.fma, run.counts().globalLoads); };
  const Json values = {{"n", size.n},
                       {"naiveLoads", naive.globalLoads},
                       {"closedForms", closedForms.text()},
                       {"tiled", listOf(size.tiled(), facts)},
                       {"correct", listOf(size.correct(), facts)},
                       {"uses", listOf(size.correct(), uses)}};
  return {tilingProse("counts.savings", values), tilingProse("counts.intensities", values),
          tilingProse("counts.prices", values)};
}

}  // namespace

Json countsSection(const TilingResults& results) {
  Json rows;
  PassCount closedForms;
  for (const SizeResults& size : results.sizes) {
    for (const VariantRun& run : size.correct()) {
      rows.push_back(countsRow(size, run));
      closedForms.add(run.matchesClosedForm());
    }
  }
  return {{"about", tilingProse("counts.about")},
          {"rows", rows},
          {"verdict", countsVerdict(results.sizes.back(), closedForms)}};
}

}  // namespace wc::lessons
