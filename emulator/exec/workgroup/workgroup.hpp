// One workgroup in flight: its memory, its strands, and the interpreter that moves them. It can stop and resume, so
// that workgroups which wait for each other can share a worker.
//
// The loop is in workgroup.cpp. What ends a block has a file each: barriers.cpp, collectives.cpp and calls.cpp.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "emulator/exec/workgroup/cluster.hpp"
#include "emulator/exec/workgroup/early_exits.hpp"
#include "emulator/exec/workgroup/lone_lane.hpp"
#include "emulator/exec/workgroup/strands.hpp"

namespace wc::exec {

class Workgroup {
 public:
  Workgroup(Context& context, BoundFunctions& functions);

  /// `cluster` is null unless the launch needs one.
  void start(uint64_t index, BoundFunction& kernel, const std::shared_ptr<Cluster>& cluster, uint32_t rank);
  /// Runs until all threads have exited (true), or all that could move are waiting for memory to change. Throws Fault.
  bool run();
  /// Whether or not it ran to its end.
  void finish();

  /// Says who waits for what.
  Finding describeStall();

  uint64_t index() const { return index_; }
  bool isAbandoned() const { return cluster_ && cluster_->hasFailed(); }
  std::string& printed() { return printed_; }

 private:
  static constexpr uint32_t barrierCount = isa::Barrier::named + maxLanes / isa::Barrier::warpgroupThreads;

  struct BarrierState {
    LaneMask arrived;
    uint32_t threads = 0;  ///< How many it waits for; 0 for all.
    BoundBlock* firstBlock = nullptr;
  };

  void enter(bool resumed);
  void runStrand(Frame& frame, uint32_t blockIndex);
  uint32_t branch(Frame& frame, BoundBlock& block);
  uint32_t diverge(Frame& frame, BoundBlock& block);
  uint32_t divergeByData(Frame& frame, BoundBlock& block);
  bool passExit(Frame& frame, uint32_t blockIndex);
  uint32_t follow(Frame& frame, BoundBlock& block, const Split& split);
  bool sleepIfPolling(Frame& frame, BoundBlock& latch, uint32_t blockIndex);

  // Each returns true if the running strand goes straight on to the next block, and otherwise disposes of it.
  bool arriveAtBarrier(Frame& frame, uint32_t blockIndex);
  bool arriveAtCollective(Frame& frame, uint32_t blockIndex);
  bool call(Frame& frame, uint32_t blockIndex);
  bool leave(Frame& frame, const BoundBlock& block);

  void waitAtBarrier(Frame& frame, uint32_t blockIndex);
  void checkBarrierCount(const BoundBlock& block, uint32_t id, uint32_t threads, const LaneMask& lanes);
  void releaseBarriers();
  void releaseBarrier(uint32_t id, const LaneMask& arrived);
  void completeBarrier(BoundBlock& block, const LaneMask& arrived, const LaneMask& waiters, uint32_t id);
  void reportDivergentBarrier(const std::vector<Strand>& waiters);
  bool meetByMasks(Frame& frame, uint32_t blockIndex);
  void releaseCollectives();
  cause::Stall::Waiters describePoll(const Strand& strand) const;

  void enterFunction(Frame& frame, uint32_t blockIndex, const DecodedFunction& callee, const LaneMask& lanes);
  void announceEntry(const Frame& frame, const LaneMask& lanes) const;
  void returnFrom(Frame& frame);
  void exitThreads(Frame& frame);
  void withdrawFrom(Frame& frame);

  Context& context_;
  BoundFunctions& functions_;

  uint64_t index_ = 0;
  std::shared_ptr<Cluster> cluster_;
  uint32_t rank_ = 0;
  bool started_ = false;
  bool tracing_ = false;  ///< Context::tracing, between its turns.
  uint64_t basicBlocksAtStart_ = 0;
  std::unique_ptr<Frame> root_;  ///< It serves one workgroup after another.
  Strands strands_;
  LoneLane loneLane_;
  EarlyExits earlyExits_;
  LaneMask living_;
  uint32_t livingCount_ = 0;
  std::array<BarrierState, barrierCount> barriers_;
  uint32_t barriersInUse_ = 0;  ///< A bit for each that someone has arrived at.

  Bytes shared_;
  Bytes pendingShared_;  ///< Under the stale schedule: what `shared_` becomes at the next barrier.
  LocalMemory local_;
  std::string printed_;
};

}  // namespace wc::exec
