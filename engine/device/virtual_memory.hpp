// Memory that a program maps to addresses of its choice, and that other processes may map too.
//
// Mappings that lie side by side and may be accessed are one allocation, so a kernel or a copy may run across them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>

#include "base/cleanup.hpp"
#include "base/files.hpp"
#include "engine/device/allocations.hpp"

namespace wc::engine {

/// The bytes of a file in memory.
struct PhysicalMemory {
  Descriptor file;
  uint64_t bytes = 0;

  /// Zeroed. Fails if there is no room.
  static std::shared_ptr<PhysicalMemory> create(uint64_t bytes);
  /// Fails if that is no such file.
  static std::shared_ptr<PhysicalMemory> behind(Descriptor file);
};

/// Members throw Failure. No kernel may be under way while access changes, or memory is unmapped or shared.
class VirtualMemory {
 public:
  static constexpr uint64_t granularity = 2 << 20;

  struct Mapping {
    uint64_t bytes = 0;
    std::shared_ptr<PhysicalMemory> memory;
    uint32_t access = 0;    ///< As CUDA has it: 0 for none.
    std::string_view call;  ///< It names the allocation.
  };

  explicit VirtualMemory(Allocations& allocations) : allocations_(allocations) {}

  /// At `wanted`, if there is room there.
  uint64_t reserve(uint64_t bytes, uint64_t alignment, uint64_t wanted);
  /// A whole reservation, with nothing mapped.
  void free(uint64_t address, uint64_t bytes);
  void map(std::string_view call, uint64_t address, uint64_t bytes, std::shared_ptr<PhysicalMemory> memory);
  /// For whole mappings with no gap between them.
  void setAccess(uint64_t address, uint64_t bytes, uint32_t access);
  /// The range may have gaps, but must not cut a mapping.
  void unmap(uint64_t address, uint64_t bytes);
  /// The one that holds this byte.
  const Mapping& mappingAt(uint64_t address) const;

  /// Moves an allocation's bytes to memory that others can map, for as long as it lives. Asking twice gives the same.
  const PhysicalMemory& share(uint64_t address);
  /// Maps all of it, ready for use.
  uint64_t open(std::string_view call, std::shared_ptr<PhysicalMemory> memory);
  void close(uint64_t address);

 private:
  void ensureReserved(uint64_t address, uint64_t bytes) const;
  /// The end of the last mapping that starts below the address, or 0.
  uint64_t endOfMappingBelow(uint64_t address) const;
  /// Makes the allocations agree with the mappings.
  void updateRuns();

  Allocations& allocations_;
  uint64_t arena_ = 0;
  Cleanup releaseArena_;
  std::map<uint64_t, uint64_t> reservations_, runs_;  ///< From start to end.
  std::map<uint64_t, Mapping> mappings_;
};

}  // namespace wc::engine
