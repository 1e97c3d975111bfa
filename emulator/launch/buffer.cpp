#include "emulator/launch/buffer.hpp"

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "base/errors.hpp"

namespace wc::inline launch {
namespace {

struct ElementTraits {
  std::string_view name;
  size_t bytes;
};

constexpr std::array<ElementTraits, 12> elementTraits = {{{"i8", 1},
                                                          {"i16", 2},
                                                          {"i32", 4},
                                                          {"i64", 8},
                                                          {"u8", 1},
                                                          {"u16", 2},
                                                          {"u32", 4},
                                                          {"u64", 8},
                                                          {"f16", 2},
                                                          {"bf16", 2},
                                                          {"f32", 4},
                                                          {"f64", 8}}};

uint64_t hostMemoryBytes() { return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

}  // namespace

size_t bytesOf(ElementType type) { return elementTraits.at(static_cast<size_t>(type)).bytes; }

std::string_view nameOf(ElementType type) { return elementTraits.at(static_cast<size_t>(type)).name; }

std::optional<ElementType> elementTypeNamed(std::string_view name) {
  for (size_t index = 0; index < elementTraits.size(); ++index) {
    if (elementTraits[index].name == name) return static_cast<ElementType>(index);
  }
  return std::nullopt;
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
