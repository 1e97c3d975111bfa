#include "counts/access_sample.hpp"

#include <algorithm>
#include <bit>
#include <tuple>
#include <vector>

#include "emulator/exec/lane_mask.hpp"

namespace wc::counts {
namespace {

/// Higher is better: costly, then full, then aligned.
auto rankOf(uint32_t transfers, uint32_t lanes, uint32_t skew, uint32_t bytes, bool isLoad) {
  return std::tuple(transfers, std::popcount(lanes), ~lanes, ~skew, bytes, isLoad);
}

auto rankOf(const AccessSample& sample) {
  return rankOf(sample.transfers, sample.lanes, sample.skew, sample.bytes, sample.isLoad);
}

/// Rows of lanes that advance alike. The first and the last may be cut short by the warp's ends.
std::optional<LaneStride> runsOf(const std::vector<int64_t>& steps, int64_t step) {
  std::vector<uint32_t> breaks;
  for (uint32_t i = 0; i < steps.size(); ++i) {
    if (steps[i] != step) breaks.push_back(i);
  }
  const auto lanes = static_cast<uint32_t>(steps.size() + 1);
  if (breaks.empty()) return LaneStride{step, lanes};

  const uint32_t longerEnd = std::max(breaks.front() + 1, lanes - 1 - breaks.back());
  const uint32_t runLanes = breaks.size() > 1 ? breaks[1] - breaks[0] : longerEnd;
  if (runLanes < std::max(2U, longerEnd) || lanes < 4) return std::nullopt;
  for (size_t i = 1; i < breaks.size(); ++i) {
    if (breaks[i] - breaks[i - 1] != runLanes || steps[breaks[i]] != steps[breaks[0]]) return std::nullopt;
  }
  return LaneStride{step, runLanes, steps[breaks[0]] + step * (runLanes - 1)};
}

/// One stride through the whole warp, from which any lanes may be missing.
std::optional<LaneStride> strideThroughGaps(const AccessSample& sample) {
  const int64_t first = std::countr_zero(sample.lanes), last = std::bit_width(sample.lanes) - 1;
  const int64_t step = sample.distances[last] / (last - first);
  for (const uint32_t lane : exec::SetBits(sample.lanes)) {
    if (sample.distances[lane] != step * (lane - first)) return std::nullopt;
  }
  return LaneStride{step, static_cast<uint32_t>(std::popcount(sample.lanes))};
}

}  // namespace

void AccessSample::offer(const WarpAccess& access, uint32_t cost, std::string_view bufferName) {
  if (cost < transfers) return;
  const uint32_t first = access.offsets[std::countr_zero(access.lanes)];
  const auto offeredSkew = static_cast<uint8_t>((access.base + first) % sectorBytes);
  const auto distanceOf = [&](uint32_t lane) { return static_cast<int32_t>(access.offsets[lane] - first); };

  const auto rank = rankOf(cost, access.lanes, offeredSkew, access.bytes, access.isLoad);
  if (rank < rankOf(*this)) return;
  if (rank == rankOf(*this)) {
    // As the other overload judges, but without a copy: nearly every offer loses, and early.
    exec::SetBits lane(lanes);
    while (lane != exec::SetBits::end() && distanceOf(*lane) == distances[*lane]) ++lane;
    if (lane == exec::SetBits::end() ? bufferName >= buffer : distanceOf(*lane) < distances[*lane]) return;
  }
  *this = {cost, access.lanes, access.bytes, access.isLoad, offeredSkew, {}, std::string(bufferName)};
  for (const uint32_t lane : exec::SetBits(lanes)) distances[lane] = distanceOf(lane);
}

void AccessSample::offer(const AccessSample& other) {
  if (std::forward_as_tuple(rankOf(other), other.distances, buffer) >
      std::forward_as_tuple(rankOf(*this), distances, other.buffer)) {
    *this = other;
  }
}

std::array<uint32_t, lanesPerWarp> AccessSample::addresses() const {
  const int64_t lowest = int64_t{*std::min_element(distances.begin(), distances.end())} + skew;
  const int64_t origin = lowest & -int64_t{sectorBytes};
  std::array<uint32_t, lanesPerWarp> result{};
  for (const uint32_t lane : exec::SetBits(lanes))
    result[lane] = static_cast<uint32_t>(skew - origin + distances[lane]);
  return result;
}

std::optional<LaneStride> strideOf(const AccessSample& sample) {
  std::vector<int64_t> steps;
  steps.reserve(lanesPerWarp);
  int64_t previous = 0;
  for (const uint32_t lane : exec::SetBits(sample.lanes & (sample.lanes - 1))) {
    steps.push_back(sample.distances[lane] - previous);
    previous = sample.distances[lane];
  }
  if (steps.empty()) return LaneStride{0, 1};
  // The first step is a jump if the warp begins on a run's last lane.
  for (size_t i = 0; i < std::min<size_t>(2, steps.size()); ++i) {
    if (const auto stride = runsOf(steps, steps[i])) return stride;
  }
  return strideThroughGaps(sample);
}

}  // namespace wc::counts
