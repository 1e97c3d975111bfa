#include "engine/results/result.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "engine/arguments/names.hpp"

namespace wc {
namespace {

void addToSite(std::vector<SiteCounts>& sites, const SiteCounts& added) {
  const auto order = [](const SiteCounts& entry) { return std::tuple(entry.site.instruction, entry.site.blame); };
  const auto place = std::lower_bound(sites.begin(), sites.end(), added,
                                      [&](const SiteCounts& a, const SiteCounts& b) { return order(a) < order(b); });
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
  for (const LineCounts& line : other.lines) addToLine(lines, line.source, line.counts);
  for (const SiteCounts& site : other.sites) addToSite(sites, site);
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
  return std::any_of(findings.begin(), findings.end(), [](const Finding& finding) {
    const bool isRace = finding.kind == FindingKind::sharedRace || finding.kind == FindingKind::globalRace;
    return finding.severity == Severity::error && !isRace;
  });
}

std::string sourceNameOf(const std::string& entry) { return demangle(entry).name; }

std::string nameOf(const Schedule& schedule) {
  constexpr std::array<const char*, 5> names = {"lockstep", "forward", "reverse", "random", "stale"};
  const std::string name = names.at(static_cast<size_t>(schedule.kind));
  return schedule.kind == Schedule::Kind::random ? name + ':' + std::to_string(schedule.seed) : name;
}

}  // namespace wc
