#include "engine/arguments/signature.hpp"

#include <string_view>

#include <fmt/format.h>

#include "engine/arguments/names.hpp"

namespace wc::engine {
namespace {

struct SourceType {
  std::string_view name;
  std::string_view vectorStem;  ///< "uint" for uint1 to uint4.
  ElementType element;
};

constexpr SourceType sourceTypes[] = {
    {"char", "char", ElementType::i8},
    {"signed char", "", ElementType::i8},
    {"unsigned char", "uchar", ElementType::u8},
    {"bool", "", ElementType::u8},
    {"short", "short", ElementType::i16},
    {"unsigned short", "ushort", ElementType::u16},
    {"int", "int", ElementType::i32},
    {"unsigned int", "uint", ElementType::u32},
    {"dim3", "", ElementType::u32},
    {"long", "long", ElementType::i64},
    {"long long", "longlong", ElementType::i64},
    {"unsigned long", "ulong", ElementType::u64},
    {"unsigned long long", "ulonglong", ElementType::u64},
    {"__half", "__half", ElementType::f16},
    {"__nv_bfloat16", "__nv_bfloat16", ElementType::bf16},
    {"float", "float", ElementType::f32},
    {"double", "double", ElementType::f64},
};

const SourceType* sourceTypeNamed(std::string_view name) {
  const bool endsInCount = !name.empty() && name.back() >= '1' && name.back() <= '4';
  for (const SourceType& type : sourceTypes) {
    if (name == type.name) return &type;
    if (endsInCount && !type.vectorStem.empty() && name.substr(0, name.size() - 1) == type.vectorStem) return &type;
  }
  return nullptr;
}

std::string_view withoutQualifiers(std::string_view type) {
  for (const std::string_view qualifier : {" restrict", " volatile", " const"}) {
    if (type.ends_with(qualifier)) return withoutQualifiers(type.substr(0, type.size() - qualifier.size()));
  }
  return type;
}

/// "float" for "float const*" and for "float (*) [16]".
std::optional<std::string_view> pointeeOf(std::string_view type) {
  if (type.ends_with('*') || type.ends_with('&')) return withoutQualifiers(type.substr(0, type.size() - 1));
  const size_t array = type.find(" (*");
  if (type.ends_with(']') && array != std::string_view::npos) return withoutQualifiers(type.substr(0, array));
  return std::nullopt;
}

void learnSourceType(Parameter& parameter, const std::string& sourceType) {
  parameter.type = sourceType;
  const std::string_view type = withoutQualifiers(sourceType);
  if (const auto pointee = pointeeOf(type); pointee && parameter.bytes == sizeof(uint64_t)) {
    parameter.kind = Parameter::Kind::pointer;
    if (const SourceType* known = sourceTypeNamed(*pointee)) {
      parameter.element = known->element;
      const bool isIntegerVector = *pointee != known->name && !isFloat(known->element);
      parameter.pointsToRawBytes = isIntegerVector || pointee->ends_with("char");
    }
  } else if (const SourceType* known = sourceTypeNamed(type); known && parameter.bytes % bytesOf(known->element) == 0) {
    parameter.kind = type == "bool" ? Parameter::Kind::boolean : Parameter::Kind::number;
    parameter.element = known->element;
  }
}

}  // namespace

ElementType Parameter::typeFor(bool isFloat, bool isNegative) const {
  if (element) return *element;
  const char letter = isFloat && kind == Kind::bits && bytes > 1 ? 'f' : isNegative ? 'i' : 'u';
  return *elementTypeNamed(fmt::format("{}{}", letter, 8 * bytes));
}

std::string Signature::text() const {
  std::string types;
  for (const Parameter& parameter : parameters) types += (types.empty() ? "" : ", ") + parameter.type;
  return fmt::format("{}({})", name, types);
}

std::optional<ElementType> elementTypeInSource(std::string_view type) {
  const SourceType* known = sourceTypeNamed(type);
  return known != nullptr && known->name == type && type != "dim3" ? std::optional(known->element) : std::nullopt;
}

Parameter parameterFromPtx(const ptx::Variable& variable) {
  const std::string_view name = ptx::nameOf(variable.type);
  Parameter parameter{.type = fmt::format(".{}", name), .bytes = variable.bytes};
  const auto element = elementTypeNamed(name);
  if (variable.isArray || variable.bytes != ptx::bytesOf(variable.type) || variable.bytes > sizeof(uint64_t)) {
    parameter.kind = Parameter::Kind::structure;
    parameter.type += fmt::format("[{}]", variable.bytes / ptx::bytesOf(variable.type));
  } else if (element && isFloat(*element)) {
    parameter.kind = Parameter::Kind::number;
    parameter.element = element;
  } else {
    parameter.kind = name.starts_with('b') ? Parameter::Kind::bits : Parameter::Kind::word;
  }
  return parameter;
}

Signature signatureOf(const ptx::Function& kernel) {
  const SourceName source = demangle(kernel.name);
  const bool hasTypes = source.parameters && source.parameters->size() == kernel.parameters.size();
  Signature signature{source.name};
  signature.parameters.reserve(kernel.parameters.size());
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    signature.parameters.push_back(parameterFromPtx(kernel.variables[kernel.parameters[i]]));
    if (hasTypes) learnSourceType(signature.parameters.back(), (*source.parameters)[i]);
  }
  return signature;
}

}  // namespace wc::engine
