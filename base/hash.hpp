// A quick hash for tables that live in memory. Its values are never stored.
#pragma once

#include <cstdint>

namespace wc::inline base {

/// Mixes one more word into a hash.
constexpr uint64_t mixHash(uint64_t hash, uint64_t word) {
  const uint64_t mixed = (hash * 0xD6E8FEB86659FD93 ^ word) * 0x9E3779B97F4A7C15;
  return (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 + (mixed >> 32) + 1;
}

}  // namespace wc::inline base
