#include "emulator/checks/ledger.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "emulator/exec/bit_ranges.hpp"

namespace wc::checks {
namespace {

uint64_t threadNumber(uint32_t workgroup, uint32_t lane) { return uint64_t{workgroup} << laneBits | lane; }

/// The indices, first and past the last, of the piece's lanes that touch a byte from `begin` to before `end`.
std::pair<int32_t, int32_t> lanesTouching(Piece piece, int32_t bytes, int32_t begin, int32_t end) {
  const int32_t step = std::abs(piece.stride), lowest = static_cast<int32_t>(piece.lowest());
  if (end <= lowest || begin >= lowest + static_cast<int32_t>(piece.extent(bytes))) return {0, 0};
  if (step == 0) return {0, piece.count};
  const int32_t first = begin - bytes < lowest ? 0 : (begin - bytes - lowest) / step + 1;
  const int32_t last = std::min<int32_t>((end - 1 - lowest) / step + 1, piece.count);
  return piece.stride > 0 ? std::pair(first, last) : std::pair(piece.count - last, piece.count - first);
}

}  // namespace

void Ledger::enter(const Statement& statement) {
  workgroup_ = static_cast<uint32_t>(statement.workgroup - launch_.firstWorkgroup);
  auto earlier = unfinished_.extract(workgroup_);
  hasOwnClaims_ = !earlier.empty();
  observations_ = earlier ? std::move(earlier.mapped()) : Observations();
  const auto forEachVisit = [&](auto&& onVisit) {
    auto place = statement.places.begin();
    for (const Statement::Item& item : statement.items) {
      const Accessor accessor = byLine(item.accessor);
      for (const auto end = place + item.placeCount; place != end; ++place) {
        onVisit(Visit{item, accessor, place->pageAddress, place->piece, place->digest});
      }
    }
  };

  // All are checked before any is recorded, so that a workgroup does not keep running into its own bits.
  pageOfPlace_.clear();
  forEachVisit([&](const Visit& visit) {
    if (!visit.item.allocation->wasWritten) checkWritten(visit);
    const bool canRace = visit.item.allocation->isStoreTarget || visit.accessor.writes();
    const Page* page = pageOfPlace_.emplace_back(canRace ? pageAt(visit.pageAddress / checkedPageBytes) : nullptr);
    if (page == nullptr) return;
    for (const std::unique_ptr<Layer>& layer : *page) {
      if (canRaceAcrossWorkgroups(layer->accessor, visit.accessor) &&
          exec::hasAnyBit(layer->bits.data(), visit.piece.lowest(), visit.piece.extent(visit.accessor.bytes))) {
        confront(*layer, visit);
      }
    }
    if (visit.item.observes) observations_.add(visit.pageAddress, visit.piece);
  });
  auto page = pageOfPlace_.begin();
  forEachVisit([&](const Visit& visit) {
    if (Page* own = *page++) record(*own, visit);
  });
  if (!statement.isLast) unfinished_.emplace(workgroup_, std::move(observations_));
}

inline Accessor Ledger::byLine(Accessor accessor) {
  if (lineOfInstruction_.empty()) lineOfInstruction_.resize(launch_.instructions.size(), isa::none);
  uint32_t& line = lineOfInstruction_[accessor.instruction];
  if (line == isa::none) {
    const SourceLine& source = launch_.instructions[accessor.instruction].source;
    line = instructionOfLine_.try_emplace(source, accessor.instruction).first->second;
  }
  accessor.instruction = line;
  return accessor;
}

inline Ledger::Page* Ledger::pageAt(uint64_t number) {
  auto& recent = recentPages_[number % recentPages_.size()];
  if (recent.first == number) return recent.second;
  auto found = pages_.find(number);
  if (found == pages_.end()) {
    if (!spend(4 * sizeof(Page))) return nullptr;
    found = pages_.try_emplace(number).first;
  }
  recent = {number, &found->second};
  return &found->second;
}

Incident Ledger::incidentAt(Hazard hazard, const Visit& visit, uint32_t index, uint32_t offset) const {
  return {hazard,
          isa::Space::global,
          &visit.item.allocation->region,
          visit.pageAddress + offset,
          {visit.accessor, launch_.firstWorkgroup + workgroup_, visit.piece.lane + index}};
}

inline void Ledger::checkWritten(const Visit& visit) {
  const exec::Region& region = visit.item.allocation->region;
  const uint64_t start = visit.pageAddress - region.address;
  const Piece piece = visit.piece;
  const uint32_t bytes = visit.accessor.bytes;
  if (visit.item.usesOldValue && !region.isWritten(start + piece.lowest(), piece.extent(bytes))) {
    Report* report = nullptr;
    for (uint32_t index = 0; index < piece.count; ++index) {
      uint32_t offset = piece.offsetOf(index);
      if (region.isWritten(start + offset, bytes)) continue;
      while (region.isWritten(start + offset, 1)) ++offset;
      if (report == nullptr) report = &reports_.of(incidentAt(Hazard::unwritten, visit, index, offset));
      ++report->count;
    }
  }
  if (!visit.accessor.writes()) return;
  piece.forEachRange(bytes, [&](uint32_t offset, uint32_t count) { region.markWritten(start + offset, count); });
}

void Ledger::confront(const Layer& layer, const Visit& visit) {
  const Piece piece = visit.piece;
  const uint32_t bytes = visit.accessor.bytes;

  // Where every bit is another workgroup's and nothing can order the two, a known race needs only counting.
  Report* known = nullptr;
  if (!launch_.releases && !hasOwnClaims_) {
    Incident race = incidentAt(Hazard::race, visit, 0, 0);
    race.earlier = Suspect{layer.accessor};
    known = reports_.find(race);
  }
  const bool mayHaveObserved =
      launch_.signals && layer.accessor.writesStrongly() && visit.accessor.strength == Strength::plain;
  bool rivalsFound = false;
  for (uint32_t index = 0; index < piece.count; ++index) {
    if (!exec::hasAnyBit(layer.bits.data(), piece.offsetOf(index), bytes)) continue;
    if (mayHaveObserved && observations_.has(visit.pageAddress + piece.offsetOf(index))) continue;
    if (known != nullptr) {
      ++known->count;
      continue;
    }
    if (!std::exchange(rivalsFound, true)) findRivals(layer, visit);
    if (rivals_.empty()) return;
    judgeLane(layer, visit, index);
  }
}

/// The claims of other workgroups that come near the piece and are not known to precede this whole workgroup.
void Ledger::findRivals(const Layer& layer, const Visit& visit) {
  rivals_.clear();
  const uint32_t begin = visit.piece.lowest(), end = begin + visit.piece.extent(visit.accessor.bytes);
  const Outlook* outlook = visit.item.outlook.get();
  for (uint32_t index = layer.newestClaim; index != noClaim; index = claimAt(index).older) {
    const Claim& claim = claimAt(index);
    const uint32_t lowest = claim.piece.lowest();
    if (claim.workgroup == workgroup_ || lowest >= end || lowest + claim.piece.extent(layer.accessor.bytes) <= begin)
      continue;
    if (outlook == nullptr || claim.time >= outlook->common.timeOfWorkgroup(threadNumber(claim.workgroup, 0)))
      rivals_.push_back({&claim, storedAlike(layer, claim, visit)});
  }
}

/// Two stores agree wherever they overlap if memory still holds the values of both.
bool Ledger::storedAlike(const Layer& layer, const Claim& claim, const Visit& visit) {
  if (!layer.accessor.isStore() || !visit.accessor.isStore()) return false;
  const Piece own = visit.piece, other = claim.piece;
  if (claim.digest == visit.digest && own.offset == other.offset && own.stride == other.stride) return true;
  const Allocation& allocation = *visit.item.allocation;
  const auto stands = [&](Piece piece, Accessor store, uint32_t digest) {
    const uint64_t first = allocation.region.storage + (visit.pageAddress + piece.offset - allocation.region.address);
    return digest == digestOf({reinterpret_cast<const std::byte*>(first), piece.stride, store.bytes / store.elements,
                               piece.count},
                              store);
  };
  return allocation.stillExists() && stands(other, layer.accessor, claim.digest) &&
         stands(own, visit.accessor, visit.digest);
}

/// Charges the worst hazard that one lane has with any rival.
void Ledger::judgeLane(const Layer& layer, const Visit& visit, uint32_t index) {
  const uint32_t begin = visit.piece.offsetOf(index), end = begin + visit.accessor.bytes;
  const Outlook* outlook = visit.item.outlook.get();
  std::optional<Incident> worst;
  for (const auto& [claim, alike] : rivals_) {
    const auto [first, last] =
        lanesTouching(claim->piece, layer.accessor.bytes, static_cast<int32_t>(begin), static_cast<int32_t>(end));
    for (int32_t other = first; other < last; ++other) {
      const uint32_t lane = claim->piece.lane + other;
      const Tie tie = outlook == nullptr
                          ? Tie::none
                          : outlook->tieTo(visit.piece.lane + index, threadNumber(claim->workgroup, lane), claim->time);
      if (tie == Tie::ordered) continue;
      const uint32_t from = std::max(begin, claim->piece.offsetOf(other));
      const Hazard hazard = tie == Tie::notAcquired ? Hazard::notAcquired : alike ? Hazard::sameValue : Hazard::race;
      if (!worst || hazard == Hazard::race) {
        worst = incidentAt(hazard, visit, index, from);
        worst->earlier = Suspect{layer.accessor, launch_.firstWorkgroup + claim->workgroup, lane};
      }
      if (hazard == Hazard::race || (tie == Tie::none && claim->piece.stride == 0)) break;
    }
    if (worst && worst->hazard == Hazard::race) break;
  }
  if (worst) ++reports_.of(*worst).count;
}

inline void Ledger::record(Page& page, const Visit& visit) {
  auto layer = std::find_if(page.begin(), page.end(),
                            [&](const std::unique_ptr<Layer>& each) { return each->accessor == visit.accessor; });
  if (layer == page.end()) {
    if (!spend(sizeof(Layer) + 64)) return;
    layer = page.insert(layer, std::make_unique<Layer>());
    (*layer)->accessor = visit.accessor;
  }
  const Piece piece = visit.piece;
  const uint32_t bytes = visit.accessor.bytes;
  uint64_t news = 0;
  piece.forEachRange(
      bytes, [&](uint32_t offset, uint32_t count) { news += exec::setBits((*layer)->bits.data(), offset, count); });
  // One witness for each byte is enough, unless it may turn out to be the accuser's own workgroup, or ordered.
  if (news != 0 || launch_.releases || !unfinished_.empty()) addClaim(**layer, visit, news != 0);
}

inline void Ledger::addClaim(Layer& layer, const Visit& visit, bool isNews) {
  Claim claim{visit.piece, workgroup_, visit.item.time, visit.digest};
  const Outlook* outlook = visit.item.outlook.get();
  // Whatever races with an access also races with one that follows it, as in a loop or under a lock.
  const auto isSuperseded = [&](const Claim& old) {
    if (old.piece.offset != claim.piece.offset) return false;
    if (old.workgroup == workgroup_ && old.piece == claim.piece) return true;
    return outlook != nullptr && old.piece.count == 1 &&
           outlook->tieTo(claim.piece.lane, threadNumber(old.workgroup, old.piece.lane), old.time) != Tie::none;
  };
  uint32_t depth = isNews ? 0 : visit.accessor.kind == exec::Access::Kind::atomic ? 4 : 128;
  for (uint32_t index = layer.newestClaim; index != noClaim && depth-- != 0; index = claim.older) {
    claim.older = claimAt(index).older;
    if (!isSuperseded(claimAt(index))) continue;
    claimAt(index) = claim;
    return;
  }
  if (claimCount_ == noClaim || !spend(sizeof claim, isNews)) return;
  if (claimCount_ % claimsPerChunk == 0) claims_.emplace_back().reserve(claimsPerChunk);
  claim.older = std::exchange(layer.newestClaim, claimCount_++);
  claims_.back().push_back(claim);
}

/// Further witnesses of a byte get only half of the allowance.
inline bool Ledger::spend(size_t bytes, bool isNews) {
  constexpr uint64_t baseAllowance = 24 << 20, allowancePerByte = 7;
  const uint64_t allowance = baseAllowance + allowancePerByte * allocations_.targetBytes();
  const bool fits = bytes_ + bytes <= (isNews ? allowance : allowance / 2);
  if (fits) bytes_ += bytes;
  isComplete_ &= fits;
  return fits;
}

}  // namespace wc::checks
