// What an operation sees as it runs: one strand's lanes and registers, its workgroup's memory, and the worker's tools.
// Each worker has one Context, which it points at whichever strand is running.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "emulator/exec/launch_plan.hpp"
#include "emulator/exec/local_memory.hpp"
#include "emulator/exec/observer_lists.hpp"
#include "emulator/exec/registers/pattern_store.hpp"

namespace wc::exec {

class Cluster;

/// Thrown to end a workgroup that cannot go on.
struct Fault {
  Finding finding;
};

/// Tells a loop that waits for memory from one that works. See Workgroup for what is done about it.
struct Polling {
  /// For a change that is certain.
  void noteChange() {
    ++changes;
    repeats = 0;
  }
  /// Stores are taken for changes unseen, until a loop has asked so often that it may be storing the same each turn.
  bool comparesStores() const { return repeats >= 1024; }

  uint64_t changes = 0;  ///< Grows whenever shared or global memory may have changed.
  uint64_t changesAtLastPoll = 0;
  uint64_t sinceChange = 0;            ///< Polls by any strand since the last change.
  uint64_t repeats = 0;                ///< Polls that asked again since the last certain change.
  uint32_t idle = 0;                   ///< The running strand's polls that asked again with nothing changed.
  uint32_t total = 0;                  ///< All of the running strand's polls.
  Site site;                           ///< Of the latest poll.
  const std::byte* address = nullptr;  ///< Likewise.
};

/// The part of an access that falls in one region: lane i's bytes are at `memory + offsets[i]`.
struct AccessPart {
  isa::Space space = isa::Space::global;
  std::byte* memory = nullptr;
  const uint32_t* offsets = nullptr;
  const LaneMask* lanes = nullptr;
  const Footprint* footprint = nullptr;
  bool isWhole = true;        ///< It has all the active lanes, and every offset of an active warp is safe to load from.
  bool oneAddress = false;    ///< All its lanes touch `memory` itself.
  uint32_t peer = isa::none;  ///< As in Access.
  bool sideBySide = false;    ///< It is at one address in every stack, so that its words form rows.
  bool missesCache = false;   ///< Its lanes lie far apart, and most likely in none of the CPU's nearer caches.
};

struct Context {
  Context(const LaunchPlan& launch, ObserverLists lists, PatternStore& store);

  /// The slot's row, up to date in the active warps.
  const void* row(passes::Slot slot) {
    Value& value = registers[slot];
    if ((lanes.warps() & ~value.warpsInRow) != 0) expand(value, lanes.warps());
    return value.row;
  }
  const uint32_t* words(passes::Slot slot) { return static_cast<const uint32_t*>(row(slot)); }

  /// Calls `fill(row)` for a row in which to put the active lanes' results. It may spoil the other lanes of
  /// their warps.
  template <class Fill>
  void write(passes::Slot slot, Fill&& fill) {
    Value& value = registers[slot];
    if (spares(value)) [[unlikely]] {
      fill(scratchRow.data());
      merge(value, scratchRow.data(), lanes);
    } else {
      fill(rowToFill(value));
    }
  }

  /// Whether the value has lanes in the active warps that a write must leave alone.
  bool spares(const Value& value) const { return value.held && !hasWholeWarps(); }
  /// For a caller who overwrites the active warps, and has fetched all its sources.
  void* rowToFill(Value& value) const {
    if (value.held) [[unlikely]]
      makeDense(value);
    value.setDense();
    return value.row;
  }
  bool hasWholeWarps() const { return threadCount == warpCount * lanesPerWarp; }

  void assign(passes::Slot slot, Regular regular) { assign(registers[slot], regular); }
  void assign(Value& value, Regular regular) {
    if (value.held) [[unlikely]] {
      merge(value, regular);
    } else {
      value.set(regular);
    }
  }

  /// Brings the value's row up to date in these warps.
  void expand(Value& value, uint32_t warps) const;
  /// Makes the value dense in every lane, so that some lanes can be overwritten.
  void makeDense(Value& value) const;
  void merge(Value& value, const void* from, const LaneMask& only) const;
  void merge(Value& value, Regular regular);

  /// `serial` is that of an earlier time when these lanes ran, or 0.
  void setLanes(const LaneMask& mask, uint64_t serial = 0);
  /// After a change to `lanes` itself.
  void noteLanes(uint64_t serial = 0);
  /// The lanes of `among` in which the slot has the same value as in the first of them.
  LaneMask lanesLikeFirst(passes::Slot slot, const LaneMask& among) const;

  /// For an observer whose work for one event can be long: gives the launch a chance to stop.
  void pace(Site site, uint32_t threads) {
    if ((observedThreads += threads + 16) >= 1 << 15) {
      observedThreads = 0;
      checkpoint(site, lanes.first());
    }
  }
  void notePoll(Site site, bool sameAddress);

  FindingSite siteOf(Site site, uint32_t lane) const;
  /// A finding after which the workgroup goes on.
  void report(FindingKind kind, Severity severity, Site site, uint32_t lane, Cause cause, uint64_t count = 1);
  [[noreturn]] void fault(FindingKind kind, Site site, uint32_t lane, Cause cause) const;

  // The running strand.
  Value* registers = nullptr;
  static constexpr uint64_t allLanesSerial = 1;
  uint64_t lanesSerial = 0;  ///< Equal serials mean equal lanes.
  uint32_t threadCount = 0, warpCount = 0;
  LaneMask lanes;
  uint32_t stackBegin = 0, stackEnd = 0;

  // Its workgroup.
  std::byte* sharedForLoads = nullptr;
  std::byte* sharedForStores = nullptr;  ///< Another image only under the stale schedule.
  LocalMemory* local = nullptr;
  Cluster* cluster = nullptr;  ///< Null unless the launch needs one.
  uint32_t rank = 0;
  uint64_t workgroup = 0;
  Observer* sampler = nullptr;      ///< Set if it is one of that observer's sample.
  bool tracing = false;             ///< It holds undefined values, so every operation is announced.
  bool sharedLoadsAreSafe = false;  ///< Their only watcher says so, until its next barrier or turn.
  uint64_t basicBlocksRun = 0;      ///< By this worker.
  uint64_t basicBlocksAtStart = 0;

  // The worker.
  const LaunchPlan& plan;
  const LaneLoops& loops;
  const LaneMask allLanes;
  const ObserverLists observers;
  Polling polling;
  PatternStore& patterns;
  FindingSet findings;
  uint64_t lastSerial = allLanesSerial;
  /// Called now and then, with the place that a thread has reached. It throws to stop the run.
  std::function<void(Site site, uint32_t lane)> checkpoint;
  uint32_t observedThreads = 0;
  uint32_t nextBank = 0;     ///< Of call sites.
  uint64_t lastSampled = 0;  ///< The workgroup for which `sampler` was set.

  // Scratch space, good for one operation.
  Bytes scratch;
  std::span<uint64_t> scratchRow;
  std::span<uint64_t> scratchVectors;  ///< 16 bytes for each lane, of a vector on its way from or to memory.
  std::span<uint32_t> scratchOffsets, scratchLocalOffsets;
  AccessPart wholePart;
  std::vector<AccessPart> scratchParts;
  std::vector<LaneMask> scratchMasks;
  const std::byte* stagedCopy = nullptr;  ///< What a cp.async is about to store, 16 bytes for each lane.
};

}  // namespace wc::exec
