#include "emulator/checks/phase_log.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace wc::checks {
namespace {

size_t valueBytesOf(const LoggedAccess& entry) {
  const LoggedAccess::Values& values = entry.values;
  return values.lanes == 0 ? 0 : size_t{values.lanes} * values.laneBytes * (entry.accessor.bytes / values.elementBytes);
}

size_t extraBytesOf(const LoggedAccess& entry) {
  return valueBytesOf(entry) + (entry.ownShape ? entry.ownShape->memoryBytes() : 0);
}

}  // namespace

const Shape& PhaseLog::makeShape(LoggedAccess& entry, const exec::Access& access) {
  entry.ownShape = std::make_unique<const Shape>(access);
  bytes_ += entry.ownShape->memoryBytes();
  return *entry.ownShape;
}

void PhaseLog::keepValues(LoggedAccess& entry, const exec::Access& access) {
  const exec::StoredValues stored = access.storedValues();
  const uint32_t first = entry.shape->runs.front().lane;
  const uint32_t lanes = entry.shape->runs.back().lane + entry.shape->runs.back().count - first;
  entry.values = {static_cast<uint32_t>(values_.size()), static_cast<uint16_t>(first), static_cast<uint16_t>(lanes),
                  stored.laneBytes, stored.elementBytes};
  for (const std::byte* row : stored.rows) {
    if (row == nullptr) break;
    values_.insert(values_.end(), row + first * stored.laneBytes, row + (first + lanes) * stored.laneBytes);
  }
  bytes_ += values_.size() - entry.values.start;
}

std::byte PhaseLog::valueOf(const LoggedAccess& store, uint32_t lane, uint32_t byte) const {
  const LoggedAccess::Values& values = store.values;
  const uint32_t place = byte / values.elementBytes * values.lanes + lane - values.firstLane;
  return values_[values.start + place * values.laneBytes + byte % values.elementBytes];
}

LaneValues PhaseLog::valuesOf(const LoggedAccess& store, Piece piece) const {
  const LoggedAccess::Values& values = store.values;
  return {&values_[values.start + (piece.lane - values.firstLane) * values.laneBytes], values.laneBytes,
          values.lanes * values.laneBytes, piece.count};
}

void PhaseLog::clear() {
  entries_.clear();
  values_.clear();
  judged_ = bytes_ = 0;
  limit_ = firstLimit;
  hash_ = 0;
  hasWrite_ = false;
}

void PhaseLog::restart(std::vector<LoggedAccess> kept) {
  const std::vector<std::byte> values = std::exchange(values_, {});
  clear();
  for (LoggedAccess& entry : kept) {
    const auto from = values.begin() + std::exchange(entry.values.start, static_cast<uint32_t>(values_.size()));
    values_.insert(values_.end(), from, from + static_cast<ptrdiff_t>(valueBytesOf(entry)));
    entry.outlook.reset();
    bytes_ += extraBytesOf(entry);
    note(entries_.emplace_back(std::move(entry)));
  }
  judged_ = entries_.size();
  hash_ = foldIn(hash_, judged_);
  limit_ = std::max(firstLimit, 2 * bytes_);
}

void PhaseLog::endPhase() {
  std::vector<LoggedAccess> inAir;
  for (LoggedAccess& entry : entries_) {
    if (!entry.flight || !entry.flight->isInAir()) continue;
    entry.signature = entry.flight->hash();
    inAir.push_back(std::move(entry));
  }
  inAir.empty() ? clear() : restart(std::move(inAir));
}

bool PhaseLog::condense(size_t mostBytes) {
  // Whatever races with an access also races with its repeat by the same threads, which is later.
  std::unordered_set<uint64_t> seen;
  std::vector<LoggedAccess> kept;
  size_t keptBytes = 0;
  auto entry = entries_.rbegin();
  for (; entry != entries_.rend() && keptBytes < mostBytes / 2; ++entry) {
    if (!seen.insert(foldIn(foldIn(entry->accessor.bits(), entry->base), entry->shape->hash)).second) continue;
    keptBytes += sizeof(LoggedAccess) + extraBytesOf(*entry);
    kept.push_back(std::move(*entry));
  }
  const bool keptAll = entry == entries_.rend();
  std::reverse(kept.begin(), kept.end());
  restart(std::move(kept));
  return keptAll;
}

}  // namespace wc::checks
