// The allocation table that every global address goes through.
//
// Device addresses lie in host ranges that are reserved but inaccessible, so host code that follows one crashes as it
// would with a GPU, and no host pointer is ever mistaken for one.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "emulator/exec/region.hpp"

namespace wc::exec {

class GlobalMemory {
 public:
  GlobalMemory() = default;
  GlobalMemory(const GlobalMemory&) = delete;
  GlobalMemory& operator=(const GlobalMemory&) = delete;
  ~GlobalMemory();

  /// Zeroed storage that counts as unwritten. Throws std::bad_alloc.
  Region& allocate(std::string name, uint64_t bytes);
  /// Gives the caller's storage a device address, without copying it.
  Region& attach(std::string name, std::span<std::byte> storage);
  /// Lets kernels reach the caller's storage at its host address, as managed and pinned memory do.
  Region& share(std::string name, std::span<std::byte> storage);
  /// False if no region starts there. Its addresses are used again only after thousands of others.
  bool release(uint64_t address);
  void markAllWritten();

  /// The region that holds this byte, or null.
  const Region* find(uint64_t address) const;
  Region* find(uint64_t address);
  /// The region that a stray address most likely belongs to, or null if none is near.
  const Region* nearest(uint64_t address) const;

  static std::span<std::byte> storageOf(const Region& region) {
    return {reinterpret_cast<std::byte*>(region.storage), region.bytes};
  }

 private:
  struct Free {
    void operator()(void* storage) const;
  };
  struct Entry {
    Region region;
    std::unique_ptr<void, Free> owned;
  };

  uint64_t reserveAddresses(uint64_t bytes);
  Entry& insert(std::string name, uint64_t address, std::span<std::byte> storage);

  std::map<uint64_t, Entry> entries_;
  std::vector<std::span<std::byte>> reservations_;
  std::map<uint64_t, std::deque<uint64_t>> released_;  ///< The starts of free extents, by size, oldest first.
  uint64_t nextAddress_ = 0, reservationEnd_ = 0;
  uint64_t nextId_ = 1;
};

}  // namespace wc::exec
