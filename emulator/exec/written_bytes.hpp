// Which bytes of an allocation hold something meaningful. It outlives launches, and costs a bit for each byte only
// while some are written and some are not.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "emulator/launch/finding.hpp"

namespace wc::exec {

class WrittenBytes {
 public:
  struct Gap {
    uint64_t first = 0, count = 0;
  };

  explicit WrittenBytes(uint64_t bytes) : bytes_(bytes), missing_(bytes) {}

  /// The range must lie inside the allocation. Throws std::bad_alloc.
  void add(uint64_t first, uint64_t count);
  bool has(uint64_t first, uint64_t count) const;
  /// A bit for each of up to 16 bytes that is not written. Bytes past the end count as written.
  uint32_t missingAt(uint64_t first, uint32_t count) const;
  /// An undefined value was stored to the range. A copy of unwritten bytes has no origin.
  void remove(uint64_t first, uint64_t count, const UndefinedOrigin* origin);
  /// The stretches of a range that are not written, in order.
  std::vector<Gap> gapsIn(uint64_t first, uint64_t count) const;
  /// Where the value of a missing byte came from, if it seems that one was stored there. Only the latest origin is
  /// kept.
  const UndefinedOrigin* originAt(uint64_t offset) const {
    return origin_ && offset >= storedFrom_ && offset < storedTo_ ? &*origin_ : nullptr;
  }
  /// Nothing at all has been stored.
  bool isBlank() const { return missing_ == bytes_ && !origin_; }
  bool isComplete() const { return missing_ == 0; }

 private:
  void makeBits();

  uint64_t bytes_, missing_;
  std::optional<UndefinedOrigin> origin_;
  uint64_t storedFrom_ = UINT64_MAX, storedTo_ = 0;
  std::unique_ptr<uint64_t, void (*)(void*)> bits_{nullptr, std::free};
};

}  // namespace wc::exec
