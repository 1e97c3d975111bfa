// The loops over lanes that are compiled once for each CPU level. All of them work on whole warps: they may write
// rubbish to the inactive lanes of an active warp, unless they say otherwise.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>

#include "emulator/exec/options.hpp"
#include "emulator/exec/registers/footprint.hpp"
#include "emulator/isa/matrix_product.hpp"
#include "emulator/passes/dot_product.hpp"

namespace wc::exec {

/// `result = meaning(a, b, c, mode)` on rows. The result may be one of the sources.
using ComputeLoop = void (*)(void* result, const void* a, const void* b, const void* c, uint32_t warps, isa::Mode mode);

/// Which offsets an access may have: at most `last`, and with none of the `misalignment` bits.
struct OffsetRule {
  uint32_t last = 0, misalignment = 0;
};

/// The loops that exist for both widths of row.
template <class Lane>
struct RowLoops {
  /// `row = base + offsets`, if there are any.
  void (*expand)(Lane* row, Lane base, const uint32_t* offsets, uint32_t warps);
  /// Copies exactly these lanes.
  void (*merge)(Lane* row, const Lane* from, const LaneMask& lanes);
  /// `offsets = addresses + displacement`, and 0 in inactive lanes. False if an active lane breaks the rule.
  bool (*toOffsets)(uint32_t* offsets, const Lane* addresses, Lane displacement, OffsetRule rule,
                    const LaneMask& lanes);
  /// Take the elements of a vector out of the one word or two that hold it, and put them in.
  void (*extract)(uint32_t* elements, const Lane* vectors, uint32_t shift, uint32_t mask, uint32_t warps);
  void (*insert)(Lane* vectors, const uint32_t* elements, uint32_t shift, uint32_t mask, uint32_t warps);
};

struct IndexBounds {
  uint32_t highest = 0, bits = 0;
};

using LoadLoop = void (*)(void* row, const std::byte* memory, const Footprint& footprint);

/// The loops that exist for each size of element. To load, every offset of an active warp must be safe. A store takes
/// the active lanes only, and where they collide the highest wins.
struct ElementLoops {
  /// These two are for an access of one element.
  LoadLoop (*loadLoopFor)(const Footprint& footprint);
  void (*store)(std::byte* memory, const void* row, const Footprint& footprint);

  void (*gather)(void* row, const std::byte* memory, const uint32_t* offsets, const LaneMask& lanes);
  void (*scatter)(std::byte* memory, const void* row, const uint32_t* offsets, const LaneMask& lanes);
  /// For lanes that miss the cache.
  void (*scatterFar)(std::byte* memory, const void* row, const uint32_t* offsets, const LaneMask& lanes);
};

/// For vectors of 16 bytes, such as a float4, with a row for each element. They keep the rules of ElementLoops.
struct QuadLoops {
  void (*gather)(const std::array<void*, 4>& rows, const std::byte* memory, const uint32_t* offsets,
                 const LaneMask& lanes);
  void (*scatter)(std::byte* memory, const std::array<const void*, 4>& rows, const uint32_t* offsets,
                  const LaneMask& lanes);
};

struct MoveLoops {
  RowLoops<uint32_t> narrow;
  RowLoops<uint64_t> wide;
  /// From each lane's address in its own stack, `base + addresses[lane]`, to its place in the LocalMemory.
  void (*toStackOffsets)(uint32_t* offsets, const uint32_t* addresses, uint32_t base, uint32_t rowLanes,
                         uint32_t warps);
  /// `offsets = (indices & mask) * factor`, and 0 in inactive lanes. The bounds are those of the masked indices.
  IndexBounds (*scaleIndices)(uint32_t* offsets, const uint32_t* indices, uint32_t mask, uint32_t factor,
                              const LaneMask& lanes);
  std::array<ElementLoops, 4> bySize;
  QuadLoops ofFourWords, ofTwoDoubleWords;

  const ElementLoops& ofElement(uint32_t bytes) const { return bySize[std::countr_zero(bytes)]; }
};

/// Where the two factors of one term lie.
struct Factors {
  const std::byte *a, *b;
};

/// `result = addend + a * b + a * b ...`, rounded after each term. All first factors have one footprint, as have all
/// second.
using ProductLoop = void (*)(void* result, const void* addend, std::span<const Factors> terms, const Footprint& a,
                             const Footprint& b);

struct ProductLoops {
  /// Null if either footprint is scattered, and always at the portable level.
  ProductLoop (*productLoopFor)(passes::DotProduct::Kind kind, const Footprint& a, const Footprint& b);
};

/// In each warp, lane i takes the value of lane `from[i]`.
struct Permutation {
  explicit Permutation(const std::array<uint32_t, lanesPerWarp>& sources);

  std::array<uint32_t, lanesPerWarp> from;
  /// In the usual shuffles each group of lanes draws on two groups at most: those of its first lane and of its last.
  std::array<uint32_t, groupsPerWarp> first, last;
  bool drawsOnOne = true, drawsOnTwo = true;
};

/// For collectives in which all 32 lanes of each warp meet. Rows are the workgroup's, and a result may be a source.
struct WarpLoops {
  void (*permute)(uint32_t* result, const uint32_t* source, const Permutation& permutation, uint32_t warps);
  /// Null at the portable level.
  void (*multiplyTiles)(const isa::TiledProduct& product, const uint32_t* const* sources, uint32_t* const* results,
                        uint32_t warps);
  /// `sums = a b`, summed in the order of k, for a warp's 16 rows of a wgmma. All are row-major, and `columns` is a
  /// multiple of 8. Null at the portable level.
  void (*multiplyRows)(float* sums, const float* a, const float* b, size_t depth, size_t columns);
};

struct NumberedLoop {
  ComputeLoop loop = nullptr;
  isa::Scalar scalar = nullptr;  ///< The meaning itself, perhaps compiled for this level.
  uint32_t number = 0;
  ComputeLoop withUniformSecond = nullptr;  ///< Quicker where it exists, for a second source that is uniform.
};

struct LaneLoops : MoveLoops, ProductLoops, WarpLoops {
  SimdLevel level;
  std::unordered_map<isa::Scalar, NumberedLoop> computeLoops;

  /// The loop is null for a meaning that is too rare to have one.
  NumberedLoop computeLoopFor(isa::Scalar meaning) const;
};

/// Throws InputError for a level that this CPU does not run.
const LaneLoops& laneLoopsFor(SimdLevel level);

}  // namespace wc::exec
