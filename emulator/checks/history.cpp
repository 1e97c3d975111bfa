#include "emulator/checks/history.hpp"

#include <algorithm>
#include <map>

namespace wc::checks {

HistoryStore::HistoryStore() : chunks_(std::make_unique_for_overwrite<AccessRecord*[]>(mostChunks)) {}

HistoryStore::~HistoryStore() { freeChunksFrom(0); }

void HistoryStore::freeChunksFrom(uint32_t first) {
  for (uint32_t index = first; index < bytes() / chunkBytes; ++index) ::operator delete(chunks_[index]);
  chunkCount_.store(std::min(chunkCount_.load(std::memory_order_relaxed), first), std::memory_order_relaxed);
}

HistoryId HistoryStore::add(std::span<const AccessRecord> records, Cursor& cursor) {
  if (records.empty()) return 0;
  if (records.size() > cursor.end - cursor.next) {
    const uint32_t chunk =
        records.size() < chunkRecords && bytes() < size_t{mostChunks} * chunkBytes ? chunkCount_++ : mostChunks;
    if (chunk >= mostChunks) {
      hasOverflowed_ = true;
      return 0;
    }
    chunks_[chunk] = static_cast<AccessRecord*>(::operator new(chunkBytes));
    cursor = {std::max(1U, chunk * chunkRecords), (chunk + 1) * chunkRecords};
  }
  AccessRecord* copy = &at(cursor.next);
  for (AccessRecord record : records) {
    record.isLast = 0;
    *copy++ = record;
  }
  copy[-1].isLast = 1;
  return std::exchange(cursor.next, cursor.next + records.size());
}

void HistoryStore::clear(Cursor& cursor) {
  freeChunksFrom(1);
  cursor = bytes() != 0 ? Cursor{1, chunkRecords} : Cursor{};
}

void HistoryStore::collect(const std::function<void(const Keep&)>& forEachSpan, const Simplify& simplify) {
  HistoryStore kept;
  Cursor cursor;
  std::vector<AccessRecord> records;
  std::vector<AccessRecord*> links;
  std::map<std::vector<uint32_t>, HistoryId> anonymous;

  const auto copy = [&] {
    const auto isAnonymous = [](const AccessRecord& record) { return record.form == AccessRecord::anonymous; };
    if (!std::all_of(records.begin(), records.end(), isAnonymous)) return kept.add(records, cursor);
    std::vector<uint32_t> key(records.size());
    std::transform(records.begin(), records.end(), key.begin(), [](const AccessRecord& record) {
      return 4U * record.accessorBits + 2U * record.overwritten + record.wasDefined;
    });
    HistoryId& shared = anonymous[key];
    return shared = shared != 0 ? shared : kept.add(records, cursor);
  };
  const auto move = [&](HistoryId id) {
    if (id == 0) return id;
    if (at(id).form == AccessRecord::moved) return at(id).time;
    const std::span<const AccessRecord> old = (*this)[id];
    records.assign(old.begin(), old.end());
    if (simplify) simplify(records);
    const HistoryId moved = copy();
    for (size_t index = 0; moved != 0 && index < records.size(); ++index) {
      if (records[index].form == AccessRecord::link && records[index].time != 0)
        links.push_back(&kept.at(moved + index));
    }
    at(id) = {.time = moved, .form = AccessRecord::moved};
    return moved;
  };

  forEachSpan([&](std::span<Cell> cells) {
    HistoryId from = 0, to = 0;
    for (Cell& cell : cells) {
      if (cell == 0) continue;
      if (historyIn(cell) != from) to = move(from = historyIn(cell));
      cell = to != 0 ? to << anchorBits | (cell & anchorMask) : 0;
    }
  });
  while (!links.empty()) {
    AccessRecord* link = links.back();
    links.pop_back();
    link->time = move(link->time);
  }
  std::swap(chunks_, kept.chunks_);
  chunkCount_ = kept.chunkCount_.exchange(chunkCount_);
}

}  // namespace wc::checks
