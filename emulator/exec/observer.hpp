// How an analysis watches a launch. Events come per instruction and workgroup, never per lane, and only those that
// were asked for. Whatever an event points to is valid during the call alone.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "emulator/exec/lane_mask.hpp"
#include "emulator/exec/options.hpp"
#include "emulator/exec/region.hpp"
#include "emulator/isa/operation.hpp"
#include "emulator/launch/finding.hpp"
#include "emulator/passes/shared_use.hpp"
#include "emulator/passes/sync_ahead.hpp"

namespace wc::exec {

struct Context;
struct Program;
struct Value;

/// One PTX instruction of a kernel or of a function that it may call.
struct InstructionInfo {
  const ptx::Instruction* syntax = nullptr;
  isa::Work work;
  std::span<const isa::Operation> operations;  ///< As it was lowered, before any pass.
  /// The innermost line outside the toolkit's headers that it was inlined from, or its own if there is none.
  SourceLine source;
  uint32_t line = 0;                                            ///< The same, as an index into LaunchView::lines.
  passes::SharedUse sharedUseAfter = passes::SharedUse::mixed;  ///< If it is a barrier at which all threads meet.
};

struct LineInfo {
  SourceLine source;
  bool inToolkit = false;
  passes::SyncAhead syncAhead = passes::SyncAhead::none;  ///< Of any access on the line.
};

/// Both index LaunchView::instructions. They differ inside a toolkit function that was not inlined, as under -G.
struct Site {
  uint32_t instruction = 0;  ///< What ran.
  uint32_t blame = 0;        ///< Whose source line to report: the user's call that led here.
};

/// Totals for one instruction since they were last reported.
struct Executions {
  uint64_t issuedWarps = 0, issuedThreads = 0;  ///< Whether or not its guard held.
  uint64_t warps = 0, threads = 0;              ///< Those for which it did.
  uint64_t branches = 0;                        ///< Warps that issued it, if it is a branch.
  uint64_t divergentBranches = 0;               ///< Those whose lanes went both ways.
  uint64_t barriers = 0;                        ///< Barriers that it completed, per workgroup.
  uint64_t barrierArrivals = 0;                 ///< Per thread.
  uint64_t issues = 0;                          ///< Per strand: warps that issue it together count once.
  uint32_t warpMask = 0;                        ///< The warps that issued it, in any workgroup.
};

/// What a store is about to write: element e of lane i is the `elementBytes` bytes at `rows[e] + i * laneBytes`.
struct StoredValues {
  std::array<const std::byte*, 4> rows{};
  uint8_t elementBytes = 0, laneBytes = 0;
  const std::byte* memory = nullptr;  ///< What the offsets count from.
};

/// Lane i of `lanes` touches `bytes` bytes at `base + offsets[i]`. For global and constant memory that is an address,
/// for shared memory an offset into the workgroup's image, for local memory an offset into the thread's own stack.
/// An instruction whose lanes reach into several spaces or global allocations gives one event for each.
struct Access {
  using Kind = AccessKind;

  Site site;
  Kind kind = Kind::load;
  isa::Space space = isa::Space::global;  ///< Never generic or param.
  uint8_t bytes = 0;
  uint8_t elements = 1;  ///< 4 for a float4.
  isa::Order order = isa::Order::weak;
  isa::Scope scope = isa::Scope::system;
  bool asynchronous = false;  ///< Part of a cp.async.
  isa::CacheOperator cache = isa::CacheOperator::all;
  isa::AtomicKind atomic = isa::AtomicKind::arithmetic;
  bool resultIsUsed = false;  ///< Of an atomic.
  bool testsMbarrier = false;
  uint32_t peer = isa::none;  ///< The rank of another block of the cluster, if the shared memory is that one's.
  uint64_t base = 0;
  const uint32_t* offsets = nullptr;  ///< Meaningless for lanes outside `lanes`.
  const LaneMask* lanes = nullptr;
  uint32_t threads = 0;   ///< lanes->count()
  uint32_t requests = 0;  ///< Warps with a lane here, less those in an earlier event of this instruction and space.
  /// Names the pair of `offsets` and `lanes`, so that what follows from them can be remembered. 0 if they are not
  /// expected to recur. Never reused within one Observer's life. If not 0, offsets run from 0 to `span` exactly.
  uint64_t footprint = 0;
  uint32_t span = 0;
  const Region* region = nullptr;  ///< For global memory.

