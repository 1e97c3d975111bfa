#include "emulator/checks/global_shadow.hpp"

#include <algorithm>

#include "base/cleanup.hpp"

namespace wc::checks {

std::shared_ptr<AllocationShadow> GlobalShadow::find(const exec::Region& region) {
  const std::lock_guard lock(tableMutex_);
  if (allocations_.size() > sweepAt_) {
    // The device lets go of its part when a kernel frees an allocation.
    std::erase_if(allocations_, [](const auto& entry) { return entry.second->region.writtenSince.use_count() == 1; });
    sweepAt_ = 2 * allocations_.size() + 1024;
  }
  std::shared_ptr<AllocationShadow>& shadow = allocations_[region.id];
  if (!shadow) shadow = std::make_shared<AllocationShadow>(region, launch_);
  return shadow;
}

[[gnu::always_inline]] inline std::unique_lock<SpinLock> GlobalShadow::enter(Client& client,
                                                                             AllocationShadow& allocation,
                                                                             const ShadowAccess& access) {
  for (;; maintain(allocation, access.cellShift())) {
    // Waiting in `maintain` lets the worker sleep, and keeps it from taking its lock back again and again.
    if (isMaintaining_.load(std::memory_order_relaxed)) continue;
    std::unique_lock busy(client.busy, std::defer_lock);
    if (launch_.workers > 1) busy.lock();
    if (!allocation.needsRefining(access.cellShift()) && !isCrowded()) return busy;
  }
}

void GlobalShadow::check(Client& client, AllocationShadow& allocation, const ShadowAccess& access, const Moment& moment,
                         const AsyncCopies& copies, ChangedLanes& changed, UndefinedBytes* unwritten) {
  const std::unique_lock busy = enter(client, allocation, access);
  if (isAbandoned_) return;
  AllocationShadow::Guard guard(allocation, access);
  Shadow shadow = allocation.view(guard);
  shadow.histories = &histories_;
  shadow.cursor = &client.cursor;
  shadow.unwritten = unwritten;
  client.detector.setOldestAlive(launch_.workers > 1 ? 0 : client.oldestAlive);
  apply(client.detector.check(access, shadow, moment, copies, changed));
  if (!allocation.wasWritten) allocation.noteDefined(client.number, client.detector.cellsDefined());
}

void GlobalShadow::prepareUndo(Client& client, AllocationShadow& allocation, const ShadowAccess& access) {
  const std::unique_lock busy = enter(client, allocation, access);
  AllocationShadow::Guard(allocation, access).savePages(access);
}

void GlobalShadow::maintain(AllocationShadow& allocation, uint32_t shift) {
  const std::lock_guard lock(tableMutex_);
  if (!allocation.needsRefining(shift) && !isCrowded()) return;
  isMaintaining_ = true;
  const Cleanup resume([&] { isMaintaining_ = false; });
  std::vector<std::unique_lock<SpinLock>> stopped;
  stopped.reserve(clients_.size());
  for (const auto& client : clients_) stopped.emplace_back(client->busy);
  allocation.refine(shift);
  if (!isCrowded()) return;
  for (const auto& client : clients_) {
    client->cursor = {};
    client->detector.forgetOutcomes();
  }
  collect();
}

void GlobalShadow::collect() {
  uint64_t touched = 0, cellBytes = 0;
  for (const auto& [id, allocation] : allocations_) {
    touched += allocation->touchedBytes();
    cellBytes += allocation->cellBytes();
  }
  const auto forEachSpan = [&](const HistoryStore::Keep& keep) {
    uint32_t spans = 0;
    for (const auto& [id, allocation] : allocations_) {
      allocation->forEachSpan([&](std::span<Cell> cells) {
        if (++spans % 256 == 0 && launch_.isOutOfTime()) isAbandoned_ = hasForgotten_ = true;
        if (!isAbandoned_) keep(cells);
      });
    }
  };
  histories_.collect(forEachSpan);

  // Cells, saved data, and the histories twice over during a collection, stay within 8 times the data plus 64 MB.
  constexpr uint64_t base = 28 << 20, most = uint64_t{HistoryStore::mostChunks - 256} * HistoryStore::chunkBytes;
  const uint64_t limit = std::min(most, base + (7 * touched - std::min(7 * touched, cellBytes + touched / 4)) / 2);
  const auto isTooLarge = [&] { return !isAbandoned_ && histories_.bytes() > limit / 4 * 3; };
  if (isTooLarge() && launch_.workers > 1) throw exec::RunInOrder{};
  if (isTooLarge()) {
    // Who it was matters only for the report, unless a fence may yet order it.
    const auto isFinished = [&](const AccessRecord& record) {
      return record.form == AccessRecord::link || record.workgroup < clients_.front()->detector.oldestAlive();
    };
    histories_.collect(forEachSpan, [&](std::vector<AccessRecord>& records) { anonymize(records, isFinished); });
  }
  if (isTooLarge()) {
    hasForgotten_ = true;
    histories_.collect(forEachSpan, [](std::vector<AccessRecord>& records) { records.clear(); });
  }
  // A collection reads every cell, so it waits until that much has been added again.
  collectAt_ = std::min(limit, std::max<uint64_t>(16 << 20, 3 * histories_.bytes() + cellBytes));
}

void GlobalShadow::undo() const {
  for (const auto& [id, allocation] : allocations_) allocation->undo();
}

void GlobalShadow::commit() const {
  const auto defines = [&](HistoryId id) {
    const std::span<const AccessRecord> records = histories_[id];
    return std::any_of(records.begin(), records.end(), [](const AccessRecord& record) { return record.defines(); });
  };
  for (const auto& [id, allocation] : allocations_) {
    if (isComplete() && !launch_.isOutOfTime()) {
      allocation->commit(defines);
    } else if (allocation->tracksLoads()) {
      allocation->region.markWritten(0, allocation->region.bytes);
    }
  }
}

size_t GlobalShadow::bytes() const {
  size_t total = histories_.bytes();
  for (const auto& [id, allocation] : allocations_) total += allocation->cellBytes();
  return total;
}

}  // namespace wc::checks
