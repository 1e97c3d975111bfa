// Single elements of a buffer, whatever its type, as numbers and as text.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "base/spelling.hpp"
#include "emulator/launch/buffer.hpp"

namespace wc::engine {

/// Holds every value of every element type exactly.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

using base::parseNumber;

/// An integer type must hold the value exactly. A float type may round it, but not to infinity.
bool fits(Number value, ElementType type);
/// For messages: "a whole number from 0 to 255".
std::string rangeOf(ElementType type);

/// Whether data of one type can stand for another unchanged. Signs do not matter to a pointer, and NumPy users keep
/// bfloat16 in 16-bit integers.
bool servesAs(ElementType given, ElementType wanted);

Number loadElement(ElementType type, const std::byte* element);
/// For an integer type the value must fit.
void storeElement(ElementType type, std::byte* element, Number value);

inline Number elementOf(const Buffer& buffer, size_t index) {
  return loadElement(buffer.type, &buffer.bytes[index * bytesOf(buffer.type)]);
}

/// With just the digits that tell the value from its neighbours in that type.
std::string formatElement(ElementType type, Number value);

/// The coordinates of an element in the buffer's shape: "c[3][17]".
std::string elementName(const Buffer& buffer, uint64_t index);

/// The type and shape as an argument gives them: "f32:64x64".
std::string layoutOf(const Buffer& buffer);

/// The same values in another type. Empty if one of them does not fit.
std::optional<Buffer> convertElements(const Buffer& buffer, ElementType type);

}  // namespace wc::engine
