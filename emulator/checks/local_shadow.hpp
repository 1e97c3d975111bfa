// Which bytes of a workgroup's local memory hold undefined values. No other thread can reach them, so there are no
// races.
#pragma once

#include <optional>
#include <vector>

#include "emulator/checks/lane_bytes.hpp"
#include "emulator/exec/observer.hpp"

namespace wc::checks {

class LocalShadow {
 public:
  explicit LocalShadow(uint32_t laneCount)
      : laneCount_(laneCount), rowLanes_((laneCount + lanesPerWarp - 1) / lanesPerWarp * lanesPerWarp) {}

  void clear() {
    undefined_.clear();
    suspects_.clear();
    suspectUnits_ = 0;
    origins_.clear();
  }
  void enter(const exec::FunctionEntry& entry);
  void findUndefined(const exec::Access& access, UndefinedBytes& read);
  void write(const exec::Access& access, const UndefinedBytes& undefined);
  void copy(const exec::LaneMask& lanes, uint32_t from, uint32_t to, uint32_t bytes);

  bool isUndefined(uint32_t lane, uint32_t address) { return (rowOf(address)[lane] >> address % unitBytes & 1) != 0; }
  /// Where the undefined value in this byte came from, if one was stored there.
  std::optional<OriginId> originAt(uint32_t address) const;

 private:
  /// No access straddles two of these.
  static constexpr uint32_t unitBytes = 16;

  /// The lanes' words for the unit that holds this byte.
  uint16_t* rowOf(uint32_t address);
  void mark(const exec::LaneMask& lanes, exec::FunctionEntry::Range range, bool isUndefined);
  void setSuspects(uint32_t unit, uint32_t bytes);

  uint32_t laneCount_, rowLanes_;
  std::vector<uint16_t> suspects_;  ///< For each unit, the bytes that may be undefined in some lane.
  uint32_t suspectUnits_ = 0;
  std::vector<uint16_t> undefined_;  ///< For each unit and lane, a bit for each byte.
  std::vector<OriginId> origins_;    ///< For each byte of any lane, counted from 1.
};

}  // namespace wc::checks
