#include "emulator/checks/race_search.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

namespace wc::checks {

Verdict RaceSearch::search(const Phase& phase, std::span<const uint32_t> entries) {
  phase_ = &phase;
  pieces_.clear();
  laneSeenInWalk_.resize(exec::maxLanes);
  uint32_t sizes = 0;
  for (const uint32_t index : entries) {
    const LoggedAccess& entry = phase.log.entries()[index];
    sizes |= entry.accessor.bytes;
    entry.shape->forEachPiece(entry.base, [&](uint64_t page, Piece piece) { pieces_.push_back({page, index, piece}); });
  }
  cellBytes_ = sizes & -sizes;
  cells_.resize(checkedPageBytes, noIndex);

  const auto byPage = [](const PlacedPiece& a, const PlacedPiece& b) { return a.page < b.page; };
  if (!std::is_sorted(pieces_.begin(), pieces_.end(), byPage)) std::stable_sort(pieces_.begin(), pieces_.end(), byPage);
  for (auto first = pieces_.begin(), end = first; first != pieces_.end(); first = end) {
    end = std::find_if(first, pieces_.end(), [&](const PlacedPiece& each) { return each.page != first->page; });
    const bool alone = end - first == 1 && (first->piece.count == 1 || first->piece.stride != 0);
    if (!alone) searchPage({first, end});
  }
  return std::exchange(verdict_, {});
}

void RaceSearch::searchPage(std::span<const PlacedPiece> pieces) {
  const int cellShift = std::countr_zero(cellBytes_);
  const auto forEachCell = [&](auto&& atCell) {
    for (const auto& [page, entry, piece] : pieces) {
      const uint32_t bytes = phase_->log.entries()[entry].accessor.bytes;
      for (uint32_t index = 0; index < piece.count; ++index) {
        for (uint32_t byte = 0; byte < bytes; byte += cellBytes_) {
          const uint32_t offset = piece.offsetOf(index) + byte;
          atCell(cells_[offset >> cellShift],
                 Touch{entry, static_cast<uint16_t>(piece.lane + index), static_cast<uint16_t>(byte)},
                 page * checkedPageBytes + offset);
        }
      }
    }
  };
  forEachCell([&](uint32_t& cell, const Touch& touch, uint64_t address) { visit(cell, touch, address); });
  forEachCell([](uint32_t& cell, const Touch&, uint64_t) { cell = noIndex; });
  crowds_.clear();
  touches_.clear();
}

void RaceSearch::visit(uint32_t& firstCrowd, const Touch& touch, uint64_t address) {
  const Accessor accessor = entryOf(touch).accessor;
  const bool isNew = touch.entry >= phase_->log.judged();
  if (touch.byte == 0) chargedForAccess_.clear();
  uint32_t own = noIndex;
  for (uint32_t index = firstCrowd; index != noIndex; index = crowds_[index].nextCrowd) {
    Crowd& crowd = crowds_[index];
    if (crowd.accessor == accessor) own = index;
    if (!isNew || !canRaceInWorkgroup(crowd.accessor, accessor)) continue;
    const bool mayHaveObserved = crowd.accessor.writesStrongly() && accessor.strength == Strength::plain;
    confront(crowd, touch, address, mayHaveObserved ? touchesObservedBy(firstCrowd, touch) : 0);
  }
  if (own == noIndex) {
    own = static_cast<uint32_t>(crowds_.size());
    crowds_.push_back({accessor, noIndex, std::exchange(firstCrowd, own)});
  } else if (accessor.isStore() && crowds_[own].storedAlike) {
    crowds_[own].storedAlike = storeAlike(touches_[crowds_[own].newest], touch);
  }
  crowds_[own].observes |= entryOf(touch).observes;
  touches_.push_back(touch);
  touches_.back().older = std::exchange(crowds_[own].newest, static_cast<uint32_t>(touches_.size() - 1));
}

/// How many of `touches_` precede the last strong read of the cell that precedes this touch. To have read a value is to
/// come after the strong writes that made it (manual, 8.9.5).
uint32_t RaceSearch::touchesObservedBy(uint32_t firstCrowd, const Touch& touch) const {
  uint32_t observed = 0;
  for (uint32_t crowd = firstCrowd; crowd != noIndex; crowd = crowds_[crowd].nextCrowd) {
    if (!crowds_[crowd].observes) continue;
    for (uint32_t index = crowds_[crowd].newest; index != noIndex && index > observed; index = touches_[index].older) {
      if (entryOf(touches_[index]).observes && tieBetween(touches_[index], touch) != Tie::none) observed = index;
    }
  }
  return observed;
}

/// Charges the worst hazard that the touch has with anyone in the crowd.
void RaceSearch::confront(Crowd& crowd, const Touch& touch, uint64_t address, uint32_t observedTouches) {
  const Accessor accessor = entryOf(touch).accessor;
  const bool onlyVolatile = bothVolatile(crowd.accessor, accessor);
  const bool bothStore = crowd.accessor.isStore() && accessor.isStore();
  std::optional<std::pair<Hazard, Touch>> mild;
  ++walk_;
  for (uint32_t* link = &crowd.newest; *link != noIndex && *link >= observedTouches;) {
    Touch& other = touches_[*link];
    // A thread's newest touch races with all that its older ones do, so those can go.
    if (std::exchange(laneSeenInWalk_[other.lane], walk_) == walk_) {
      *link = other.older;
      continue;
    }
    link = &other.older;
    const Tie tie = tieBetween(other, touch);
    if (tie == Tie::ordered) continue;
    if (onlyVolatile) {
      // In global memory, only a warp has a reason to do without a barrier. Others are passing signals.
      const bool suspect =
          phase_->log.space() == isa::Space::shared || other.lane / lanesPerWarp == touch.lane / lanesPerWarp;
      if (tie == Tie::none && suspect) return charge(Hazard::volatileOnly, other, touch, address);
    } else if (tie == Tie::notAcquired) {
      if (!mild) mild = {Hazard::notAcquired, other};
    } else {
      verdict_.restsOnValues |= bothStore;
      if (!bothStore || !storeAlike(other, touch)) return charge(Hazard::race, other, touch, address);
      if (!mild) mild = {Hazard::sameValue, other};
      if (crowd.storedAlike) break;
    }
  }
  if (mild) charge(mild->first, mild->second, touch, address);
}

Tie RaceSearch::tieBetween(const Touch& earlier, const Touch& later) const {
  const LoggedAccess &first = entryOf(earlier), &second = entryOf(later);
  if (!first.flight && earlier.lane == later.lane) return Tie::ordered;
  const uint32_t time = first.timeIn(earlier.lane);
  if (time < phase_->start || (earlier.lane == later.lane && time < second.time)) return Tie::ordered;
  const Outlook* outlook = second.outlook.get();
  return outlook != nullptr ? outlook->tieTo(later.lane, outlook->firstThread + earlier.lane, time) : Tie::none;
}

bool RaceSearch::storeAlike(const Touch& a, const Touch& b) const {
  for (uint32_t byte = 0; byte < cellBytes_; ++byte) {
    if (phase_->log.valueOf(entryOf(a), a.lane, a.byte + byte) !=
        phase_->log.valueOf(entryOf(b), b.lane, b.byte + byte))
      return false;
  }
  return true;
}

void RaceSearch::charge(Hazard hazard, const Touch& earlier, const Touch& later, uint64_t address) {
  const auto suspectOf = [&](const Touch& touch) {
    return Suspect{entryOf(touch).accessor, phase_->workgroup, touch.lane, entryOf(touch).flight != nullptr};
  };
  const Allocation* allocation = entryOf(later).allocation;
  Report& report = reports_.of({hazard, phase_->log.space(), allocation != nullptr ? &allocation->region : nullptr,
                                address, suspectOf(later), suspectOf(earlier)});
  if (std::find(chargedForAccess_.begin(), chargedForAccess_.end(), &report) != chargedForAccess_.end()) return;
  chargedForAccess_.push_back(&report);
  verdict_.charges.add(report);
}

}  // namespace wc::checks
