// A named, typed array on the host. Both machines read it before a launch and leave their result in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/huge_pages.hpp"

namespace wc::inline launch {

enum class ElementType : uint8_t { i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64 };

size_t bytesOf(ElementType type);
std::string_view nameOf(ElementType type);
std::optional<ElementType> elementTypeNamed(std::string_view name);
inline bool isFloat(ElementType type) { return type >= ElementType::f16; }

/// Starts storage on a cache line, so that the emulator's vector moves straddle none. It ends on a word, since
/// an atomic on the last byte is made on the word around it.
template <class T>
struct CacheAligned {
  using value_type = T;
  static constexpr std::align_val_t alignment{64};

  CacheAligned() = default;
  template <class U>
  explicit CacheAligned(const CacheAligned<U>& /*other*/) {}
  T* allocate(size_t count) {
    // Whole words, since an atomic on the last byte of a buffer is made on the word around it.
    void* storage = ::operator new((count * sizeof(T) + 3) / 4 * 4, alignment);
    preferHugePages(storage, count * sizeof(T));
    return static_cast<T*>(storage);
  }
  void deallocate(T* storage, size_t /*count*/) { ::operator delete(storage, alignment); }
  bool operator==(const CacheAligned&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, CacheAligned<T>>;
using Bytes = AlignedVector<std::byte>;

struct Buffer {
  std::string name;
  ElementType type = ElementType::u8;
  std::vector<uint64_t> shape;  ///< Row-major extents.
  Bytes bytes;
  bool written = true;  ///< False for an output: it holds zeros, but a kernel that reads them is at fault.

  /// An output that nothing has written yet. Throws InputError if it is too large to allocate.
  static Buffer unwritten(std::string name, ElementType type, std::vector<uint64_t> shape);

  size_t elementCount() const { return bytes.size() / bytesOf(type); }

  template <class T>
  std::span<T> as() {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  template <class T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
};

}  // namespace wc::inline launch
