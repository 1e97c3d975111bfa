#include "emulator/exec/workgroup/strands.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace wc::exec {
namespace {

/// Compares call stacks from the outermost frame. A strand before a call is lower than one inside it.
bool isLower(const Strand& first, const Strand& second) {
  struct Place {
    const Frame* frame;
    uint32_t block;
    const ptx::Function* callee;

    void goOut() { *this = {frame->caller, frame->callBlock, frame->function->decoded().syntax}; }
  };
  Place a{first.frame, first.block, nullptr}, b{second.frame, second.block, nullptr};
  while (a.frame != b.frame) (a.frame->depth >= b.frame->depth ? a : b).goOut();
  return a.block != b.block ? a.block < b.block : std::less<>()(a.callee, b.callee);
}

bool isReadyAt(const Strand& strand, Strands::Place place) {
  return strand.frame == place.frame && strand.block == place.block && strand.wait == Wait::nothing;
}

bool sleeps(const Strand& strand) { return strand.wait == Wait::change || strand.wait == Wait::turn; }

uint64_t splitMix(uint64_t& state) {
  uint64_t bits = state += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

}  // namespace

Strands::Place Strands::begin(Frame& frame, Context& context) {
  const Schedule& schedule = context.plan.options.schedule;
  parked_.clear();
  inLockstep_ = schedule.kind == Schedule::Kind::lockstep || schedule.kind == Schedule::Kind::stale;
  if (inLockstep_) {
    if (context.lanesSerial != Context::allLanesSerial) context.setLanes(context.allLanes);
    limit_ = isa::none;
    return {&frame, 0};
  }
  park(frame, 0, context.allLanes);
  currentWarp_ = 0;
  random_ = schedule.seed;
  random_ = splitMix(random_) ^ context.workgroup;
  return takeNext(context);
}

Strand& Strands::park(Frame& frame, uint32_t block, const LaneMask& lanes, Wait wait, uint64_t detail, Site pollSite) {
  for (Strand& other : parked_) {
    if (other.frame == &frame && other.block == block && other.wait == wait && other.detail == detail) {
      other.lanes |= lanes;
      other.lanesSerial = 0;
      return other;
    }
  }
  return parked_.emplace_back(frame, block, wait, detail, pollSite, lanes);
}

void Strands::parkAhead(Frame& frame, uint32_t block, const LaneMask& lanes, uint64_t serial) {
  const size_t others = parked_.size();
  Strand& strand = park(frame, block, lanes);
  limit_ = std::min(limit_, block);
  if (parked_.size() == others) return;  // Those that it joins hold the same.
  strand.lanesSerial = serial;
  hold(frame, frame.function->blocks[block].decoded->liveIn);
}

uint32_t Strands::warpsToRun(Schedule::Kind schedule) {
  if (inLockstep_) return ~uint32_t{0};
  uint32_t ready = 0;
  for (const Strand& strand : parked_) ready |= strand.wait == Wait::nothing ? strand.lanes.warps() : 0;
  if (ready == 0 || (ready & currentWarp_) != 0) return currentWarp_;
  if (schedule == Schedule::Kind::reverse) return currentWarp_ = std::bit_floor(ready);
  if (schedule == Schedule::Kind::random) {
    for (uint64_t skip = splitMix(random_) % std::popcount(ready); skip > 0; --skip) ready &= ready - 1;
  }
  return currentWarp_ = ready & -ready;
}

Strands::Place Strands::takeNext(Context& context) {
  releaseHeldRegisters();
  for (Strand& strand : parked_) {
    if (strand.wait == Wait::change && strand.detail != context.polling.changes) strand.wait = Wait::nothing;
  }
  const uint32_t warps = warpsToRun(context.plan.options.schedule.kind);
  const auto ready = [&](const Strand& strand) {
    return strand.wait == Wait::nothing && (strand.lanes.warps() & warps) != 0;
  };
  const Strand* lowest = nullptr;
  for (const Strand& strand : parked_) {
    if (ready(strand) && (lowest == nullptr || isLower(strand, *lowest))) lowest = &strand;
  }
  if (lowest == nullptr) return {};

  const Place next{lowest->frame, lowest->block};
  if (inLockstep_) {
    context.lanes = lowest->lanes;
    const uint64_t serial = lowest->lanesSerial;
    remove(*lowest);
    context.noteLanes(takeIn(context.lanes, next) ? 0 : serial);
  } else {
    context.setLanes(takeWarp(*SetBits(warps), next));
  }
  noteOthers(*next.frame, warps);
  return next;
}

bool Strands::rejoin(Context& context, Frame& frame, uint32_t block) {
  if (!inLockstep_ || block != limit_ || !takeIn(context.lanes, {&frame, block})) return false;
  context.noteLanes();
  releaseHeldRegisters();
  noteOthers(frame, ~uint32_t{0});
  return true;
}

/// Adds the strands that are ready at a place to `lanes`. False if there are none.
bool Strands::takeIn(LaneMask& lanes, Place place) {
  const size_t before = parked_.size();
  for (size_t index = before; index-- > 0;) {
    if (!isReadyAt(parked_[index], place)) continue;
    lanes |= parked_[index].lanes;
    remove(parked_[index]);
  }
  return parked_.size() != before;
}

LaneMask Strands::takeWarp(uint32_t warp, Place place) {
  LaneMask lanes;
  for (Strand& strand : parked_) {
    if (!isReadyAt(strand, place)) continue;
    lanes.setWarp(warp, lanes.warp(warp) | strand.lanes.warp(warp));
    strand.lanes.setWarp(warp, 0);
  }
  std::erase_if(parked_, [](const Strand& strand) { return strand.lanes.empty(); });
  return lanes;
}

void Strands::noteOthers(Frame& frame, uint32_t warps) {
  limit_ = isa::none;
  for (const Strand& other : parked_) {
    // Any store may wake it, and it may then be the lowest.
    if (other.wait == Wait::change) limit_ = 0;

    const Frame* outer = other.frame;
    uint32_t block = other.block;
    for (; outer->depth > frame.depth; outer = outer->caller) block = outer->callBlock;
    if (outer != &frame) continue;

    const bool inExit = other.frame != &frame || other.waitsInExit();
    const passes::BasicBlock& decoded = *frame.function->blocks[block].decoded;
    hold(frame, inExit ? decoded.liveAtExit : decoded.liveIn);
    if (other.wait == Wait::nothing && (other.lanes.warps() & warps) != 0) limit_ = std::min(limit_, block);
  }
}

void Strands::hold(Frame& frame, const std::vector<passes::Slot>& slots) {
  Value* registers = frame.registers.data();
  for (const passes::Slot slot : slots) registers[slot].held = true;
  Hold& hold = held_.emplace_back();
  hold.registers = registers;
  hold.slots = &slots;
}

void Strands::releaseHeldRegisters() {
  for (const auto [registers, slots] : held_) {
    for (const passes::Slot slot : *slots) registers[slot].held = false;
  }
  held_.clear();
}

void Strands::release(const LaneMask& lanes, Wait wait) {
  for (size_t index = 0, count = parked_.size(); index < count; ++index) {
    Strand& strand = parked_[index];
    if (strand.wait != wait) continue;
    LaneMask freed = strand.lanes;
    freed &= lanes;
    if (freed.empty()) continue;
    strand.lanes -= freed;
    strand.lanesSerial = 0;
    park(*strand.frame, strand.code().next, freed);
  }
  std::erase_if(parked_, [](const Strand& strand) { return strand.lanes.empty(); });
}

bool Strands::wakeAll() {
  const bool any = std::any_of(parked_.begin(), parked_.end(), sleeps);
  for (Strand& strand : parked_) {
    if (sleeps(strand)) strand.wait = Wait::nothing;
  }
  return any;
}

}  // namespace wc::exec
