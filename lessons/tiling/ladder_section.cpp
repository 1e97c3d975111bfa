// The ladder beside cuBLAS, and what holds each rung back.
#include <algorithm>

#include <fmt/format.h>

#include "kernels/sources.hpp"
#include "lessons/tiling/pressure.hpp"
#include "lessons/tiling/rungs.hpp"
#include "lessons/tiling/sections.hpp"
#include "lessons/tiling/trial_row.hpp"

namespace wc::lessons {
namespace {

report::Json rungsJson() {
  report::Json rungs = report::Json::array();
  for (const LadderRung& rung : ladderRungs()) {
    const kernels::KernelSource source = kernels::builtInSource(rung.kernel.file);
    rungs.push_back({{"name", rung.name},
                     {"step", rung.step},
                     {"sourceFile", source.path},
                     {"sourceSha256", source.sha256},
                     {"threads", rung.kernel.block.volume()},
                     {"blockOfC", {rung.kernel.rows, rung.kernel.columns}}});
  }
  return rungs;
}

report::Json timedRow(std::string_view name, const Trial& trial) {
  return {{"name", name},
          {"n", trial.n},
          {"medianMs", figure(trial.evidence.medianMs())},
          {"gflops", figure(trial.gflops())}};
}

void addLadderRows(const LadderStudy& size, report::Json& ladder) {
  for (size_t index = 0; index < size.rungs.size(); ++index) {
    const Trial& trial = size.rungs[index];
    report::Json row = timedRow(ladderRungs()[index].name, trial);
    row["fractionOfCublas"] = figure(trial.speedOver(size.cublas));
    row.update(evidenceJson(trial));
    ladder["rows"].push_back(std::move(row));
  }
  if (!size.cublas.onGpu()) return;
  ladder["cublas"].push_back(timedRow("cuBLAS", size.cublas));
  ladder["cublas"].back().update(checkerJson(size.cublas));
}

report::Json checkRows(const TilingStudy& study) {
  report::Json rows = report::Json::array();
  for (const LadderStudy& size : study.checks) {
    for (size_t index = 0; index < size.rungs.size(); ++index) {
      if (!size.rungs[index].onGpu()) continue;
      rows.push_back({{"name", ladderRungs()[index].name}, {"n", size.n}});
      rows.back().update(checkerJson(size.rungs[index]));
    }
  }
  return rows;
}

/// The largest size at which every rung was timed, and was emulated if that is asked for too.
const LadderStudy* largestTimed(const TilingStudy& study, bool alsoEmulated) {
  const auto fits = [&](const Trial& trial) { return trial.gflops() && (!alsoEmulated || trial.evidence.emulated); };
  for (auto size = study.ladder.rbegin(); size != study.ladder.rend(); ++size) {
    if (std::all_of(size->rungs.begin(), size->rungs.end(), fits)) return &*size;
  }
  return nullptr;
}

std::string causeOf(const Pressure& pressure) {
  const std::string loadPath = percent(pressure.loadPathShare()), arithmetic = percent(pressure.fmaShare);
  switch (pressure.limit()) {
    case Pressure::Limit::globalLoads:
      return fmt::format(
          "Global loads limit it: {} requests for {} sectors in each SM clock fill at least {} of the load "
          "path, while arithmetic is at {} of its peak.",
          roughly(pressure.globalRequests), roughly(pressure.globalSectors), loadPath, arithmetic);
    case Pressure::Limit::sharedLoads:
      return fmt::format(
          "Shared memory limits it: {} wavefronts and {} global requests in each SM clock fill at least {} "
          "of the load path, while arithmetic is at {} of its peak.",
          roughly(pressure.sharedWavefronts), roughly(pressure.globalRequests), loadPath, arithmetic);
    case Pressure::Limit::arithmetic:
      return fmt::format("Arithmetic is its busiest part, at {} of the peak, against {} for the load path.", arithmetic,
                         loadPath);
    case Pressure::Limit::smallGrid:
      return fmt::format("Its grid limits it, with work for only {} of the SMs.", percent(pressure.gridShare));
    case Pressure::Limit::latency: break;
  }
  return fmt::format("Neither arithmetic ({}) nor the load path ({}) is half busy, so its warps mostly wait.",
                     arithmetic, loadPath);
}

std::string rungVerdict(size_t index, const LadderStudy& emulated, const LadderStudy& timed, const Pressure& pressure) {
  const Trial& trial = timed.rungs[index];
  std::string verdict = fmt::format("{}: {} Gflop/s", ladderRungs()[index].name, roughly(*trial.gflops()));
  if (const auto share = trial.speedOver(timed.cublas)) verdict += fmt::format(", {} of cuBLAS", percent(*share));
  if (index > 0) verdict += fmt::format(", {} times the rung below", roughly(*trial.speedOver(timed.rungs[index - 1])));
  verdict += ". " + causeOf(pressure);

  const counts::Counts& counts = *emulated.rungs[index].evidence.emulated;
  if (counts.bankConflicts == 0) return verdict;
  const uint64_t wavefronts = counts.sharedLoadWavefronts + counts.sharedStoreWavefronts;
  return verdict + fmt::format(" As the PTX has them, {} of its wavefronts are bank conflicts.",
                               percent(ratio(counts.bankConflicts, wavefronts)));
}

void addLimits(const LadderStudy& emulated, const LadderStudy& timed, report::Json& ladder) {
  for (size_t index = 0; index < timed.rungs.size(); ++index) {
    const LadderRung& rung = ladderRungs()[index];
    const Pressure pressure =
        *pressureOf(emulated.rungs[index], timed.rungs[index], rung.kernel.geometry(timed.n).grid.volume());
    ladder["limits"].push_back({{"name", rung.name},
                                {"n", timed.n},
                                {"countedAt", emulated.n},
                                {"countedBy", pressure.fromCounters ? "hardware" : "emulator"},
                                {"globalRequestsPerClock", figure(pressure.globalRequests)},
                                {"globalSectorsPerClock", figure(pressure.globalSectors)},
                                {"sharedWavefrontsPerClock", figure(pressure.sharedWavefronts)},
                                {"loadPathShare", figure(pressure.loadPathShare())},
                                {"fmaShare", figure(pressure.fmaShare)},
                                {"limitedBy", nameOf(pressure.limit())}});
    ladder["verdict"].push_back(rungVerdict(index, emulated, timed, pressure));
  }
}

/// Names the rungs whose blocks of C are so large that this size leaves multiprocessors without one.
void addSmallGridVerdict(const cuda::GpuInfo& gpu, const LadderStudy& size, report::Json& verdict) {
  std::vector<std::string> starved;
  for (size_t index = 0; index < size.rungs.size(); ++index) {
    const Trial& trial = size.rungs[index];
    const uint64_t workgroups = trial.evidence.emulated->workgroups;
    if (workgroups >= gpu.multiprocessors) continue;
    starved.push_back(fmt::format("{} ({}, {} Gflop/s)", ladderRungs()[index].name, counted(workgroups, "workgroup"),
                                  roughly(*trial.gflops())));
  }
  if (starved.empty()) return;
  verdict.push_back(fmt::format("Large blocks need a large matrix: at n = {} some of the {} SMs get no work from {}.",
                                size.n, gpu.multiprocessors, listed(starved)));
}

void addVerdict(const GpuSource& source, const TilingStudy& study, report::Json& ladder) {
  report::Json& verdict = ladder["verdict"];
  const LadderStudy* emulated = largestTimed(study, true);
  if (emulated == nullptr) {
    verdict.push_back("The ladder was not timed on a GPU at these settings, so nothing is said of what limits a rung.");
    return;
  }
  const LadderStudy& timed = *largestTimed(study, false);
  const std::optional<double> cublas = timed.cublas.gflops();
  verdict.push_back(fmt::format("At n = {} on {}, cuBLAS {}.", timed.n, source.gpu()->name,
                                cublas ? fmt::format("reaches {} Gflop/s", roughly(*cublas)) : "was not available"));
  addLimits(*emulated, timed, ladder);
  addSmallGridVerdict(*source.gpu(), *emulated, verdict);

  std::vector<const Trial*> trials;
  for (const LadderStudy& size : study.ladder) {
    for (const Trial& trial : size.rungs) trials.push_back(&trial);
  }
  verdict.push_back(agreementVerdict(trials));
}

}  // namespace

report::Json ladderSection(const GpuSource& source, const TilingStudy& study) {
  report::Json ladder = {
      {"about",
       "Float32 kernels from the naive product to one that rivals cuBLAS, each a single step from the last, with no "
       "tensor cores and no library calls. rows: each rung at each size, with the keys of `device.rows` and from the "
       "same "
       "GPU; a figure that was not taken is null or absent, and the largest sizes are timed but not emulated. cublas: "
       "SGEMM without TF32 on the same inputs. checks: the GPU's results at awkward sizes. limits: the normal build's "
       "counters at countedAt, scaled by the cube of the sizes and divided by the time at n, for each clock of each "
       "multiprocessor (SM) at its peak frequency. The load path is the unit that serves both the L1 cache and shared "
       "memory, at one global request or one wavefront in a clock at best; loadPathShare is how full it is at least, "
       "and "
       "fmaShare how full the multiply-add lanes are. The larger names the limit, if it is above one half."},
      {"rungs", rungsJson()},
      {"rows", report::Json::array()},
      {"cublas", report::Json::array()},
      {"checks", checkRows(study)},
      {"limits", report::Json::array()},
      {"verdict", report::Json::array()}};
  for (const LadderStudy& size : study.ladder) addLadderRows(size, ladder);
  addVerdict(source, study, ladder);
  return ladder;
}

}  // namespace wc::lessons
