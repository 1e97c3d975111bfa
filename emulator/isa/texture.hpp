// Textures and surfaces as kernels see them: a handle that stands for texels in global memory and a way to read them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace wc::isa {

struct Texture {
  enum class Format : uint8_t { signedInteger, unsignedInteger, floating };
  /// The numbers are CUDA's.
  enum class Edge : uint8_t { wrap, clamp, mirror, border };

  uint64_t address = 0;                ///< Of the first texel, for kernels,
  const std::byte* storage = nullptr;  ///< and for us.
  /// In texels. Layers and the faces of cubes lie along the third axis.
  std::array<uint32_t, 3> extent = {1, 1, 1};
  uint64_t pitch = 0;
  Format format = Format::floating;
  uint8_t channels = 1, channelBytes = 4;

  std::array<Edge, 3> edges = {Edge::clamp, Edge::clamp, Edge::clamp};
  std::array<float, 4> border{};
  bool filters = false, normalizedCoordinates = false, normalizedValues = false;

  uint32_t texelBytes() const { return channels * channelBytes; }
};

/// The handles are the process's, and may be used from any thread. 0 if there are too many.
uint64_t addTexture(const Texture& texture);
void removeTexture(uint64_t handle);

/// A texture without an address, for a handle that stands for none.
const Texture& textureBehind(uint64_t handle);

/// Where a fetch falls.
struct TexturePoint {
  std::array<float, 3> at{};
  uint32_t axes = 1;
  uint32_t slice = 0;  ///< A layer or a face, where there are fewer than three axes.
  bool clampsToEdge = false;

  /// The point of a cube's face that a direction leads to.
  static TexturePoint onCube(std::array<float, 3> direction, uint32_t layer, const Texture& texture);
};

// Each gives one of an instruction's four results, since most kernels use only some.
uint32_t fetch(const Texture& texture, std::array<int32_t, 3> place, uint32_t channel);
uint32_t sample(const Texture& texture, const TexturePoint& point, uint32_t channel);
/// The results are one channel of the four texels that filtering would blend.
uint32_t gather(const Texture& texture, const TexturePoint& point, uint32_t channel, uint32_t result);

std::array<int32_t, 3> nearestPlace(const Texture& texture, const TexturePoint& point);
/// From the first texel to the one that is nearest to this place.
uint64_t offsetNear(const Texture& texture, std::array<int32_t, 3> place);

}  // namespace wc::isa
