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
  uint32_t offsetOf(uint32_t lane, uint32_t address) const {
    return (address / unitBytes * lanes_ + lane) * unitBytes + address % unitBytes;
  }
  std::byte& at(uint32_t lane, uint32_t address) { return bytes_[offsetOf(lane, address)]; }

  /// Within each lane's own stack.
  void copy(const LaneMask& lanes, uint32_t from, uint32_t to, uint32_t bytes) {
    const bool byWords = (from | to | bytes) % 4 == 0;
    for (uint32_t done = 0; done < bytes; done += byWords ? 4 : 1) {
      const std::byte* source = &at(0, from + done);
      std::byte* target = &at(0, to + done);
      lanes.forEach([&](uint32_t lane) {
        if (byWords) {
          std::memcpy(target + lane * unitBytes, source + lane * unitBytes, 4);
        } else {
          target[lane * unitBytes] = source[lane * unitBytes];
        }
      });
    }
  }

 private:
  uint32_t lanes_;
  Bytes bytes_;
};

}  // namespace wc::exec
