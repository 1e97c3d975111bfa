#include "emulator/exec/workgroup/early_exits.hpp"

#include <algorithm>

#include "emulator/exec/program/program.hpp"
#include "emulator/isa/effects.hpp"

namespace wc::exec {
namespace {

bool writesMemory(const isa::Operation& operation) {
  const isa::Effects effects = isa::effectsOf(operation);
  return effects.mayWrite(Space::global) || effects.mayWrite(Space::shared);
}

std::vector<bool> blocksReachedFrom(const BoundFunction& function, uint32_t first) {
  std::vector<bool> reached(function.blocks.size());
  for (std::vector<uint32_t> pending = {first}; !pending.empty();) {
    const uint32_t index = pending.back();
    pending.pop_back();
    if (index == isa::none || reached[index]) continue;
    reached[index] = true;
    pending.insert(pending.end(), {function.blocks[index].next, function.blocks[index].taken});
  }
  return reached;
}

/// Whether a thread at `block` can come to a store that the waiter too can come to once it goes on.
bool sharesWorkWith(const Strand& waiter, const BoundFunction& function, uint32_t block) {
  const Frame* frame = waiter.frame;
  uint32_t waitsIn = waiter.block;
  for (; frame != nullptr && frame->function != &function; frame = frame->caller) waitsIn = frame->callBlock;
  if (frame == nullptr) return false;
  const std::vector<bool> own = blocksReachedFrom(function, block);
  const std::vector<bool> waiters = blocksReachedFrom(function, function.blocks[waitsIn].next);
  // A thread that can still come to the wait may only be late. Lanes of one warp keep step, so they are not.
  if (own[waitsIn] && (block <= waitsIn || waiter.wait == Wait::barrier)) return false;
  for (size_t index = 0; index < own.size(); ++index) {
    const std::vector<isa::Operation>& body = function.blocks[index].decoded->body;
    if (own[index] && waiters[index] && std::any_of(body.begin(), body.end(), writesMemory)) return true;
  }
  return false;
}

void reportSkippedBarrier(Context& context, const Strand& waiter, const LaneMask& absent) {
  const auto& barrier = *waiter.code().decoded->exitAs<isa::Barrier>();
  if (!barrier.aligned || barrier.threads != isa::none) return;
  // Only a warning, since nvcc makes the same function of `if (surplus) { out[i] = 0; return; }` by merging two stores.
  context.report(FindingKind::barrierDivergence, Severity::warning, waiter.code().exitSite, waiter.lanes.first(),
                 cause::SkippedBarrier{absent.count()});
}

void reportSkippedCollective(const Context& context, const Strand& waiter, const LaneMask& absent) {
  // Numba's own reduction does this. A GPU does not wait for lanes that have exited, and no user can mend it.
  const Program& program = context.plan.program;
  if (program.lines[program.instructions[waiter.code().exitSite.blame].line].inToolkit) return;
  const Value& masks = waiter.frame->registers[waiter.code().decoded->exitAs<isa::Collective>()->memberMask];
  for (const uint32_t warp : SetBits(waiter.lanes.warps() & absent.warps())) {
    const uint32_t lane = warp * lanesPerWarp + *SetBits(waiter.lanes.warp(warp));
    const auto mask = static_cast<uint32_t>(masks.at(lane));
    if ((mask & absent.warp(warp)) == 0) continue;
    context.fault(FindingKind::barrierDivergence, waiter.code().exitSite, lane,
                  cause::SkippedCollective{mask, mask & absent.warp(warp)});
  }
}

}  // namespace

void EarlyExits::noteWait(const Strands& strands) {
  for (const Strand& strand : strands.parked()) {
    if (strand.wait != Wait::nothing) {
      for (Place& place : ahead_) place.lanes -= strand.lanes;
      continue;
    }
    const auto known = std::find_if(ahead_.begin(), ahead_.end(), [&](const Place& place) {
      return place.function == strand.frame->function && place.block == strand.block;
    });
    if (known != ahead_.end()) {
      known->lanes = strand.lanes;
    } else {
      ahead_.push_back({strand.frame->function, strand.block, strand.lanes});
    }
  }
}

void EarlyExits::noteExit(Context& context, const Strands& strands) {
  for (const Place& place : ahead_) {
    LaneMask absent = place.lanes;
    absent &= context.lanes;
    if (absent.empty()) continue;
    for (const Strand& waiter : strands.parked()) {
      if (!waiter.waitsInExit() || !sharesWorkWith(waiter, *place.function, place.block)) continue;
      if (waiter.wait == Wait::barrier) reportSkippedBarrier(context, waiter, absent);
      if (waiter.wait == Wait::collective) reportSkippedCollective(context, waiter, absent);
    }
  }
}

}  // namespace wc::exec
