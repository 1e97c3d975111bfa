// The accesses to one space since the workgroup's last barrier. Adding one takes a few nanoseconds whatever the number
// of lanes, and the log's hash names the whole phase, so that a phase like an earlier one need not be judged again.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "emulator/checks/accessor.hpp"
#include "emulator/checks/allocations.hpp"
#include "emulator/checks/digest.hpp"
#include "emulator/checks/flights.hpp"
#include "emulator/checks/ordering.hpp"
#include "emulator/checks/shape.hpp"

namespace wc::checks {

struct LoggedAccess {
  /// What a store wrote: for each element a row of `lanes` values, `laneBytes` apart.
  struct Values {
    uint32_t start = 0;  ///< In the log.
    uint16_t firstLane = 0, lanes = 0;
    uint8_t laneBytes = 0, elementBytes = 0;
  };

  uint64_t end() const { return base + shape->span + accessor.bytes; }
  /// When the access was over, in this lane.
  uint32_t timeIn(uint32_t lane) const { return flight ? flight->landingOf(lane) : time; }
  /// A hash of all that bears on a verdict, but for `base`.
  uint64_t character() const { return accessor.bits() * 0xD6E8FEB86659FD93 + shape->hash + signature; }

  const Shape* shape = nullptr;
  uint64_t base = 0;  ///< Its lowest address.
  Accessor accessor;
  uint64_t signature = 0;
  const Allocation* allocation = nullptr;  ///< For global memory.
  uint32_t time = 0;
  Values values;
  bool usesOldValue = false;
  bool observes = false;  ///< It is strong, and the thread learns the value.
  std::shared_ptr<const Outlook> outlook;
  std::shared_ptr<const Flight> flight;
  std::unique_ptr<const Shape> ownShape;  ///< If it has no footprint.
};

class PhaseLog {
 public:
  explicit PhaseLog(isa::Space space) : space_(space) {}

  LoggedAccess& add(const exec::Access& access, const Ordering& ordering, Shapes& shapes) {
    LoggedAccess& entry = entries_.emplace_back();
    entry.shape = access.footprint != 0 ? &shapes.of(access) : &makeShape(entry, access);
    entry.base = access.base + entry.shape->lowest;
    entry.accessor = Accessor::of(access, ordering.hasFenced());
    entry.signature = ordering.signature() + static_cast<uint64_t>(access.asynchronous);
    entry.time = ordering.now();
    entry.outlook = ordering.outlook();
    if (access.kind == exec::Access::Kind::store) keepValues(entry, access);
    note(entry);
    return entry;
  }

  isa::Space space() const { return space_; }
  std::span<const LoggedAccess> entries() const { return entries_; }
  /// The first so many have been judged already. They are kept only for later ones to race with.
  size_t judged() const { return judged_; }
  bool hasNews() const { return entries_.size() > judged_; }
  bool hasWrite() const { return hasWrite_; }
  uint64_t hash() const { return hash_; }
  /// Whether it is time to judge it and `condense`.
  bool isLong() const { return bytes_ > limit_; }

  /// Byte number `byte` of what this lane stored.
  std::byte valueOf(const LoggedAccess& store, uint32_t lane, uint32_t byte) const;
  LaneValues valuesOf(const LoggedAccess& store, Piece piece) const;

  void clear();
  /// Starts the next phase, into which only the copies that are still in the air carry over.
  void endPhase();
  /// Drops the accesses that a later one repeats. Returns false if the oldest had to go too, to fit in `mostBytes`.
  bool condense(size_t mostBytes);

 private:
  static constexpr size_t firstLimit = 1 << 19;

  void note(const LoggedAccess& entry) {
    hash_ = foldIn(hash_, entry.character() + entry.base * 0xA0761D6478BD642F);
    hasWrite_ |= entry.accessor.writes();
    bytes_ += sizeof entry;
  }

  const Shape& makeShape(LoggedAccess& entry, const exec::Access& access);
  void keepValues(LoggedAccess& entry, const exec::Access& access);
  /// Starts afresh with these entries, as judged ones.
  void restart(std::vector<LoggedAccess> kept);

  isa::Space space_;
  std::vector<LoggedAccess> entries_;
  std::vector<std::byte> values_;
  size_t judged_ = 0, bytes_ = 0, limit_ = firstLimit;
  uint64_t hash_ = 0;
  bool hasWrite_ = false;
};

}  // namespace wc::checks
