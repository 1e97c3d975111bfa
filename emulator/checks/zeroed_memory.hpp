// A large array of zeros that costs only the pages that are touched.
#pragma once

#include <cstdlib>
#include <new>
#include <span>
#include <utility>

#include <sys/mman.h>

namespace wc::checks {

template <class T>
class ZeroedArray {
 public:
  ZeroedArray() = default;
  /// Throws std::bad_alloc.
  explicit ZeroedArray(size_t count) : bytes_(count * sizeof(T)) {
    // Linux starts a mapping on a huge page only if it is a whole number of them.
    constexpr size_t hugePage = 2 << 20;
    if (bytes_ >= hugePage / 2) bytes_ = (bytes_ + hugePage - 1) / hugePage * hugePage;
    void* made = isMapped()
                     ? mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                     : std::calloc(count, sizeof(T));
    if (made == nullptr || made == MAP_FAILED) throw std::bad_alloc();
    data_ = static_cast<T*>(made);
  }
  ZeroedArray(ZeroedArray&& other) noexcept : bytes_(other.bytes_), data_(std::exchange(other.data_, nullptr)) {}
  ZeroedArray& operator=(ZeroedArray&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(data_, other.data_);
    return *this;
  }
  ~ZeroedArray() {
    if (data_ != nullptr) isMapped() ? void(munmap(data_, bytes_)) : std::free(data_);
  }

  explicit operator bool() const { return data_ != nullptr; }
  T* data() const { return data_; }
  T& operator[](size_t index) const { return data_[index]; }

  /// Faults are most of the cost of an array that is used throughout, and huge pages have 512 times fewer.
  void expectDenseUse() const {
    if (data_ != nullptr && isMapped()) madvise(data_, bytes_, MADV_HUGEPAGE);
  }

 private:
  bool isMapped() const { return bytes_ > 256 << 10; }

  size_t bytes_ = 0;
  T* data_ = nullptr;
};

}  // namespace wc::checks
