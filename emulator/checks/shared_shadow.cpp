#include "emulator/checks/shared_shadow.hpp"

#include <algorithm>

#include "emulator/exec/bit_ranges.hpp"
#include "emulator/exec/context.hpp"

namespace wc::checks {
namespace {

constexpr uint64_t barrierKey = 2;
constexpr size_t leastCollection = 1 << 20;

/// What lies between variables counts as defined, since the toolkit's narrow atomics read it.
PhaseCache::Bitmap definedAtStart(const exec::LaunchView& launch) {
  PhaseCache::Bitmap defined{std::vector(exec::wordsForBits(launch.sharedBytes) + 1, ~uint64_t{0})};
  for (const exec::Region& variable : launch.sharedVariables) {
    if (!variable.written && variable.bytes != 0)
      defined.missing += exec::clearBits(defined.words.data(), variable.storage, variable.bytes);
  }
  return defined;
}

}  // namespace

void SharedShadow::beginWorkgroup() {
  if (launch_.sharedBytes == 0) return;
  PhaseCache& cache = tools_.cache;
  if (cache.start == PhaseCache::none) cache.start = cache.rootFor(definedAtStart(launch_));
  root_ = node_ = cache.start;
  earlierPhases_ = 0;
  canRace_ = true;
  isCaughtUp_ = definedIsRoots_ = false;
  log_.clear();
  moments_.clear();
  origins_.clear();
  emptyCells();
}

void SharedShadow::beginPhase(passes::SharedUse use) {
  if (launch_.sharedBytes == 0) return;
  canRace_ = use == passes::SharedUse::mixed;
  PhaseCache& cache = tools_.cache;
  earlierPhases_ = 0;
  if (!isCaughtUp_ && log_.empty()) return;
  PhaseCache::NodeId next = node_ != PhaseCache::none ? cache.follow(node_, barrierKey) : PhaseCache::none;
  if (next == PhaseCache::none) {
    if (!isCaughtUp_) {
      if (!std::exchange(definedIsRoots_, true)) defined_ = *cache[root_].defined;
      for (const PhaseCache::NodeId logged : log_) {
        if (cache[logged].access.accessor.defines()) write(cache[logged].access, {});
      }
    }
    next = definedIsRoots_ ? root_ : cache.rootFor(defined_);
    cache.connect(node_, barrierKey, next);
    definedIsRoots_ = next != PhaseCache::none;
  } else {
    definedIsRoots_ &= next == root_;
  }
  root_ = node_ = next;
  isCaughtUp_ = next == PhaseCache::none;
  log_.clear();
  moments_.clear();
  emptyCells();
}

void SharedShadow::emptyCells() {
  if (std::exchange(cellsAreEmpty_, true)) return;
  std::fill(cells_.begin(), cells_.end(), 0);
  histories_->clear(cursor_);
  collectAt_ = leastCollection;
  tools_.detector.forgetOutcomes();
}

void SharedShadow::catchUp(const exec::Access& event) {
  isCaughtUp_ = true;
  if (!std::exchange(definedIsRoots_, true)) defined_ = *tools_.cache[root_].defined;
  for (size_t index = 0, moment = 0; index < log_.size(); ++index) {
    if (moment + 1 < moments_.size() && moments_[moment + 1].first == index) ++moment;
    const PhaseCache::Node& logged = tools_.cache[log_[index]];
    event.context->pace(event.site, logged.access.threads);
    ChangedLanes changed(logged.changed ? *logged.changed : *logged.access.lanes);
    findRaces(logged.access, moments_[moment].moment, changed);
    if (logged.access.accessor.defines()) write(logged.access, {});
  }
  moments_.clear();
  log_.clear();
}

const Charges& SharedShadow::findRaces(const ShadowAccess& access, const Moment& moment, ChangedLanes& changed) {
  static const Charges none;
  if (!canRace_) return none;
  if (!histories_) {
    histories_ = std::make_unique<HistoryStore>();
    collectAt_ = leastCollection;
  }
  if (cells_.empty() || access.cellShift() < shift_) {
    std::vector<Cell> finer((launch_.sharedBytes + 16) / 16 * 16 >> access.cellShift());
    for (size_t index = 0; !cells_.empty() && index < finer.size(); ++index)
      finer[index] = cells_[index >> (shift_ - access.cellShift())];
    cells_ = std::move(finer);
    shift_ = access.cellShift();
  }
  if (histories_->bytes() > collectAt_) {
    histories_->collect([&](const HistoryStore::Keep& keep) { keep(cells_); });
    cursor_ = {};
    collectAt_ = leastCollection + 3 * histories_->bytes();
    tools_.detector.forgetOutcomes();
  }
  cellsAreEmpty_ = false;
  return tools_.detector.check(access, {cells_.data(), shift_, histories_.get(), &cursor_, tools_.pages.data()}, moment,
                               copies_, changed);
}

/// A look at the whole range is cheaper than one at each lane, up to a point. Beyond that the answer is no.
bool SharedShadow::isAllDefined(const ShadowAccess& access) const {
  if (defined_.missing == 0) return true;
  const uint64_t bytes = access.footprint != 0 ? access.span + access.bytes : launch_.sharedBytes - access.base;
  return bytes / 64 < access.threads && exec::hasAllBits(defined_.words.data(), access.base, bytes);
}

void SharedShadow::findUndefined(const ShadowAccess& access, UndefinedBytes& read) const {
  if (isAllDefined(access)) return;
  access.lanes->forEach([&](uint32_t lane) {
    const uint64_t offset = access.base + access.offsets[lane];
    read.add(lane, ~defined_.words[offset / 64] >> offset % 64 & ((1U << access.bytes) - 1));
  });
}

void SharedShadow::check(const ShadowAccess& access, const exec::Access& event, ChangedLanes& changed,
                         UndefinedBytes& read) {
  if (!isCaughtUp_) catchUp(event);
  const Charges& charges = findRaces(access, order_.now(), changed);
  charge(charges);
  if (!access.accessor.isStore()) findUndefined(access, read);

  PhaseCache& cache = tools_.cache;
  if (access.footprint == 0 || !read.empty() || event.context->tracing) node_ = PhaseCache::none;
  if (node_ == PhaseCache::none) return;
  const auto step = [&](uint64_t key) {
    const PhaseCache::NodeId known = cache.follow(node_, key);
    node_ = known != PhaseCache::none ? known : cache.add(node_, key);
    return node_ != PhaseCache::none;
  };
  if (!step(keyOf(event))) return;
  cache[node_].asksValue |= changed.wasAsked();
  if (cache[node_].asksValue) {
    if (!step(keyOf(changed.get()))) return;
    if (!(changed.get() == *access.lanes)) cache[node_].changed = std::make_unique<exec::LaneMask>(changed.get());
  }
  cache[node_].access = access;
  if (!charges.empty()) cache[node_].charges = std::make_unique<Charges>(charges);
}

void SharedShadow::recordLate(ShadowAccess access, uint32_t time, const exec::Access& event) {
  if (!isCaughtUp_) catchUp(event);
  node_ = PhaseCache::none;
  access.isJudged = false;
  ChangedLanes changed(*access.lanes);
  findRaces(access, {order_.now().workgroup, time, order_.now().phaseStart}, changed);
}

void SharedShadow::write(const ShadowAccess& access, const UndefinedBytes& undefined) {
  if (undefined.empty() && isAllDefined(access)) return;
  uint64_t* const words = defined_.words.data();
  uint32_t flipped = 0;
  access.lanes->forEach([&](uint32_t lane) {
    const uint64_t offset = access.base + access.offsets[lane];
    const uint64_t missing = ~words[offset / 64] & uint64_t{(1U << access.bytes) - 1} << offset % 64;
    words[offset / 64] |= missing;
    flipped += std::popcount(missing);
  });
  defined_.missing -= flipped;
  if (!undefined.empty()) origins_.resize(launch_.sharedBytes / 4 + 4);
  undefined.lanes.forEach([&](uint32_t lane) {
    const uint64_t offset = access.base + access.offsets[lane];
    const uint64_t lost = words[offset / 64] & uint64_t{undefined.masks[lane]} << offset % 64;
    words[offset / 64] -= lost;
    defined_.missing += std::popcount(lost);
    std::fill_n(&origins_[offset / 4], (access.bytes + 3) / 4, undefined.origins[lane / lanesPerWarp] + 1);
  });
  definedIsRoots_ &= flipped == 0 && undefined.empty();
}

void SharedShadow::define(const exec::Access& event, uint64_t offset, uint32_t bytes) {
  const bool isKnown = isCaughtUp_ ? exec::hasAllBits(defined_.words.data(), offset, bytes)
                                   : exec::hasAllBits(tools_.cache[root_].defined->words.data(), offset, bytes);
  if (isKnown) return;
  if (!isCaughtUp_) catchUp(event);
  defined_.missing -= exec::setBits(defined_.words.data(), offset, bytes);
  node_ = PhaseCache::none;
  definedIsRoots_ = false;
}

std::optional<OriginId> SharedShadow::originAt(uint64_t offset) const {
  return origins_.empty() || origins_[offset / 4] == 0 ? std::nullopt
                                                       : std::optional<OriginId>(origins_[offset / 4] - 1);
}

}  // namespace wc::checks
