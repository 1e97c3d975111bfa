// The driver's calls that fill in a CUtensorMap.
#include <algorithm>
#include <cstring>
#include <limits>

#include <fmt/core.h>

#include "emulator/launch/tensor_map.hpp"
#include "frontends/cudart/driver/driver.hpp"

namespace wc::cudart {
namespace {

/// A value that is too large for its field stays too large for the rules.
template <class Field>
Field saturated(int64_t value) {
  return static_cast<Field>(
      std::clamp<int64_t>(value, std::numeric_limits<Field>::min(), std::numeric_limits<Field>::max()));
}

/// What both kinds of map are given.
struct TensorDescription {
  CUtensorMapDataType type;
  cuuint32_t rank;
  void* address;
  const cuuint64_t *extents, *strides;
  const cuuint32_t* steps;
  CUtensorMapInterleave interleave;
  CUtensorMapSwizzle swizzle;
  CUtensorMapL2promotion promotion;
  CUtensorMapFloatOOBfill fill;
};

/// The status cannot say which rule is broken, so a note does.
cudaError_t storeMap(CUtensorMap* target, const TensorMap& map) {
  if (const auto rule = map.brokenRule()) {
    fmt::print(stderr, "warpcount: note: {} is refused, since {}\n", nameOfCall("a tensor map"), *rule);
    return cudaErrorInvalidValue;
  }
  // The documented alignment is not demanded: g++ does not keep it for a map that a function returns.
  if (target == nullptr) return cudaErrorInvalidValue;
  std::memcpy(target, &map, sizeof map);
  return cudaSuccess;
}

cudaError_t encodeMap(CUtensorMap* target, const TensorDescription& tensor,
                      const std::function<void(TensorMap&)>& setBox) {
  if (tensor.extents == nullptr || tensor.steps == nullptr || (tensor.strides == nullptr && tensor.rank > 1))
    return cudaErrorInvalidValue;
  TensorMap map{.address = addressOf(tensor.address),
                .type = static_cast<TensorMap::Type>(saturated<uint8_t>(tensor.type)),
                .lastDimension = saturated<uint8_t>(tensor.rank - 1),
                .interleave = saturated<uint8_t>(tensor.interleave),
                .swizzle = saturated<uint8_t>(tensor.swizzle),
                .fill = saturated<uint8_t>(tensor.fill),
                .promotion = saturated<uint8_t>(tensor.promotion)};
  if (map.rank() <= TensorMap::mostDimensions) {
    std::copy_n(tensor.extents, tensor.rank, map.extents.begin());
    std::copy_n(tensor.strides, tensor.rank - 1, map.strides.begin());
    std::transform(tensor.steps, tensor.steps + tensor.rank, map.steps.begin(), saturated<uint16_t>);
    setBox(map);
  }
  return storeMap(target, map);
}

cudaError_t encodeTiles(CUtensorMap* target, const TensorDescription& tensor, const cuuint32_t* box) {
  if (box == nullptr) return cudaErrorInvalidValue;
  return encodeMap(target, tensor, [&](TensorMap& map) {
    std::transform(box, box + tensor.rank, map.box.begin(), saturated<uint16_t>);
  });
}

cudaError_t encodePixels(CUtensorMap* target, const TensorDescription& tensor, const int* lower, const int* upper,
                         cuuint32_t channels, cuuint32_t pixels) {
  if (lower == nullptr || upper == nullptr) return cudaErrorInvalidValue;
  return encodeMap(target, tensor, [&](TensorMap& map) {
    map.isIm2col = 1;
    map.box = {saturated<uint16_t>(channels), saturated<uint16_t>(pixels)};
    for (size_t axis = 0; axis + 2 < tensor.rank; ++axis) {
      map.lowerCorner[axis] = saturated<int16_t>(lower[axis]);
      map.upperCorner[axis] = saturated<int16_t>(upper[axis]);
    }
  });
}

cudaError_t replaceAddress(CUtensorMap* target, void* address) {
  if (target == nullptr) return cudaErrorInvalidValue;
  TensorMap map;
  std::memcpy(static_cast<void*>(&map), target, sizeof map);
  map.address = addressOf(address);
  return storeMap(target, map);
}

}  // namespace

// clang-format off
DRIVER_CALL(nothing, cuTensorMapEncodeTiled,
            (CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address, const cuuint64_t* extents,
             const cuuint64_t* strides, const cuuint32_t* box, const cuuint32_t* steps, CUtensorMapInterleave interleave,
             CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill),
            encodeTiles(map, {type, rank, address, extents, strides, steps, interleave, swizzle, promotion, fill}, box))
DRIVER_CALL(nothing, cuTensorMapEncodeIm2col,
            (CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address, const cuuint64_t* extents,
             const cuuint64_t* strides, const int* lower, const int* upper, cuuint32_t channels, cuuint32_t pixels,
             const cuuint32_t* steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
             CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill),
            encodePixels(map, {type, rank, address, extents, strides, steps, interleave, swizzle, promotion, fill},
                         lower, upper, channels, pixels))
DRIVER_CALL(nothing, cuTensorMapReplaceAddress, (CUtensorMap* map, void* address), replaceAddress(map, address))
// clang-format on

}  // namespace wc::cudart