  uint32_t variable = isa::none;  ///< Into Module::variables: which of several extern shared arrays it goes through.

  /// For a store to shared or global memory, during `accessed`.
  StoredValues storedValues() const;
  /// Of a load or store. For an atomic: its result and its operands.
  std::array<isa::Register, 4> valueSlots = {isa::none, isa::none, isa::none, isa::none};
  Context* context = nullptr;
};

/// One side of a bulk copy, or the shared operands of a warpgroup's wgmma.
struct BulkAccess {
  struct Range {
    uint64_t offset = 0;  ///< Into the allocation, or into a workgroup's image.
    uint32_t bytes = 0;
  };

  Site site;
  AccessKind kind = AccessKind::load;
  isa::Space space = isa::Space::shared;
  const LaneMask* lanes = nullptr;  ///< The one that issued a copy, or the warps of a product.
  std::span<const Range> ranges;
  uint32_t elementBytes = 16;
  const Region* region = nullptr;  ///< For global memory.
  uint32_t peer = isa::none;       ///< As in Access.
  /// Where the mbarrier lies that tells of the copy's end. Without one, a wait for its group does.
  uint32_t mbarrier = isa::none, mbarrierPeer = isa::none;
  const isa::WarpgroupProduct* product = nullptr;
  Context* context = nullptr;
};

/// Threads enter a function. The `variables` of its frame are undefined; the rest carries arguments and results.
struct FunctionEntry {
  struct Range {
    uint32_t offset = 0, bytes = 0;
  };

  const LaneMask* lanes = nullptr;
  Range frame;
  std::span<const Range> variables;
};

/// Threads have met, or ordered their own accesses.
struct Synchronization {
  /// `arrival` is a bar.arrive, whose threads go on at once. `barrier` comes when one completes.
  /// From `fence` on they are those of isa::Fence, up to the last two, which come when a phase completes.
  enum class Kind : uint8_t {
    // clang-format off
    barrier, arrival, warpBarrier, fence, asyncCommit, asyncWait, asyncSignal,
    proxy, bulkCommit, bulkWait, productCommit, productWait, clusterArrive, clusterWait, mbarrierPhase, clusterPhase
    // clang-format on
  };

  Site site;
  Kind kind = Kind::barrier;
  /// Who took part. For a warp barrier, the lanes of each warp met each other.
  const LaneMask* lanes = nullptr;
  const LaneMask* waiters = nullptr;  ///< Of a barrier: those who waited, where others only arrived.
  bool wholeWorkgroup = false;        ///< Every thread that has not exited waited at this barrier.
  bool hasCount =
      false;  ///< The barrier says how many threads it waits for, and so owes nothing to those that have exited.
  uint32_t barrier = 0;  ///< Its number, or where an mbarrier lies.
  isa::Order order = isa::Order::sequential;
  isa::Scope scope = isa::Scope::workgroup;
  uint32_t pendingGroups = 0;
  uint32_t peer = isa::none;   ///< Of an mbarrier, as in Access.
  Context* context = nullptr;  ///< Of a barrier at which all waited in one instruction.
};

/// Lanes of one warp that come to a collective by one instruction.
struct Participants {
  Value* registers = nullptr;
  const isa::Collective* collective = nullptr;
  Site site;
  uint32_t lanes = 0;
};

/// A warp is about to run a collective on these operands.
struct WarpExchange {
  uint32_t warp = 0, mask = 0;
  uint32_t readsOutsideMask = 0;  ///< The lanes of a shuffle that do.
  std::span<const Participants> participants;
  isa::WarpOperands operands;
  Site site;
  Context* context = nullptr;
};

/// An observer throws this, before the access happens, if what it finds would depend on which workgroup came first, or
/// on a shortcut that it took. The launch is then undone, and run again on one worker. See LaunchView::canRestart.
struct RunInOrder {};

struct Interests {
  /// `executed` and `accessedAlike`. These are folded and come late, in no order, so they cost next to nothing.
  bool totals = false;
  /// Report all totals before each barrier's event and each workgroup's end, so that they belong to a phase.
  bool totalsPerPhase = false;
  /// `accessed`, in order of execution.
  bool globalAccesses = false, sharedAccesses = false, localAccesses = false;
  bool synchronization = false;
  /// The analysis follows undefined values, and so calls Region::markWritten itself. At most one may. If none does, all
  /// that
  /// the launch may write counts as written.
  bool values = false;
  /// `accessed`, for all but shared loads and stores, in the workgroups that `samples` picks. At most one analysis may.
  bool sampledAccesses = false;
};

/// The part of an analysis that belongs to one worker thread, and so needs no lock.
class Observer {
 public:
  virtual ~Observer() = default;

