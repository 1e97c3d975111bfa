#include "emulator/checks/wording.hpp"

#include <algorithm>

#include "emulator/exec/program/source_lines.hpp"

namespace wc::checks {
namespace {

class Wording {
 public:
  Wording(const Incident& incident, const exec::LaunchView& launch)
      : incident_(incident), launch_(launch), later_(incident.later), earlier_(incident.earlier.value_or(later_)) {}

  Finding finding() const {
    if (incident_.hazard == Hazard::unwritten) {
      return {FindingKind::uninitialized,
              Severity::warning,
              cause::UnwrittenRead{partyOf(later_), incident_.space, place(), launch_.geometry},
              {siteOf(later_)}};
    }
    return {incident_.space == isa::Space::shared ? FindingKind::sharedRace : FindingKind::globalRace,
            hazard() == cause::Race::Hazard::unordered ? Severity::error : Severity::warning,
            cause::Race{hazard(), partyOf(earlier_), partyOf(later_), place(), launch_.geometry},
            {siteOf(earlier_), siteOf(later_)}};
  }

 private:
  cause::Race::Hazard hazard() const {
    using Shown = cause::Race::Hazard;
    if (incident_.hazard != Hazard::race) return static_cast<Shown>(incident_.hazard);
    return startsRetryLoop() ? Shown::firstGuess : isToolkitsOwn() ? Shown::inToolkit : Shown::unordered;
  }

  bool acrossWorkgroups() const { return earlier_.workgroup != later_.workgroup; }

  bool either(Strength strength) const {
    return earlier_.accessor.strength == strength || later_.accessor.strength == strength;
  }
  bool either(exec::Access::Kind kind) const { return earlier_.accessor.kind == kind || later_.accessor.kind == kind; }

  /// A stale first guess costs a compare-and-swap loop only one more turn.
  bool startsRetryLoop() const {
    return either(exec::Access::Kind::load) && either(Strength::plain) &&
           (earlier_.accessor.comparesAndSwaps || later_.accessor.comparesAndSwaps);
  }
  /// Thrust's algorithms that work in place read elements which a neighbouring block rewrites unchanged.
  bool isToolkitsOwn() const {
    return acrossWorkgroups() && exec::isToolkitHeader(siteOf(earlier_).source.file) &&
           exec::isToolkitHeader(siteOf(later_).source.file);
  }

  FindingSite siteOf(const Suspect& suspect) const {
    return {launch_.instructions[suspect.accessor.instruction].source, launch_.geometry.grid.point(suspect.workgroup),
            launch_.geometry.block.point(suspect.lane)};
  }
  static cause::Party partyOf(const Suspect& suspect) {
    return {suspect.accessor.kind, suspect.isAsynchronous, suspect.accessor.strength == Strength::workgroupScope};
  }

  cause::Place place() const {
    if (incident_.space == isa::Space::local) return {.offset = static_cast<int64_t>(incident_.address)};
    const bool isShared = incident_.space == isa::Space::shared;
    const exec::Region* region = isShared ? &sharedVariableAt(launch_, incident_.address) : incident_.region;
    const uint64_t offset = incident_.address - (isShared ? region->storage : region->address);
    // PTX declares most arrays as bytes, and then the narrower access tells best what an element is.
    const auto widthOf = [](const Suspect& suspect) { return suspect.accessor.bytes / suspect.accessor.elements; };
    const uint32_t width =
        region->elementBytes > 1 ? region->elementBytes : std::min(widthOf(earlier_), widthOf(later_));
    return {region->name, static_cast<int64_t>(offset), region->bytes, width};
  }

  const Incident& incident_;
  const exec::LaunchView& launch_;
  Suspect later_, earlier_;
};

}  // namespace

const exec::Region& sharedVariableAt(const exec::LaunchView& launch, uint64_t offset) {
  return *std::find_if(launch.sharedVariables.begin(), launch.sharedVariables.end(),
                       [&](const exec::Region& variable) { return offset - variable.storage < variable.bytes; });
}

Finding findingFor(const Incident& incident, const exec::LaunchView& launch) {
  return Wording(incident, launch).finding();
}

}  // namespace wc::checks
