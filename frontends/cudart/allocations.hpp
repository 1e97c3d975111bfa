// The memory that the program asked for, and the judge of every pointer that it hands to the runtime.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "emulator/exec/global_memory.hpp"
#include "frontends/cudart/cuda_api.hpp"
#include "frontends/cudart/parent.hpp"

namespace wc::cudart {

enum class MemoryKind : uint8_t { device, managed, pinned, registered };

/// One end of a copy, or the target of a fill.
struct Extent {
  const void* pointer;
  uint64_t bytes;
  bool mustBeOnDevice;  ///< If not, plain host memory will do too.
  bool isWritten;
};

/// A member that fails throws Failure, and reports a finding first if the program made a mistake. `call` is the name
/// of the runtime's function, for that finding.
class Allocations {
 public:
  Allocations(exec::GlobalMemory& memory, Parent& parent, uint64_t capacity);
  ~Allocations();
  Allocations(const Allocations&) = delete;
  Allocations& operator=(const Allocations&) = delete;

  void* allocate(std::string_view call, MemoryKind kind, uint64_t bytes);
  void registerHost(std::string_view call, void* pointer, uint64_t bytes);
  /// `kind` is what the call is for; cudaFree's `device` stands for managed memory too.
  void release(std::string_view call, MemoryKind kind, const void* pointer);

  /// Where the host can reach those bytes.
  std::byte* reach(std::string_view call, const Extent& extent);
  /// For the check of unwritten reads, once the host has filled a part of an extent that it reached.
  void markWritten(const void* pointer, uint64_t offset, uint64_t bytes);

  cudaMemoryType typeOf(const void* pointer) const;
  uint64_t freeBytes() const { return capacity_ - usedBytes_; }

  /// "'cudaMalloc #1', which was freed", or empty if the address is not in such memory.
  std::string describeFreed(uint64_t address) const;
  /// Likewise, or that it is plain host memory.
  std::optional<std::string> whyUnreachable(uint64_t address) const;

 private:
  struct Allocation {
    MemoryKind kind;
    uint64_t address, bytes;
    std::string name;
  };

  void record(exec::Region& region, MemoryKind kind);
  void retire(Allocation allocation);
  const Allocation* findFreed(uint64_t address) const;
  std::string whyNotReleasable(MemoryKind kind, uint64_t address) const;
  [[noreturn]] void refuse(FindingKind kind, std::string description, cudaError_t status = cudaErrorInvalidValue);

  exec::GlobalMemory& memory_;
  Parent& parent_;
  uint64_t capacity_, usedBytes_ = 0, made_ = 0;
  std::map<uint64_t, Allocation> live_;
  std::deque<Allocation> freed_;  ///< The latest ones. Nothing else gets their addresses meanwhile.
};

/// Whether the host cannot follow the region's address.
inline bool isOnDeviceOnly(const exec::Region& region) { return region.storage != region.address; }

}  // namespace wc::cudart
