#include "engine/arguments/syntax.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "emulator/launch/tensor_map.hpp"
#include "engine/arrays/elements.hpp"
#include "engine/arrays/npz.hpp"

namespace wc::engine {
namespace {

/// Our own names, and those of C, NumPy, PyTorch and Triton: "f32", "float", "np.float32", "fp32", "uint8_t".
std::optional<ElementType> elementTypeSpelt(std::string_view text) {
  std::string name(trimSpaces(text.substr(text.rfind('.') + 1)));
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (name.ends_with("_t")) name.resize(name.size() - 2);
  constexpr std::pair<std::string_view, std::string_view> stems[] = {{"float", "f"}, {"fp", "f"}, {"bfloat", "bf"},
                                                                     {"int", "i"},   {"s", "i"},  {"uint", "u"}};
  for (const auto& [theirs, ours] : stems) {
    if (!name.starts_with(theirs)) continue;
    if (const auto type = elementTypeNamed(std::string(ours) + name.substr(theirs.size()))) return type;
  }
  if (const auto type = elementTypeNamed(name)) return type;
  return elementTypeInSource(name == "half" ? "__half" : name == "unsigned" || name == "uint" ? "unsigned int" : name);
}

std::vector<uint64_t> parseBufferShape(std::string_view text) {
  constexpr size_t mostDimensions = 32;
  const auto shape = parseSizes(text);
  if (!shape) throw InputError(fmt::format("'{}' is not a shape, such as 1024 or 64x64{}", text, spellingHint(text)));
  if (const auto number = numberWithThousands(text)) {
    throw InputError(
        fmt::format("the comma in '{}' is ambiguous; write {} or {}", text, *number, fmt::join(*shape, "x")));
  }
  if (shape->size() > mostDimensions)
    throw InputError(fmt::format("a shape has at most {} dimensions", mostDimensions));
  return *shape;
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
  if (!value)
    throw InputError(fmt::format("'{}' is not a fill; use iota, random or a number{}", text, spellingHint(text)));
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
  const auto type = elementTypeSpelt(parts[0]);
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

/// Appends at the type's own alignment, as C lays out a structure.
void appendField(Scalar& scalar, ElementType type, std::string_view text) {
  const auto value = parseNumber(text);
  if (!value || !fits(*value, type)) {
    throw InputError(fmt::format("'{}' is not {}{}", text, rangeOf(type), spellingHint(text)));
  }
  const size_t width = bytesOf(type), offset = (scalar.bytes.size() + width - 1) / width * width;
  scalar.bytes.resize(offset + width);
  storeElement(type, &scalar.bytes[offset], *value);
}

std::vector<std::string_view> fieldsOf(std::string_view text) {
  text = withoutBrackets(text);
  return text.empty() ? std::vector<std::string_view>() : splitAt(text, ',');
}

Scalar parseNumbers(std::string_view text, ElementType type, uint64_t count) {
  const std::vector<std::string_view> fields = count == 1 ? std::vector{text} : fieldsOf(text);
  if (fields.size() != count) throw InputError(fmt::format("it takes {} numbers with commas between them", count));
  Scalar scalar;
  for (const std::string_view field : fields) appendField(scalar, type, field);
  return scalar;
}

bool looksLikeFloat(std::string_view text) {
  return text.find_first_of("xX") == std::string_view::npos && text.find_first_of(".fn") != std::string_view::npos;
}

Scalar parseStructure(std::string_view text, uint64_t bytes, const OnPointerField& onPointer) {
  constexpr uint64_t mostParameterBytes = 32764, widestAlignment = 16;
  if (bytes > mostParameterBytes) {
    throw InputError(fmt::format("it has {} bytes, but a kernel's parameters may have {}", bytes, mostParameterBytes));
  }
  const std::string usage =
      fmt::format("it is a structure of {} bytes; give its fields as in '{{i32:3,f32:0.5}}'", bytes);
  const std::string_view pointerHint = onPointer ? ", with a pointer as a named buffer such as x=f32:64:1" : "";
  if (bytes == sizeof(TensorMap) && !text.starts_with('{')) {
    throw InputError(usage + ", or if it is a CUtensorMap a buffer and its box, as in f16:512x512:random,box=64x64");
  }
  if (!text.starts_with('{')) throw InputError(usage + std::string(pointerHint));
  Scalar scalar;
  for (const std::string_view field : fieldsOf(text)) {
    const std::vector<std::string_view> parts = splitAt(field, ':');
    const auto type = elementTypeSpelt(parts.front());
    // Without a name or a fill, a buffer would read as a number.
    const bool isBuffer =
        field.find('=') != std::string_view::npos || parts.size() == 3 || namesBufferFile(trimSpaces(field));
    if (trimSpaces(field) == "null" || (isBuffer && onPointer)) {
      appendField(scalar, ElementType::u64, "0");
      if (isBuffer) onPointer(scalar.bytes.size() - sizeof(uint64_t), trimSpaces(field));
      continue;
    }
    if (isBuffer || !type || parts.size() != 2) throw InputError(usage + std::string(pointerHint));
    appendField(scalar, *type, parts.back());
  }
  // The rest can only be padding, which is shorter than the structure's alignment, and that divides its size.
  const uint64_t filled = scalar.bytes.size(), alignment = std::min(widestAlignment, bytes & (0 - bytes));
  const bool isEmptyStructure = bytes == 1 && filled == 0;
  if (filled > bytes || (bytes - filled >= alignment && !isEmptyStructure)) {
    throw InputError(fmt::format("it is a structure of {} bytes, but these fields have {}", bytes, filled));
  }
  scalar.bytes.resize(bytes);
  return scalar;
}

}  // namespace

bool namesBufferFile(std::string_view text) {
  // A path such as /dev/fd/63 counts, but a file that happens to be called "1024" does not.
  return namesArray(text) || text.starts_with('/') || (!parseNumber(text) && isFile(std::string(text)));
}

bool describesBuffer(std::string_view text) {
  return text.find(':') != std::string_view::npos && !text.starts_with('{') && !namesBufferFile(text);
}

Buffer makeBuffer(std::string name, std::string_view text, kernels::Mulberry32& random) {
  if (!namesBufferFile(text)) return generateBuffer(std::move(name), text, random);
  Buffer buffer = loadArray(text, name);
  buffer.name = std::move(name);
  return buffer;
}

Scalar parseScalar(std::string_view text, const Parameter& parameter, const OnPointerField& onPointer) {
  const std::string_view number = text == "true" || text == "True"     ? "1"
                                  : text == "false" || text == "False" ? "0"
                                                                       : text;
  const bool isNull = text == "null" || text == "nullptr" || text == "NULL" || text == "None" || text == "0";
  switch (parameter.kind) {
    case Parameter::Kind::number:
      return parseNumbers(text, *parameter.element, parameter.bytes / bytesOf(*parameter.element));
    case Parameter::Kind::boolean:
      if (number != "0" && number != "1") throw InputError("it takes true, false, 1 or 0");
      return parseNumbers(number, ElementType::u8, 1);
    case Parameter::Kind::pointer:
      if (isNull) return Scalar::of(uint64_t{0});
      throw InputError(fmt::format("it takes a buffer, such as {}:1024:random or a .npy file, or null",
                                   nameOf(parameter.element.value_or(ElementType::f32))));
    case Parameter::Kind::word:
    case Parameter::Kind::bits:
      if (isNull) return {std::vector<std::byte>(parameter.bytes)};
      return parseNumbers(number, parameter.typeFor(looksLikeFloat(number), parseNumber(number).value_or(0) < 0), 1);
    case Parameter::Kind::structure: break;
  }
  return parseStructure(text, parameter.bytes, onPointer);
}

}  // namespace wc::engine
