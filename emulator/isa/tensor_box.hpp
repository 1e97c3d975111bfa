// Which bytes a tensor copy moves (manual, 5.5). In shared memory a box is its rows, one after the other, swizzled.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "emulator/launch/tensor_map.hpp"

namespace wc::isa {

/// Repeated to an element's width, this stands for what lies outside a tensor whose map asks for NaN.
inline constexpr uint16_t outsideTensorNan = 0x7ff7;

/// The unit that a swizzle moves, and that bulk copies are made of.
inline constexpr uint32_t chunkBytes = 16;

/// Exchanges the chunks of each line of 128 bytes within spans of 16 (that is, not at all) to 128 bytes. The pattern
/// starts at `firstLine`.
constexpr uint32_t swizzled(uint32_t offset, uint32_t spanBytes, uint32_t firstLine = 0) {
  return offset ^ ((offset / 128 - firstLine) * chunkBytes & (spanBytes - 1));
}

/// What a load through a map of tf32 makes of an f32.
uint32_t roundedToTf32(uint32_t bits);

/// The part of a box's row that lies inside the tensor.
struct BoxRow {
  uint64_t address = 0;
  uint32_t skippedBytes = 0;  ///< Before it in the row.
  uint32_t bytes = 0;
};

/// Replaces `rows`. The map must break no rule, and `offsets` are those of an im2col copy, if it has any.
void findBoxRows(const TensorMap& map, std::span<const int32_t> coordinates, std::span<const int32_t> offsets,
                 std::vector<BoxRow>& rows);

/// An interleaved tensor is made of slices of 16 or 32 bytes. Its first coordinate counts slices, and its last but one
/// picks the one group of channels that a copy moves. Returns the same box with slices for rows, and changes the
/// coordinates to match.
TensorMap withSlicesAsRows(const TensorMap& map, std::span<int32_t> coordinates);

/// From one row to the next in shared memory.
inline uint32_t rowPitchOf(const TensorMap& map) {
  return map.interleave != 0 ? map.rowBytes() : std::max(map.rowBytes(), map.swizzleBytes());
}

uint64_t rowCountOf(const TensorMap& map);

}  // namespace wc::isa
