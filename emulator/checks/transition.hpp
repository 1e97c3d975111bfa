// The rule of the race checks: given a location's history and one more access, the conflicts and the next history.
//
// A history stays short because a record is kept only while it may be the sole witness of a race:
//   Subsumption. A record gives way to a later one of the same accessor that it happens before.
//   Saturation.  Two records of an accessor that nothing can order any more stand for all that follow, since whoever
//                comes later is unordered with at least one. So does one from a finished workgroup, if none can
//                release.
//   Observation. An atomic that reads the strong writes before it stands for them.
// Only in kernels that order workgroups with fences can an accessor need many records. The older ones go behind a link.
#pragma once

#include "emulator/checks/async_copies.hpp"
#include "emulator/checks/history.hpp"
#include "emulator/checks/thread_clocks.hpp"

namespace wc::checks {

using Hazard = cause::Race::Hazard;

/// How many accesses an outcome holds for, given the same history and accessor. All but the first need the
/// same moment too.
enum class Validity : uint8_t { anyWorkgroup, anyLane, sameXorWithAnchor, thisLane };

/// An access by some lanes of one warp to one location, with what those lanes know.
struct Visit {
  const exec::LaunchView* launch = nullptr;
  Space space = Space::global;
  bool inParallel = false;   ///< Other workgroups are running, so their records cannot be kept in order.
  uint32_t packBits = 0;     ///< So many of an anchor's bits are the workgroup's.
  uint32_t oldestAlive = 0;  ///< Workgroups before this one, the first of a pack, have finished.
  const Moment* moment = nullptr;
  const AsyncCopies* copies = nullptr;
  Accessor accessor;
  bool observes = false;

  uint32_t warp = 0, lanes = 0;
  uint32_t warpMet = 0;
  const ThreadClocks* clocks = nullptr;  ///< Null if they have seen nothing.
  bool changesValue = true;              ///< Of a store.
};

struct Conflict {
  Hazard hazard = Hazard::unordered;
  Accessor earlier;
  bool isAnonymous = false;
  uint32_t workgroup = 0, lane = 0;
};

class Transition {
 public:
  /// `cursor` is for the records that go behind a link.
  void compute(const Visit& visit, uint32_t anchor, HistoryId history, HistoryStore& store,
               HistoryStore::Cursor& cursor);

  /// Whether lanes that touch one location may be visited together, which saturation would make pointless.
  static bool prefersGroups(const Visit& visit);

  std::vector<AccessRecord> records;
  std::vector<Conflict> conflicts;
  Validity validity = Validity::anyLane;
  bool changed = false;
  bool reanchors = false;     ///< Only the visit's own record is left, so its lane becomes the anchor.
  bool holdsForGroup = true;  ///< Each of the visit's lanes has all the conflicts.
  bool wasDefined = false;    ///< The history held a store.
  bool usedValue = false;     ///< `changesValue` may have made a difference.
  bool undecided = false;     ///< It met an anonymous record that may or may not be ordered before it.
  bool needsOrder = false;    ///< In parallel, it met a conflict with another workgroup.

 private:
  /// A record's lanes that do not happen before the visit, and those of them that it has not even seen through a flag.
  struct Unordered {
    uint32_t lanes = 0, unseen = 0;
  };

  void narrow(Validity to) { validity = std::max(validity, to); }
  bool isForeign(const AccessRecord& record) const {
    return record.form != AccessRecord::threads || record.workgroup != own_.workgroup;
  }
  uint64_t firstThreadOf(const AccessRecord& record) const;
  Unordered unorderedAt(const AccessRecord& record, uint32_t lanes, uint32_t time);
  Unordered unorderedCopies(const AccessRecord& record);
  Unordered unorderedLanes(const AccessRecord& record);

  void findConflicts(std::span<const AccessRecord> history, const HistoryStore& store);
  bool judge(const AccessRecord& record, std::span<const AccessRecord> later);
  bool wasObserved(std::span<const AccessRecord> later);
  Hazard hazardOf(const AccessRecord& record, Unordered unordered);

  void markOverwritten();
  bool isSaturated() const;
  void subsumeAndAppend();
  void linkForeignRecords(HistoryStore& store, HistoryStore::Cursor& cursor);

  const Visit* visit_ = nullptr;
  uint32_t anchor_ = 0, anchorWorkgroup_ = 0;  ///< The two parts of the cell's anchor.
  AccessRecord own_;
};

/// Makes anonymous the records that `chosen` accepts, and keeps one for each accessor.
void anonymize(std::vector<AccessRecord>& records, const std::function<bool(const AccessRecord&)>& chosen);

}  // namespace wc::checks
