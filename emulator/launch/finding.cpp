#include "emulator/launch/finding.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace wc::inline launch {
namespace {

std::vector<SourceLine> linesOf(const Finding& finding) {
  std::vector<SourceLine> lines;
  lines.reserve(finding.sites.size());
  for (const FindingSite& site : finding.sites) lines.push_back(site.source);
  std::sort(lines.begin(), lines.end());
  return lines;
}

auto foldingKey(const Finding& finding) {
  return std::tuple(finding.severity != Severity::error, linesOf(finding), finding.kind);
}

auto seniority(const Finding& finding) {
  std::vector<std::array<uint32_t, 6>> places;
  places.reserve(finding.sites.size());
  for (const auto& [source, block, thread, onHost] : finding.sites) {
    places.push_back({block.z, block.y, block.x, thread.z, thread.y, thread.x});
  }
  return places;
}

}  // namespace

std::span<const std::string_view> findingKindNames() {
  static constexpr std::array<std::string_view, 18> names = {
      "out-of-bounds",  "misaligned",   "shared-race",  "global-race",   "barrier-divergence", "deadlock",
      "timeout",        "assertion",    "invalid-free", "uninitialized", "division-by-zero",   "launch-failure",
      "readonly-write", "shared-alias", "leak",         "incomplete",    "register-race",      "stream-race"};
  return names;
}

std::string_view nameOf(FindingKind kind) { return findingKindNames()[static_cast<size_t>(kind)]; }

std::string_view nameOf(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

void FindingSet::add(Finding finding) {
  const auto key = foldingKey(finding);
  for (Finding& known : findings_) {
    if (known.kind != finding.kind || foldingKey(known) != key) continue;
    const uint64_t count = known.count + finding.count;
    const bool stops = known.stopsThreads || finding.stopsThreads;
    if (seniority(finding) < seniority(known)) known = std::move(finding);
    known.count = count;
    known.stopsThreads = stops;
    return;
  }
  findings_.push_back(std::move(finding));
}

void FindingSet::add(const FindingSet& other) {
  for (const Finding& finding : other.findings_) add(finding);
}

std::vector<Finding> FindingSet::sorted() const {
  std::vector<Finding> findings = findings_;
  std::sort(findings.begin(), findings.end(),
            [](const Finding& a, const Finding& b) { return foldingKey(a) < foldingKey(b); });
  return findings;
}

bool hasError(std::span<const Finding> findings) {
  return std::any_of(findings.begin(), findings.end(),
                     [](const Finding& finding) { return finding.severity == Severity::error; });
}

}  // namespace wc::inline launch
