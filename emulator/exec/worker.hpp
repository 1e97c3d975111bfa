// One CPU thread's share of a launch.
//
// A worker normally runs one workgroup, or one cluster, at a time. If workgroups can signal each other, the launch has
// a single worker, which starts another workgroup whenever those alive are waiting, up to the number that a GPU keeps
// resident, and then gives them turns. So nothing that a kernel can observe depends on the number of threads.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "emulator/exec/workgroup/workgroup.hpp"

namespace wc::exec {

/// Hands out a launch's workgroups, or its clusters if it has them, in ascending runs.
class WorkgroupQueue {
 public:
  explicit WorkgroupQueue(const LaunchPlan& plan)
      : range_{plan.workgroups.first / plan.clusterBlocks, plan.workgroups.count / plan.clusterBlocks},
        workers_(plan.workers) {}

  /// An empty range once all are taken.
  WorkgroupRange take();
  uint64_t taken() const { return taken_.load(std::memory_order_relaxed); }

 private:
  WorkgroupRange range_;
  uint32_t workers_;
  std::atomic<uint64_t> taken_ = 0;
};

struct WorkerOutcome {
  FindingSet findings;
  std::map<uint64_t, std::string> printed;  ///< By workgroup.
  uint64_t workgroups = 0;                  ///< That it started.
};

class Worker {
 public:
  Worker(const LaunchPlan& plan, WorkgroupQueue& queue, ObserverLists observers, PatternStore& patterns,
         bool reportsProgress);

  /// Runs about so many of its workgroups ahead of `run`, or fewer if one of them waits.
  void runAlone(uint64_t workgroups);
  WorkerOutcome run();

 private:
  /// Thrown when another worker has ended the launch.
  struct Stopped {};

  bool startNext();
  void runUntilOneWaits();
  bool giveTurns();
  void giveTurnsFrom(size_t index);
  bool endsItsWaitAlone(size_t index);
  bool waitsForOthers();
  bool yield(bool hasMoved);
  /// Returns whether the workgroup is still alive.
  bool giveTurn(Workgroup& workgroup);
  void stopWith(Finding finding);
  void finish(Workgroup& workgroup);
  void retire(size_t index);
  void checkpoint(Site site, uint32_t lane);
  void emptyFullCaches();

  const LaunchPlan& plan_;
  WorkgroupQueue& queue_;
  Context context_;
  BoundFunctions functions_;
  BoundFunction* kernel_ = nullptr;

  WorkgroupRange reserved_;
  std::vector<std::unique_ptr<Workgroup>> alive_, spare_;
  WorkerOutcome outcome_;
  size_t printedBytes_ = 0;
  /// A loop may give up after so many tries, so waiting is called a deadlock only after far more than is usual.
  uint64_t pollsBeforeDeadlock_ = 1 << 20;
  uint64_t changesAtStall_ = UINT64_MAX;
  bool reportsProgress_;
  std::chrono::steady_clock::time_point lastProgress_ = std::chrono::steady_clock::now();
};

}  // namespace wc::exec
