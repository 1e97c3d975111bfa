#include "emulator/exec/workgroup/workgroup.hpp"

#include <algorithm>

namespace wc::exec {
namespace {

constexpr uint64_t basicBlocksPerCheckpoint = 1024;
constexpr uint32_t turnsBeforeLoan = 24;
constexpr uint32_t idlePollsBeforeSleep = 16;
constexpr uint32_t pollsPerTurn = 1 << 16;
/// The toolkit's own polling loops, as in cuda::barrier, do nothing but wait, and under -G each try takes dozens of
/// calls. So their polls count this many times over toward a deadlock.
constexpr uint64_t toolkitPollWeight = 256;

/// The first few are each called from a place of their own: see call_sites.hpp.
template <size_t index = 0, class Tell>
[[gnu::always_inline]] inline void tellEach(std::span<Observer* const> observers, Tell tell) {
  if constexpr (index < 3) {
    if (index == observers.size()) return;
    tell(*observers[index]);
    keepApart<index>();
    tellEach<index + 1>(observers, tell);
  } else {
    for (Observer* observer : observers.subspan(index)) tell(*observer);
  }
}

}  // namespace

Workgroup::Workgroup(Context& context, BoundFunctions& functions)
    : context_(context),
      functions_(functions),

      shared_(context.plan.sharedBytes),
      pendingShared_(context.plan.options.schedule.kind == Schedule::Kind::stale ? context.plan.sharedBytes : 0),
      local_(context.plan.rowLanes) {}

void Workgroup::start(uint64_t index, BoundFunction& kernel, const std::shared_ptr<Cluster>& cluster, uint32_t rank) {
  if (cluster) cluster_ = cluster;
  rank_ = rank;
  if (cluster_) cluster_->join(rank, shared_.data(), living_);
  index_ = context_.workgroup = index;
  started_ = tracing_ = false;
  basicBlocksAtStart_ = context_.basicBlocksRun;
  living_ = context_.allLanes;
  livingCount_ = context_.plan.laneCount;
  for (const uint32_t id : SetBits(std::exchange(barriersInUse_, 0))) barriers_[id] = {};

  if (root_) {
    kernel.setRegistersOfCall(context_, *root_);
  } else {
    root_ = kernel.openFrame(context_, nullptr);
  }
  root_->threadsInside = livingCount_;

  earlyExits_.clear();
  // A GPU leaves whatever was there. Zeros make a faulty kernel's result the same on any number of workers.
  std::fill(shared_.begin(), shared_.end(), std::byte{});
  std::fill(pendingShared_.begin(), pendingShared_.end(), std::byte{});
  local_.clear();
  if (root_->stackEnd != 0) local_.ensure(root_->stackEnd);
}

void Workgroup::enter(bool resumed) {
  context_.workgroup = index_;
  context_.basicBlocksAtStart = basicBlocksAtStart_;
  context_.sharedForLoads = shared_.data();
  context_.sharedForStores = pendingShared_.empty() ? shared_.data() : pendingShared_.data();
  context_.local = &local_;
  context_.cluster = cluster_.get();
  context_.rank = rank_;
  context_.tracing = tracing_;
  context_.sharedLoadsAreSafe = false;
  if (Observer* sampler = context_.observers.sampler;
      sampler != nullptr && sampler->samples(index_) != (context_.sampler != nullptr)) {
    functions_.reportTotals(context_);  // Steps then forget who watches them.
    context_.sampler = context_.sampler != nullptr ? nullptr : sampler;
    context_.lastSampled = index_;
  } else if (context_.sampler != nullptr && std::exchange(context_.lastSampled, index_) != index_) {
    functions_.reportTotals(context_);
  }
  tellEach(context_.observers.everyone, [&](Observer& observer) { observer.enterWorkgroup(index_, resumed); });
}

bool Workgroup::run() {
  enter(started_);
  const bool resumed = std::exchange(started_, true);
  if (resumed) {
    strands_.wakeAll();
  } else if (root_->stackEnd != 0) {
    announceEntry(*root_, living_);
  }
  context_.polling.idle = context_.polling.total = 0;
  for (Strands::Place place = resumed ? strands_.takeNext(context_) : strands_.begin(*root_, context_);
       place.frame != nullptr; place = strands_.takeNext(context_)) {
    context_.registers = place.frame->registers.data();
    context_.stackBegin = place.frame->stackBegin;
    context_.stackEnd = place.frame->stackEnd;
    runStrand(*place.frame, place.block);
    if (livingCount_ == 0) return true;
  }
  tracing_ = context_.tracing;
  const std::vector<Strand>& parked = strands_.parked();
  if (std::all_of(parked.begin(), parked.end(), [](const Strand& s) { return s.waitsInExit(); }))
    throw Fault{describeStall()};
  return false;
}

void Workgroup::finish() {
  loneLane_.giveBack(context_);
  strands_.releaseHeldRegisters();
  if (!root_->callees.empty()) BoundFunction::closeCallees(*root_);
  if (!started_ || context_.workgroup != index_) enter(started_);
  if (cluster_) cluster_->leave(rank_, shared_);
  if (context_.observers.totalsPerPhase) functions_.reportTotals(context_);
  tellEach(context_.observers.everyone, [](Observer& observer) { observer.finishWorkgroup(); });
  context_.polling.noteChange();
}

void Workgroup::runStrand(Frame& frame, uint32_t blockIndex) {
  Context& context = context_;
  BoundBlock* const blocks = frame.function->blocks.data();
  for (uint32_t loneTurns = 0;;) {
    BoundBlock& block = blocks[blockIndex];
    if (++context.basicBlocksRun % basicBlocksPerCheckpoint == 0) [[unlikely]]
      context.checkpoint(block.exitSite, context.lanes.first());
    ++block.issues;
    block.warpMask |= context.lanes.warps();
    block.warps += context.warpCount;
    block.threads += context.threadCount;
    if (!block.steps.empty()) block.steps.run(context);
    if (context.tracing && block.decoded->exit) [[unlikely]] {
      context.observers.values->willRun(*block.decoded->exit, block.exitSite, context);
    }

    uint32_t next = block.next;
    if (block.exit == BoundBlock::Exit::branch) [[likely]] {
      next = branch(frame, block);
    } else if (block.onlyCounts && context.threadCount == livingCount_ && barriersInUse_ == 0) {
      ++block.barriers;
    } else if (block.exit != BoundBlock::Exit::jump) {
      loneTurns = 0;
      if (!passExit(frame, blockIndex)) return;
    }
    if (next <= blockIndex) {
      // Only a loop can spin, and sleeping anywhere else would let the lanes that wait ahead run off alone.
      if (context.polling.total != 0 && sleepIfPolling(frame, block, next)) return loneLane_.giveBack(context);
      if (context.threadCount == 1 && loneTurns <= turnsBeforeLoan && ++loneTurns == turnsBeforeLoan)
        loneLane_.borrow(context, frame.registers);
    }
    if (next >= strands_.limit()) [[unlikely]] {
      loneTurns = 0;
      loneLane_.giveBack(context);
      if (!strands_.rejoin(context, frame, next)) {
        strands_.park(frame, next, context.lanes);
        return;
      }
    }
    blockIndex = next;
  }
}

inline bool Workgroup::passExit(Frame& frame, uint32_t blockIndex) {
  loneLane_.giveBack(context_);
  const BoundBlock& block = frame.function->blocks[blockIndex];
  switch (block.exit) {
    case BoundBlock::Exit::barrier: return arriveAtBarrier(frame, blockIndex);
    case BoundBlock::Exit::collective: return arriveAtCollective(frame, blockIndex);
    case BoundBlock::Exit::call: return call(frame, blockIndex);
    default: return leave(frame, block);
  }
}

bool Workgroup::sleepIfPolling(Frame& frame, BoundBlock& latch, uint32_t blockIndex) {
  Polling& polling = context_.polling;
  // A wait at the top of a counted loop shares its backward edge, but goes round the count.
  uint64_t countingIssues = 0;
  for (const uint32_t index : latch.decoded->countingBlocks) countingIssues += frame.function->blocks[index].issues;
  const bool hasCounted = std::exchange(latch.countingIssues, countingIssues) != countingIssues;
  if (hasCounted) polling.sinceChange = 0;
  const bool idle = polling.idle >= idlePollsBeforeSleep && polling.changes == polling.changesAtLastPoll;
  if (!idle && polling.total < pollsPerTurn) return false;
  if (idle && frame.function->decoded().isToolkitCall && !hasCounted)
    polling.sinceChange += polling.idle * toolkitPollWeight;
  strands_.park(frame, blockIndex, context_.lanes, idle ? Wait::change : Wait::turn, polling.changes, polling.site)
      .pollAddress = polling.address;
  polling.idle = polling.total = 0;
  return true;
}

inline uint32_t Workgroup::branch(Frame& frame, BoundBlock& block) {
  const Regular& condition = context_.registers[block.condition].regular;
  if (!condition.isUniform()) return diverge(frame, block);
  return (condition.base != 0) != block.negated ? block.taken : block.next;
}

/// Returns the block at which the running strand goes on, perhaps with fewer lanes.
uint32_t Workgroup::diverge(Frame& frame, BoundBlock& block) {
  const Regular& regular = context_.registers[block.condition].regular;
  if (regular.pattern == nullptr) return divergeByData(frame, block);
  if (const Split* known = block.splits.find(regular, context_.lanesSerial)) return follow(frame, block, *known);
  const LaneMask holds = context_.lanes.where(context_.words(block.condition));
  Split split{regular,
              context_.lanesSerial,
              block.negated ? context_.lanes : holds,
              block.negated ? holds : context_.lanes,
              ++context_.lastSerial,
              ++context_.lastSerial};
  (block.negated ? split.taking : split.staying) -= holds;
  return follow(frame, block, block.splits.add(split));
}

/// Such a split is not expected to recur, so it is made in place.
uint32_t Workgroup::divergeByData(Frame& frame, BoundBlock& block) {
  LaneMask& lanes = context_.lanes;
  const LaneMask holds = lanes.where(context_.words(block.condition));
  const uint32_t ifHolds = block.negated ? block.next : block.taken,
                 otherwise = block.negated ? block.taken : block.next;
  if (holds.empty()) return otherwise;
  if (holds == lanes) return ifHolds;
  lanes -= holds;
  block.divergentBranches += std::popcount(holds.warps() & lanes.warps());
  if (ifHolds == otherwise) {
    lanes |= holds;
    return otherwise;
  }
  strands_.parkAhead(frame, std::max(ifHolds, otherwise), ifHolds < otherwise ? lanes : holds, 0);
  if (ifHolds < otherwise) lanes = holds;
  context_.noteLanes();
  return std::min(ifHolds, otherwise);
}

uint32_t Workgroup::follow(Frame& frame, BoundBlock& block, const Split& split) {
  block.divergentBranches += std::popcount(split.taking.warps() & split.staying.warps());
  if (split.taking.empty() || block.taken == block.next) return block.next;
  if (split.staying.empty()) return block.taken;
  if (block.taken < block.next) {
    strands_.parkAhead(frame, block.next, split.staying, split.stayingSerial);
    context_.setLanes(split.taking, split.takingSerial);
    return block.taken;
  }
  strands_.parkAhead(frame, block.taken, split.taking, split.takingSerial);
  context_.setLanes(split.staying, split.stayingSerial);
  return block.next;
}

}  // namespace wc::exec
