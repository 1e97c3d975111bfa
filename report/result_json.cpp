#include "report/result_json.hpp"

#include <nlohmann/json.hpp>

#include "engine/arguments/names.hpp"
#include "report/advice_wording.hpp"
#include "report/dialect_wording.hpp"
#include "report/estimate_json.hpp"
#include "report/finding_wording.hpp"
#include "report/result_files.hpp"
#include "report/verdict_wording.hpp"

namespace wc::report {
namespace {

Json triple(const Dim3& point) { return {point.x, point.y, point.z}; }

Json siteJson(const FindingSite& site) {
  Json json = {{"file", site.source.file},
               {"line", site.source.line},
               {"block", triple(site.block)},
               {"thread", triple(site.thread)}};
  if (site.onHost) json["host"] = true;
  return json;
}

Json findingsJson(const std::vector<Finding>& findings, Dialect dialect) {
  return listOf(findings, [&](const Finding& each) { return toJson(each, dialect); });
}

Json tuningJson(const engine::notice::Tuned& tuned) {
  const auto trialJson = [](const engine::notice::Tuned::Trial& trial) {
    return Json{{"configuration", trial.configuration},
                {"microseconds", trial.microseconds ? Json(*trial.microseconds) : Json()},
                {"chosen", trial.isChosen}};
  };
  return {{"kernel", tuned.kernel}, {"key", tuned.key}, {"trials", listOf(tuned.trials, trialJson)}};
}

Json launchJson(const engine::LaunchResult& result) {
  Json launch = {{"entry", result.entry},
                 {"grid", triple(result.geometry.grid)},
                 {"block", triple(result.geometry.block)},
                 {"staticSharedBytes", result.staticSharedBytes},
                 {"dynamicSharedBytes", result.geometry.dynamicSharedBytes},
                 {"schedule", nameOf(result.schedule)},
                 {"partial", result.counts.workgroups < result.geometry.grid.volume() && result.launches == 1}};
  if (result.part) launch["workgroups"] = {{"first", result.part->first}, {"count", result.part->count}};
  return launch;
}

Json comparisonJson(const engine::Comparison& comparison) {
  Json json = {{"buffer", engine::demangle(comparison.buffer).name},
               {"reference", comparison.reference},
               {"ok", comparison.ok()},
               {"rule", comparison.tolerance ? "tolerance" : "bits"},
               {"elements", comparison.elements},
               {"mismatches", comparison.mismatches},
               {"largestError", comparison.largestError}};
  if (const auto& tolerance = comparison.tolerance) json.update({{"rtol", tolerance->rtol}, {"atol", tolerance->atol}});
  if (const auto& first = comparison.firstMismatch) {
    json["firstMismatch"] = {{"element", first->element}, {"actual", first->actual}, {"reference", first->reference}};
  }
  return json;
}

Json accessJson(const counts::LineAccess& access) {
  Json addresses = Json::array();
  const auto starts = access.sample.addresses();
  for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) {
    addresses.push_back((access.sample.lanes >> lane & 1) != 0 ? Json(starts[lane]) : Json());
  }
  Json json = {{"space", access.space == Space::shared     ? "shared"
                         : access.space == Space::constant ? "constant"
                                                           : "global"},
               {"kind", access.kind == AccessKind::atomic ? "atomic"
                        : access.kind == AccessKind::load ? "load"
                                                          : "store"},
               {"requests", access.requests},
               {"transfers", access.transfers},
               {"transfersNeeded", access.needed},
               {"sample",
                {{"transfers", access.sample.transfers},
                 {"bytes", access.sample.bytes},
                 {"layout", layoutText(access.sample)},
                 {"addresses", std::move(addresses)}}}};
  if (access.space == Space::global) json["buffer"] = engine::demangle(access.sample.buffer).name;
  return json;
}

Json adviceJson(const counts::Advice& advice, Dialect dialect) {
  Json json = {{"kind", nameOf(advice.kind)}, {"cause", causeText(advice)}, {"cure", cureText(advice, dialect)}};
  if (advice.saving) json["saving"] = *advice.saving;
  for (const SourceLine& place : advice.inlining)
    json["inlining"].push_back({{"file", place.file}, {"line", place.line}});
  return json;
}

Json lineJson(const counts::LineExplanation& line, bool isPredicted, Dialect dialect) {
  Json json = {{"file", line.source.file},
               {"line", line.source.line},
               {"counts", toJson(line.counts)},
               {"cost", costOf(line.counts)},
               {"activeLanes", activeLanesOf(line.counts)}};
  if (isPredicted) json.update({{"optimized", toJson(line.optimized)}, {"microseconds", line.microseconds}});
  if (line.mergeable) json["mergeableSharedLoads"] = true;
  for (const counts::LineAccess& access : line.accesses) json["accesses"].push_back(accessJson(access));
  if (!line.advice.empty())
    json["advice"] = listOf(line.advice, [&](const counts::Advice& each) { return adviceJson(each, dialect); });
  return json;
}

/// An intensity without bytes is null.
Json positionJson(const counts::Roofline& roofline) {
  return {{"bytes", roofline.traffic.bytes},
          {"bytesCounted", roofline.traffic.description},
          {"intensity", roofline.intensity()},
          {"bound", roofline.computeBound() ? "compute" : "memory"},
          {"roofGflops", roofline.roofGflops()}};
}

std::string_view peakKeyOf(isa::Precision precision) {
  constexpr std::array<std::string_view, isa::precisionCount> keys = {
      "fp32", "fp64", "fp16", "tensor", "tensorTf32", "tensorFp64", "tensorInteger", "tensorFp8"};
  return keys[static_cast<size_t>(precision)];
}

void addFit(const engine::LaunchResult& result, Json& json) {
  const engine::GpuFit& fit = *result.fit;
  json["occupancy"] = toJson(fit.occupancy, fit.gpu);
  if (fit.occupancy.needs.registers) json["occupancy"]["spilledBytes"] = fit.spilledBytes;

  const counts::Roofline roofline = engine::rooflineOf(result);
  json["roofline"] = {{"gpu", fit.gpu.name},
                      {"flops", roofline.flops},
                      {"peak", peakKeyOf(roofline.precision)},
                      {"peakGflops", roofline.peakGflops},
                      {"gbPerSecond", roofline.gbPerSecond},
                      {"ridge", roofline.ridge()}};
  json["roofline"].update(positionJson(roofline));
  if (const auto cached = fit.cached(result.counts)) json["roofline"]["cached"] = positionJson(*cached);
}

Json verdictJson(const engine::Verdict& verdict) {
  return {{"condition", verdict.condition},
          {"ok", verdict.ok},
          {"actual", toJson(verdict.actual)},
          {"bound", toJson(verdict.bound)},
          {"outcome", outcomeText(verdict)}};
}

/// Keys that stand only where the user's kernel or options gave cause.
void addOptionalKeys(const engine::LaunchResult& result, Json& json) {
  for (const auto& [name, value] : result.variant.settings) json["configuration"][name] = value;
  if (!result.allowed.empty()) json["allowed"] = findingsJson(result.allowed, result.variant.dialect);
  if (!result.printed.empty()) json["printed"] = result.printed;
  if (!result.warnings.empty()) json["warnings"] = result.warnings;
  if (!result.expectations.empty()) json["expectations"] = listOf(result.expectations, comparisonJson);
  if (!result.requirements.empty()) json["requirements"] = listOf(result.requirements, verdictJson);
  for (const counts::BufferCounts& buffer : result.buffers) {
    Json& ofBuffer = json["buffers"][engine::demangle(buffer.name).name]["counts"];
    for (const counts::Metric& metric : counts::metrics()) {
      if (counts::isKeptForBuffers(metric)) ofBuffer[std::string(metric.key)] = buffer.counts.*metric.member;
    }
  }
}

/// Of a program: the sum of its launches, and the same for each shape that they had.
Json kernelJson(const engine::LaunchResult& kernel) {
  Json json = toJson(kernel);
  Json shapes = kernel.shapes.empty() ? Json::array({json})
                                      : listOf(kernel.shapes, [](const auto& shape) { return toJson(shape); });
  json["shapes"] = std::move(shapes);
  return json;
}

}  // namespace

