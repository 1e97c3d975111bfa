#include "emulator/checks/checks.hpp"

#include <algorithm>

#include "emulator/checks/inspector.hpp"

namespace wc::checks {
namespace {

/// A warning about two lines adds nothing to an error about the same two.
bool isOvershadowed(const Finding& finding, const std::vector<Finding>& findings) {
  return finding.severity == Severity::warning &&
         std::any_of(findings.begin(), findings.end(), [&](const Finding& other) {
           return other.severity == Severity::error && other.kind == finding.kind &&
                  std::is_permutation(finding.sites.begin(), finding.sites.end(), other.sites.begin(),
                                      [](const FindingSite& a, const FindingSite& b) { return a.source == b.source; });
         });
}

}  // namespace

Checks::Checks() = default;

Checks::~Checks() = default;

exec::Interests Checks::interests() const {
  return {.globalAccesses = true,
          .sharedAccesses = true,
          .localAccesses = true,
          .synchronization = true,
          .marksWritten = true};
}

void Checks::beginLaunch(const exec::LaunchView& launch) {
  inspectors_.clear();
  inspection_ = std::make_unique<Inspection>(launch);
}

exec::Observer& Checks::addObserver() {
  ++inspection_->workers;
  return *inspectors_.emplace_back(std::make_unique<Inspector>(*inspection_));
}

void Checks::endLaunch(FindingSet& findings) {
  inspection_->queue.flush();
  sawEverything_ = inspection_->ledger.isComplete();
  shadowBytes_ = inspection_->ledger.memoryBytes();
  std::vector<Finding> found;
  for (const std::unique_ptr<Inspector>& inspector : inspectors_) {
    inspector->reports().describe(inspection_->launch, found);
    sawEverything_ &= inspector->isComplete();
  }
  inspection_->ledger.reports().describe(inspection_->launch, found);

  FindingSet folded;
  for (Finding& finding : found) folded.add(std::move(finding));
  found = folded.sorted();
  for (const Finding& finding : found) {
    if (!isOvershadowed(finding, found)) findings.add(finding);
  }
  inspectors_.clear();
  inspection_.reset();
}

}  // namespace wc::checks
