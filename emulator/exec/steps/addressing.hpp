// Turns one instruction's addresses into host memory: checks bounds and alignment, and tells the observers.
// No access reaches memory any other way.
//
// From fastest to most general: the same footprint in the same region as last time; another pattern in one region;
// one address, or dense addresses, in one region or in the stacks; and lane by lane, which alone reports faults and is
// all that the reference path uses.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "emulator/exec/context.hpp"
#include "emulator/exec/steps/folded_accesses.hpp"

namespace wc::exec {

class Addressing {
 public:
  /// `kind` describes the access as far as the instruction does. One with `hidden` set is not counted.
  Addressing(const isa::Address& address, const Access& kind, uint32_t alignment, isa::Width baseWidth, bool hidden);

  /// In local memory it must stay inside this part of the frame.
  void confineTo(FunctionEntry::Range array) { localArray_ = array; }

  /// Whether the access is like the last one, and if so how far into the region it starts. Changes nothing.
  bool repeats(const Context& context, uint64_t& into) const {
    const Regular& address = context.registers[base_].regular;
    into = (address.base + intoRegion_) & addressBits_;
    return address.pattern == pattern_ && context.lanesSerial == lanesSerial_ && into < room_ &&
           ((into + eventBase_) & misalignment_) == 0;
  }

  /// Counts an access that `repeats`, and returns the memory that `footprint()` counts from.
  std::byte* repeat(Context& context, uint64_t into) {
    totals_.count(into + eventBase_);
    if (exceedsCache_) prefetchNext(into);
    if (isWatched(context)) [[unlikely]] {
      announce(into);
    }
    return hostOf(context) + into;
  }

  /// Counts accesses that were just like the last `repeat`. Only for an instruction that nobody watches.
  void countAgain(uint64_t times) { totals_.countAgain(times); }
  bool isWatched(const Context& context) const {
    return isWatched_ && !(isPlainSharedLoad_ && context.sharedLoadsAreSafe && !context.tracing);
  }

  passes::Slot base() const { return base_; }
  const Footprint* footprint() const { return footprint_; }

  /// Whether `repeatQuietly` will do for `repeat`. It calls nothing, so its caller needs no stack frame.
  bool isQuiet(uint64_t into) const { return !isWatched_ && !(exceedsCache_ && movesFar(into)); }
  std::byte* repeatQuietly(const Context& context, uint64_t into) {
    totals_.count(into + eventBase_);
    lastInto_ = into;
    return hostOf(context) + into;
  }

  /// Works for any access. The parts last until the next one. Throws Fault.
  std::span<const AccessPart> locate(Context& context);

  /// Reports the folded accesses and forgets the region, which may be gone by next time.
  void flush(Context& context);

  Site site() const { return event_.site; }

 private:
  std::byte* hostOf(const Context& context) const {
    return reinterpret_cast<std::byte*>(storage_ +
                                        (image_ != nullptr ? reinterpret_cast<uint64_t>(context.*image_) : 0));
  }

  uint64_t addressIn(const Context& context, uint32_t lane) const {
    return (context.registers[base_].at(lane) + offset_) & addressBits_;
  }

  bool movesFar(uint64_t into) const { return into - lastInto_ >= Footprint::lineBytes; }
  void prefetchNext(uint64_t into) {
    if (movesFar(into)) prefetchAt(into + (into - lastInto_));
    lastInto_ = into;
  }

  void locateRepeat(Context& context, uint64_t into);
  bool locatePattern(Context& context, const Regular& address);
  bool locateOneAddress(Context& context, uint64_t address);
  bool locateDense(Context& context, uint64_t firstAddress);
  void locateOffsets(Context& context, uint64_t into, const uint32_t* offsets);
  bool locateLocal(Context& context, uint64_t firstAddress);
  void locateLanes(Context& context);

  /// Makes the region around this address the current one. False if there is none that the access may touch.
  bool chooseRegion(Context& context, uint64_t address);
  void checkLane(Context& context, uint32_t lane);
  bool findOffsets(Context& context, uint64_t displacement, uint64_t last) const;
  void prefetchAt(uint64_t next) const;
  void announce(uint64_t into);
  void reportUnsampled(const Context& context);
  void reportRepeats(const Context& context);
  void reportOnce(Context& context, Access& access) const;
  /// For an access by all the active lanes.
  void reportWhole(Context& context, isa::Space space, uint64_t base, const uint32_t* offsets) const;

  // What `repeats` reads comes first.
  passes::Slot base_;
  const Pattern* pattern_ = nullptr;
  uint64_t lanesSerial_ = 0;
  uint64_t intoRegion_ =
      0;  ///< Takes the register's base to the lowest active address, counted from the region's start.
  uint64_t addressBits_;
  uint64_t room_ = 0;       ///< How many values of that leave the whole footprint inside the region.
  uint64_t eventBase_ = 0;  ///< The region's start as observers count.
  uint64_t misalignment_;
  uint64_t storage_ = 0;
  std::byte* Context::*image_ = nullptr;  ///< The shared image that `storage_` counts from, if any.
  const ObserverLists::Observers* watchers_ = nullptr;
  const Footprint* footprint_ = nullptr;
  bool isWatched_ = false;  ///< By those, or by the sampler.
  bool isPlainSharedLoad_ = false;
  bool exceedsCache_ = false;
  uint64_t lastInto_ = 0;
  FoldedAccesses totals_;

  isa::Space declaredSpace_;
  bool hidden_;
  FunctionEntry::Range localArray_;
  int64_t offset_;
  const Region* region_ = nullptr;
  uint64_t regionStart_ = 0;  ///< As this instruction's addresses count, so with a window if it is generic.
  Observer* sampler_ = nullptr;
  /// Since the last flush: the requests that repeated, and those of them that the sampler has heard of.
  uint64_t foldedRequests_ = 0, sampledRequests_ = 0;
  TokenBucket budget_;
  Access event_;
};

/// Tells the context of a read through which a thread may be waiting for another.
class Poll {
 public:
  void note(Context& context, Site site, const AccessPart& part) {
    const std::byte* address = part.memory + part.offsets[part.lanes->first()];
    context.polling.address = address;
    context.notePoll(site, std::exchange(lastAddress_, address) == address);
  }

 private:
  const std::byte* lastAddress_ = nullptr;
};

/// Calls `visit` with a zero of the unsigned type that has this many bytes.
template <class Visit>
void withElementType(uint32_t bytes, Visit&& visit) {
  switch (bytes) {
    case 1: return visit(uint8_t{});
    case 2: return visit(uint16_t{});
    case 4: return visit(uint32_t{});
    default: return visit(uint64_t{});
  }
}

}  // namespace wc::exec
