#include "emulator/checks/phase_judge.hpp"

#include <algorithm>
#include <numeric>

#include "emulator/exec/bit_ranges.hpp"

namespace wc::checks {
namespace {

/// Loads alone cannot race, nor atomics alone.
bool kindsCanRace(std::span<const LoggedAccess> entries, std::span<const uint32_t> cluster) {
  bool writes = false, plain = false, volatileStore = false;
  for (const uint32_t index : cluster) {
    const Accessor accessor = entries[index].accessor;
    writes |= accessor.writes();
    plain |= accessor.strength == Strength::plain;
    volatileStore |= accessor.writes() && accessor.strength == Strength::isVolatile;
  }
  return (writes && plain) || volatileStore;
}

/// Whether each thread keeps to an element of its own, as in `y[i] += x[i]`.
bool threadsKeepApart(std::span<const LoggedAccess> entries, std::span<const uint32_t> cluster) {
  const LoggedAccess& first = entries[cluster.front()];
  return std::all_of(cluster.begin(), cluster.end(), [&](uint32_t index) {
    const LoggedAccess& entry = entries[index];
    return entry.base == first.base && entry.shape->hash == first.shape->hash &&
           entry.shape->leastStep >= entry.accessor.bytes && (!entry.flight || cluster.size() == 1);
  });
}

}  // namespace

PhaseJudge::PhaseJudge(const exec::LaunchView& launch, Reports& reports)
    : launch_(launch), reports_(reports), search_(reports) {
  SharedHistory history{0, std::vector<uint64_t>(exec::wordsForBits(launch.sharedBytes))};
  for (const exec::Region& variable : launch.sharedVariables) {
    if (variable.written && variable.bytes != 0)
      exec::setBits(history.written.data(), variable.storage, variable.bytes);
  }
  emptyHistory_ = std::make_shared<const SharedHistory>(std::move(history));
}

void PhaseJudge::judgeShared(const Phase& phase, std::shared_ptr<const SharedHistory>& history) {
  const uint64_t key = foldIn(history->hash, phase.log.hash());
  auto known = phases_.find(key);
  if (known == phases_.end()) {
    SharedVerdict verdict{findRaces(phase)};
    findUnwrittenReads(phase, *history, verdict);
    makeRoom(sizeof verdict + (verdict.history ? launch_.sharedBytes / 8 : 0));
    known = phases_.emplace(key, std::move(verdict)).first;
  } else if (known->second.races.restsOnValues) {
    const SharedVerdict verdict = known->second;  // The search may make room.
    findRaces(phase).charges.apply();
    verdict.unwrittenReads.apply();
    if (verdict.history) history = verdict.history;
    return;
  }
  known->second.races.charges.apply();
  known->second.unwrittenReads.apply();
  if (known->second.history) history = known->second.history;
}

Verdict PhaseJudge::findRaces(const Phase& phase) {
  Verdict verdict;
  if (!phase.log.hasWrite()) return verdict;
  const std::span<const LoggedAccess> entries = phase.log.entries();
  order_.resize(entries.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::sort(order_.begin(), order_.end(), [&](uint32_t a, uint32_t b) { return entries[a].base < entries[b].base; });
  for (auto first = order_.begin(), next = first; first != order_.end(); first = next) {
    uint64_t end = entries[*first].end();
    for (++next; next != order_.end() && entries[*next].base < end; ++next) end = std::max(end, entries[*next].end());
    judgeCluster(phase, {first, next}, verdict);
  }
  return verdict;
}

void PhaseJudge::judgeCluster(const Phase& phase, std::span<uint32_t> cluster, Verdict& verdict) {
  const std::span<const LoggedAccess> entries = phase.log.entries();
  if (!kindsCanRace(entries, cluster) || threadsKeepApart(entries, cluster)) return;
  const uint64_t origin = entries[cluster.front()].base;
  std::sort(cluster.begin(), cluster.end());
  if (cluster.back() < phase.log.judged()) return;

  auto key = static_cast<uint64_t>(phase.log.space());
  for (const uint32_t index : cluster) {
    const uint64_t place = (entries[index].base - origin) << 1 | static_cast<uint64_t>(index < phase.log.judged());
    key = foldIn(foldIn(key, entries[index].character()), place);
  }
  if (const auto known = clusters_.find(key); known != clusters_.end()) return verdict.charges.add(known->second);

  Verdict found = search_.search(phase, cluster);
  verdict.charges.add(found.charges);
  verdict.restsOnValues |= found.restsOnValues;
  if (found.restsOnValues) return;
  makeRoom(sizeof found);
  clusters_.emplace(key, std::move(found.charges));
}

void PhaseJudge::findUnwrittenReads(const Phase& phase, const SharedHistory& history, SharedVerdict& verdict) {
  SharedHistory after{foldIn(history.hash, phase.log.hash()), history.written};
  uint64_t* written = after.written.data();
  for (const LoggedAccess& entry : phase.log.entries().subspan(phase.log.judged())) {
    if (exec::hasAllBits(written, entry.base, entry.end() - entry.base)) continue;
    if (entry.usesOldValue) chargeUnwritten(phase, entry, written, verdict.unwrittenReads);
    if (!entry.accessor.writes()) continue;
    entry.shape->forEachPiece(entry.base, [&](uint64_t page, Piece piece) {
      piece.forEachRange(entry.accessor.bytes, [&](uint32_t offset, uint32_t bytes) {
        exec::setBits(written, page * checkedPageBytes + offset, bytes);
      });
    });
  }
  if (after.written != history.written) verdict.history = std::make_shared<const SharedHistory>(std::move(after));
}

void PhaseJudge::chargeUnwritten(const Phase& phase, const LoggedAccess& load, const uint64_t* written,
                                 Charges& charges) {
  load.shape->forEachPiece(load.base, [&](uint64_t page, Piece piece) {
    for (uint32_t index = 0; index < piece.count; ++index) {
      uint64_t address = page * checkedPageBytes + piece.offsetOf(index);
      if (exec::hasAllBits(written, address, load.accessor.bytes)) continue;
      while (exec::hasAllBits(written, address, 1)) ++address;
      const Suspect reader{load.accessor, phase.workgroup, piece.lane + index};
      charges.add(reports_.of({Hazard::unwritten, isa::Space::shared, nullptr, address, reader}));
    }
  });
}

void PhaseJudge::makeRoom(size_t bytes) {
  constexpr size_t mostBytes = 1 << 20, tableBytesEach = 32;
  rememberedBytes_ += bytes + tableBytesEach;
  if (rememberedBytes_ <= mostBytes) return;
  phases_.clear();
  clusters_.clear();
  rememberedBytes_ = bytes;
}

}  // namespace wc::checks
