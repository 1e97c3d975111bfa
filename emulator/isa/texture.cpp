// tex, tld4, suld and sust, on the handles of texture and surface objects.
//
// A surface access is a global one, at an address that the handle gives. A fetch is computed from the texture's
// storage, after a load of one byte of its nearest texel: that is what counts and checks see, and what faults if the
// handle or its memory is gone.
#include "emulator/isa/texture.hpp"

#include <algorithm>

#include "emulator/isa/convert.hpp"
#include "emulator/isa/decoder.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

/// In the order of `geometryOf`.
enum class TextureShape : uint8_t { line, plane, volume, lines, planes, cube, cubes };

struct FetchModifiers {
  TextureShape shape;
  bool hasWholeCoordinates;
  uint8_t result;
  uint8_t gathered;  ///< One more than the channel of a tld4.
};

struct SurfaceModifiers {
  enum class Outside : uint8_t { trap, clamp, zero };
  TextureShape shape;
  Outside outside;
  uint16_t bytes;
};

/// Those of space, and then the layer, which an instruction has first.
std::array<uint32_t, 4> coordinatesIn(uint64_t front, uint64_t back, TextureShape shape) {
  std::array<uint32_t, 4> words = {uint32_t(front), uint32_t(front >> 32), uint32_t(back), uint32_t(back >> 32)};
  if (shape == TextureShape::lines || shape == TextureShape::planes || shape == TextureShape::cubes) {
    std::rotate(words.begin(), words.begin() + 1, words.end());
  } else {
    words[3] = 0;
  }
  return words;
}

uint32_t axesOf(TextureShape shape) {
  return shape == TextureShape::line || shape == TextureShape::lines ? 1 : shape == TextureShape::volume ? 3 : 2;
}

std::array<int32_t, 3> wholePlace(const std::array<uint32_t, 4>& words, TextureShape shape) {
  const uint32_t axes = axesOf(shape);
  return {int32_t(words[0]), int32_t(axes > 1 ? words[1] : 0), int32_t(axes > 2 ? words[2] : words[3])};
}

TexturePoint pointOf(const Texture& texture, const std::array<uint32_t, 4>& words, TextureShape shape) {
  const std::array at = {std::bit_cast<float>(words[0]), std::bit_cast<float>(words[1]),
                         std::bit_cast<float>(words[2])};
  return shape >= TextureShape::cube ? TexturePoint::onCube(at, words[3], texture)
                                     : TexturePoint{at, axesOf(shape), words[3]};
}

uint64_t nearestTexel(uint64_t handle, uint64_t front, uint64_t back, Mode mode) {
  const auto how = unpackMode<FetchModifiers>(mode);
  const Texture& texture = textureBehind(handle);
  const auto words = coordinatesIn(front, back, how.shape);
  return texture.address + offsetNear(texture, how.hasWholeCoordinates
                                                   ? wholePlace(words, how.shape)
                                                   : nearestPlace(texture, pointOf(texture, words, how.shape)));
}

uint32_t fetched(uint64_t handle, uint64_t front, uint64_t back, uint32_t /*loadedByte*/, Mode mode) {
  const auto how = unpackMode<FetchModifiers>(mode);
  const Texture& texture = textureBehind(handle);
  const auto words = coordinatesIn(front, back, how.shape);
  if (how.hasWholeCoordinates) return fetch(texture, wholePlace(words, how.shape), how.result);
  const TexturePoint point = pointOf(texture, words, how.shape);
  return how.gathered != 0 ? gather(texture, point, how.gathered - 1, how.result) : sample(texture, point, how.result);
}

bool isOnSurface(uint64_t handle, uint64_t front, uint64_t back, Mode mode) {
  const auto how = unpackMode<SurfaceModifiers>(mode);
  const Texture& surface = textureBehind(handle);
  const auto [x, y, z] = wholePlace(coordinatesIn(front, back, how.shape), how.shape);
  return x >= 0 && uint64_t(x) + how.bytes <= surface.pitch && uint32_t(y) < surface.extent[1] &&
         uint32_t(z) < surface.extent[2];
}

/// For a trap, an address just past the surface, so that the finding names it.
uint64_t placeOnSurface(uint64_t handle, uint64_t front, uint64_t back, Mode mode) {
  const auto how = unpackMode<SurfaceModifiers>(mode);
  const Texture& surface = textureBehind(handle);
  if (how.outside == SurfaceModifiers::Outside::trap && !isOnSurface(handle, front, back, mode))
    return surface.address + surface.pitch * surface.extent[1] * surface.extent[2];
  const auto [x, y, z] = wholePlace(coordinatesIn(front, back, how.shape), how.shape);
  return surface.address + offsetNear(surface, {0, y, z}) +
         std::min<uint64_t>(std::max(x, 0), surface.pitch - how.bytes);
}

