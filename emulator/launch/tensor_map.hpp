// A CUtensorMap as the emulator lays it out. CUDA keeps a GPU's layout opaque, so only the size is the same.
//
// All zeros are a tiled map with nothing set, since kernels fill in such a one with tensormap.replace.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "emulator/launch/launch.hpp"

namespace wc::inline launch {

/// The enumerations are numbered as the driver's are. Dimension 0 is the one whose elements are neighbours.
struct TensorMap {
  static constexpr uint32_t mostDimensions = 5, alignment = 64;

  enum class Type : uint8_t { u8, u16, u32, s32, u64, s64, f16, f32, f64, bf16, f32Flushed, tf32, tf32Flushed };

  uint64_t address = 0;
  Type type = Type::u8;
  uint8_t lastDimension = 0;
  uint8_t spare = 0;  ///< CUTLASS and Triton clear a bit here, to mend what some drivers write.
  uint8_t interleave = 0;
  uint8_t swizzle = 0;  ///< 1 to 3 for 32 to 128 bytes.
  uint8_t fill = 0;     ///< 1 if what lies outside the tensor reads as NaN.
  uint8_t isIm2col = 0;
  uint8_t promotion = 0;
  std::array<uint64_t, mostDimensions - 1> strides{};  ///< In bytes, from dimension 1 on.
  std::array<uint64_t, mostDimensions> extents{};
  std::array<uint16_t, mostDimensions> box{};  ///< For im2col: channels and pixels.
  std::array<uint16_t, mostDimensions> steps{};
  std::array<int16_t, 3> lowerCorner{}, upperCorner{};  ///< For im2col, from dimension 1 on.
  uint64_t padding = 0;

  uint32_t rank() const { return lastDimension + 1U; }
  uint32_t elementBytes() const;
  uint32_t rowBytes() const { return box[0] * elementBytes(); }
  uint32_t swizzleBytes() const { return 16U << swizzle; }

  /// Why cuTensorMapEncodeTiled or cuTensorMapEncodeIm2col would refuse it on an H100, if they would.
  std::optional<std::string> brokenRule() const;
};
static_assert(sizeof(TensorMap) == 128);

/// The map through which a launch passes this argument, if any, given where its buffer lies.
std::optional<TensorMap> tensorMapOf(const Launch& launch, size_t argument, uint64_t address);

}  // namespace wc::inline launch
