// What a wgmma computes (manual, 9.7.15.5). It sums as mma does: products in f32 in the order of k, and D last.
//
// Whatever its type, a factor is made of lines of 32 bytes along k: 64 rows of A, and N columns of B.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "emulator/isa/fragment.hpp"
#include "emulator/isa/operation.hpp"

namespace wc::isa {

struct WarpgroupForm {
  static constexpr uint32_t rowsPerWarp = 16, mostColumns = 256, lineBytes = 32;

  uint32_t columns : 16;
  uint32_t a : 4, b : 4, d : 4;  ///< Each an Element.
  uint32_t negates : 1, saturates : 1;
  uint32_t aIsTransposed : 1, bIsTransposed : 1;
};

using FactorLine = std::array<uint32_t, WarpgroupForm::lineBytes / 4>;

/// Appends where in shared memory the chunks of these lines lie, two for each. Both bounds are multiples of 8.
void findFactorChunks(uint64_t descriptor, bool isTransposed, uint32_t firstLine, uint32_t endLine,
                      std::vector<uint32_t>& chunks);
void loadFactorLines(const std::byte* shared, std::span<const uint32_t> chunks, bool isTransposed, FactorLine* lines);

/// What each warp adds to the bytes that a warpgroup reads from shared memory.
uint32_t sharedBytesPerWarp(const WarpgroupProduct& product);

/// Takes B once, and then multiplies each warp's rows of A by it.
class WarpgroupMultiplier {
 public:
  using MultiplyRows = void (*)(float* sums, const float* a, const float* b, size_t depth, size_t columns);

  /// `loop` stands in for the plain one, unless it is null.
  WarpgroupMultiplier(WarpgroupForm form, MultiplyRows loop);

  void setB(std::span<const FactorLine> columns);
  /// `sums` are the accumulators' rows, in which the warp starts at `firstLane`.
  void multiply(std::span<const FactorLine> a, std::span<uint32_t* const> sums, uint32_t firstLane, bool accumulates);

 private:
  WarpgroupForm form_;
  MultiplyRows loop_;
  uint32_t depth_;
  std::span<const FactorLine> bLines_;
  std::vector<float> a_, b_, products_;
};

}  // namespace wc::isa