TextureShape geometryOf(const Decoder& d) {
  return TextureShape(*d.which({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"}));
}

/// Reads `[handle, {coordinates}]`.
std::array<Register, 3> handleAndCoordinates(Decoder& d, const Operand& operand) {
  if (operand.kind != Operand::Kind::address || operand.elements.size() != 2 ||
      operand.elements[0].kind != Operand::Kind::reg)
    d.refuse(operand,
             "this must be [handle, {coordinates}], with the handle of a texture or surface object in a register");
  constexpr std::array<size_t, 7> counts = {1, 2, 4, 2, 4, 4, 4};
  const Register handle = d.source(operand.elements[0], Type::b64);
  const std::span<const Operand> given = d.elements(operand.elements[1], counts.at(size_t(geometryOf(d))));
  std::array<Register, 4> words;
  for (size_t index = 0; index < words.size(); ++index)
    words[index] = index < given.size() ? d.source(given[index], Type::b32) : d.constant(Type::b32, 0);
  // Meanings have few operands, so coordinates travel in pairs.
  return {handle, d.evaluate(meaning<join<uint32_t>>, {words[0], words[1]}),
          d.evaluate(meaning<join<uint32_t>>, {words[2], words[3]})};
}

/// No texture has more than one level, so a level or a gradient changes nothing.
void lowerFetch(Decoder& d) {
  const auto [handle, front, back] = handleAndCoordinates(d, d[1]);
  FetchModifiers how{geometryOf(d), d.type(1) == Type::s32, 0,
                     uint8_t(d.which({"r", "g", "b", "a"}).value_or(UINT32_MAX) + 1)};
  const Register address = d.evaluate(meaning<nearestTexel>, {handle, front, back}, packMode(how));
  const Register byte = d.temporary(Type::b32);
  d.emit(Transfer{.address = {Space::global, address}, .elementBytes = 1, .values = {byte, none, none, none}});
  for (const Register result : d.results(d[0], 4, d.type())) {
    d.compute(meaning<fetched>, result, {handle, front, back, byte}, packMode(how));
    ++how.result;
  }
  d.work().inexact = !how.hasWholeCoordinates;
}

void lowerSurfaceAccess(Decoder& d) {
  const bool isStore = d.name() == "sust";
  const auto [handle, front, back] = handleAndCoordinates(d, d[isStore ? 0 : 1]);
  const uint8_t count = d.has("v4") ? 4 : d.has("v2") ? 2 : 1, bytes = uint8_t(ptx::bytesOf(d.type()));
  if (count * bytes > 16) d.refuse("an access moves at most 16 bytes");
  const std::vector<Register> values =
      isStore ? d.sources(d[1], count, d.type(), Fit::orWider) : d.results(d[0], count, d.type(), Fit::orWider);
  const Mode mode = packMode(SurfaceModifiers{
      geometryOf(d), SurfaceModifiers::Outside(*d.which({"trap", "clamp", "zero"})), uint16_t(count * bytes)});
  const uint32_t end = d.builder().newLabel();
  if (d.has("zero")) {
    for (size_t index = 0; !isStore && index < count; ++index)
      d.move(values[index], d.constant(bytes == 8 ? Type::b64 : Type::b32, 0));
    d.emit(Branch{end, d.evaluate(meaning<isOnSurface>, {handle, front, back}, mode), true});
  }
  Transfer transfer{
      isStore, {Space::global, d.evaluate(meaning<placeOnSurface>, {handle, front, back}, mode)}, bytes, count};
  std::ranges::copy(values, transfer.values.begin());
  d.emit(transfer);
  if (d.has("zero")) d.emit(Label{end});
}

constexpr ModifierSet textureSets[] = {{"flat", "1d|2d|3d|a1d|a2d"},
                                       {"cubic", "cube|acube"},
                                       {"texel", "u32|s32|f32"},
                                       {"word", "b8|b16|b32|b64"},
                                       {"outside", "trap|clamp|zero"}};

// clang-format off
constexpr Row textureRows[] = {
    {"tex{.base}.flat.v4.texel.s32 d, [a]",                     lowerFetch},
    {"tex{.base}.flat|cubic.v4.texel.f32 d, [a]",               lowerFetch},
    {"tex.level.flat|cubic.v4.texel.f32 d, [a], lod",           lowerFetch},
    {"tex.grad.flat|cubic.v4.texel.f32 d, [a], dPdx, dPdy",     lowerFetch},
    {"tld4.r|g|b|a.2d|a2d.v4.texel.f32 d, [a]",                 lowerFetch},
    {"suld.b.flat{.ca|cg|cs|cv}{.v2|v4}.word.outside d, [a]",   lowerSurfaceAccess},
    {"sust.b.flat{.wb|cg|cs|wt}{.v2|v4}.word.outside [a], c",   lowerSurfaceAccess},
};
// clang-format on

}  // namespace

const Family textureFamily = {"Textures and surfaces", textureRows, textureSets};

}  // namespace wc::isa
