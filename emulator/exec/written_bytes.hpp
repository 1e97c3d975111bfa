// Which bytes of an allocation hold something meaningful. It outlives launches, and costs a bit for each byte only
// while some are written and some are not.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

namespace wc::exec {

class WrittenBytes {
 public:
  explicit WrittenBytes(uint64_t bytes) : bytes_(bytes), missing_(bytes) {}

  /// The range must lie inside the allocation. Throws std::bad_alloc.
  void add(uint64_t first, uint64_t count);
  bool has(uint64_t first, uint64_t count) const;
  bool isComplete() const { return missing_ == 0; }

 private:
  uint64_t bytes_, missing_;
  std::unique_ptr<uint64_t, void (*)(void*)> bits_{nullptr, std::free};
};

}  // namespace wc::exec
