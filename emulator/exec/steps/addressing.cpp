// An Addressing remembers its last access so that `repeats` can clear the next with four comparisons. That is sound
// only because of these invariants, which every function here keeps:
//
// 1. If `region_` is not null, then `regionStart_`, `storage_`, `eventBase_`, `image_`, `watchers_` and `event_.space`
//    describe it, and this instruction may touch it. Only `chooseRegion` sets them.
// 2. If `pattern_` is not null, so is `region_`. Then `footprint_` is that pattern under the lanes of `lanesSerial_`,
//    its offsets are aligned, and any `into` below `room_` leaves all of it inside the region.
// 3. `totals_` holds only accesses to `region_`. So `flush` comes before the region changes, and it clears `pattern_`.
// 4. Regions and footprints are borrowed. Whoever frees an allocation or empties the pattern store flushes first.
// 5. A fast path that cannot prove every lane in bounds and aligned returns false, having touched no memory and raised
//    no event. `locateLanes` then decides, so a fault names the same lane on every path.
// 6. Each access reaches the totals exactly once, folded or at once, and the watchers before memory is touched.
#include "emulator/exec/steps/addressing.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "emulator/exec/sampling.hpp"
#include "emulator/exec/steps/access_faults.hpp"
#include "emulator/exec/workgroup/cluster.hpp"

