#include "emulator/launch/tensor_map.hpp"

#include <fmt/format.h>

namespace wc::inline launch {
namespace {

using BrokenRule = std::optional<std::string>;

BrokenRule ruleOfChoices(const TensorMap& map) {
  const uint32_t fewest = map.isIm2col != 0 || map.interleave != 0 ? 3 : 1;
  if (map.type > TensorMap::Type::tf32Flushed) return "the data type is not one that compute capability 9.0 has";
  if (map.rank() < fewest || map.rank() > TensorMap::mostDimensions) {
    return fmt::format("the rank must be from {} to {}", fewest, TensorMap::mostDimensions);
  }
  if (map.interleave > 2) return "there is no such interleave";
  if (map.swizzle > 3) return "the swizzle is not one that compute capability 9.0 has";
  if (map.promotion > 3) return "there is no such L2 promotion";
  if (map.fill > 1) return "there is no such fill";
  if (map.fill != 0 && map.type < TensorMap::Type::f16) return "only a floating-point type can be filled with NaN";
  return std::nullopt;
}

BrokenRule ruleOfTensor(const TensorMap& map) {
  const uint32_t alignment = map.interleave == 2 ? 32 : 16;
  if (map.address % alignment != 0) return fmt::format("the tensor's address must be a multiple of {}", alignment);
  for (uint32_t index = 0; index < map.rank(); ++index) {
    if (map.extents[index] == 0 || map.extents[index] > uint64_t{1} << 32) {
      return fmt::format("dimension {} has {} elements, but it must have from 1 to 2^32", index, map.extents[index]);
    }
    if (map.steps[index] == 0 || map.steps[index] > 8) {
      return fmt::format("the element stride of dimension {} must be from 1 to 8", index);
    }
    if (index > 0 && (map.strides[index - 1] % alignment != 0 || map.strides[index - 1] >> 40 != 0)) {
      return fmt::format("the stride of dimension {} is {} bytes, but it must be a multiple of {} below 2^40", index,
                         map.strides[index - 1], alignment);
    }
  }
  return std::nullopt;
}

BrokenRule ruleOfPixels(const TensorMap& map) {
  if (map.box[1] == 0 || map.box[1] > 1024) return "a column must have from 1 to 1024 pixels";
  const int32_t bound = 1 << (16 / (map.rank() - 2) - 1);
  for (uint32_t index = 0; index + 2 < map.rank(); ++index) {
    const int32_t lower = map.lowerCorner[index], upper = map.upperCorner[index];
    if (std::min(lower, upper) < -bound || std::max(lower, upper) >= bound) {
      return fmt::format("at this rank a corner must be from {} to {}", -bound, bound - 1);
    }
    if (static_cast<int64_t>(map.extents[index + 1]) + upper <= lower) return "the corners leave the box empty";
  }
  return std::nullopt;
}

BrokenRule ruleOfBox(const TensorMap& map) {
  for (uint32_t index = 0; index < (map.isIm2col != 0 ? 1 : map.rank()); ++index) {
    if (map.box[index] == 0 || map.box[index] > 256) {
      return fmt::format("the box must have from 1 to 256 elements along dimension {}", index);
    }
  }
  if (map.rowBytes() % 16 != 0) {
    return fmt::format("a row of the box has {} bytes, but it must have a multiple of 16", map.rowBytes());
  }
  if (map.interleave == 0 && map.swizzle != 0 && map.rowBytes() > map.swizzleBytes()) {
    return fmt::format("a row of the box has {} bytes, but the swizzle spans only {}", map.rowBytes(),
                       map.swizzleBytes());
  }
  if (map.isIm2col != 0) return ruleOfPixels(map);
  constexpr uint64_t mostBytes = 233472;  // All the shared memory of a multiprocessor.
  uint64_t bytes = map.rowBytes();
  for (uint32_t index = 1; index < map.rank(); ++index) bytes *= map.box[index] / map.steps[index];
  if (bytes > mostBytes) return fmt::format("the box has {} bytes, but it may have {}", bytes, mostBytes);
  return std::nullopt;
}

}  // namespace

uint32_t TensorMap::elementBytes() const {
  constexpr std::array<uint8_t, 13> bytes = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
  return bytes.at(static_cast<size_t>(type));
}

std::optional<std::string> TensorMap::brokenRule() const {
  for (const auto rule : {ruleOfChoices, ruleOfTensor, ruleOfBox}) {
    if (BrokenRule broken = rule(*this)) return broken;
  }
  return std::nullopt;
}

std::optional<TensorMap> tensorMapOf(const Launch& launch, size_t argument, uint64_t address) {
  for (const TensorArgument& mapped : launch.tensorMaps) {
    if (mapped.argument != argument) continue;
    TensorMap map;
    std::memcpy(static_cast<void*>(&map), mapped.map.bytes.data(), sizeof map);
    map.address += address;
    return map;
  }
  return std::nullopt;
}

}  // namespace wc::inline launch
