#include "emulator/checks/wording.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "emulator/exec/program/source_lines.hpp"

namespace wc::checks {
namespace {

/// With only as many coordinates as the launch uses.
std::string coordinatesText(Dim3 extent, uint64_t index) {
  const Dim3 point = extent.point(index);
  if (extent.z > 1) return fmt::format("({},{},{})", point.x, point.y, point.z);
  return extent.y > 1 ? fmt::format("({},{})", point.x, point.y) : fmt::format("{}", point.x);
}

class Wording {
 public:
  Wording(const Incident& incident, const exec::LaunchView& launch)
      : incident_(incident), launch_(launch), later_(incident.later), earlier_(incident.earlier.value_or(later_)) {}

  Finding finding() const {
    if (incident_.hazard == Hazard::unwritten) {
      return {FindingKind::uninitialized, Severity::warning, unwrittenText(), {siteOf(later_)}};
    }
    return {incident_.space == isa::Space::shared ? FindingKind::sharedRace : FindingKind::globalRace,
            incident_.hazard == Hazard::race && !startsRetryLoop() && !isToolkitsOwn() ? Severity::error
                                                                                       : Severity::warning,
            fmt::format("{} {} {} on line {} and {} {} it on line {}{}", who(earlier_), verb(earlier_), place(),
                        lineOf(earlier_), who(later_), verb(later_), lineOf(later_), diagnosis()),
            {siteOf(earlier_), siteOf(later_)}};
  }

 private:
  bool acrossWorkgroups() const { return earlier_.workgroup != later_.workgroup; }
  bool inOneWarp() const { return earlier_.lane / lanesPerWarp == later_.lane / lanesPerWarp; }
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
  uint32_t lineOf(const Suspect& suspect) const {
    return launch_.instructions[suspect.accessor.instruction].source.line;
  }

  std::string who(const Suspect& suspect) const {
    const std::string thread = "thread " + coordinatesText(launch_.geometry.block, suspect.lane);
    return acrossWorkgroups() ? thread + " of block " + coordinatesText(launch_.geometry.grid, suspect.workgroup)
                              : thread;
  }

  static std::string_view verb(const Suspect& suspect) {
    if (suspect.accessor.kind == exec::Access::Kind::atomic) return "atomically updates";
    if (suspect.isAsynchronous) return suspect.accessor.writes() ? "copies to" : "copies from";
    return suspect.accessor.writes() ? "writes" : "reads";
  }

  std::string place() const {
    if (incident_.space == isa::Space::local) return fmt::format("byte {} of its local memory", incident_.address);
    const bool isShared = incident_.space == isa::Space::shared;
    const exec::Region* region = isShared ? &sharedVariableAt(launch_, incident_.address) : incident_.region;
    const uint64_t offset = incident_.address - (isShared ? region->storage : region->address);
    // PTX declares most arrays as bytes, and then the narrower access tells best what an element is.
    const auto widthOf = [](const Suspect& suspect) { return suspect.accessor.bytes / suspect.accessor.elements; };
    const uint64_t width =
        region->elementBytes > 1 ? region->elementBytes : std::min(widthOf(earlier_), widthOf(later_));
    return fmt::format("element {} of '{}'", offset / width, region->name);
  }

  std::string diagnosis() const {
    switch (incident_.hazard) {
      case Hazard::notAcquired:
        return "; a flag or ticket puts them in order, but no fence follows its read, so the second may come too "
               "early; add __threadfence() after reading it";
      case Hazard::sameValue:
        return ", in no fixed order; both store the same value, so this is harmless for as long as they do; let one "
               "thread store it, or use an atomic";
      case Hazard::volatileOnly:
        return inOneWarp() ? "; volatile does not order them, and the lanes of a warp need not keep step; put "
                             "__syncwarp() between the two"
                           : "; volatile does not order them; put __syncthreads() between the two";
      default: return ", with nothing to order them; " + cure();
    }
  }

  std::string cure() const {
    if (startsRetryLoop()) return "that is harmless if the read only starts a compare-and-swap loop; make it volatile";
    if (isToolkitsOwn()) return "both lines are the toolkit's, so this is likely by design, unless its ranges overlap";
    if (earlier_.isAsynchronous && !acrossWorkgroups()) {
      return "a cp.async is done only once its own thread has waited for it, and other threads need a barrier after "
             "that wait";
    }
    if (acrossWorkgroups() && either(Strength::workgroupScope)) {
      return "an atomic of block scope does not reach across blocks; use one of device scope";
    }
    std::string barrier = acrossWorkgroups()
                              ? "barriers such as __syncthreads() do not reach across blocks: use two launches, "
                                "or __threadfence() before and after an atomic flag"
                          : inOneWarp() ? "put __syncthreads() between the two, or __syncwarp() if only the "
                                          "lanes of one warp share the data"
                                        : "put __syncthreads() between the two";
    if (either(exec::Access::Kind::atomic)) return barrier + "; or else make the plain access volatile or atomic";
    if (siteOf(earlier_).source == siteOf(later_).source) {
      return "if they update one element, use an atomic; otherwise check the index, or " + barrier;
    }
    if (!earlier_.accessor.writes() && !acrossWorkgroups()) return "the write must wait for the read: " + barrier;
    return barrier;
  }

  std::string unwrittenText() const {
    const std::string_view cure =
        incident_.space == isa::Space::shared
            ? "shared memory starts with leftovers, so fill every slot that is read, also in threads that have no input"
        : incident_.space == isa::Space::local
            ? "give the array or variable a value first"
            : "fill the buffer before the launch, or assign to the element before adding to it";
    return fmt::format("{} {} {}, which nothing has written; {}", who(later_), verb(later_), place(), cure);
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