namespace wc::exec {
namespace {

/// Offsets are 31 bits wide, so a larger allocation is handled a slice at a time.
constexpr uint64_t sliceBytes = uint64_t{1} << 30;

/// About what a core keeps near at hand.
constexpr uint64_t cacheBytes = uint64_t{1} << 19;

void prefetch(const std::byte* memory) {
  __builtin_prefetch(memory, 0, 2);
  asm volatile("");  // Or g++ drops a loop that does nothing else.
}

void describeFootprint(Access& access, const Footprint& footprint) {
  access.offsets = footprint.offsets.data();
  access.lanes = &footprint.lanes;
  access.threads = footprint.threads;
  access.requests = footprint.warps;
  access.footprint = footprint.id;
  access.span = footprint.span;
}

Observer* samplerOf(const Context& context, isa::Space space, AccessKind kind) {
  const bool isLeftOut = space == isa::Space::param || (space == isa::Space::shared && kind != AccessKind::atomic);
  return isLeftOut ? nullptr : context.sampler;
}

}  // namespace

Addressing::Addressing(const isa::Address& address, const Access& kind, uint32_t alignment, isa::Width baseWidth,
                       bool hidden)
    : base_(address.base),
      addressBits_(address.space == isa::Space::global || address.space == isa::Space::generic ? maskOf(baseWidth)
                                                                                               : ~uint32_t{0}),
      misalignment_(alignment - 1),
      declaredSpace_(address.space),
      hidden_(hidden),
      offset_(address.offset),
      event_(kind) {
  event_.variable = address.dynamicArray;
}

std::span<const AccessPart> Addressing::locate(Context& context) {
  if (uint64_t into = 0; repeats(context, into)) {
    locateRepeat(context, into);
    return {&context.wholePart, 1};
  }
  const Regular& address = context.registers[base_].regular;
  bool located = false;
  if (!context.plan.options.referencePath) {
    const uint64_t first = addressIn(context, context.lanes.first());
    if (declaredSpace_ == isa::Space::local || !chooseRegion(context, first)) {
      located = locateLocal(context, first);
    } else {
      located = (address.pattern != nullptr && locatePattern(context, address)) ||
                (address.isUniform() || context.threadCount == 1 ? locateOneAddress(context, first)
                                                                 : locateDense(context, first));
    }
  }
  if (located) return {&context.wholePart, 1};
  locateLanes(context);
  return context.scratchParts;
}

bool Addressing::chooseRegion(Context& context, uint64_t address) {
  if (region_ != nullptr && address - regionStart_ < region_->bytes) return true;
  const Target target = context.plan.targetOf(declaredSpace_, address);
  const Region* region = context.plan.regionAt(target);
  if (region == nullptr || target.peer != isa::none || (event_.kind != Access::Kind::load && isReadOnly(target.space)))
    return false;

  flush(context);
  region_ = region;
  regionStart_ = address - (target.address - region->address);
  storage_ = region->storage;
  const bool shared = target.space == isa::Space::shared;
  eventBase_ = shared ? region->storage : region->address;
  image_ = !shared ? nullptr : event_.kind == Access::Kind::load ? &Context::sharedForLoads : &Context::sharedForStores;
  watchers_ = context.observers.watching(target.space);
  exceedsCache_ = region->bytes > cacheBytes;
  const auto ignores = [&](Observer* observer) { return observer->ignoresPlainLoads(*region); };
  if (watchers_ != nullptr && target.space == isa::Space::global && event_.kind == AccessKind::load &&
      event_.order == isa::Order::weak && std::all_of(watchers_->begin(), watchers_->end(), ignores)) {
    watchers_ = nullptr;
  }
  sampler_ = samplerOf(context, target.space, event_.kind);
  isWatched_ = watchers_ != nullptr || sampler_ != nullptr;
  isPlainSharedLoad_ =
      shared && event_.kind == AccessKind::load && event_.order == isa::Order::weak && event_.variable == isa::none;
  event_.context = &context;
  event_.space = target.space;
  event_.region = target.space == isa::Space::global ? region : nullptr;
  return true;
}

bool Addressing::locatePattern(Context& context, const Regular& address) {
  if (address.pattern != pattern_ || (context.lanesSerial != lanesSerial_ && !(footprint_->lanes == context.lanes))) {
    if (!budget_.maySearch()) return false;
    const Footprint* footprint = totals_.resume(*address.pattern, context.lanes);
    if (footprint != nullptr) {
      budget_.found();
    } else {
      footprint = context.patterns.footprint(*address.pattern, context.lanes, event_.bytes, budget_);
      if (footprint == nullptr || (footprint->offsetBits & misalignment_) != 0) return false;
      if (totals_.isFull()) reportRepeats(context);
      totals_.begin(*footprint);
    }
    pattern_ = address.pattern;
    footprint_ = footprint;
    intoRegion_ = offset_ + footprint->lowest - regionStart_;
    const uint64_t extent = uint64_t{footprint->span} + event_.bytes;
    room_ = extent <= region_->bytes ? region_->bytes - extent + 1 : 0;
    describeFootprint(event_, *footprint);
  }
  lanesSerial_ = context.lanesSerial;
  uint64_t into = 0;
  if (!repeats(context, into)) return false;
  locateRepeat(context, into);
  return true;
}

void Addressing::locateRepeat(Context& context, uint64_t into) {
  std::byte* memory = repeat(context, into);
  context.wholePart = {event_.space, memory, event_.offsets, event_.lanes, footprint_, true, footprint_->span == 0};
}

bool Addressing::locateOneAddress(Context& context, uint64_t address) {
  const uint64_t into = address - regionStart_;
  if (into + event_.bytes > region_->bytes || ((into + eventBase_) & misalignment_) != 0) return false;
  reportWhole(context, event_.space, eventBase_ + into, flatPattern.offsets.data());
  context.wholePart = {event_.space, hostOf(context) + into, flatPattern.offsets.data(), &context.lanes, nullptr, true,
                       true};
  return true;
}

/// Puts each address plus `displacement` into the scratch offsets. False unless all are aligned and at most `last`.
bool Addressing::findOffsets(Context& context, uint64_t displacement, uint64_t last) const {
  const OffsetRule rule = {static_cast<uint32_t>(std::min(last, 2 * sliceBytes - 1)),
                           static_cast<uint32_t>(misalignment_)};
  uint32_t* offsets = context.scratchOffsets.data();
  const Value& address = context.registers[base_];
  if (const Spread spread = address.spread(); spread.fitsAccess()) {
    // So near, a sum that is negative is also too large in 32 bits.
    const uint64_t shift = spread.base + displacement;
    if (address.width == isa::Width::bits32 || static_cast<int64_t>(shift) == static_cast<int32_t>(shift))
      return context.loops.narrow.toOffsets(offsets, spread.offsets, static_cast<uint32_t>(shift), rule, context.lanes);
  }
  const void* row = context.row(base_);
  if (address.width == isa::Width::bits64) {
    return context.loops.wide.toOffsets(offsets, static_cast<const uint64_t*>(row), displacement, rule, context.lanes);
  }
  return context.loops.narrow.toOffsets(offsets, static_cast<const uint32_t*>(row), static_cast<uint32_t>(displacement),
                                        rule, context.lanes);
}

bool Addressing::locateDense(Context& context, uint64_t firstAddress) {
  if (region_->bytes < event_.bytes || (eventBase_ & misalignment_) != 0) return false;
  const uint64_t last = region_->bytes - event_.bytes;
  if (const Spread spread = context.registers[base_].spread(); spread.fitsAccess()) {
    const uint64_t into = (spread.base + offset_ - regionStart_) & addressBits_;
    if (into <= last && spread.highest <= last - into && ((into | spread.offsetBits) & misalignment_) == 0) {
      locateOffsets(context, into, spread.offsets);
      return true;
    }
  }
  const uint64_t slice = std::min(firstAddress - regionStart_, last) / sliceBytes * sliceBytes;
  if (!findOffsets(context, offset_ - regionStart_ - slice, last - slice)) return false;
  locateOffsets(context, slice, context.scratchOffsets.data());
  return true;
}

void Addressing::locateOffsets(Context& context, uint64_t into, const uint32_t* offsets) {
  std::byte* memory = hostOf(context) + into;
  const uint32_t first = context.lanes.first();
  const bool missesCache = exceedsCache_ && offsets[context.lanes.last()] - offsets[first] > 16 * context.threadCount;
  if (missesCache) {
    // As many misses as a CPU can have under way pass while the access is counted.
    for (const uint32_t offset : std::span(offsets + first / lanesPerWarp * lanesPerWarp, lanesPerWarp))
      prefetch(memory + offset);
  }
  reportWhole(context, event_.space, eventBase_ + into, offsets);
  context.wholePart = {event_.space, memory, offsets, &context.lanes};
  context.wholePart.missesCache = missesCache;
}

bool Addressing::locateLocal(Context& context, uint64_t firstAddress) {
  const Target target = context.plan.targetOf(declaredSpace_, firstAddress);
  if (target.space != isa::Space::local) return false;
  const uint64_t begin = localArray_.bytes != 0 ? context.stackBegin + localArray_.offset : 0;
  const uint64_t end =
      localArray_.bytes != 0 ? std::min<uint64_t>(begin + localArray_.bytes, context.stackEnd) : context.stackEnd;

  // Spills, arguments and small arrays with constant indices are at one address in every thread's stack.
  if (context.registers[base_].regular.isUniform() || context.threadCount == 1) {
    if (target.address < begin || target.address + event_.bytes > end || (target.address & misalignment_) != 0)
      return false;
    reportWhole(context, isa::Space::local, target.address, flatPattern.offsets.data());
    std::byte* memory = &context.local->at(0, static_cast<uint32_t>(target.address));
    context.wholePart = {isa::Space::local, memory, LocalMemory::laneOffsets.data(), &context.lanes};
    context.wholePart.sideBySide = true;
    return true;
  }

  const uint64_t window = firstAddress - target.address;
  if (begin + event_.bytes > end || (begin & misalignment_) != 0 ||
      !findOffsets(context, offset_ - window - begin, end - begin - event_.bytes))
    return false;
  reportWhole(context, isa::Space::local, begin, context.scratchOffsets.data());
  uint32_t* interleaved = context.scratchLocalOffsets.data();
  context.loops.toStackOffsets(interleaved, context.scratchOffsets.data(), static_cast<uint32_t>(begin),
                               context.plan.rowLanes, context.lanes.warps());
  context.wholePart = {isa::Space::local, context.local->data(), interleaved, &context.lanes};
  return true;
}

void Addressing::checkLane(Context& context, uint32_t lane) {
  const uint64_t address = addressIn(context, lane);
  const Target target = context.plan.targetOf(declaredSpace_, address);
  if (target.space == isa::Space::local && localArray_.bytes != 0) {
    const int64_t into = static_cast<int32_t>(target.address - context.stackBegin - localArray_.offset);
    if (into < 0 || into + event_.bytes > localArray_.bytes)
      faultOutsideArray(context, event_, lane, into, localArray_);
  }
  // An atomic on a byte or a half is made on the word around it, which may reach past the end as it does on a GPU.
  const bool mayBeWidened =
      event_.bytes == 4 && event_.order > isa::Order::isVolatile && event_.kind != AccessKind::store;
  const Region* region = target.space == isa::Space::local ? nullptr
                         : target.peer != isa::none        ? context.plan.regionAt(target)
                         : chooseRegion(context, address)  ? region_
                                                           : nullptr;
  const bool inBounds = target.space == isa::Space::local
                            ? target.address + event_.bytes <= context.stackEnd
                            : region != nullptr && region->holds(target.address, mayBeWidened ? 1 : event_.bytes);
  if (!inBounds) faultOutOfBounds(context, event_, lane, target);
  if ((address & misalignment_) != 0) faultMisaligned(context, event_, lane, target, misalignment_ + 1);
}

void Addressing::locateLanes(Context& context) {
  // A part is a space, and in global memory a slice of an allocation. It counts its offsets from `origin`.
  struct Part {
    isa::Space space;
    const Region* region;
    uint64_t origin, storage;
    uint32_t peer = isa::none;
    bool operator==(const Part&) const = default;
  };
  std::vector<Part> parts;
  std::vector<LaneMask>& lanesOfPart = context.scratchMasks;
  lanesOfPart.clear();
  context.scratchParts.clear();

  context.lanes.forEach([&](uint32_t lane) {
    checkLane(context, lane);
    const Target target = context.plan.targetOf(declaredSpace_, addressIn(context, lane));
    Part part{target.space, nullptr, 0, 0};
    uint64_t offset = target.address;
    if (target.space == isa::Space::local) {
      part.storage = reinterpret_cast<uint64_t>(context.local->data());
      context.scratchLocalOffsets[lane] = context.local->offsetOf(lane, static_cast<uint32_t>(offset));
    } else if (target.peer != isa::none) {
      const Region& variable = *context.plan.regionAt(target);
      part.peer = peerOf(context, target.peer, event_.site, lane);
      part.storage = reinterpret_cast<uint64_t>(context.cluster->sharedOf(context, part.peer));
      offset += variable.storage - variable.address;
    } else if (target.space == isa::Space::shared) {
      part.storage = reinterpret_cast<uint64_t>(context.*image_);
      offset += region_->storage - region_->address;
    } else {
      const uint64_t slice = (target.address - region_->address) / sliceBytes * sliceBytes;
      part = {target.space, event_.region, region_->address + slice, region_->storage + slice};
      offset -= part.origin;
    }
    context.scratchOffsets[lane] = static_cast<uint32_t>(offset);
    const size_t index = std::find(parts.begin(), parts.end(), part) - parts.begin();
    if (index == parts.size()) {
      parts.push_back(part);
      lanesOfPart.emplace_back();
    }
    lanesOfPart[index].add(lane);
  });

  std::array<uint32_t, static_cast<size_t>(isa::Space::reg)> requestedWarps{};
  for (size_t index = 0; index < parts.size(); ++index) {
    const Part& part = parts[index];
    const LaneMask& lanes = lanesOfPart[index];
    uint32_t& requested = requestedWarps[static_cast<size_t>(part.space)];
    Access access = event_;
    access.space = part.space;
    access.region = part.region;
    access.peer = part.peer;
    access.base = part.origin;
    access.offsets = context.scratchOffsets.data();
    access.lanes = &lanes;
    access.threads = lanes.count();
    access.requests = std::popcount(lanes.warps() & ~requested);
    requested |= lanes.warps();
    reportOnce(context, access);
    const auto& offsets = part.space == isa::Space::local ? context.scratchLocalOffsets : context.scratchOffsets;
    context.scratchParts.push_back({part.space, reinterpret_cast<std::byte*>(part.storage), offsets.data(), &lanes,
                                    nullptr, false, false, part.peer});
  }
}

/// The next workgroup, or the next turn of a loop, most likely moves on as far as this one did. A CPU's own prefetcher
/// loses that stride among all the other steps.
[[gnu::noinline]] void Addressing::prefetchAt(uint64_t next) const {
  if (next >= room_) return;
  const auto* memory = reinterpret_cast<const std::byte*>(storage_ + next);
  for (const uint32_t line : footprint_->lines) prefetch(memory + line);
}

[[gnu::noinline]] void Addressing::announce(uint64_t into) {
  event_.base = eventBase_ + into;
  if (sampler_ != nullptr) {
    sampler_->accessed(event_);
    if ((sampledRequests_ += event_.requests) >= mostSampledRequests) {
      sampler_ = nullptr;
      isWatched_ = watchers_ != nullptr;
    }
  }
  if (watchers_ == nullptr) return;
  for (Observer* observer : *watchers_) observer->accessed(event_);
}

void Addressing::reportWhole(Context& context, isa::Space space, uint64_t base, const uint32_t* offsets) const {
  if (hidden_ && !context.tracing) return;
  Access access = event_;
  access.space = space;
  access.base = base;
  access.offsets = offsets;
  access.lanes = &context.lanes;
  access.threads = context.threadCount;
  access.requests = context.warpCount;
  reportOnce(context, access);
}

void Addressing::reportOnce(Context& context, Access& access) const {
  if ((hidden_ && !context.tracing) || access.space == isa::Space::param) return;
  access.context = &context;
  access.footprint = 0;
  if (access.space != isa::Space::global) access.region = nullptr;
  if (hidden_) return context.observers.values->accessed(access);
  for (Observer* observer : context.observers.totals) observer->accessedAlike(access, 1);
  if (Observer* sampler = samplerOf(context, access.space, access.kind)) sampler->accessed(access);
  if (const ObserverLists::Observers* watchers = context.observers.watching(access.space)) {
    for (Observer* observer : *watchers) observer->accessed(access);
  }
}

void Addressing::reportRepeats(const Context& context) {
  totals_.drain([&](const Footprint& footprint, uint32_t residue, uint64_t times) {
    if (event_.space == isa::Space::param) return;
    foldedRequests_ += times * footprint.warps;
    describeFootprint(event_, footprint);
    event_.base = eventBase_ + (residue - eventBase_) % FoldedAccesses::residues;
    for (Observer* observer : context.observers.totals) observer->accessedAlike(event_, times);
  });
}

void Addressing::reportUnsampled(const Context& context) {
  for (uint64_t left = foldedRequests_ - sampledRequests_; left != 0; left -= event_.requests) {
    event_.requests = static_cast<uint32_t>(std::min<uint64_t>(left, UINT32_MAX));
    context.observers.sampler->accessed(event_);
  }
}

void Addressing::flush(Context& context) {
  reportRepeats(context);
  if (sampledRequests_ >= mostSampledRequests) reportUnsampled(context);
  foldedRequests_ = sampledRequests_ = 0;
  region_ = nullptr;
  pattern_ = nullptr;
  lanesSerial_ = 0;
}

}  // namespace wc::exec
