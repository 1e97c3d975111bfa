// The loops over lanes that are compiled once for each CPU level. All of them work on whole warps: they may write
// rubbish to the inactive lanes of an active warp, unless they say otherwise.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/exec/options.hpp"
#include "emulator/exec/registers/footprint.hpp"

namespace wc::exec {

/// `result = meaning(a, b, c)` on rows. The result may be one of the sources.
using ComputeLoop = void (*)(void* result, const void* a, const void* b, const void* c, uint32_t warps);

/// Loads one 4-byte word for each lane.
using LoadLoop = void (*)(uint32_t* result, const std::byte* memory, const Footprint& footprint);

/// `result = a * b + addend` in f32, with both factors read from memory.
using ProductLoop = void (*)(uint32_t* result, const uint32_t* addend, const std::byte* memoryA, const Footprint& a,
                             const std::byte* memoryB, const Footprint& b);

/// Which offsets an access may have: at most `last`, and with none of the `misalignment` bits.
struct OffsetRule {
  uint32_t last = 0, misalignment = 0;
};

/// The loops that exist for both widths of row.
template <class Lane>
struct RowLoops {
  void (*expand)(Lane* row, Regular value, uint32_t warps);
  /// Copies exactly these lanes.
  void (*merge)(Lane* row, const Lane* from, const LaneMask& lanes);
  /// `offsets = addresses + displacement`, and 0 in inactive lanes. False if an active lane breaks the rule.
  bool (*toOffsets)(uint32_t* offsets, const Lane* addresses, Lane displacement, OffsetRule rule,
                    const LaneMask& lanes);
};

struct LaneLoops {
  /// Null for a meaning that is too rare to have a loop.
  ComputeLoop (*computeLoopFor)(isa::Scalar meaning);

  RowLoops<uint32_t> narrow;
  RowLoops<uint64_t> wide;

  LoadLoop (*loadLoopFor)(const Footprint& footprint);
  /// Null if either footprint is scattered.
  ProductLoop (*productLoopFor)(isa::Scalar multiplyAdd, const Footprint& a, const Footprint& b);
  /// Every offset of an active warp must be safe to load from.
  void (*gather)(uint32_t* result, const std::byte* memory, const uint32_t* offsets, const LaneMask& lanes);
  /// Stores the active lanes' words only. Where lanes collide, the highest wins.
  void (*store)(std::byte* memory, const uint32_t* values, const Footprint& footprint);
};

/// Throws InputError for a level that this CPU does not run.
const LaneLoops& laneLoopsFor(SimdLevel level);

}  // namespace wc::exec
