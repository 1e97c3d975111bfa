#include "engine/arrays/elements.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "emulator/isa/rounding.hpp"

namespace wc::engine {
namespace {

static_assert(std::endian::native == std::endian::little, "a GPU's bytes are used as they are");

bool isSignedInteger(ElementType type) { return type <= ElementType::i64; }

Number largestInteger(ElementType type) {
  return UINT64_MAX >> (64 - 8 * bytesOf(type) + (isSignedInteger(type) ? 1 : 0));
}
Number smallestInteger(ElementType type) { return isSignedInteger(type) ? -largestInteger(type) - 1 : 0; }

uint64_t encodeElement(ElementType type, Number value) {
  switch (type) {
    case ElementType::f16: return isa::toHalf(static_cast<double>(value));
    case ElementType::bf16: return isa::toBfloat(static_cast<double>(value));
    case ElementType::f32: return std::bit_cast<uint32_t>(static_cast<float>(value));
    case ElementType::f64: return std::bit_cast<uint64_t>(static_cast<double>(value));
    default: return value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value)) : static_cast<uint64_t>(value);
  }
}

Number decodeElement(ElementType type, uint64_t bits) {
  switch (type) {
    case ElementType::i8: return static_cast<int8_t>(bits);
    case ElementType::i16: return static_cast<int16_t>(bits);
    case ElementType::i32: return static_cast<int32_t>(bits);
    case ElementType::i64: return static_cast<int64_t>(bits);
    case ElementType::f16: return isa::fromHalf(static_cast<uint16_t>(bits));
    case ElementType::bf16: return isa::fromBfloat(static_cast<uint16_t>(bits));
    case ElementType::f32: return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case ElementType::f64: return std::bit_cast<double>(bits);
    default: return bits;
  }
}

}  // namespace

bool fits(Number value, ElementType type) {
  if (isFloat(type)) return !std::isfinite(value) || std::isfinite(decodeElement(type, encodeElement(type, value)));
  return value >= smallestInteger(type) && value <= largestInteger(type) && value == std::trunc(value);
}

std::string rangeOf(ElementType type) {
  if (!isFloat(type)) {
    return fmt::format("a whole number from {} to {}", formatElement(type, smallestInteger(type)),
                       formatElement(type, largestInteger(type)));
  }
  const uint64_t largest = encodeElement(type, std::numeric_limits<Number>::infinity()) - 1;
  return fmt::format("a number of magnitude at most {:g}", static_cast<double>(decodeElement(type, largest)));
}

bool servesAs(ElementType given, ElementType wanted) {
  const bool sameWidthIntegers = !isFloat(given) && bytesOf(given) == bytesOf(wanted);
  return given == wanted || (sameWidthIntegers && (!isFloat(wanted) || wanted == ElementType::bf16));
}

Number loadElement(ElementType type, const std::byte* element) {
  uint64_t bits = 0;
  std::memcpy(&bits, element, bytesOf(type));
  return decodeElement(type, bits);
}

void storeElement(ElementType type, std::byte* element, Number value) {
  const uint64_t bits = encodeElement(type, value);
  std::memcpy(element, &bits, bytesOf(type));
}

std::string formatElement(ElementType type, Number value) {
  switch (type) {
    case ElementType::f16: return fmt::format("{:.5g}", static_cast<float>(value));
    case ElementType::bf16: return fmt::format("{:.4g}", static_cast<float>(value));
    case ElementType::f32: return fmt::format("{}", static_cast<float>(value));
    case ElementType::f64: return fmt::format("{}", static_cast<double>(value));
    default:
      return value < 0 ? std::to_string(static_cast<int64_t>(value)) : std::to_string(static_cast<uint64_t>(value));
  }
}

std::string elementName(const Buffer& buffer, uint64_t index) {
  std::string subscripts;
  for (auto extent = buffer.shape.rbegin(); extent != buffer.shape.rend(); ++extent) {
    subscripts.insert(0, fmt::format("[{}]", index % *extent));
    index /= *extent;
  }
  return buffer.name + subscripts;
}

std::string layoutOf(const Buffer& buffer) {
  if (buffer.shape.empty()) return fmt::format("{}:1", nameOf(buffer.type));
  return fmt::format("{}:{}", nameOf(buffer.type), fmt::join(buffer.shape, "x"));
}

std::optional<Buffer> convertElements(const Buffer& buffer, ElementType type) {
  Buffer converted = Buffer::unwritten(buffer.name, type, buffer.shape);
  converted.written = buffer.written;
  for (size_t i = 0, count = buffer.elementCount(); i < count; ++i) {
    const Number value = elementOf(buffer, i);
    if (!fits(value, type)) return std::nullopt;
    storeElement(type, &converted.bytes[i * bytesOf(type)], value);
  }
  return converted;
}

}  // namespace wc::engine