  /// `workgroup` counts through the grid, x running fastest. Events until the next call belong to it. Workgroups that
  /// can signal each other take turns on one worker; `resumed` is then true from a workgroup's second turn.
  virtual void enterWorkgroup(uint64_t /*workgroup*/, bool /*resumed*/) {}
  virtual void finishWorkgroup() {}
  /// The host or another launch is about to see what this one has done. It is the last chance to throw RunInOrder.
  virtual void willYield() {}

  virtual void executed(Site /*site*/, const Executions& /*totals*/) {}
  /// Stands for `times` accesses whose bases are equal modulo 32, which is all that sectors and banks depend on.
  virtual void accessedAlike(const Access& /*access*/, uint64_t /*times*/) {}

  virtual void accessed(const Access& /*access*/) {}
  virtual bool samples(uint64_t /*workgroup*/) const { return false; }
  /// Comes to every observer, at once.
  virtual void accessedInBulk(const BulkAccess& /*access*/) {}
  /// Spares it those events, or most of them, for the rest of the launch.
  virtual bool ignoresPlainLoads(const Region& /*allocation*/) { return false; }
  /// Comes with the local accesses.
  virtual void enteredFunction(const FunctionEntry& /*entry*/) {}
  virtual void synchronized(const Synchronization& /*event*/) {}

  // For `Interests::values`, once the observer has set Context::tracing. That lasts to the end of the workgroup, and
  // also shows it the accesses that pass arguments. A shuffle that reads outside its mask is announced in any case.
  virtual void willRun(const isa::Operation& /*operation*/, Site /*site*/, Context& /*context*/) {}
  virtual void willExchange(const WarpExchange& /*exchange*/) {}
  virtual void copiedLocal(const LaneMask& /*lanes*/, uint32_t /*from*/, uint32_t /*to*/, uint32_t /*bytes*/) {}
  /// printf reads this byte of the thread's local memory.
  virtual void willPrint(Site /*site*/, Context& /*context*/, uint32_t /*lane*/, uint32_t /*address*/) {}
};

/// The allocations that some accesses can reach.
struct Reach {
  bool has(const Region& region) const { return anywhere || std::ranges::find(regions, &region) != regions.end(); }

  std::span<const Region* const> regions;
  bool anywhere = true;
};

/// What an analysis may know of a launch. Valid until endLaunch returns.
struct LaunchView {
  Geometry geometry;
  uint64_t firstWorkgroup = 0, workgroupCount = 0;  ///< The part of the grid that runs.
  uint32_t workers = 1;
  SimdLevel simd = SimdLevel::portable;
  const ptx::Module* module = nullptr;
  std::span<const InstructionInfo> instructions;
  std::span<const LineInfo> lines;
  std::span<const Region> sharedVariables;
  uint32_t sharedBytes = 0;  ///< Static plus dynamic.
  bool signals = false;      ///< Workgroups can signal each other, and so take turns on one worker.
  bool releases =
      false;  ///< They can order their accesses for others: there is a cluster, or a fence or release beyond one.
  bool hasBulkAccesses = false;
  Reach writes, plainAccesses;        ///< See passes::AccessTargets.
  std::function<bool()> isOutOfTime;  ///< For work that takes long, and is not an event's.
  bool canRestart = false;            ///< RunInOrder may be thrown, up to the first Observer::willYield.
  const Program* program = nullptr;
};

class Analysis {
 public:
  virtual ~Analysis() = default;

  virtual Interests interests() const = 0;
  /// Comes again, with no `endLaunch`, if the launch must be run in order.
  virtual void beginLaunch(const LaunchView& /*launch*/) {}
  /// Called once for each worker before any of them starts. The analysis keeps the observer.
  virtual Observer& addObserver() = 0;
  /// One that throws RunInOrder puts back here what the launch has written.
  virtual void undoLaunch() {}
  /// All workers are done: merge what the observers saw.
  virtual void endLaunch(FindingSet& /*findings*/) {}
};

}  // namespace wc::exec
