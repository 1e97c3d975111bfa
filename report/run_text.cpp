// What a report says of a launch before and after its counts.
#include <algorithm>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "base/text.hpp"
#include "engine/arguments/names.hpp"
#include "engine/arrays/elements.hpp"
#include "report/finding_wording.hpp"
#include "report/prediction_wording.hpp"
#include "report/table.hpp"
#include "report/text.hpp"
#include "report/verdict_wording.hpp"

namespace wc::report {
namespace {

std::string deviceHeading(const cuda::Measurement& measurement) {
  std::string text = fmt::format("Measured on {}, driver {}", measurement.gpu.name, measurement.gpu.driver);
  if (const auto& timing = measurement.timing) {
    text += fmt::format(": {} a launch (median of {} batches, from {} to {})", secondsText(timing->medianMs / 1e3),
                        timing->batches, secondsText(timing->minMs / 1e3), secondsText(timing->maxMs / 1e3));
  }
  return text + '\n';
}

std::string ruleText(const engine::Comparison& comparison) {
  if (!comparison.tolerance) return "bit for bit";
  const auto [rtol, atol] = *comparison.tolerance;
  return rtol == 0 && atol == 0 ? "exactly" : fmt::format("within rtol {:g} and atol {:g}", rtol, atol);
}

Row comparisonRow(const engine::Comparison& comparison) {
  const std::string error =
      comparison.largestError > 0 ? fmt::format("; the largest difference is {:.3g}", comparison.largestError) : "";
  if (!comparison.firstMismatch) {
    return {"ok",
            fmt::format("{} matches {} {}{}", comparison.buffer, comparison.reference, ruleText(comparison), error)};
  }
  const engine::Difference& first = *comparison.firstMismatch;
  return {"FAILED",
          fmt::format("{} does not match {} {}: {} of {} differ, first {} = {} against {}{}", comparison.buffer,
                      comparison.reference, ruleText(comparison), grouped(comparison.mismatches),
                      counted(comparison.elements, "element"), first.element, first.actual, first.reference, error)};
}

std::string outputsText(const engine::LaunchResult& result) {
  if (!result.device || result.device->outputs.empty()) return {};
  std::vector<Row> rows;
  rows.reserve(result.device->outputs.size());
  for (const engine::Comparison& output : result.device->outputs) rows.push_back(comparisonRow(output));
  const char* rule = result.inexact
                         ? "within a tolerance, since the kernel ran .approx, tensor-core or float-atomic instructions"
                         : "bit for bit";
  return fmt::format("Emulated outputs against the GPU's {} build, {}:\n{}",
                     result.device->outputsAreFused ? "normal" : "-O0", rule, tableText(rows, "ll"));
}

std::string pointText(const Dim3& point) { return fmt::format("({},{},{})", point.x, point.y, point.z); }

std::string findingText(const Finding& finding, SourceText& sources, engine::Dialect dialect) {
  const std::string place = finding.sites.empty() ? "" : placeText(finding.sites.front().source) + ": ";
  const std::string repeats = finding.count > 1 ? fmt::format(" ({} times)", grouped(finding.count)) : "";
  std::vector<Row> rows;
  rows.reserve(finding.sites.size());
  for (const FindingSite& site : finding.sites) {
    rows.push_back({placeText(site.source), "block " + pointText(site.block), "thread " + pointText(site.thread),
                    sources.lineAt(site.source)});
    if (site.onHost) rows.back() = {placeText(site.source), "", "", sources.lineAt(site.source)};
    if (std::ranges::all_of(finding.sites, &FindingSite::onHost))
      rows.back() = {placeText(site.source), sources.lineAt(site.source)};
  }
  return fmt::format("{}{}: {}: {}{}\n{}", place, nameOf(finding.severity), nameOf(finding.kind),
                     messageOf(finding, dialect), repeats, tableText(rows, "llll"));
}

}  // namespace

std::string extentsText(const Dim3& extents) {
  if (extents.z != 1) return fmt::format("{}x{}x{}", extents.x, extents.y, extents.z);
  return extents.y != 1 ? fmt::format("{}x{}", extents.x, extents.y) : std::to_string(extents.x);
}

std::string secondsText(double seconds) {
  if (seconds >= 0.9995) return fmt::format("{:.2f} s", seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.3g} us", seconds * 1e6);
}

std::string headingText(const engine::LaunchResult& result) {
  const Geometry& geometry = result.geometry;
  std::string text = result.shapes.empty() ? fmt::format("{}: grid {}, block {}", result.kernel,
                                                         extentsText(geometry.grid), extentsText(geometry.block))
                                           : fmt::format("{}: {} shapes", result.kernel, grouped(result.shapes.size()));
  if (const uint64_t shared = uint64_t{result.staticSharedBytes} + geometry.dynamicSharedBytes;
      shared > 0 && result.shapes.empty()) {
    text += fmt::format(", {} of shared memory", counted(shared, "byte"));
  }
  if (result.schedule.kind != exec::Schedule::Kind::lockstep) text += ", schedule " + nameOf(result.schedule);
  if (result.launches > 1) text += fmt::format(", {} launches", grouped(result.launches));
  text += fmt::format("; emulated in {}\n", secondsText(result.emulationSeconds));

  if (engine::wasStopped(result.findings)) {
    text += "The kernel was stopped, so the counts are partial.\n";
  } else if (result.launches == 1 && result.counts.workgroups < geometry.grid.volume()) {
    text += fmt::format("The result is partial: {} of {} workgroups ran.\n", grouped(result.counts.workgroups),
                        grouped(geometry.grid.volume()));
  }
  if (result.checks == engine::Coverage::off)
    text += "The checks were off, so races and undefined values went unseen.\n";
  if (result.checks == engine::Coverage::incomplete)
    text += "The checks are incomplete, so there may be more to find.\n";
  if (result.estimate) text += wrapped(predictionText(result.estimate->prediction, result.launches), "", "  ");
  return result.device ? text + deviceHeading(result.device->measurement) : text;
}

std::string buffersText(const Launch& launch) {
  constexpr size_t mostValues = 8, mostCharacters = 64;
  std::vector<Row> rows;
  for (const Buffer* buffer : buffersOf(launch)) {
    std::string values;
    size_t shown = 0;
    for (; shown < std::min(mostValues, buffer->elementCount()) && values.size() < mostCharacters; ++shown) {
      values += engine::formatElement(buffer->type, engine::elementOf(*buffer, shown)) + ' ';
    }
    rows.push_back({engine::demangle(buffer->name).name, engine::layoutOf(*buffer),
                    values + (shown < buffer->elementCount() ? "..." : "")});
  }
  return tableText(rows, "lll");
}

std::string demandsText(const engine::LaunchResult& result) {
  std::vector<Row> rows;
  rows.reserve(result.expectations.size() + result.requirements.size());
  for (const engine::Comparison& expectation : result.expectations) rows.push_back(comparisonRow(expectation));
  for (const engine::Verdict& verdict : result.requirements) {
    rows.push_back({verdict.ok ? "ok" : "FAILED", fmt::format("{}: {}", verdict.condition, outcomeText(verdict))});
  }
  return tableText(rows, "ll");
}

std::string verdictsText(const engine::LaunchResult& result, SourceText& sources) {
  return joinSections({findingsText(result.findings, sources, result.variant.dialect) + allowedText(result.allowed),
                       outputsText(result), demandsText(result)});
}

std::string failuresText(const engine::LaunchResult& result, SourceText& sources) {
  engine::LaunchResult failures{.inexact = result.inexact,
                                .findings = result.findings,
                                .device = result.device,
                                .expectations = result.expectations,
                                .requirements = result.requirements,
                                .variant = result.variant};
  if (failures.device) std::erase_if(failures.device->outputs, std::mem_fn(&engine::Comparison::ok));
  std::erase_if(failures.expectations, std::mem_fn(&engine::Comparison::ok));
  std::erase_if(failures.requirements, std::mem_fn(&engine::Verdict::ok));
  return verdictsText(failures, sources);
}

std::string joinSections(std::initializer_list<std::string> sections) {
  std::string text;
  for (const std::string& section : sections) {
    if (!text.empty() && !section.empty()) text += '\n';
    text += section;
  }
  return text;
}

std::string allowedText(std::span<const Finding> allowed) {
  if (allowed.empty()) return {};
  std::map<std::string_view, uint64_t> byKind;
  for (const Finding& finding : allowed) ++byKind[nameOf(finding.kind)];
  std::string kinds;
  for (const auto& [kind, count] : byKind) kinds += fmt::format("{}{} {}", kinds.empty() ? "" : ", ", count, kind);
  return fmt::format("{} allowed: {}.\n", counted(allowed.size(), "finding"), kinds);
}

std::string findingsText(std::span<const Finding> findings, SourceText& sources, engine::Dialect dialect) {
  std::string text;
  for (const Finding& finding : findings) text += findingText(finding, sources, dialect);
  return text;
}

}  // namespace wc::report
