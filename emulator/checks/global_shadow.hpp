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
    uint32_t oldestAlive = 0;  ///< Its workgroups before this one have finished.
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

  /// In place of `check`, for a write to an allocation that cannot race.
  void prepareUndo(Client& client, AllocationShadow& allocation, const ShadowAccess& access);

  // Once the workers are done.
  void undo() const;
  void commit() const;
  bool isComplete() const { return !hasForgotten_ && !histories_.hasOverflowed(); }
  size_t bytes() const;

 private:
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
