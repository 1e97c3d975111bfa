#include "lessons/session.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "report/finding_wording.hpp"

namespace wc::lessons {
namespace {

Json namesOf(const Experiment& experiment) { return {{"name", experiment.name}, {"n", experiment.n}}; }

Json gpuRow(const KernelRun& run) {
  Json row =
      run.deviceRow("name medianMs predictedMs ok sameBitsAsEmulator matchesMemoryCounters counts whyBuildsDiffer");
  if (row["whyBuildsDiffer"].is_null()) row.erase("whyBuildsDiffer");
  return row;
}

}  // namespace

cuda::Measurement withChecks(cuda::Measurement measurement, const kernels::Agreement& agreement, uint32_t n) {
  measurement.checks["mismatches"] = static_cast<double>(agreement.mismatches);
  if (n != 0) measurement.checks["rowsChecked"] = ratio(agreement.checked, n);
  return measurement;
}

Session::Session(std::string_view lesson, Settings chosen)
    : prose_{lesson}, settings_(std::move(chosen)), gpu_(lesson, settings_) {}

void Session::step(std::string activity, double work) {
  finishedWork_ += std::exchange(stepWork_, work);
  activity_ = std::move(activity);
  showProgress(0);
}

void Session::showProgress(double fractionOfStep) const {
  if (settings_.progress) settings_.progress(activity_, (finishedWork_ + fractionOfStep * stepWork_) / plannedWork_);
}

Emulation Session::emulate(const Experiment& experiment, engine::RunOptions options) {
  // A few workgroups of a product are over too soon to be a step.
  const bool isStep = experiment.n == 0 || !options.emulation.workgroups;
  if (isStep) step(prose_("step.emulator", namesOf(experiment)), workAt(experiment.n));
  std::shared_ptr<const ptx::Module>& module = modules_[experiment.ptx.name];
  if (module == nullptr) module = std::make_shared<const ptx::Module>(ptx::parse(experiment.ptx));

  options.checks = false;
  if (options.emulation.threads == 0) options.emulation.threads = settings_.threads;
  options.emulation.progress = [this](uint64_t done, uint64_t count) { showProgress(ratio(done, count)); };
  Launch launch = experiment.freshLaunch();
  engine::LaunchResult result = engine::runLaunch(module, launch, options);
  if (hasError(result.findings)) {
    throw Error(
        fmt::format("the lesson's kernel {} faulted: {}", result.kernel, report::messageOf(result.findings.front())));
  }
  return {std::move(launch), std::move(result)};
}

KernelRun Session::measure(const Experiment& experiment) {
  const auto onGpu = [&](cuda::Gpu& gpu) {
    step(prose_("step.gpu", namesOf(experiment)));
    Launch launch = experiment.freshLaunch();
    cuda::Measurement fresh = gpu.measure(experiment.ptx, launch, experiment.onGpu);
    return withChecks(std::move(fresh), experiment.check(launch), experiment.n);
  };
  const auto key = experiment.makeLaunch ? cuda::RecordingKey::of(experiment.ptx, experiment.launch, recipe())
                                         : cuda::RecordingKey::of(experiment.ptx, experiment.launch);
  KernelRun measured{experiment.name, experiment.n, experiment.closedForm, gpu_.obtain(key, onGpu)};
  expect(experiment.racy || measured.passedOnGpu() != false, "failure.gpu", namesOf(experiment));
  return measured;
}

KernelRun Session::run(const Experiment& experiment, const engine::RunOptions& options) {
  KernelRun both = measure(experiment);
  Emulation emulated = emulate(experiment, options);
  both.emulation = std::move(emulated.result);
  both.agreement = experiment.check(emulated.launch);
  if (both.measurement != nullptr)
    both.sameBits = cuda::digestOfBuffers(emulated.launch) == both.measurement->outputDigest;
  expect(both.agreement.ok(), "failure.emulator", namesOf(experiment));
  expect(both.matchesClosedForm() != false, "failure.closedForm", namesOf(experiment));
  return both;
}

void Session::expect(bool holds, std::string_view proseKey, const Json& values) {
  if (!holds) failures_.push_back(prose_(proseKey, values));
}

Json deviceSummary(const GpuSource& gpu, const KernelRuns& counted, const KernelRuns& checked,
                   const std::string& conclusion) {
  PassCount right, sameBits, counters;
  for (const KernelRuns* group : {&counted, &checked}) {
    for (const KernelRun& run : *group) {
      right.add(run.passedOnGpu());
      sameBits.add(run.sameBits);
      counters.add(run.matchesMemoryCounters());
    }
  }
  const Json checks = {{"launches", right.total}, {"ok", right.passed}, {"sameBitsAsEmulator", sameBits.passed}};
  const Json profiled = {{"equal", counters.passed}, {"profiled", counters.total}};
  const std::string verdict =
      paragraph({gpu.provenance(), right.total > 0 ? commonProse("device.outputs", checks) : "",
                 counters.total > 0 ? commonProse("device.counters", profiled) : "", conclusion});
  return merged(gpu.heading(), {{"about", commonProse("device.about")},
                                {"verdict", verdict},
                                {"rows", listOf(counted, gpuRow)},
                                {"checks", checks}});
}

}  // namespace wc::lessons
