#include "frontends/cpp/passed.hpp"

#include <cstring>

namespace warpcount {
namespace {

size_t packedSize(const detail::View& view) { return view.rows * view.columns * view.elementBytes; }

/// Calls `move(caller's memory, offset in the buffer, bytes)` for each run of neighbouring elements.
template <class Move>
void forEachRun(const detail::View& view, Move move) {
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

wc::Bytes packed(const detail::View& view) {
  wc::Bytes bytes(packedSize(view));
  forEachRun(view, [&](const std::byte* from, size_t offset, size_t size) { std::memcpy(&bytes[offset], from, size); });
  return bytes;
}

constexpr uint64_t nullAddress = 0;

}  // namespace

Argument::Argument(std::nullptr_t) : Argument(byValue(nullAddress)) {}

Argument::Argument(detail::Use use, const detail::View& view) {
  detail::Passed passed{use, view};
  if (!passed.isWritten()) passed.copy = packed(view);
  passed_ = std::make_shared<const detail::Passed>(std::move(passed));
}

namespace detail {

std::optional<wc::ElementType> Passed::type() const {
  if (view.element == Element::other) return std::nullopt;
  const char letter = view.element == Element::floating ? 'f' : view.element == Element::signedInteger ? 'i' : 'u';
  return wc::elementTypeNamed(letter + std::to_string(8 * view.elementBytes));
}

wc::Bytes Passed::contents() const {
  if (use == Use::output) return wc::Bytes(packedSize(view));
  return use == Use::inOut ? packed(view) : copy;
}

void Passed::deliver(const wc::Bytes& bytes) const {
  forEachRun(view, [&](std::byte* to, size_t offset, size_t size) { std::memcpy(to, &bytes[offset], size); });
}

}  // namespace detail
}  // namespace warpcount
