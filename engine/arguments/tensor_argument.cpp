#include "engine/arguments/tensor_argument.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/spelling.hpp"
#include "base/split.hpp"
#include "base/text.hpp"

namespace wc::engine {
namespace {

TensorMap::Type mapTypeOf(ElementType type) {
  using enum TensorMap::Type;
  switch (type) {
    case ElementType::f16: return f16;
    case ElementType::bf16: return bf16;
    case ElementType::f32: return f32;
    case ElementType::f64: return f64;
    case ElementType::i32: return s32;
    case ElementType::u32: return u32;
    case ElementType::i64: return s64;
    case ElementType::u64: return u64;
    default: return bytesOf(type) == 1 ? u8 : u16;
  }
}

/// Shapes are written with the neighbours last, and a map has them first.
void setBox(TensorMap& map, std::string_view text) {
  const auto sizes = parseSizes(text);
  if (!sizes || sizes->size() != map.rank()) {
    throw InputError(fmt::format("the box '{}' needs {}, as the buffer has", text, counted(map.rank(), "dimension")));
  }
  std::transform(sizes->rbegin(), sizes->rend(), map.box.begin(),
                 [](uint64_t size) { return static_cast<uint16_t>(std::min<uint64_t>(size, UINT16_MAX)); });
}

}  // namespace

std::string_view withoutMapSettings(std::string_view text) {
  return text.substr(0, std::min({text.find(",box="), text.find(",swizzle="), text.find(",fill=")}));
}

TensorMap parseTensorMap(std::string_view text, const Buffer& buffer) {
  const size_t rank = buffer.shape.size();
  if (rank == 0 || rank > TensorMap::mostDimensions) {
    throw InputError(fmt::format("a tensor map has from 1 to {} dimensions", TensorMap::mostDimensions));
  }
  TensorMap map{.type = mapTypeOf(buffer.type), .lastDimension = static_cast<uint8_t>(rank - 1)};
  std::ranges::reverse_copy(buffer.shape, map.extents.begin());
  map.steps.fill(1);
  uint64_t stride = map.elementBytes();
  for (size_t axis = 0; axis + 1 < rank; ++axis) map.strides[axis] = stride *= map.extents[axis];

  for (const std::string_view setting : splitAt(text.substr(withoutMapSettings(text).size() + 1), ',')) {
    if (setting.starts_with("box=")) {
      setBox(map, setting.substr(setting.find('=') + 1));
    } else if (setting == "swizzle=32" || setting == "swizzle=64" || setting == "swizzle=128") {
      map.swizzle = setting.ends_with("32") ? 1 : setting.ends_with("64") ? 2 : 3;
    } else if (setting == "fill=nan") {
      map.fill = 1;
    } else {
      throw InputError(fmt::format("'{}' is not box=SHAPE, swizzle=32, swizzle=64, swizzle=128 or fill=nan", setting));
    }
  }
  if (const auto rule = map.brokenRule()) throw InputError("cuTensorMapEncodeTiled would refuse it: " + *rule);
  return map;
}

}  // namespace wc::engine
