// What tiling saves and what it costs, in counts.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "lessons/tiling/sections.hpp"

namespace wc::lessons {
namespace {

report::Json countsRow(const VariantRun& run, const counts::Counts& naive) {
  const counts::Counts& counts = run.counts();
  const uint32_t tile = run.variant.tile;
  report::Json row = rowOf(run);
  for (const char* key : {"globalLoads", "globalStores", "sharedLoads", "sharedStores", "barriers", "fma",
                          "barrierArrivals", "workgroups", "globalBytes", "sharedBytes", "flops"}) {
    row[key] = counts.*counts::metricNamed(key).member;
  }
  row["intensity"] = figure(intensityOf(counts));
  row["globalLoadsVsNaive"] = figure(ratio(counts.globalLoads, naive.globalLoads));
  row["sharedPerWorkgroupBytes"] = run.sharedBytes;
  row["matchesClosedForm"] = flag(run.trial.evidence.matchesClosedForm());
  row["volkovWords"] =
      run.variant.isNaive() ? report::Json() : report::Json(counts::volkovWords(run.trial.n, tile, tile));
  return row;
}

std::string savingVerdict(const TilingStudy& study) {
  const SizeStudy& size = study.sizes.back();
  const uint64_t naive = size.naive().counts().globalLoads;
  std::vector<std::string> savings;
  for (const VariantRun& run : size.tiled()) {
    savings.push_back(fmt::format("{} loads {} (one for every {})", run.variant.label(),
                                  grouped(run.counts().globalLoads), roughly(ratio(naive, run.counts().globalLoads))));
  }
  size_t rows = 0, matching = 0;
  for (const SizeStudy& each : study.sizes) {
    for (const VariantRun& run : each.correct()) {
      ++rows;
      if (run.trial.evidence.matchesClosedForm() == true) ++matching;
    }
  }
  return fmt::format(
      "At n = {} the naive kernel loads {} floats from global memory; {}. {} of {} rows equal their "
      "closed forms.",
      size.n, grouped(naive), listed(savings), matching, rows);
}

std::string intensityVerdict(const SizeStudy& size) {
  std::vector<std::string> intensities, uses;
  for (const VariantRun& run : size.correct()) {
    intensities.push_back(fmt::format("{} for {}", roughly(intensityOf(run.counts())), run.variant.label()));
    uses.push_back(roughly(ratio(2 * size.naive().counts().fma, run.counts().globalLoads)));
  }
  return fmt::format(
      "The flops for each byte of global traffic at that size are {}. A float, once loaded, serves {} elements of C.",
      listed(intensities), listed(uses));
}

std::string priceVerdict(const SizeStudy& size) {
  std::vector<std::string> prices;
  for (const VariantRun& run : size.tiled()) {
    prices.push_back(fmt::format("{} makes {} shared loads, waits at {} barriers and holds {} bytes in each workgroup",
                                 run.variant.label(), grouped(run.counts().sharedLoads), grouped(run.counts().barriers),
                                 grouped(run.sharedBytes)));
  }
  return fmt::format("The loads have moved to shared memory rather than gone: {}.", fmt::join(prices, "; "));
}

}  // namespace

report::Json countsSection(const TilingStudy& study) {
  report::Json rows = report::Json::array();
  for (const SizeStudy& size : study.sizes) {
    for (const VariantRun& run : size.correct()) rows.push_back(countsRow(run, size.naive().counts()));
  }
  return {
      {"about",
       "What the emulator counted while it ran C = A x B in full, on n x n float32 matrices with workgroups of T x T "
       "threads. Loads and stores are floats that threads asked for, which caches may serve; they are not DRAM "
       "traffic. A barrier counts once for its workgroup, and in barrierArrivals once for each thread. fma is "
       "multiply-adds, at two flops each, and intensity is flops over globalBytes. Where T divides n the closed "
       "forms are n^3 multiply-adds and n^2 global stores, with 2 n^3 global loads for naive; tiled has 2 n^3 / T "
       "global loads, as many shared stores, 2 n^3 shared loads and 2 (n / T)^3 barriers. Elsewhere tiles are padded "
       "with zeros, and the forms allow for that. volkovWords is n^3 (1/T + 1/T), the traffic that Volkov and Demmel "
       "give for such blocks."},
      {"rows", std::move(rows)},
      {"verdict", {savingVerdict(study), intensityVerdict(study.sizes.back()), priceVerdict(study.sizes.back())}}};
}

}  // namespace wc::lessons
