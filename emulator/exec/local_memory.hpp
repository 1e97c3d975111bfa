// The stacks of a workgroup's threads. They are interleaved in units of 16 bytes, the widest access, so that all of
// them grow by appending and the lanes of one access lie close together.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "emulator/exec/lane_mask.hpp"

namespace wc::exec {

class LocalMemory {
 public:
  static constexpr uint32_t unitBytes = 16;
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
  void copy(const LaneMask& lanes, uint32_t from, uint32_t to, uint32_t bytes) {
    const uint32_t alignment = from | to | bytes;
    if (alignment % 8 == 0) return copyBy<8>(lanes, from, to, bytes);
    if (alignment % 4 == 0) return copyBy<4>(lanes, from, to, bytes);
    copyBy<1>(lanes, from, to, bytes);
  }

 private:
  template <uint32_t step>
  void copyBy(const LaneMask& lanes, uint32_t from, uint32_t to, uint32_t bytes) {
    for (uint32_t done = 0; done < bytes; done += step) {
      const std::byte* source = &at(0, from + done);
      std::byte* target = &at(0, to + done);
      lanes.forEach([=](size_t lane) { std::memcpy(target + lane * unitBytes, source + lane * unitBytes, step); });
    }
  }

  uint32_t lanes_;
  Bytes bytes_;
};

}  // namespace wc::exec
