// printf as a kernel calls it: a format, and its arguments packed in memory at their natural alignment.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace wc::exec {

/// Output beyond this is dropped, as a GPU drops what overflows its buffer, so that a runaway kernel has flat memory.
inline constexpr size_t maxPrintedBytes = size_t{64} << 20;

class PrintfMemory {
 public:
  /// The little-endian number at a generic address.
  virtual uint64_t read(uint64_t address, uint32_t bytes) const = 0;
  /// The C string there, or as much of it as `most` allows.
  std::string text(uint64_t address, size_t most = maxPrintedBytes) const;

 protected:
  ~PrintfMemory() = default;
};

/// Returns what CUDA's printf does: the number of arguments used, or -1 for a null format.
int32_t devicePrintf(const PrintfMemory& memory, uint64_t format, uint64_t arguments, std::string& printed);

}  // namespace wc::exec
