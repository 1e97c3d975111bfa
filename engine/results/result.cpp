#include "engine/results/result.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "engine/arguments/names.hpp"

namespace wc::engine {
namespace {

void addToSite(std::vector<counts::SiteCounts>& sites, const counts::SiteCounts& added) {
  const auto order = [](const counts::SiteCounts& entry) {
    return std::tuple(entry.site.instruction, entry.site.blame);
  };
  const auto place =
      std::lower_bound(sites.begin(), sites.end(), added,
                       [&](const counts::SiteCounts& a, const counts::SiteCounts& b) { return order(a) < order(b); });
  if (place != sites.end() && order(*place) == order(added)) {
    place->add(added);
  } else {
    sites.insert(place, added);
  }
}

}  // namespace

void LaunchResult::add(const LaunchResult& other) {
  launches += other.launches;
  emulationSeconds += other.emulationSeconds;
  counts += other.counts;
  for (const counts::LineCounts& line : other.lines) counts::addToLine(lines, line.source, line.counts);
  for (const counts::SiteCounts& site : other.sites) addToSite(sites, site);
  inexact = inexact || other.inexact;
  for (const std::string& warning : other.warnings) {
    if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end()) warnings.push_back(warning);
  }

  FindingSet folded;
  for (const Finding& finding : findings) folded.add(finding);
  for (const Finding& finding : other.findings) folded.add(finding);
  findings = folded.sorted();
}

bool LaunchResult::failed() const {
  const auto allOk = [](const std::vector<Comparison>& comparisons) {
    return std::all_of(comparisons.begin(), comparisons.end(), [](const Comparison& each) { return each.ok(); });
  };
  const auto isMet = [&](const Requirement& requirement) { return requirement.isMetBy(counts); };
  return hasError(findings) || !allOk(expectations) || (device && !allOk(device->outputs)) ||
         !std::all_of(requirements.begin(), requirements.end(), isMet);
}

bool LaunchResult::hasWarning() const {
  const auto isWarning = [](const Finding& finding) { return finding.severity == Severity::warning; };
  return !warnings.empty() || std::any_of(findings.begin(), findings.end(), isWarning);
}

bool wasStopped(std::span<const Finding> findings) {
  return std::any_of(findings.begin(), findings.end(), [](const Finding& finding) { return finding.stopsThreads; });
}

std::string sourceNameOf(const std::string& entry) { return demangle(entry).name; }

}  // namespace wc::engine
