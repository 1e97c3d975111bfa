// A large array that costs only the pages that are touched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace wc::checks {

/// An array that may start with `anything` can have the memory of an earlier launch's, and so takes no page faults.
enum class Start : uint8_t { zeros, anything };

class LargeBlock {
 public:
  LargeBlock() = default;
  /// Throws std::bad_alloc.
  LargeBlock(size_t bytes, Start start);
  LargeBlock(LargeBlock&& other) noexcept { *this = std::move(other); }
  LargeBlock& operator=(LargeBlock&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(data_, other.data_);
    std::swap(start_, other.start_);
    return *this;
  }
  ~LargeBlock();

  explicit operator bool() const { return data_ != nullptr; }
  /// Faults are most of the cost of an array that is used throughout, and huge pages have 512 times fewer.
  void expectDenseUse() const;

 protected:
  void* data_ = nullptr;

 private:
  size_t bytes_ = 0;
  Start start_ = Start::zeros;
};

template <class T, Start start = Start::zeros>
class LargeArray : public LargeBlock {
 public:
  LargeArray() = default;
  explicit LargeArray(size_t count) : LargeBlock(count * sizeof(T), start) {}

  T* data() const { return static_cast<T*>(data_); }
  T& operator[](size_t index) const { return data()[index]; }
};

}  // namespace wc::checks
