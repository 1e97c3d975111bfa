#include "emulator/launch/buffer.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "base/errors.hpp"

namespace wc::inline launch {
namespace {

// In the order of ElementType.
constexpr std::array<std::string_view, 12> elementNames = {"i8",  "i16", "i32", "i64",  "u8",  "u16",
                                                           "u32", "u64", "f16", "bf16", "f32", "f64"};
constexpr std::array<size_t, elementNames.size()> elementWidths = {1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8};

uint64_t hostMemoryBytes() { return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

}  // namespace

size_t bytesOf(ElementType type) { return elementWidths.at(static_cast<size_t>(type)); }

std::string_view nameOf(ElementType type) { return elementNames.at(static_cast<size_t>(type)); }

std::optional<ElementType> elementTypeNamed(std::string_view name) {
  const size_t index = std::ranges::find(elementNames, name) - elementNames.begin();
  return index < elementNames.size() ? std::optional(static_cast<ElementType>(index)) : std::nullopt;
}

Buffer Buffer::unwritten(std::string name, ElementType type, std::vector<uint64_t> shape) {
  uint64_t size = bytesOf(type);
  bool overflows = false;
  for (const uint64_t extent : shape) overflows |= __builtin_mul_overflow(size, extent, &size);
  if (overflows || size > hostMemoryBytes()) {
    throw InputError(fmt::format("buffer '{}' ({}:{}) is larger than this machine's memory of {} bytes", name,
                                 nameOf(type), fmt::join(shape, "x"), hostMemoryBytes()));
  }
  return {.name = std::move(name), .type = type, .shape = std::move(shape), .bytes = Bytes(size), .written = false};
}

}  // namespace wc::inline launch
