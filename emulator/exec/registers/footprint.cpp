#include "emulator/exec/registers/footprint.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace wc::exec {
namespace {

constexpr size_t mostLines = 64;

/// Tries to explain a group's active lanes as `start + stride * i`, all within `span`, and fills in the others so.
bool fitGroup(std::span<uint32_t> offsets, uint32_t active, uint32_t stride, uint32_t span) {
  const uint32_t firstActive = active == 0 ? 0 : *SetBits(active);
  const int64_t start = int64_t{offsets[firstActive]} - stride * firstActive;
  if (start < 0 || start + stride * (lanesPerGroup - 1) > span) return false;
  for (const uint32_t lane : SetBits(active)) {
    if (offsets[lane] != start + stride * lane) return false;
  }
  for (uint32_t lane = 0; lane < lanesPerGroup; ++lane) offsets[lane] = static_cast<uint32_t>(start) + stride * lane;
  return true;
}

std::vector<uint32_t> windowsOf(const Footprint& footprint) {
  constexpr uint32_t wordBytes = 4, reach = (lanesPerGroup - 1) * wordBytes;
  if (footprint.bytes != wordBytes || footprint.span < reach) return {};
  std::vector<uint32_t> windows(footprint.groupOffsets.size());
  for (size_t group = 0; group < windows.size(); ++group) {
    const auto [least, most] = std::ranges::minmax(std::span(&footprint.offsets[group * lanesPerGroup], lanesPerGroup));
    if (most - least > reach) return {};
    windows[group] = std::min(least, footprint.span - reach);
  }
  return windows;
}

}  // namespace

Footprint::Footprint(uint64_t serial, const Pattern& shape, const LaneMask& mask, uint32_t accessBytes)
    : id(serial),
      pattern(&shape),
      lanes(mask),
      threads(mask.count()),
      warps(std::popcount(mask.warps())),
      bytes(accessBytes),
      lowest(shape.span),
      offsets(std::bit_width(mask.warps()) * lanesPerWarp),
      groupOffsets(offsets.size() / lanesPerGroup) {
  mask.forEach([&](uint32_t lane) { lowest = std::min(lowest, shape.offsets[lane]); });
  mask.forEach([&](uint32_t lane) {
    offsets[lane] = shape.offsets[lane] - lowest;
    span = std::max(span, offsets[lane]);
    offsetBits |= offsets[lane];
    if (lines.empty() || offsets[lane] - lines.back() >= lineBytes) lines.push_back(offsets[lane]);
  });
  constexpr uint32_t wayBytes = 4096;
  crowdsCache = lines.size() > mostLines && offsetBits % wayBytes < lineBytes;
  if (lines.size() > mostLines) lines = {};

  bool allBroadcast = true, allContiguous = true;
  for (const uint32_t warp : SetBits(mask.warps())) {
    for (uint32_t group = warp * groupsPerWarp; group < (warp + 1) * groupsPerWarp; ++group) {
      const std::span<uint32_t> groupLanes(&offsets[group * lanesPerGroup], lanesPerGroup);
      const uint32_t active = mask.group(group);
      const bool contiguous = fitGroup(groupLanes, active, bytes, span);
      const bool broadcast = !(contiguous && allContiguous) && fitGroup(groupLanes, active, 0, span);
      groupShapes[group] = broadcast    ? GroupShape::broadcast
                           : contiguous ? GroupShape::contiguous
                                        : GroupShape::scattered;
      groupOffsets[group] = groupLanes.front();
      allScattered &= groupShapes[group] == GroupShape::scattered;
      for (uint32_t lane = 0; inRunsOfFour && lane < lanesPerGroup; ++lane)
        inRunsOfFour = groupLanes[lane] == groupLanes[lane & 4] + lane % 4 * bytes;
      allBroadcast &= groupShapes[group] == GroupShape::broadcast;
      allContiguous &= groupShapes[group] == GroupShape::contiguous;
    }
  }
  if (allBroadcast) commonShape = GroupShape::broadcast;
  if (allContiguous) commonShape = GroupShape::contiguous;
  if (commonShape == GroupShape::scattered) windows = windowsOf(*this);
}

}  // namespace wc::exec
