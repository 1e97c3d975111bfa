// The shadow of all global memory for one launch, which its workers share.
//
// No lock is common to their accesses. Each worker holds its own while it uses the shadow, and the rare work that needs
// all of them to stand still, a collection or a finer cell, takes every one.
#pragma once

#include <map>

#include "emulator/checks/allocation_shadow.hpp"
#include "emulator/checks/race_detector.hpp"

namespace wc::checks {

class GlobalShadow {
 public:
  /// What belongs to one worker.
  struct alignas(64) Client {
    Client(const exec::LaunchView& launch, uint32_t index) : number(index), detector(launch, Space::global) {}

    SpinLock busy;
    uint32_t number;
    RaceDetector detector;
    HistoryStore::Cursor cursor;
    std::array<std::shared_ptr<AllocationShadow>, 32> recent;
    struct LastStep {
      uint64_t site = 0, allocation = 0;
      RaceDetector::LoneStep step;
    };
    std::array<LastStep, 32> lastSteps;  ///< Of lone lanes, by instruction.
    uint32_t oldestAlive = 0;            ///< Its workgroups before this one have finished.
  };

  explicit GlobalShadow(const exec::LaunchView& launch) : launch_(launch) {}

  /// Before any worker starts.
  Client& addClient() { return *clients_.emplace_back(std::make_unique<Client>(launch_, clients_.size())); }

  AllocationShadow& of(const exec::Region& region, Client& client) {
    std::shared_ptr<AllocationShadow>& recent = client.recent[region.id % client.recent.size()];
    if (!recent || recent->region.id != region.id) recent = find(region);
    return *recent;
  }

  /// `unwritten`, if given, takes the bytes that the launch has not stored to. Throws exec::RunInOrder.
  void check(Client& client, AllocationShadow& allocation, const ShadowAccess& access, const Moment& moment,
             const AsyncCopies& copies, ChangedLanes& changed, UndefinedBytes* unwritten);

  /// After `check`, for a lone lane that has no clocks and no copies.
  static void rememberStep(Client& client, const AllocationShadow& allocation, exec::Site site) {
    client.lastSteps[site.instruction % client.lastSteps.size()] = {keyOf(site), allocation.region.id,
                                                                    client.detector.loneStep()};
  }
  /// Returns whether such a lane's step is that one again, and then takes it in place of `check`.
  bool repeatsStep(Client& client, AllocationShadow& allocation, const exec::Access& access, const Moment& moment) {
    const Client::LastStep& last = client.lastSteps[access.site.instruction % client.lastSteps.size()];
    if (last.site != keyOf(access.site) || last.allocation != allocation.region.id) return false;
    std::unique_lock busy(client.busy, std::defer_lock);
    if (launch_.workers > 1) {
      if (isMaintaining_.load(std::memory_order_relaxed)) return false;
      busy.lock();
    }
    const uint32_t lane = access.lanes->first();
    const bool holds =
        allocation.withCell(access.base - allocation.region.address + access.offsets[lane], access,
                            [&](Cell& cell) { return client.detector.repeat(last.step, cell, moment, lane); });
    if (holds && last.step.defines) allocation.noteDefined(client.number, 1);
    return holds;
  }

  /// In place of `check`, for a write to an allocation that cannot race.
  void prepareUndo(Client& client, AllocationShadow& allocation, const ShadowAccess& access);

  // Once the workers are done.
  void undo() const;
  void commit() const;
  bool isComplete() const { return !hasForgotten_ && !histories_.hasOverflowed(); }
  size_t bytes() const;

 private:
  static uint64_t keyOf(exec::Site site) { return uint64_t{site.blame} << 32 | site.instruction; }
  std::shared_ptr<AllocationShadow> find(const exec::Region& region);
  bool isCrowded() const { return histories_.bytes() > collectAt_ && !isAbandoned_; }
  /// Takes the client's lock, if there are others, once the shadow is fit for the access.
  std::unique_lock<SpinLock> enter(Client& client, AllocationShadow& allocation, const ShadowAccess& access);
  /// Does whatever the access needs done while no other worker uses the shadow.
  void maintain(AllocationShadow& allocation, uint32_t shift);
  void collect();

  const exec::LaunchView& launch_;
  std::vector<std::unique_ptr<Client>> clients_;
  std::mutex tableMutex_;
  std::map<uint64_t, std::shared_ptr<AllocationShadow>> allocations_;
  size_t sweepAt_ = 1024;
  HistoryStore histories_;
  size_t collectAt_ = 16 << 20;
  std::atomic<bool> isMaintaining_ = false;
  bool hasForgotten_ = false;
  bool isAbandoned_ = false;  ///< The launch was stopped in the middle of a collection.
};

}  // namespace wc::checks
