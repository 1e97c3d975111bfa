#include "emulator/exec/worker.hpp"

#include <algorithm>
#include <utility>

#include "emulator/exec/workgroup/device_printf.hpp"
#include "emulator/launch/cluster_grid.hpp"

namespace wc::exec {

WorkgroupRange WorkgroupQueue::take() {
  // Neighbours share cache lines and pages of shadow, so runs are long at first. They shrink so that all workers end
  // together.
  constexpr uint64_t longestRun = 8192;
  uint64_t first = taken(), count = 0;
  do {
    const uint64_t left = range_.count - first;
    count = std::min(left, std::clamp<uint64_t>(left / (8 * workers_), 1, longestRun));
  } while (!taken_.compare_exchange_weak(first, first + count, std::memory_order_relaxed));
  return {range_.first + first, count};
}

Worker::Worker(const LaunchPlan& plan, WorkgroupQueue& queue, ObserverLists observers, PatternStore& patterns,
               bool reportsProgress)
    : plan_(plan),
      queue_(queue),
      context_(plan, std::move(observers), patterns),
      reportsProgress_(reportsProgress && plan.options.progress) {
  context_.checkpoint = [this](Site site, uint32_t lane) { checkpoint(site, lane); };
}

void Worker::runAlone(uint64_t workgroups) {
  while (outcome_.workgroups < workgroups && alive_.empty() && !plan_.stopping && startNext()) {
  }
}

WorkerOutcome Worker::run() {
  const size_t capacity = plan_.signals ? residentWorkgroups(plan_.geometry, plan_.options.limits) : 1;
  uint64_t quietRounds = 0, changesSeen = 0;
  while (!plan_.stopping.load(std::memory_order_relaxed)) {
    if (alive_.size() < capacity && startNext()) continue;
    if (alive_.empty()) break;
    // A loop that counts its turns is never called deadlocked, but it too may be waiting for someone else.
    constexpr uint64_t roundsBeforePause = 1 << 10;
    quietRounds =
        std::exchange(changesSeen, context_.polling.changes) == context_.polling.changes ? quietRounds + 1 : 0;
    if (quietRounds % roundsBeforePause == roundsBeforePause - 1 && plan_.signals && plan_.options.stalled &&
        context_.polling.sinceChange < roundsBeforePause) {
      yield(true);
    }
    if (giveTurns() || endsItsWaitAlone(0) || endsItsWaitAlone(alive_.size() - 1) || waitsForOthers()) continue;
    for (const std::unique_ptr<Workgroup>& workgroup : alive_) stopWith(workgroup->describeStall());
    while (!alive_.empty()) retire(0);
    if (plan_.signals) break;
    pollsBeforeDeadlock_ = 1 << 10;  // The rest of the grid most likely has the same fault.
  }
  while (!alive_.empty()) retire(0);
  functions_.reportTotals(context_);
  outcome_.findings = std::move(context_.findings);
  return std::move(outcome_);
}

bool Worker::startNext() {
  if (reserved_.count == 0) reserved_ = queue_.take();
  if (reserved_.count == 0) return false;
  if (alive_.empty() && context_.patterns.isFull()) emptyFullCaches();
  if (kernel_ == nullptr)
    kernel_ = &functions_.get(context_, plan_.program.functions.at(plan_.program.kernel), isa::none);

  const uint32_t blocks = plan_.clusterBlocks;
  if (blocks == 1 && !plan_.program.needsClusterState) {
    runUntilOneWaits();
    return true;
  }
  const auto cluster = std::make_shared<Cluster>(blocks);
  const size_t first = alive_.size();
  for (uint32_t rank = 0; rank < blocks; ++rank) {
    if (spare_.empty()) spare_.push_back(std::make_unique<Workgroup>(context_, functions_));
    alive_.push_back(std::move(spare_.back()));
    spare_.pop_back();
    const uint64_t index =
        blocks > 1 ? ClusterGrid(plan_.geometry).workgroupAt(reserved_.first, rank) : reserved_.first;
    alive_.back()->start(index, *kernel_, cluster, rank);
  }
  reserved_ = {reserved_.first + 1, reserved_.count - 1};
  outcome_.workgroups += blocks;
  giveTurnsFrom(first);
  return true;
}

/// Nearly every workgroup ends in its first turn, and so need never be listed as alive.
void Worker::runUntilOneWaits() {
  if (spare_.empty()) spare_.push_back(std::make_unique<Workgroup>(context_, functions_));
  Workgroup& workgroup = *spare_.back();
  const std::shared_ptr<Cluster> noCluster;
  constexpr uint64_t mostInARow = 16;
  for (uint64_t left = std::min(reserved_.count, mostInARow); left != 0; --left) {
    workgroup.start(reserved_.first, *kernel_, noCluster, 0);
    reserved_ = {reserved_.first + 1, reserved_.count - 1};
    ++outcome_.workgroups;
    if (giveTurn(workgroup)) {
      alive_.push_back(std::move(spare_.back()));
      return spare_.pop_back();
    }
    finish(workgroup);
    if (plan_.stopping.load(std::memory_order_relaxed) || context_.patterns.isFull()) return;
  }
}

void Worker::giveTurnsFrom(size_t index) {
  while (index < alive_.size() && !plan_.stopping.load(std::memory_order_relaxed)) {
    if (giveTurn(*alive_[index])) {
      ++index;
    } else {
      retire(index);
    }
  }
}

/// One round. Returns false if the workgroups seem to be deadlocked.
bool Worker::giveTurns() {
  const Polling& polling = context_.polling;
  const uint64_t changesBefore = polling.changes;
  giveTurnsFrom(0);
  return polling.changes != changesBefore || polling.sinceChange < pollsBeforeDeadlock_;
}

/// Thousands of workgroups that each look at a flag while they work also add up to many polls. So before the verdict
/// one of them is allowed as many by itself.
bool Worker::endsItsWaitAlone(size_t index) {
  if (alive_.size() == 1) return false;
  Polling& polling = context_.polling;
  const uint64_t changesBefore = polling.changes;
  for (polling.sinceChange = 0; polling.changes == changesBefore && polling.sinceChange < pollsBeforeDeadlock_;) {
    if (!giveTurn(*alive_[index])) retire(index);
  }
  return polling.changes != changesBefore;
}

/// The host, or a kernel on another stream, may yet write what the threads wait for.
bool Worker::waitsForOthers() {
  Polling& polling = context_.polling;
  if (!plan_.signals || !plan_.options.stalled || !yield(polling.changes != changesAtStall_)) return false;
  changesAtStall_ = ++polling.changes;
  polling.sinceChange = 0;
  pollsBeforeDeadlock_ = 1 << 10;
  return true;
}

bool Worker::yield(bool hasMoved) {
  for (Observer* observer : context_.observers.everyone) observer->willYield();
  functions_.reportTotals(context_);  // Steps remember regions, which may be freed meanwhile.
  return plan_.options.stalled(hasMoved);
}

bool Worker::giveTurn(Workgroup& workgroup) {
  try {
    return !workgroup.isAbandoned() && !workgroup.run();
  } catch (Fault& fault) {
    stopWith(std::move(fault.finding));
    // Independent workgroups go on, so that the findings do not depend on which was first. These might wait for it.
    if (plan_.signals) plan_.stopping = true;
  } catch (const Stopped&) {
  }
  return false;
}

void Worker::stopWith(Finding finding) {
  finding.stopsThreads = true;
  context_.findings.add(std::move(finding));
}

void Worker::finish(Workgroup& workgroup) {
  workgroup.finish();
  if (std::string& printed = workgroup.printed(); !printed.empty()) {
    if (printedBytes_ < maxPrintedBytes) outcome_.printed[workgroup.index()] = printed;
    printedBytes_ += printed.size();
    printed.clear();
  }
}

void Worker::retire(size_t index) {
  finish(*alive_[index]);
  spare_.push_back(std::move(alive_[index]));
  alive_.erase(alive_.begin() + static_cast<ptrdiff_t>(index));
}

void Worker::checkpoint(Site site, uint32_t lane) {
  const EmulationOptions& options = plan_.options;
  if (plan_.stopping) throw Stopped{};
  const auto now = std::chrono::steady_clock::now();

  if (plan_.isOutOfTime()) {
    if (plan_.stopping.exchange(true)) throw Stopped{};
    context_.fault(FindingKind::timeout, site, lane,
                   plan_.isInterrupted() ? Cause(cause::Interrupted{}) : cause::TimedOut{*options.timeoutSeconds});
  }
  if (reportsProgress_ && now - lastProgress_ > std::chrono::milliseconds(100)) {
    lastProgress_ = now;
    options.progress((queue_.taken() - reserved_.count) * plan_.clusterBlocks - alive_.size(), plan_.workgroups.count);
  }
}

void Worker::emptyFullCaches() {
  functions_.reportTotals(context_);
  spare_.clear();
  functions_.clear();
  kernel_ = nullptr;
  context_.patterns.clear();
}

}  // namespace wc::exec
