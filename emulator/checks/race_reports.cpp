#include "emulator/checks/race_reports.hpp"

#include <algorithm>

namespace wc::checks {

const exec::Region& sharedVariableAt(const exec::LaunchView& launch, uint64_t offset) {
  return *std::find_if(launch.sharedVariables.rbegin(), launch.sharedVariables.rend(),
                       [&](const exec::Region& variable) { return variable.bytes != 0 && variable.storage <= offset; });
}

cause::Place placeOf(const exec::LaunchView& launch, const exec::Region* region, uint64_t offset,
                     uint32_t elementBytes) {
  if (region == nullptr) {
    region = &sharedVariableAt(launch, offset);
    offset -= region->storage;
  }
  return {region->name, static_cast<int64_t>(offset), region->bytes,
          region->elementBytes > 1 ? region->elementBytes : elementBytes};
}

FindingSite siteOf(const exec::LaunchView& launch, uint32_t line, uint32_t workgroup, uint32_t lane) {
  return {launch.lines[line].source, launch.geometry.grid.point(launch.firstWorkgroup + workgroup),
          launch.geometry.block.point(lane)};
}

Finding RaceReports::describe(const Conflict& conflict, const Racer& later) const {
  const bool isReadOnly = conflict.hazard == Hazard::readOnly;
  // A read-only load before the write gets the value that it should. One after it may not.
  const bool isError = isReadOnly ? !later.accessor.writes() : conflict.hazard == Hazard::unordered;
  return {isReadOnly                ? FindingKind::readOnlyWrite
          : later.region == nullptr ? FindingKind::sharedRace
                                    : FindingKind::globalRace,
          isError ? Severity::error : Severity::warning,
          cause::Race{conflict.hazard, conflict.earlier.party(), later.accessor.party(),
                      placeOf(launch_, later.region, later.offset, later.elementBytes), launch_.geometry,
                      conflict.isAnonymous},
          {siteOf(launch_, conflict.earlier.line(), conflict.workgroup, conflict.lane),
           siteOf(launch_, later.accessor.line(), later.workgroup, later.lane)},
          0};
}

uint32_t RaceReports::numberOf(const Conflict& conflict, const Racer& later) {
  // Only cooperative groups use the memory that the driver reserves, and they rely on more than the model promises.
  const bool isIgnored = later.region == nullptr && sharedVariableAt(launch_, later.offset).written;
  std::vector<Entry>& entries = byLater_[later.accessor.bits()];
  const auto known = std::find_if(entries.begin(), entries.end(), [&](const Entry& entry) {
    return entry.hazard == conflict.hazard && entry.earlier == conflict.earlier &&
           (entry.finding == &ignored_) == isIgnored;
  });
  if (known != entries.end()) return known - entries.begin();
  entries.push_back(
      {conflict.hazard, conflict.earlier, isIgnored ? &ignored_ : &findings_.emplace_back(describe(conflict, later))});
  return entries.size() - 1;
}

}  // namespace wc::checks
