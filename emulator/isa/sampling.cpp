// Reads and filters texels as a GPU does (programming guide, "Texture Fetching"): positions between texels have eight
// bits, and so has each texel's weight.
#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>

#include "emulator/isa/half.hpp"
#include "emulator/isa/texture.hpp"

namespace wc::isa {
namespace {

/// Kernels read it with no lock, so its entries never move.
struct TextureTable {
  static constexpr size_t pageEntries = 1024;

  std::array<std::unique_ptr<std::array<Texture, pageEntries>>, 1024> pages;
  std::atomic<uint64_t> lastHandle = 0;
  std::deque<uint64_t> vacant;
  std::mutex mutex;

  Texture& operator[](uint64_t handle) { return (*pages[handle / pageEntries])[handle % pageEntries]; }
};

TextureTable textureTable;

constexpr int32_t weightOfWhole = 256, onBorder = -1;

uint32_t channelValue(const Texture& texture, const std::byte* bytes) {
  uint32_t bits = 0;
  // A copy of a known size is a plain load.
  if (texture.channelBytes == sizeof bits) {
    std::memcpy(&bits, bytes, sizeof bits);
    return bits;
  }
  for (uint32_t at = 0; at < texture.channelBytes; ++at) bits |= std::to_integer<uint32_t>(bytes[at]) << 8 * at;
  const int spare = 32 - 8 * texture.channelBytes;
  if (texture.format == Texture::Format::floating)
    return std::bit_cast<uint32_t>(fromHalf(static_cast<uint16_t>(bits)));
  const bool hasSign = texture.format == Texture::Format::signedInteger;
  const int64_t value = hasSign ? static_cast<int32_t>(bits << spare) >> spare : int64_t{bits};
  if (!texture.normalizedValues) return static_cast<uint32_t>(value);
  const auto largest = static_cast<float>(UINT32_MAX >> (spare + int{hasSign}));
  return std::bit_cast<uint32_t>(std::max(-1.0F, static_cast<float>(value) / largest));
}

int32_t intoTexture(const Texture& texture, const TexturePoint& point, uint32_t axis, int64_t index) {
  using Edge = Texture::Edge;
  const int64_t extent = texture.extent[axis];
  if (index >= 0 && index < extent) return static_cast<int32_t>(index);
  Edge edge = point.clampsToEdge ? Edge::clamp : texture.edges[axis];
  if (!texture.normalizedCoordinates && edge != Edge::border) edge = Edge::clamp;
  const int64_t inTwo = (index % (2 * extent) + 2 * extent) % (2 * extent);
  switch (edge) {
    case Edge::wrap: return static_cast<int32_t>(inTwo % extent);
    case Edge::mirror: return static_cast<int32_t>(std::min(inTwo, 2 * extent - 1 - inTwo));
    case Edge::border: return onBorder;
    default: return static_cast<int32_t>(std::clamp<int64_t>(index, 0, extent - 1));
  }
}

/// In texels.
double positionOn(const Texture& texture, const TexturePoint& point, uint32_t axis) {
  const double position = double{point.at[axis]} * (texture.normalizedCoordinates ? texture.extent[axis] : 1);
  return std::isnan(position) ? 0 : std::clamp(position, -0x1p40, 0x1p40);
}

uint32_t fetchOrBorder(const Texture& texture, std::array<int32_t, 3> place, uint32_t channel) {
  return std::ranges::count(place, onBorder) != 0 ? std::bit_cast<uint32_t>(texture.border[channel])
                                                  : fetch(texture, place, channel);
}

int32_t sliceOf(const Texture& texture, const TexturePoint& point) {
  return static_cast<int32_t>(std::min(point.slice, texture.extent[2] - 1));
}

struct Corner {
  std::array<int32_t, 3> place;
  int32_t weight;
};

/// Bit i of a corner's number says that it is the upper one on axis i. Only the first 2^axes have a meaning.
std::array<Corner, 8> cornersAround(const Texture& texture, const TexturePoint& point) {
  std::array<Corner, 8> corners{{{{0, 0, sliceOf(texture, point)}, weightOfWhole}}};
  // An H200 shares the weight out along z, then x, then y, and rounds each time. Ties go up, except along y at the
  // lower x.
  uint32_t done = 0;
  for (const uint32_t axis : {2, 0, 1}) {
    if (axis >= point.axes) continue;
    const auto fixed = static_cast<int64_t>(std::floor((positionOn(texture, point, axis) - 0.5) * weightOfWhole + 0.5));
    const auto share = static_cast<int32_t>(fixed & (weightOfWhole - 1));
    const int32_t below = intoTexture(texture, point, axis, fixed >> 8),
                  above = intoTexture(texture, point, axis, (fixed >> 8) + 1);
    for (uint32_t index = 0; index <= done; ++index) {
      if ((index & ~done) != 0) continue;
      Corner &lower = corners[index], &upper = corners[index | 1U << axis] = lower;
      lower.place[axis] = below;
      upper.place[axis] = above;
      upper.weight = (lower.weight * share + weightOfWhole / 2 - (axis == 1 && index % 2 == 0 ? 1 : 0)) / weightOfWhole;
      lower.weight -= upper.weight;
    }
    done |= 1U << axis;
  }
  return corners;
}

}  // namespace

uint64_t addTexture(const Texture& texture) {
  TextureTable& table = textureTable;
  const std::lock_guard lock(table.mutex);
  uint64_t handle = table.lastHandle + 1;
  // A handle rests for a while, so that a stale one is caught.
  if (table.vacant.size() > TextureTable::pageEntries) {
    handle = table.vacant.front();
    table.vacant.pop_front();
  } else if (handle == table.pages.size() * TextureTable::pageEntries) {
    return 0;
  }
  auto& page = table.pages[handle / TextureTable::pageEntries];
  if (!page) page = std::make_unique<std::array<Texture, TextureTable::pageEntries>>();
  table[handle] = texture;
  table.lastHandle = std::max(table.lastHandle.load(), handle);
  return handle;
}

void removeTexture(uint64_t handle) {
  const std::lock_guard lock(textureTable.mutex);
  textureTable[handle] = {};
  textureTable.vacant.push_back(handle);
}

const Texture& textureBehind(uint64_t handle) {
  static constexpr Texture nothing;
  return handle != 0 && handle <= textureTable.lastHandle ? textureTable[handle] : nothing;
}

TexturePoint TexturePoint::onCube(std::array<float, 3> direction, uint32_t layer, const Texture& texture) {
  const auto [x, y, z] = direction;
  const uint32_t axis = std::abs(z) >= std::max(std::abs(x), std::abs(y)) ? 2 : std::abs(y) >= std::abs(x) ? 1 : 0;
  const uint32_t face = 2 * axis + (direction[axis] < 0 ? 1 : 0);
  const std::array<float, 6> across = {-z, z, x, x, x, -x}, down = {-y, -y, z, -z, -y, -y};
  const float scale = texture.normalizedCoordinates ? 0.5F : 0.5F * static_cast<float>(texture.extent[0]);
  const auto onFace = [&](float part) { return (part / std::abs(direction[axis]) + 1) * scale; };
  return {{onFace(across[face]), onFace(down[face])}, 2, 6 * layer + face, true};
}

uint64_t offsetNear(const Texture& texture, std::array<int32_t, 3> place) {
  const auto within = [&](size_t axis) {
    return std::min<uint64_t>(std::max(place[axis], 0), texture.extent[axis] - 1);
  };
  return (within(2) * texture.extent[1] + within(1)) * texture.pitch + within(0) * texture.texelBytes();
}

std::array<int32_t, 3> nearestPlace(const Texture& texture, const TexturePoint& point) {
  std::array<int32_t, 3> place = {0, 0, sliceOf(texture, point)};
  for (uint32_t axis = 0; axis < point.axes; ++axis)
    place[axis] = intoTexture(texture, point, axis, static_cast<int64_t>(std::floor(positionOn(texture, point, axis))));
  return place;
}

uint32_t fetch(const Texture& texture, std::array<int32_t, 3> place, uint32_t channel) {
  if (channel >= texture.channels || texture.storage == nullptr) return 0;
  for (size_t axis = 0; axis < place.size(); ++axis) {
    if (static_cast<uint32_t>(place[axis]) >= texture.extent[axis]) return 0;
  }
  return channelValue(texture, texture.storage + offsetNear(texture, place) + channel * texture.channelBytes);
}

uint32_t sample(const Texture& texture, const TexturePoint& point, uint32_t channel) {
  if (!texture.filters) return fetchOrBorder(texture, nearestPlace(texture, point), channel);
  // Unsigned integers are blended as fractions of 16 bits.
  const bool isFixed = texture.normalizedValues && texture.format == Texture::Format::unsignedInteger;
  const auto onGrid = [&](double value) {
    return isFixed ? std::floor(value * UINT16_MAX + 0.5 + 0x1p-16) / UINT16_MAX : value;
  };
  double sum = 0;
  for (const Corner& corner : cornersAround(texture, point)) {
    if (corner.weight == 0) continue;
    sum += onGrid(std::bit_cast<float>(fetchOrBorder(texture, corner.place, channel))) * corner.weight / weightOfWhole;
  }
  return std::bit_cast<uint32_t>(static_cast<float>(onGrid(sum)));
}

uint32_t gather(const Texture& texture, const TexturePoint& point, uint32_t channel, uint32_t result) {
  constexpr std::array<size_t, 4> cornerOfResult = {2, 3, 1, 0};
  return fetchOrBorder(texture, cornersAround(texture, point)[cornerOfResult[result]].place, channel);
}

}  // namespace wc::isa
