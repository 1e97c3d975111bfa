// Reads of local memory that the thread has not written. No other thread can reach it, so there is nothing to race.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/checks/reports.hpp"

namespace wc::checks {

class LocalCheck {
 public:
  explicit LocalCheck(const exec::LaunchView& launch)
      : launch_(launch), lanes_(static_cast<uint32_t>(launch.geometry.block.volume())) {}

  void clear() { written_.clear(); }
  void enter(const exec::FunctionEntry& entry);
  void check(const exec::Access& access, uint64_t workgroup, Reports& reports);

 private:
  /// No access straddles two of these.
  static constexpr uint32_t unitBytes = 16;

  /// The lanes' words for the unit that holds this byte.
  uint16_t* rowOf(uint32_t address);
  void mark(const exec::LaneMask& lanes, exec::FunctionEntry::Range range, bool written);

  const exec::LaunchView& launch_;
  uint32_t lanes_;
  std::vector<uint16_t> written_;  ///< For each unit and lane, a bit for each byte.
};

}  // namespace wc::checks
