#include "emulator/checks/clock.hpp"

#include <algorithm>
#include <array>

namespace wc::checks {

struct Clock::Node {
  std::array<std::shared_ptr<const Node>, 2> halves;
  uint32_t time = 0;
  uint32_t latest = 0;  ///< The greatest time here or below.
  uint32_t height = 0;  ///< It stands for 2^height threads.
};

namespace {

using ClockNode = std::shared_ptr<const Clock::Node>;
using ClockHalves = std::array<ClockNode, 2>;

constexpr uint32_t warpBits = 5;

ClockNode makeClockNode(ClockHalves halves, uint32_t time, uint32_t height) {
  uint32_t latest = time;
  for (ClockNode& half : halves) {
    if (half && half->latest <= time) half = nullptr;
    if (half) latest = std::max(latest, half->latest);
  }
  return std::make_shared<const Clock::Node>(Clock::Node{std::move(halves), time, latest, height});
}

/// From a warp down, `lanes` counts from the node's first thread.
ClockNode raiseNode(const ClockNode& node, uint32_t height, const ThreadSet& threads, uint32_t lanes, uint32_t time) {
  const uint32_t ownTime = node ? node->time : 0;
  if (lanes == 0 || ownTime >= time) return node;
  ClockHalves halves = node ? node->halves : ClockHalves{};
  if (height > (threads.isWorkgroup ? laneBits : warpBits)) {
    ClockNode& half = halves[threads.first >> (height - 1) & 1];
    half = raiseNode(half, height - 1, threads, lanes, time);
  } else if (threads.isWorkgroup || lanes == (uint64_t{1} << (1U << height)) - 1) {
    return makeClockNode(std::move(halves), time, height);
  } else {
    const uint32_t lanesInHalf = 1U << (height - 1);
    halves[0] = raiseNode(halves[0], height - 1, threads, lanes & ((1U << lanesInHalf) - 1), time);
    halves[1] = raiseNode(halves[1], height - 1, threads, lanes >> lanesInHalf, time);
  }
  return node && halves == node->halves ? node : makeClockNode(std::move(halves), ownTime, height);
}

ClockNode joinNodes(const ClockNode& a, const ClockNode& b) {
  if (!b || a == b || (a && b->latest <= a->time)) return a;
  if (!a || a->latest <= b->time) return b;
  ClockHalves halves = {joinNodes(a->halves[0], b->halves[0]), joinNodes(a->halves[1], b->halves[1])};
  if (a->time >= b->time && halves == a->halves) return a;
  if (b->time >= a->time && halves == b->halves) return b;
  return makeClockNode(std::move(halves), std::max(a->time, b->time), a->height);
}

}  // namespace

uint32_t Clock::timeDownTo(uint32_t height, uint64_t thread) const {
  uint32_t time = 0;
  for (const Node* node = root_.get(); node != nullptr && node->latest > time;) {
    time = std::max(time, node->time);
    node = node->height == height ? nullptr : node->halves[thread >> (node->height - 1) & 1].get();
  }
  return time;
}

Clock Clock::raised(const ThreadSet& threads, uint32_t time) const {
  return Clock(raiseNode(root_, threads.numberBits, threads, threads.lanes, time));
}

Clock Clock::joined(const Clock& other) const { return Clock(joinNodes(root_, other.root_)); }

}  // namespace wc::checks
