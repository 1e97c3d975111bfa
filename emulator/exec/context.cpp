#include "emulator/exec/context.hpp"

#include <bit>
#include <utility>

namespace wc::exec {

Context::Context(const LaunchPlan& launch, ObserverLists lists, PatternStore& store)
    : plan(launch),
      loops(launch.loops),
      allLanes(LaneMask::firstLanes(launch.laneCount)),
      observers(std::move(lists)),
      patterns(store),
      scratch(32 * launch.rowLanes) {
  const size_t count = launch.rowLanes;
  const std::span wide(reinterpret_cast<uint64_t*>(scratch.data()), 3 * count);
  const std::span narrow(reinterpret_cast<uint32_t*>(&scratch[wide.size_bytes()]), 2 * count);
  scratchRow = wide.first(count);
  scratchVectors = wide.subspan(count);
  scratchOffsets = narrow.first(count);
  scratchLocalOffsets = narrow.subspan(count);
}

[[gnu::noinline]] void Context::expand(Value& value, uint32_t warps) const {
  const uint32_t missing = warps & ~value.warpsInRow;
  if (missing == 0) return;
  const Spread spread = value.spread();
  const uint32_t* offsets = value.regular.isUniform() ? nullptr : spread.offsets;
  value.warpsInRow |= missing;
  if (value.width == isa::Width::bits64)
    return loops.wide.expand(static_cast<uint64_t*>(value.row), spread.base, offsets, missing);
  auto* narrow = static_cast<uint32_t*>(value.row);
  if (value.width == isa::Width::bits32)
    return loops.narrow.expand(narrow, static_cast<uint32_t>(spread.base), offsets, missing);
  const uint32_t flip = value.regular.base != 0 ? wholeWarp : 0;
  for (const uint32_t warp : SetBits(missing)) narrow[warp] = value.regular.pattern->oddLanes[warp] ^ flip;
}

void Context::makeDense(Value& value) const {
  if ((allLanes.warps() & ~value.warpsInRow) != 0) expand(value, allLanes.warps());
  value.setDense();
}

void Context::merge(Value& value, const void* from, const LaneMask& only) const {
  makeDense(value);
  if (value.width == isa::Width::bits64) {
    return loops.wide.merge(static_cast<uint64_t*>(value.row), static_cast<const uint64_t*>(from), only);
  }
  auto* narrow = static_cast<uint32_t*>(value.row);
  const auto* narrowFrom = static_cast<const uint32_t*>(from);
  if (value.width == isa::Width::bits32) return loops.narrow.merge(narrow, narrowFrom, only);
  for (const uint32_t warp : SetBits(only.warps())) narrow[warp] ^= (narrow[warp] ^ narrowFrom[warp]) & only.warp(warp);
}

[[gnu::noinline]] void Context::merge(Value& value, Regular regular) {
  if (value.regular == regular) return;
  if (threadCount == 1) {
    makeDense(value);
    const uint32_t lane = lanes.first();
    return Value::writeRow(value.row, value.width, lane, regular.base + regular.pattern->offsets[lane]);
  }
  Value incoming{.regular = regular, .row = scratchRow.data(), .width = value.width};
  expand(incoming, lanes.warps());
  merge(value, incoming.row, lanes);
}

void Context::setLanes(const LaneMask& mask, uint64_t serial) {
  lanes = mask;
  noteLanes(serial);
}

void Context::noteLanes(uint64_t serial) {
  threadCount = lanes.count();
  warpCount = std::popcount(lanes.warps());
  lanesSerial = threadCount == plan.laneCount ? allLanesSerial : serial != 0 ? serial : ++lastSerial;
}

LaneMask Context::lanesLikeFirst(passes::Slot slot, const LaneMask& among) const {
  const Value& value = registers[slot];
  if (value.regular.isUniform()) return among;
  const uint64_t first = value.at(among.first());
  LaneMask alike;
  among.forEach([&](uint32_t lane) {
    if (value.at(lane) == first) alike.add(lane);
  });
  return alike;
}

void Context::notePoll(Site site, bool sameAddress) {
  if (std::exchange(polling.changesAtLastPoll, polling.changes) != polling.changes) {
    polling.sinceChange = 0;
    polling.idle = 0;
  } else if (sameAddress) {
    ++polling.idle;
  }
  polling.repeats += uint64_t{sameAddress};
  ++polling.sinceChange;
  ++polling.total;
  polling.site = site;
}

FindingSite Context::siteOf(Site site, uint32_t lane) const {
  return {plan.program.instructions[site.blame].source, plan.geometry.grid.point(workgroup),
          plan.geometry.block.point(lane)};
}

void Context::report(FindingKind kind, Severity severity, Site site, uint32_t lane, Cause cause, uint64_t count) {
  findings.add({kind, severity, std::move(cause), {siteOf(site, lane)}, count});
}

void Context::fault(FindingKind kind, Site site, uint32_t lane, Cause cause) const {
  throw Fault{{.kind = kind, .cause = std::move(cause), .sites = {siteOf(site, lane)}}};
}

}  // namespace wc::exec
