#include "emulator/isa/tensor_box.hpp"

#include <algorithm>

#include "emulator/isa/rounding.hpp"

namespace wc::isa {
namespace {

using TensorPoint = std::array<int64_t, TensorMap::mostDimensions>;

BoxRow boxRowAt(const TensorMap& map, const TensorPoint& point) {
  const int64_t first = std::max<int64_t>(point[0], 0), end = std::min(point[0] + map.box[0], int64_t(map.extents[0]));
  if (first >= end) return {};
  const uint32_t bytes = map.elementBytes();
  BoxRow row{map.address + first * bytes, uint32_t(first - point[0]) * bytes, uint32_t(end - first) * bytes};
  for (uint32_t axis = 1; axis < map.rank(); ++axis) {
    if (uint64_t(point[axis]) >= map.extents[axis]) return {};
    row.address += point[axis] * map.strides[axis - 1];
  }
  return row;
}

}  // namespace

uint32_t roundedToTf32(uint32_t bits) {
  return encodeFloat(std::bit_cast<float>(bits), tf32Format, Rounding::nearestEven) << 13;
}

TensorMap withSlicesAsRows(const TensorMap& map, std::span<int32_t> coordinates) {
  const uint32_t channels = map.rank() - 2, sliceBytes = chunkBytes * map.interleave;
  const int32_t group = coordinates[channels];
  TensorMap sliced = map;
  for (uint32_t axis = channels; axis > 0; --axis) {
    coordinates[axis] = coordinates[axis - 1];
    sliced.extents[axis] = map.extents[axis - 1];
    sliced.steps[axis] = map.steps[axis - 1];
    sliced.strides[axis - 1] = axis > 1 ? map.strides[axis - 2] : sliceBytes;
    if (map.isIm2col == 0) sliced.box[axis] = map.box[axis - 1];
  }
  sliced.box[0] = uint16_t(sliceBytes / map.elementBytes());
  sliced.extents[0] = sliced.box[0];
  sliced.address += group * map.strides[channels - 1];
  coordinates[0] = uint64_t(group) < map.extents[channels] ? 0 : sliced.box[0];
  return sliced;
}

uint64_t rowCountOf(const TensorMap& map) {
  if (map.isIm2col != 0) return map.box[1];
  uint64_t rows = 1;
  for (uint32_t axis = 1; axis < map.rank(); ++axis) rows *= (map.box[axis] + map.steps[axis] - 1) / map.steps[axis];
  return rows;
}

/// A point moves like an odometer: through the box of a tile, or for im2col through the corners' box of each image.
void findBoxRows(const TensorMap& map, std::span<const int32_t> coordinates, std::span<const int32_t> offsets,
                 std::vector<BoxRow>& rows) {
  TensorPoint point{}, first{}, end{};
  for (uint32_t axis = 0; axis < map.rank(); ++axis) {
    point[axis] = first[axis] = coordinates[axis];
    end[axis] = point[axis] + map.box[axis];
    if (map.isIm2col == 0 || axis == 0 || axis == map.lastDimension) continue;
    const int32_t offset = offsets.empty() ? 0 : offsets[axis - 1];
    point[axis] += offset;
    first[axis] = map.lowerCorner[axis - 1] + offset;
    end[axis] = int64_t(map.extents[axis]) + map.upperCorner[axis - 1] + offset;
  }
  rows.resize(rowCountOf(map));
  for (BoxRow& row : rows) {
    row = boxRowAt(map, point);
    for (uint32_t axis = 1; axis < map.rank(); ++axis) {
      point[axis] += map.steps[axis];
      if (point[axis] < end[axis] || axis == map.lastDimension) break;
      point[axis] = first[axis];
    }
  }
}

}  // namespace wc::isa
