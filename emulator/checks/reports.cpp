#include "emulator/checks/reports.hpp"

#include "emulator/checks/wording.hpp"

namespace wc::checks {

void Charges::add(Report& report, uint64_t count) {
  for (auto item = items_.rbegin(); item != items_.rend(); ++item) {
    if (item->first != &report) continue;
    item->second += count;
    return;
  }
  items_.emplace_back(&report, count);
}

void Charges::add(const Charges& other) {
  for (const auto& [report, count] : other.items_) add(*report, count);
}

void Charges::apply() const {
  for (const auto& [report, count] : items_) report->count += count;
}

Reports::Key Reports::keyOf(const Incident& incident) {
  return {incident.hazard, incident.space, incident.later.accessor.bits(),
          incident.earlier ? incident.earlier->accessor.bits() : 0};
}

Report& Reports::of(const Incident& incident) {
  return reports_.try_emplace(keyOf(incident), Report{incident}).first->second;
}

Report* Reports::find(const Incident& incident) {
  const auto found = reports_.find(keyOf(incident));
  return found != reports_.end() ? &found->second : nullptr;
}

void Reports::describe(const exec::LaunchView& launch, std::vector<Finding>& findings) const {
  for (const auto& [key, report] : reports_) {
    // Only cooperative groups use the memory that the driver reserves, and they rely on more than the model promises.
    const Incident& first = report.first;
    if (first.space == isa::Space::shared && sharedVariableAt(launch, first.address).written) continue;
    findings.push_back(findingFor(report.first, launch));
    findings.back().count = report.count;
  }
}

}  // namespace wc::checks
