// The stacks of a workgroup's threads. As on a GPU they are interleaved word by word, so that all of them grow by
// appending and one word of every thread forms a row.
#pragma once

#include <array>
#include <cstdint>

#include "emulator/exec/simd/lane_loops.hpp"

namespace wc::exec {

class LocalMemory {
 public:
  static constexpr uint32_t unitBytes = 4;
  /// Where each lane's copy of an address lies, counted from lane 0's.
  alignas(64) static constexpr std::array<uint32_t, maxLanes> laneOffsets = [] {
    std::array<uint32_t, maxLanes> offsets{};
    for (uint32_t lane = 0; lane < maxLanes; ++lane) offsets[lane] = lane * unitBytes;
    return offsets;
  }();

  explicit LocalMemory(uint32_t lanes) : lanes_(lanes) {}

  void clear() { bytes_.clear(); }
  void ensure(uint32_t bytesPerThread) {
    const size_t needed = size_t{(bytesPerThread + unitBytes - 1) / unitBytes} * unitBytes * lanes_;
    if (bytes_.size() < needed) bytes_.resize(needed);
  }

  std::byte* data() { return bytes_.data(); }
  static uint32_t offsetOf(uint32_t lane, uint32_t address, uint32_t lanes) {
    return (address / unitBytes * lanes + lane) * unitBytes + address % unitBytes;
  }
  uint32_t offsetOf(uint32_t lane, uint32_t address) const { return offsetOf(lane, address, lanes_); }
  std::byte& at(uint32_t lane, uint32_t address) { return bytes_[offsetOf(lane, address)]; }

  /// Within each lane's own stack.
  void copy(const MoveLoops& loops, const LaneMask& lanes, uint32_t from, uint32_t to, uint32_t bytes) {
    const auto rowAt = [&](uint32_t address) { return reinterpret_cast<uint32_t*>(&at(0, address)); };
    uint32_t done = 0;
    for (; (from | to) % unitBytes == 0 && bytes - done >= unitBytes; done += unitBytes)
      loops.narrow.merge(rowAt(to + done), rowAt(from + done), lanes);
    for (; done < bytes; ++done) lanes.forEach([&](uint32_t lane) { at(lane, to + done) = at(lane, from + done); });
  }

 private:
  uint32_t lanes_;
  Bytes bytes_;
};

}  // namespace wc::exec
