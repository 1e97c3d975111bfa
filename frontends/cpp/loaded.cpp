#include "frontends/cpp/loaded.hpp"

#include <bit>

#include "frontends/cpp/binding.hpp"
#include "frontends/cpp/guarded.hpp"
#include "report/advice_wording.hpp"
#include "report/finding_wording.hpp"

namespace warpcount::detail {
namespace {

// A test holds both types of counts to one order.
static_assert(sizeof(Counts) == sizeof(wc::counts::Counts), "a new count also goes into Counts in warpcount.hpp");

Finding publicFinding(const wc::Finding& finding) {
  const auto point = [](const wc::Dim3& at) { return Dim3(at.x, at.y, at.z); };
  Finding shown{std::string(nameOf(finding.kind)), finding.severity == wc::Severity::error,
                wc::report::messageOf(finding)};
  shown.sites.reserve(finding.sites.size());
  for (const wc::FindingSite& site : finding.sites) {
    shown.sites.push_back({site.source.file, site.source.line, point(site.block), point(site.thread)});
  }
  return shown;
}

SmOccupancy publicOccupancy(const wc::engine::GpuFit& fit) {
  const wc::counts::Occupancy& inner = fit.occupancy;
  return {.registers = inner.needs.registers,
          .spilledBytes = fit.spilledBytes,
          .sharedBytes = inner.needs.sharedBytes,
          .blocksPerSm = inner.blocksPerSm,
          .warpsPerSm = inner.warpsPerSm,
          .fraction = inner.fraction(),
          .limitedBy = std::string(keyOf(inner.limitedBy))};
}

Prediction publicPrediction(const wc::counts::Estimate& estimate) {
  const wc::counts::Prediction& inner = estimate.prediction;
  Prediction prediction{.microseconds = inner.microseconds,
                        .low = inner.low,
                        .high = inner.high,
                        .limitedBy = std::string(keyOf(inner.limitedBy)),
                        .gpu = inner.gpu,
                        .calibrated = inner.calibrated};
  for (const wc::counts::MemoryMetric& metric : wc::counts::memoryMetrics()) {
    prediction.memory.emplace(metric.key, estimate.memory.*metric.member);
  }
  return prediction;
}

Result publicResult(const wc::engine::LaunchResult& inner) {
  Result result{.counts = std::bit_cast<Counts>(inner.counts), .printed = inner.printed};
  result.findings.reserve(inner.findings.size());
  for (const wc::Finding& finding : inner.findings) result.findings.push_back(publicFinding(finding));
  for (const wc::counts::LineExplanation& line : explainLines(inner)) {
    result.lines.push_back({line.source.file, line.source.line, std::bit_cast<Counts>(line.counts)});
    for (const wc::counts::Advice& advice : line.advice) {
      result.advice.push_back({std::string(wc::report::nameOf(advice.kind)), line.source.file, line.source.line,
                               wc::report::causeText(advice), wc::report::cureText(advice)});
    }
  }
  if (inner.fit) result.occupancy = publicOccupancy(*inner.fit);
  if (inner.estimate) {
    result.optimized = std::bit_cast<Counts>(inner.estimate->optimized);
    result.prediction = publicPrediction(*inner.estimate);
  }
  return result;
}

wc::exec::Schedule scheduleOf(const EmulateOptions& options) {
  using Kind = wc::exec::Schedule::Kind;
  switch (options.schedule) {
    case WarpSchedule::lockstep: return {Kind::lockstep};
    case WarpSchedule::forward: return {Kind::forward};
    case WarpSchedule::reverse: return {Kind::reverse};
    case WarpSchedule::random: return {Kind::random, options.scheduleSeed};
    case WarpSchedule::stale: return {Kind::stale};
  }
  throw wc::InputError("schedule is no WarpSchedule");
}

wc::counts::GpuModel gpuOf(const EmulateOptions& options) {
  static const wc::counts::GpuModel usual = wc::counts::loadGpuModel();
  return options.gpu == wc::counts::defaultGpuName ? usual : wc::counts::loadGpuModel(options.gpu);
}

}  // namespace

Result Loaded::emulate(const Launch& launch, const EmulateOptions& options, const DeviceState* device,
                       const Run& run) const {
  if (options.timeoutSeconds && !(*options.timeoutSeconds > 0)) throw InputError("timeoutSeconds must be above 0");
  return guarded([&] {
    const wc::counts::GpuModel gpu = gpuOf(options);
    wc::Launch bound = bindLaunch(*syntax, launch, device);
    const auto resources = [&] {
      return ptxas_.reportOn(syntax->source, bound.kernel, gpu.computeCapability, {options.timeoutSeconds}).resources;
    };
    wc::engine::LaunchResult result = run(bound, {.emulation = {.threads = options.threads,
                                                                .schedule = scheduleOf(options),
                                                                .timeoutSeconds = options.timeoutSeconds,
                                                                .limits = gpu.limits()},
                                                  .checks = options.checks,
                                                  .predict = options.predict,
                                                  .gpu = &gpu,
                                                  .resources = resources});
    if (!wc::engine::wasStopped(result.findings)) deliverOutputs(bound, launch);
    result.fit = fitOf(result, gpu, resources());
    return publicResult(result);
  });
}

}  // namespace warpcount::detail
