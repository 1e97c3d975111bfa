#include "engine/arguments/scalar_syntax.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "engine/arrays/elements.hpp"

namespace wc::engine {
namespace {

/// Appends at the type's own alignment, as C lays out a structure.
void appendField(Scalar& scalar, ElementType type, std::string_view text) {
  const auto value = parseNumber(text);
  if (!value || !fits(*value, type)) throw InputError(fmt::format("'{}' is not {}", text, rangeOf(type)));
  const size_t width = bytesOf(type), offset = (scalar.bytes.size() + width - 1) / width * width;
  scalar.bytes.resize(offset + width);
  storeElement(type, &scalar.bytes[offset], *value);
}

std::vector<std::string_view> fieldsOf(std::string_view text) {
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  if (text.empty()) return {};
  std::vector<std::string_view> fields = splitAt(text, ',');
  for (std::string_view& field : fields) {
    while (field.starts_with(' ')) field.remove_prefix(1);
    while (field.ends_with(' ')) field.remove_suffix(1);
  }
  return fields;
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

Scalar parseStructure(std::string_view text, uint64_t bytes) {
  constexpr uint64_t mostParameterBytes = 32764, widestAlignment = 16;
  if (bytes > mostParameterBytes) {
    throw InputError(fmt::format("it has {} bytes, but a kernel's parameters may have {}", bytes, mostParameterBytes));
  }
  const std::string usage =
      fmt::format("it is a structure of {} bytes; give its fields as in '{{i32:3,f32:0.5}}'", bytes);
  if (!text.starts_with('{')) throw InputError(usage + ", or use warpcount exec if it holds pointers to buffers");
  Scalar scalar;
  for (const std::string_view field : fieldsOf(text)) {
    const std::vector<std::string_view> parts = splitAt(field, ':');
    const auto type = elementTypeNamed(parts.front());
    if (!type || parts.size() != 2) throw InputError(usage);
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

Scalar parseScalar(std::string_view text, const Parameter& parameter) {
  const std::string_view number = text == "true" ? "1" : text == "false" ? "0" : text;
  const bool isNull = text == "null" || text == "nullptr" || text == "0";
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
      return parseNumbers(number, parameter.typeFor(looksLikeFloat(number), number.starts_with('-')), 1);
    case Parameter::Kind::structure: break;
  }
  return parseStructure(text, parameter.bytes);
}

}  // namespace wc::engine
