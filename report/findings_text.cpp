#include "report/findings_text.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/finding_wording.hpp"
#include "report/table.hpp"

namespace wc::report {
namespace {

std::string pointText(const Dim3& point) { return fmt::format("({},{},{})", point.x, point.y, point.z); }

std::string findingText(const Finding& finding, SourceText& sources) {
  const std::string place = finding.sites.empty() ? "" : placeText(finding.sites.front().source) + ": ";
  const std::string repeats = finding.count > 1 ? fmt::format(" ({} times)", grouped(finding.count)) : "";
  std::vector<Row> rows;
  rows.reserve(finding.sites.size());
  for (const FindingSite& site : finding.sites) {
    rows.push_back({placeText(site.source), "block " + pointText(site.block), "thread " + pointText(site.thread),
                    sources.lineAt(site.source)});
  }
  return fmt::format("{}{}: {}: {}{}\n{}", place, nameOf(finding.severity), nameOf(finding.kind), messageOf(finding),
                     repeats, tableText(rows, "llll"));
}

}  // namespace

std::string findingsText(std::span<const Finding> findings, SourceText& sources) {
  std::string text;
  for (const Finding& finding : findings) text += findingText(finding, sources);
  return text;
}

}  // namespace wc::report
