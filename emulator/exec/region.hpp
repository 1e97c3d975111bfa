// A stretch of memory that a kernel may touch: an allocation, or a variable in any space.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace wc::exec {

class WrittenBytes;

struct Region {
  std::string name;
  uint64_t address = 0;  ///< As the kernel sees it. A guard gap follows every region.
  uint64_t bytes = 0;
  /// Where the bytes are kept: a host address, or for shared memory an offset into the workgroup's image, which is
  /// laid out as on a GPU.
  uint64_t storage = 0;
  uint32_t elementBytes = 1;  ///< So that a message can give an index; 1 where the type is unknown.
  bool written = true;        ///< False if it held nothing meaningful when it was made.
  bool isOutput = true;       ///< The host sees what is stored here without a copy that could be checked.
  uint64_t id = 0;            ///< Never reused by a Device.
  std::shared_ptr<WrittenBytes> writtenSince;  ///< Of an allocation: what the host and launches have written to it.

  /// For an allocation. The range counts from its start and must lie inside it.
  void markWritten(uint64_t offset, uint64_t count) const;
  bool isWritten(uint64_t offset, uint64_t count) const;

  bool holds(uint64_t first, uint64_t count) const { return count <= bytes && first - address <= bytes - count; }
};

}  // namespace wc::exec
