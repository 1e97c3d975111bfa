#include "emulator/checks/large_array.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <new>
#include <span>

#include <sys/mman.h>

namespace wc::checks {
namespace {

constexpr size_t leastMapped = 256 << 10, hugePageBytes = 2 << 20;

/// The last few mappings that were given up. A program mostly launches on the same buffers again.
class SpareMappings {
 public:
  /// Null if there is none of that size.
  void* take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(mappings_, bytes, &Mapping::size);
    return found != mappings_.end() ? std::exchange(*found, {}).data() : nullptr;
  }

  void give(void* data, size_t bytes) {
    if (bytes > mostBytes) return unmap({static_cast<std::byte*>(data), bytes});
    const std::lock_guard lock(mutex_);
    Mapping newer(static_cast<std::byte*>(data), bytes);
    size_t total = 0;
    for (Mapping& mapping : mappings_) {
      if (!newer.empty()) std::swap(mapping, newer);
      if ((total += mapping.size()) > mostBytes) unmap(std::exchange(mapping, {}));
    }
    unmap(newer);
  }

 private:
  using Mapping = std::span<std::byte>;
  static constexpr size_t mostBytes = 48 << 20;

  static void unmap(Mapping mapping) {
    if (!mapping.empty()) munmap(mapping.data(), mapping.size());
  }

  std::mutex mutex_;
  std::array<Mapping, 16> mappings_;
};

SpareMappings spareMappings;

}  // namespace

LargeBlock::LargeBlock(size_t bytes, Start start) : bytes_(bytes), start_(start) {
  // Linux starts a mapping on a huge page only if it is a whole number of them.
  if (bytes_ >= hugePageBytes / 2) bytes_ = (bytes_ + hugePageBytes - 1) / hugePageBytes * hugePageBytes;
  void* made = bytes_ <= leastMapped      ? std::calloc(std::max<size_t>(bytes_, 1), 1)
               : start == Start::anything ? spareMappings.take(bytes_)
                                          : nullptr;
  if (made == nullptr && bytes_ > leastMapped)
    made = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (made == nullptr || made == MAP_FAILED) throw std::bad_alloc();
  data_ = made;
}

LargeBlock::~LargeBlock() {
  if (data_ == nullptr || bytes_ <= leastMapped) {
    std::free(data_);
  } else if (start_ == Start::anything) {
    spareMappings.give(data_, bytes_);
  } else {
    munmap(data_, bytes_);
  }
}

void LargeBlock::expectDenseUse() const {
  if (data_ != nullptr && bytes_ > leastMapped) madvise(data_, bytes_, MADV_HUGEPAGE);
}

}  // namespace wc::checks
