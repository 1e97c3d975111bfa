#include "lessons/experiment.hpp"

#include <utility>

#include <fmt/format.h>

#include "kernels/sources.hpp"
#include "lessons/figures.hpp"
#include "lessons/score.hpp"

namespace wc::lessons {
namespace {

Observation fromGpu(Workshop& workshop, const Experiment& experiment, const cuda::RecordingKey& key,
                    const std::function<Launch()>& makeLaunch) {
  workshop.step(experiment.name);
  const cuda::Measurement* measurement = workshop.gpu().obtain(key, [&](cuda::Gpu& gpu) {
    Launch launch = makeLaunch();
    cuda::Measurement fresh = engine::runLaunch(gpu, experiment.ptx, launch, experiment.onGpu).measurement;
    fresh.checks["mismatches"] = static_cast<double>(experiment.check(launch).mismatches);
    return fresh;
  });
  Observation observation{.name = experiment.name, .evidence = {std::nullopt, experiment.closedForm, measurement}};
  workshop.expect(observation.passedOnGpu() != false, fmt::format("'{}' is wrong on the GPU", experiment.name));
  return observation;
}

}  // namespace

std::optional<bool> Observation::passedOnGpu() const {
  if (evidence.measurement == nullptr || !evidence.measurement->checks.contains("mismatches")) return std::nullopt;
  return evidence.measurement->checks.at("mismatches") == 0;
}

std::optional<bool> Observation::matchesMemoryCounters() const {
  if (evidence.measurement == nullptr) return std::nullopt;
  cuda::Measurement memory = *evidence.measurement;
  memory.counters.erase("fma");
  return Evidence{evidence.emulated, std::nullopt, &memory}.matchesCounters();
}

report::Json Observation::checkRow() const {
  return {{"name", name},
          {"ok", agreement.ok()},
          {"checked", agreement.checked},
          {"mismatches", agreement.mismatches},
          {"maxErr", figure(agreement.maxErr)},
          {"matchesClosedForm", flag(evidence.matchesClosedForm())}};
}

report::Json Observation::countsRow() const {
  const auto extents = [](const Dim3& size) { return report::Json::array({size.x, size.y, size.z}); };
  report::Json row = checkRow();
  row["kernel"] = emulation.kernel;
  row["grid"] = extents(emulation.geometry.grid);
  row["block"] = extents(emulation.geometry.block);
  row["counts"] = report::toJson(counts());
  return row;
}

report::Json Observation::deviceRow() const {
  report::Json row = {{"name", name},
                      {"medianMs", figure(evidence.medianMs())},
                      {"ok", flag(passedOnGpu())},
                      {"sameBitsAsEmulator", flag(sameBits)},
                      {"matchesMemoryCounters", flag(matchesMemoryCounters())},
                      {"counts", evidence.countsJson()}};
  if (const std::string why = evidence.whyBuildsDiffer(); !why.empty()) row["whyBuildsDiffer"] = why;
  return row;
}

Observation observe(Workshop& workshop, const Experiment& experiment, Launch launch,
                    const engine::RunOptions& options) {
  Observation seen =
      fromGpu(workshop, experiment, cuda::RecordingKey::of(experiment.ptx, launch), [&] { return launch; });
  workshop.step(experiment.name, 1);
  seen.emulation = workshop.emulate(experiment.ptx, launch, options);
  seen.agreement = experiment.check(launch);
  seen.evidence.emulated = seen.counts();
  if (const cuda::Measurement* measured = seen.evidence.measurement) {
    seen.sameBits = cuda::digestOfBuffers(launch) == measured->outputDigest;
  }
  workshop.expect(seen.agreement.ok(), fmt::format("'{}' is wrong in the emulator", experiment.name));
  workshop.expect(seen.evidence.matchesClosedForm() != false,
                  fmt::format("'{}' does not count as its closed form says", experiment.name));
  return seen;
}

Observation observeOnGpu(Workshop& workshop, const Experiment& experiment, const Launch& outline,
                         const std::function<Launch()>& makeLaunch) {
  const std::string recipe = fmt::format("random, seed {}", workshop.settings().seed);
  return fromGpu(workshop, experiment, cuda::RecordingKey::of(experiment.ptx, outline, recipe), makeLaunch);
}

report::Json rowsOf(const Observations& observations, report::Json (Observation::*row)() const) {
  report::Json rows = report::Json::array();
  for (const Observation& observation : observations) rows.push_back((observation.*row)());
  return rows;
}

report::Json openingOf(std::string_view kernelFile, std::string_view subject) {
  const kernels::KernelSource source = kernels::builtInSource(kernelFile);
  return {{"about", fmt::format("{} `warpcount lesson` writes this file, so edits to it are lost. Counts come from "
                                "running the kernels' PTX in the emulator. Times and hardware counters are under "
                                "`device`, and come from the GPU that it names.",
                                subject)},
          {"sourceSha256", source.sha256},
          {"sourceFile", source.path}};
}

report::Json deviceBlock(const GpuSource& gpu, const Observations& counted, const Observations& checked,
                         const std::string& conclusion) {
  Score right, sameBits, counters;
  for (const Observations* group : {&counted, &checked}) {
    for (const Observation& observation : *group) {
      right.add(observation.passedOnGpu());
      sameBits.add(observation.sameBits);
      counters.add(observation.matchesMemoryCounters());
    }
  }
  std::string verdict = gpu.provenance();
  if (right.asked > 0) {
    verdict +=
        fmt::format(" Of {} emulated launches that also ran there, {} were right and {} gave the emulator's bits.",
                    right.asked, right.held, sameBits.held);
  }
  if (counters.asked > 0) {
    verdict += fmt::format(
        " Requests, sectors and wavefronts equal the hardware's counters in {} of the {} that were "
        "profiled.",
        counters.held, counters.asked);
  }
  if (!conclusion.empty()) verdict += " " + conclusion;

  report::Json block = gpu.heading();
  block["about"] =
      "The same PTX on a GPU. `measured` is a hardware counter of the ptxas -O0 build; `measuredOptimized` and every "
      "time are of the normal build. `checks` covers every launch that both machines ran. A launch of a few "
      "microseconds is too short for its time to say much.";
  block["verdict"] = verdict;
  block["rows"] = rowsOf(counted, &Observation::deviceRow);
  block["checks"] = {{"launches", right.asked}, {"ok", right.held}, {"sameBitsAsEmulator", sameBits.held}};
  return block;
}

}  // namespace wc::lessons
