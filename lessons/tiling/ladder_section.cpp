// The ladder beside cuBLAS, and what holds each rung back.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "kernels/built_in.hpp"
#include "lessons/tiling/tiling.hpp"
#include "lessons/tiling/utilization.hpp"

namespace wc::lessons {
namespace {

Json rungRow(const Variant& rung) {
  const kernels::KernelSource source = kernels::builtInSource(rung.kernel.file);
  return {{"name", rung.name},
          {"step", tilingProse("rung." + rung.name)},
          {"sourceFile", source.path},
          {"sourceSha256", source.sha256},
          {"threads", rung.kernel.block.volume()},
          {"blockOfC", {rung.kernel.rows, rung.kernel.columns}}};
}

Json timedRow(const KernelRun& run) { return run.deviceRow("name n medianMs gflops"); }

/// The largest size at which every rung was timed, and was emulated if that is asked for too.
const LadderResults* largestTimed(const TilingResults& results, bool alsoEmulated) {
  const auto fits = [&](const KernelRun& run) { return run.medianMs() && (!alsoEmulated || run.emulation); };
  for (auto size = results.ladder.rbegin(); size != results.ladder.rend(); ++size) {
    if (std::ranges::all_of(size->rungs, fits)) return &*size;
  }
  return nullptr;
}

void addLimit(size_t index, const KernelRun& counted, const LadderResults& timed, Json& ladder) {
  const KernelRun& run = timed.rungs[index];
  const Utilization use = *utilizationOf(counted, run, ladderRungs()[index].kernel.geometry(run.n).grid.volume());
  const Json limit = {{"name", run.name},
                      {"n", run.n},
                      {"countedAt", counted.n},
                      {"countedBy", use.fromCounters ? "hardware" : "emulator"},
                      {"globalRequestsPerClock", use.globalRequests},
                      {"globalSectorsPerClock", use.globalSectors},
                      {"sharedWavefrontsPerClock", use.sharedWavefronts},
                      {"loadPathShare", use.loadPathShare()},
                      {"fmaShare", use.fmaShare},
                      {"limitedBy", nameOf(use.limit())}};
  ladder["limits"].push_back(limit);

  std::string speed = tilingProse("ladder.speed", timedRow(run));
  if (const auto share = run.speedOver(timed.cublas)) speed += tilingProse("ladder.ofCublas", {{"share", *share}});
  if (index > 0) speed += tilingProse("ladder.overBelow", {{"gain", *run.speedOver(timed.rungs[index - 1])}});
  const counts::Counts& counts = counted.counts();
  const double conflicts = ratio(counts.bankConflicts, counts.sharedWavefronts());
  const Json values = merged(limit, {{"gridShare", use.gridShare}, {"conflicts", conflicts}});
  ladder["verdict"].push_back(paragraph({speed + '.', tilingProse(fmt::format("limit.{}", nameOf(use.limit())), values),
                                         counts.bankConflicts == 0 ? "" : tilingProse("ladder.conflicts", values)}));
}

/// Names the rungs whose blocks of C are so large that this size leaves multiprocessors without one.
void addSmallGridVerdict(const cuda::GpuInfo& gpu, const KernelRuns& rungs, Json& verdict) {
  Json starved;
  for (const KernelRun& run : rungs) {
    if (run.counts().workgroups >= gpu.multiprocessors) continue;
    starved.push_back(merged(timedRow(run), {{"workgroups", counted(run.counts().workgroups, "workgroup")}}));
  }
  if (starved.empty()) return;
  verdict.push_back(
      tilingProse("ladder.smallGrids", {{"n", rungs.front().n}, {"sms", gpu.multiprocessors}, {"rungs", starved}}));
}

}  // namespace

Json ladderSection(const GpuSource& source, const TilingResults& results) {
  Json ladder = {{"about", tilingProse("ladder.about")},
                 {"predictedFor", counts::loadGpuModel().name},
                 {"rungs", listOf(ladderRungs(), rungRow)}};
  for (const char* table : {"rows", "cublas", "checks", "limits", "verdict"}) ladder[table] = Json::array();
  std::vector<const KernelRun*> runs;
  for (const LadderResults& size : results.ladder) {
    for (const KernelRun& run : size.rungs) {
      runs.push_back(&run);
      const Json speed = merged(run.deviceRow("name n medianMs predictedMs predictedLimit gflops"),
                                {{"fractionOfCublas", orNull(run.speedOver(size.cublas))}});
      ladder["rows"].push_back(merged(speed, comparisonsOf(run)));
    }
    if (size.cublas.measurement == nullptr) continue;
    ladder["cublas"].push_back(size.cublas.deviceRow("name n medianMs gflops ok mismatches rowsChecked"));
  }
  for (const KernelRun& run : results.checks) {
    if (run.measurement != nullptr) ladder["checks"].push_back(run.deviceRow("name n ok mismatches rowsChecked"));
  }

  Json& verdict = ladder["verdict"];
  const LadderResults *emulated = largestTimed(results, true), *timed = largestTimed(results, false);
  if (emulated == nullptr) {
    verdict.push_back(tilingProse("ladder.untimed"));
    return ladder;
  }
  const Json cublas = merged(timedRow(timed->cublas), {{"gpu", source.gpu()->name}});
  verdict.push_back(tilingProse(timed->cublas.medianMs() ? "ladder.cublas" : "ladder.noCublas", cublas));
  for (size_t index = 0; index < timed->rungs.size(); ++index) addLimit(index, emulated->rungs[index], *timed, ladder);
  addSmallGridVerdict(*source.gpu(), emulated->rungs, verdict);
  verdict.push_back(agreementVerdict(runs));
  return ladder;
}

}  // namespace wc::lessons
