#include "emulator/checks/checks.hpp"

#include <algorithm>

#include "emulator/checks/checker.hpp"

namespace wc::checks {
namespace {

/// A warning about two lines adds nothing to an error about the same two.
bool isOvershadowed(const Finding& finding, const std::vector<Finding>& findings) {
  return finding.severity == Severity::warning &&
         std::any_of(findings.begin(), findings.end(), [&](const Finding& other) {
           return other.severity == Severity::error && other.kind == finding.kind &&
                  std::is_permutation(finding.sites.begin(), finding.sites.end(), other.sites.begin(),
                                      other.sites.end(),
                                      [](const FindingSite& a, const FindingSite& b) { return a.source == b.source; });
         });
}

/// Using volatile in place of a barrier is one habit with one cure, however many lines of a file have it for one array.
bool joinsHabit(Finding& habit, const Finding& finding) {
  auto* known = std::get_if<cause::Race>(&habit.cause);
  const auto* race = std::get_if<cause::Race>(&finding.cause);
  if (known == nullptr || race == nullptr || known->hazard != Hazard::volatileOnly || race->hazard != known->hazard ||
      race->place.name != known->place.name || finding.sites[0].source.file != habit.sites[0].source.file) {
    return false;
  }
  if (known->lastLine == 0) known->firstLine = UINT32_MAX;
  for (const Finding* each : {&finding, static_cast<const Finding*>(&habit)}) {
    for (const FindingSite& site : each->sites) {
      known->firstLine = std::min(known->firstLine, site.source.line);
      known->lastLine = std::max(known->lastLine, site.source.line);
    }
  }
  habit.count += finding.count;
  return true;
}

}  // namespace

Checks::Checks(bool trustsAsync) : trustsAsync_(trustsAsync) {}
Checks::~Checks() = default;

exec::Interests Checks::interests() const {
  return {
      .globalAccesses = true, .sharedAccesses = true, .localAccesses = true, .synchronization = true, .values = true};
}

void Checks::beginLaunch(const exec::LaunchView& launch) {
  checkers_.clear();
  launch_ = launch;
  // A release orders nothing where no other workgroup can acquire it.
  launch_.releases &= launch.signals || launch.geometry.cluster.value_or(Dim3{}).volume() > 1;
  global_ = std::make_unique<GlobalShadow>(launch_);
}

exec::Observer& Checks::addObserver() {
  return *checkers_.emplace_back(std::make_unique<Checker>(launch_, *global_, trustsAsync_));
}

void Checks::undoLaunch() { global_->undo(); }

void Checks::endLaunch(FindingSet& findings) {
  global_->commit();
  sawEverything_ = global_->isComplete() && launch_.lines.size() <= Accessor::mostLines;
  shadowBytes_ = global_->bytes();
  FindingSet folded;
  for (const std::unique_ptr<Checker>& checker : checkers_) {
    checker->addFindingsTo(folded);
    sawEverything_ &= checker->isComplete();
  }
  checkers_.clear();
  global_.reset();

  const std::vector<Finding> found = folded.sorted();
  std::vector<Finding> kept;
  for (const Finding& finding : found) {
    if (isOvershadowed(finding, found)) continue;
    if (std::none_of(kept.begin(), kept.end(), [&](Finding& habit) { return joinsHabit(habit, finding); }))
      kept.push_back(finding);
  }
  for (Finding& finding : kept) findings.add(std::move(finding));
}

}  // namespace wc::checks
