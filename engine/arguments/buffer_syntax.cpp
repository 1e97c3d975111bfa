#include "engine/arguments/buffer_syntax.hpp"

#include <charconv>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "engine/arrays/elements.hpp"
#include "engine/arrays/npy.hpp"

namespace wc::engine {
namespace {

std::vector<uint64_t> parseBufferShape(std::string_view text) {
  constexpr size_t mostDimensions = 32;
  std::vector<uint64_t> shape;
  for (const std::string_view piece : splitAt(text, 'x')) {
    uint64_t extent = 0;
    const auto [end, error] = std::from_chars(piece.data(), piece.data() + piece.size(), extent);
    if (error != std::errc() || end != piece.data() + piece.size()) {
      throw InputError(fmt::format("'{}' is not a shape, such as 1024 or 64x64", text));
    }
    shape.push_back(extent);
  }
  if (shape.size() > mostDimensions) throw InputError(fmt::format("a shape has at most {} dimensions", mostDimensions));
  return shape;
}

/// Calls `fill(element, index)` for each element.
template <class Fill>
void fillElements(Buffer& buffer, Fill fill) {
  const size_t width = bytesOf(buffer.type), count = buffer.elementCount();
  for (size_t index = 0; index < count; ++index) fill(&buffer.bytes[index * width], index);
}

void fillWithIota(Buffer& buffer) {
  fillElements(buffer, [type = buffer.type](std::byte* element, uint64_t index) {
    if (isFloat(type)) return storeElement(type, element, index);
    std::memcpy(element, &index, bytesOf(type));  // Wraps around in a narrow type.
  });
}

void fillWithRandomFloats(Buffer& buffer, kernels::Mulberry32& random) {
  const size_t width = bytesOf(buffer.type);
  uint64_t one = 0;
  storeElement(buffer.type, reinterpret_cast<std::byte*>(&one), 1);
  const uint64_t justBelowOne = one - 1;
  fillElements(buffer, [&](std::byte* element, uint64_t /*index*/) {
    storeElement(buffer.type, element, random.nextSigned());
    if (std::memcmp(element, &one, width) == 0) std::memcpy(element, &justBelowOne, width);  // It was rounded up.
  });
}

void fillWithRandomIntegers(Buffer& buffer, kernels::Mulberry32& random) {
  fillElements(buffer, [&random, width = bytesOf(buffer.type)](std::byte* element, uint64_t /*index*/) {
    uint64_t bits = random.next();
    if (width == sizeof bits) bits |= uint64_t{random.next()} << 32;
    std::memcpy(element, &bits, width);
  });
}

void fillWithNumber(Buffer& buffer, std::string_view text) {
  const auto value = parseNumber(text);
  if (!value) throw InputError(fmt::format("'{}' is not a fill; use iota, random or a number", text));
  if (!fits(*value, buffer.type)) {
    throw InputError(
        fmt::format("{} does not fit {}, which holds {}", text, nameOf(buffer.type), rangeOf(buffer.type)));
  }
  std::byte bytes[sizeof(uint64_t)];
  storeElement(buffer.type, bytes, *value);
  fillElements(buffer, [&bytes, width = bytesOf(buffer.type)](std::byte* element, uint64_t /*index*/) {
    std::memcpy(element, bytes, width);
  });
}

Buffer generateBuffer(std::string name, std::string_view text, kernels::Mulberry32& random) {
  const std::vector<std::string_view> parts = splitAt(text, ':');
  if (parts.size() != 2 && parts.size() != 3) {
    throw InputError("a buffer is written TYPE:SHAPE or TYPE:SHAPE:FILL, as in f32:64x64:random, or is a .npy file");
  }
  const auto type = elementTypeNamed(parts[0]);
  if (!type) {
    throw InputError(
        fmt::format("'{}' is not a type; use i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32 or f64", parts[0]));
  }
  Buffer buffer = Buffer::unwritten(std::move(name), *type, parseBufferShape(parts[1]));
  if (parts.size() == 2) return buffer;

  buffer.written = true;
  if (parts[2] == "iota") {
    fillWithIota(buffer);
  } else if (parts[2] != "random") {
    fillWithNumber(buffer, parts[2]);
  } else if (isFloat(*type)) {
    fillWithRandomFloats(buffer, random);
  } else {
    fillWithRandomIntegers(buffer, random);
  }
  return buffer;
}

}  // namespace

bool namesBufferFile(std::string_view text) {
  // A path such as /dev/fd/63 counts, but a file that happens to be called "1024" does not.
  return text.ends_with(".npy") || text.ends_with(".npz") || text.starts_with('/') ||
         (!parseNumber(text) && isFile(std::string(text)));
}

bool describesBuffer(std::string_view text) {
  return text.find(':') != std::string_view::npos && !text.starts_with('{') && !namesBufferFile(text);
}

Buffer makeBuffer(std::string name, std::string_view text, kernels::Mulberry32& random) {
  if (!namesBufferFile(text)) return generateBuffer(std::move(name), text, random);
  Buffer buffer = loadNpy(std::string(text));
  buffer.name = std::move(name);
  return buffer;
}

}  // namespace wc::engine
