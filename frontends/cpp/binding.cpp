#include "frontends/cpp/binding.hpp"

#include <cstring>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "engine/arguments/arguments.hpp"
#include "engine/arguments/names.hpp"

namespace warpcount::detail {

namespace {

size_t packedSize(const View& view) { return view.rows * view.columns * view.elementBytes; }

/// Calls `move(caller's memory, offset in the buffer, bytes)` for each run of neighbouring elements.
template <class Move>
void forEachRun(const View& view, Move move) {
  auto* first = static_cast<std::byte*>(const_cast<void*>(view.data));
  const size_t run = view.columnStride == 1 ? view.columns : 1;
  for (size_t row = 0; row < view.rows; ++row) {
    for (size_t column = 0; column < view.columns; column += run) {
      const ptrdiff_t index =
          static_cast<ptrdiff_t>(row) * view.rowStride + static_cast<ptrdiff_t>(column) * view.columnStride;
      move(first + index * static_cast<ptrdiff_t>(view.elementBytes), (row * view.columns + column) * view.elementBytes,
           run * view.elementBytes);
    }
  }
}

wc::Bytes packed(const View& view) {
  wc::Bytes bytes(packedSize(view));
  forEachRun(view, [&](const std::byte* from, size_t offset, size_t size) { std::memcpy(&bytes[offset], from, size); });
  return bytes;
}

/// Empty for elements that are not numbers.
std::optional<wc::ElementType> elementTypeIn(const View& view) {
  if (view.element == Element::other) return std::nullopt;
  const char letter = view.element == Element::floating ? 'f' : view.element == Element::signedInteger ? 'i' : 'u';
  return wc::elementTypeNamed(fmt::format("{}{}", letter, 8 * view.elementBytes));
}

wc::engine::HostData hostDataOf(const Argument& argument) {
  using Kind = wc::engine::HostData::Kind;
  const auto& [use, view, copy, allocation] = Access::dataOf(argument);
  const std::optional<wc::ElementType> type = elementTypeIn(view);
  wc::Buffer buffer{.type = type.value_or(wc::ElementType::u8),
                    .shape = {view.columns},
                    .bytes = copy,
                    .written = use != Use::output};
  if (use == Use::number || use == Use::bytes)
    return {use == Use::number && type ? Kind::number : Kind::bytes, std::move(buffer)};

  if (view.rows != 1) buffer.shape.insert(buffer.shape.begin(), view.rows);
  if (!type) buffer.shape.push_back(view.elementBytes);
  const bool isOutput = use == Use::output || use == Use::inOut;
  if (isOutput) buffer.bytes = use == Use::inOut ? packed(view) : wc::Bytes(packedSize(view));
  return {type ? Kind::arrayOfNumbers : Kind::arrayOfBytes, std::move(buffer), isOutput ? view.data : nullptr};
}

uint32_t narrowed(std::string_view what, std::integral auto value) {
  if (!std::in_range<uint32_t>(value)) throw wc::InputError(fmt::format("{} cannot be {}", what, value));
  return static_cast<uint32_t>(value);
}

wc::Dim3 extentsOf(std::string_view what, const Dim3& extents) {
  return {narrowed(what, extents.x), narrowed(what, extents.y), narrowed(what, extents.z)};
}

}  // namespace

void unpack(std::span<const std::byte> bytes, const View& view) {
  forEachRun(view, [&](std::byte* to, size_t offset, size_t size) { std::memcpy(to, &bytes[offset], size); });
}

wc::Launch bindLaunch(const wc::ptx::Module& module, const Launch& launch, const DeviceState* device) {
  wc::Launch bound;
  wc::engine::LaunchBuilder builder(module, wc::engine::findKernel(module, launch.kernel, "Launch::kernel"), 0, bound);
  bound.geometry = {extentsOf("a grid's extent", launch.grid), extentsOf("a block's extent", launch.block),
                    narrowed("sharedBytes", launch.sharedBytes)};
  std::vector<wc::engine::HostData> arguments;
  arguments.reserve(launch.arguments.size());
  for (const Argument& argument : launch.arguments) arguments.push_back(hostDataOf(argument));
  builder.addArguments(std::move(arguments));
  // The binder has held a device's buffer to its parameter's type, as if it were an empty one.
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    const Allocation* allocation = Access::dataOf(launch.arguments[index]).allocation.get();
    if (allocation == nullptr) continue;
    if (allocation->device.get() != device) {
      throw wc::InputError(
          fmt::format("argument {} is a Device::Buffer, which only its own device can launch with", index + 1));
    }
    bound.arguments[index] = wc::Scalar::of(allocation->address);
  }
  for (const auto& [name, argument] : launch.variables) {
    if (Access::dataOf(argument).allocation)
      throw wc::InputError(fmt::format("variable '{}' cannot take a Device::Buffer", name));
    builder.setSymbol(name, hostDataOf(argument));
  }
  return bound;
}

void deliverOutputs(const wc::Launch& bound, const Launch& launch) {
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    const ArgumentData& data = Access::dataOf(launch.arguments[index]);
    if (data.isOutput()) unpack(std::get<wc::Buffer>(bound.arguments[index]).bytes, data.view);
  }
  auto symbol = bound.symbols.begin();
  for (const auto& [name, argument] : launch.variables) {
    if (const ArgumentData& data = Access::dataOf(argument); data.isOutput()) unpack(symbol->bytes, data.view);
    ++symbol;
  }
}

}  // namespace warpcount::detail

warpcount::Argument::Argument(std::nullptr_t) : Argument(byValue(uint64_t{0})) {}

warpcount::Argument::Argument(detail::Use use, const detail::View& view) {
  detail::ArgumentData data{use, view};
  if (!data.isOutput()) data.copy = detail::packed(view);
  data_ = std::make_shared<const detail::ArgumentData>(std::move(data));
}