Json toJson(const counts::Counts& counts) {
  Json json = Json::object();
  for (const counts::Metric& metric : counts::metrics()) json[std::string(metric.key)] = counts.*metric.member;
  return json;
}

Json toJson(const Finding& finding, Dialect dialect) {
  Json json = {{"kind", nameOf(finding.kind)},
               {"severity", nameOf(finding.severity)},
               {"message", messageOf(finding, dialect)},
               {"count", finding.count},
               {"sites", listOf(finding.sites, siteJson)}};
  if (finding.launchNumber) json["launch"] = *finding.launchNumber;
  if (!finding.process.empty()) json["process"] = finding.process;
  return json;
}

Json toJson(const counts::Occupancy& occupancy, const counts::GpuModel& gpu) {
  Json limits = Json::object();
  for (const counts::BlockLimit& limit : occupancy.limits)
    limits[std::string(counts::keyOf(limit.resource))] = limit.blocks;
  const counts::BlockNeeds& needs = occupancy.needs;
  return {{"gpu", gpu.name},
          {"threads", needs.threads},
          {"registers", needs.registers ? Json(*needs.registers) : Json()},
          {"sharedBytes", needs.sharedBytes},
          {"blocksPerSm", occupancy.blocksPerSm},
          {"warpsPerSm", occupancy.warpsPerSm},
          {"mostWarpsPerSm", occupancy.mostWarpsPerSm},
          {"fraction", occupancy.fraction()},
          {"limitedBy", counts::keyOf(occupancy.limitedBy)},
          {"limits", std::move(limits)}};
}

