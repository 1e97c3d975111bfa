// An instruction as a party to a race, and the rules for when two unordered accesses to one byte are a fault.
// They follow the PTX memory model (manual, 8.7), in which a volatile access is a relaxed one at system scope.
#pragma once

#include <bit>
#include <cstdint>

#include "emulator/exec/observer.hpp"

namespace wc::checks {

enum class Strength : uint8_t {
  plain,
  /// Never a race with another strong access, by the model. But between two of its own kind it is how old code does
  /// without a barrier, which deserves a warning.
  isVolatile,
  workgroupScope,
  deviceScope,
};

struct Accessor {
  uint32_t instruction = 0;  ///< Whose line to report.
  exec::Access::Kind kind = exec::Access::Kind::load;
  Strength strength = Strength::plain;
  uint8_t bytes = 0;
  uint8_t elements : 7 = 1;
  bool comparesAndSwaps : 1 = false;

  /// A volatile store `afterFence` raises a flag on purpose.
  static Accessor of(const exec::Access& access, bool afterFence) {
    Strength strength = Strength::plain;
    if (access.order == isa::Order::isVolatile) {
      strength = afterFence && access.kind == exec::Access::Kind::store ? Strength::deviceScope : Strength::isVolatile;
    } else if (access.order != isa::Order::weak) {
      strength = access.scope == isa::Scope::workgroup ? Strength::workgroupScope : Strength::deviceScope;
    }
    return {access.site.blame, access.kind, strength, access.bytes, access.elements};
  }

  bool writes() const { return kind != exec::Access::Kind::load; }
  bool isStore() const { return kind == exec::Access::Kind::store; }
  bool writesStrongly() const { return writes() && strength != Strength::plain; }
  uint64_t bits() const { return std::bit_cast<uint64_t>(*this); }
  bool operator==(const Accessor&) const = default;
};

inline bool bothVolatile(Accessor a, Accessor b) {
  return a.strength == Strength::isVolatile && b.strength == Strength::isVolatile;
}

inline bool canRaceInWorkgroup(Accessor a, Accessor b) {
  return (a.writes() || b.writes()) &&
         (a.strength == Strength::plain || b.strength == Strength::plain || bothVolatile(a, b));
}

inline bool canRaceAcrossWorkgroups(Accessor a, Accessor b) {
  const auto reaches = [](Accessor one) {
    return one.strength == Strength::isVolatile || one.strength == Strength::deviceScope;
  };
  return (a.writes() || b.writes()) && !(reaches(a) && reaches(b));
}

/// What is wrong with an access. Only `race` is an error.
enum class Hazard : uint8_t {
  race,
  notAcquired,   ///< The order rests on a flag that was read with no fence after it.
  sameValue,     ///< Two stores of the same bytes.
  volatileOnly,  ///< Two volatile accesses.
  unwritten,
};

/// Mixes one more word into the hash by which a verdict is remembered.
constexpr uint64_t foldIn(uint64_t hash, uint64_t word) {
  const uint64_t mixed = (hash ^ word) * 0x9E3779B97F4A7C15;
  return (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 + (mixed >> 32) + 1;
}

inline uint64_t foldIn(uint64_t hash, const exec::LaneMask& lanes) {
  for (const uint32_t warp : exec::SetBits(lanes.warps())) hash = foldIn(hash, uint64_t{warp} << 32 | lanes.warp(warp));
  return hash;
}

}  // namespace wc::checks