Json toJson(const engine::DeviceResult& device) {
  const cuda::Measurement& measurement = device.measurement;
  Json json = {{"source", "measured"},
               {"gpu", measurement.gpu.name},
               {"driver", measurement.gpu.driver},
               {"date", measurement.date}};
  if (const auto& timing = measurement.timing) {
    json.update({{"medianMs", timing->medianMs}, {"minMs", timing->minMs}, {"maxMs", timing->maxMs}});
  }
  Json counts = Json::object();
  for (const auto& [key, value] : measurement.counters) counts[key]["measured"] = value;
  for (const auto& [key, value] : measurement.countersOptimized) counts[key]["measuredOptimized"] = value;
  json["counts"] = std::move(counts);
  if (!measurement.countersMissing.empty()) json["countersMissing"] = measurement.countersMissing;
  if (!device.outputs.empty()) json["outputs"] = listOf(device.outputs, comparisonJson);
  return json;
}

Json toJson(const engine::LaunchResult& result) {
  Json json = {{"schema", resultSchema},
               {"kernel", result.kernel},
               {"launch", launchJson(result)},
               {"launches", result.launches},
               {"emulationSeconds", result.emulationSeconds},
               {"counts", toJson(result.counts)},
               {"lines", listOf(explainLines(result),
                                [&](const auto& line) {
                                  return lineJson(line, result.estimate.has_value(), result.variant.dialect);
                                })},
               {"checks", nameOf(result.checks)},
               {"findings", findingsJson(result.findings, result.variant.dialect)}};
  if (result.estimate) addEstimate(*result.estimate, json);
  if (result.fit) addFit(result, json);
  addOptionalKeys(result, json);
  json["device"] = result.device ? toJson(*result.device) : Json{{"source", "none"}};
  for (const counts::Metric& metric : counts::metrics()) {
    const std::string key(metric.key);
    if (result.device && json["device"]["counts"].contains(key)) {
      json["device"]["counts"][key]["emulated"] = result.counts.*metric.member;
    }
  }
  return json;
}

std::string textOf(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

std::string jsonTextOf(const engine::ProgramResult& result) {
  Json program = {{"exitStatus", result.exit.status},
                  {"signal", result.exit.signal},
                  {"launches", result.launches},
                  {"missingCalls", result.missingCalls}};
  if (!result.routines.empty()) program["notCounted"] = result.routines;
  if (result.timedEvents || result.predictedEvents) program["times"] = result.timedEvents ? "emulated" : "predicted";
  if (!result.cannotRun.empty()) program["cannotRun"] = result.cannotRun;
  Json json = {{"schema", resultSchema},
               {"kernels", listOf(result.kernels, kernelJson)},
               {"findings", findingsJson(result.findings, result.dialect)},
               {"program", std::move(program)}};
  if (!result.allowed.empty()) json["allowed"] = findingsJson(result.allowed, result.dialect);
  if (!result.tunings.empty()) json["autotuning"] = listOf(result.tunings, tuningJson);
  return textOf(json);
}

std::string jsonTextOf(const counts::Occupancy& occupancy, const counts::GpuModel& gpu) {
  Json json = {{"schema", resultSchema}};
  json.update(toJson(occupancy, gpu));
  return textOf(json);
}

}  // namespace wc::report
