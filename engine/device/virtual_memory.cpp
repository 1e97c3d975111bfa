#include "engine/device/virtual_memory.hpp"

#include <algorithm>
#include <bit>

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "emulator/exec/program/layout.hpp"

namespace wc::engine {
namespace {

/// The arena has two such halves. Programs get addresses in the first, which the host cannot follow, and the bytes lie
/// at the same offsets in the second.
constexpr uint64_t arenaHalfBytes = uint64_t{1} << 42;

/// Anywhere, for an address of 0. Without memory, the pages are only set aside.
std::byte* mapMemory(uint64_t address, uint64_t bytes, const PhysicalMemory* memory) {
  const int kind = memory != nullptr ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void* pages = mmap(reinterpret_cast<void*>(address), bytes, memory != nullptr ? PROT_READ | PROT_WRITE : PROT_NONE,
                     kind | (address != 0 ? MAP_FIXED : 0), memory != nullptr ? memory->file.get() : -1, 0);
  ensure(pages != MAP_FAILED, Status::outOfMemory);
  return static_cast<std::byte*>(pages);
}

struct SharedPages {
  std::shared_ptr<PhysicalMemory> memory;
  Cleanup unmap;
};

}  // namespace

std::shared_ptr<PhysicalMemory> PhysicalMemory::create(uint64_t bytes) {
  Descriptor file = Descriptor::inMemory();
  ensure(file && ftruncate(file.get(), static_cast<off_t>(bytes)) == 0, Status::outOfMemory);
  return behind(std::move(file));
}

std::shared_ptr<PhysicalMemory> PhysicalMemory::behind(Descriptor file) {
  struct stat status {};
  ensure(fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 0 && status.st_size != 0);
  return std::make_shared<PhysicalMemory>(PhysicalMemory{std::move(file), static_cast<uint64_t>(status.st_size)});
}

uint64_t VirtualMemory::reserve(uint64_t bytes, uint64_t alignment, uint64_t wanted) {
  ensure(bytes != 0 && (alignment == 0 || std::has_single_bit(alignment)));
  ensure(bytes < arenaHalfBytes && alignment < arenaHalfBytes, Status::outOfMemory);
  if (arena_ == 0) {
    std::byte* arena = mapMemory(0, 2 * arenaHalfBytes, nullptr);
    releaseArena_ = Cleanup([arena] { munmap(arena, 2 * arenaHalfBytes); });
    arena_ = reinterpret_cast<uint64_t>(arena);
  }
  alignment = std::max(alignment, granularity);
  const auto hasRoomAt = [&](uint64_t address) {
    const auto next = reservations_.lower_bound(address + bytes);
    return address - arena_ <= arenaHalfBytes - bytes && address % alignment == 0 &&
           (next == reservations_.begin() || std::prev(next)->second <= address);
  };
  uint64_t address = wanted;
  if (!hasRoomAt(address)) {
    // With a gap on both sides, where an overrun is caught.
    address = exec::alignUp(arena_ + granularity, alignment);
    for (const auto& [start, end] : reservations_) {
      if (address + bytes + granularity <= start) break;
      address = exec::alignUp(end + granularity, alignment);
    }
    ensure(hasRoomAt(address), Status::outOfMemory);
  }
  reservations_[address] = address + bytes;
  return address;
}

void VirtualMemory::free(uint64_t address, uint64_t bytes) {
  const auto found = reservations_.find(address);
  ensure(found != reservations_.end() && found->second == address + bytes &&
         mappings_.lower_bound(address) == mappings_.lower_bound(address + bytes));
  reservations_.erase(found);
}

void VirtualMemory::ensureReserved(uint64_t address, uint64_t bytes) const {
  ensure(bytes != 0 && bytes < arenaHalfBytes && address % granularity == 0);
  // A range may run on through reservations that touch.
  for (uint64_t at = address; at - address < bytes;) {
    const auto next = reservations_.upper_bound(at);
    ensure(next != reservations_.begin() && at < std::prev(next)->second);
    at = std::prev(next)->second;
  }
}

uint64_t VirtualMemory::endOfMappingBelow(uint64_t address) const {
  const auto next = mappings_.lower_bound(address);
  return next == mappings_.begin() ? 0 : std::prev(next)->first + std::prev(next)->second.bytes;
}

void VirtualMemory::map(std::string_view call, uint64_t address, uint64_t bytes,
                        std::shared_ptr<PhysicalMemory> memory) {
  ensureReserved(address, bytes);
  ensure(bytes <= memory->bytes && endOfMappingBelow(address + bytes) <= address);
  mapMemory(address + arenaHalfBytes, bytes, memory.get());
  mappings_[address] = {bytes, std::move(memory), 0, call};
}

void VirtualMemory::setAccess(uint64_t address, uint64_t bytes, uint32_t access) {
  const auto first = mappings_.find(address);
  auto last = first;
  uint64_t covered = 0;
  for (; last != mappings_.end() && last->first == address + covered && covered < bytes; ++last)
    covered += last->second.bytes;
  ensure(bytes != 0 && covered == bytes);
  for (auto mapping = first; mapping != last; ++mapping) mapping->second.access = access;
  updateRuns();
}

void VirtualMemory::unmap(uint64_t address, uint64_t bytes) {
  ensureReserved(address, bytes);
  ensure(endOfMappingBelow(address) <= address && endOfMappingBelow(address + bytes) <= address + bytes);
  mappings_.erase(mappings_.lower_bound(address), mappings_.lower_bound(address + bytes));
  updateRuns();
  mapMemory(address + arenaHalfBytes, bytes, nullptr);
}

const VirtualMemory::Mapping& VirtualMemory::mappingAt(uint64_t address) const {
  const auto next = mappings_.upper_bound(address);
  ensure(next != mappings_.begin() && address - std::prev(next)->first < std::prev(next)->second.bytes);
  return std::prev(next)->second;
}

void VirtualMemory::updateRuns() {
  std::map<uint64_t, uint64_t> runs;
  for (const auto& [address, mapping] : mappings_) {
    if (mapping.access == 0) continue;
    const bool continues = !runs.empty() && runs.rbegin()->second == address;
    runs[continues ? runs.rbegin()->first : address] = address + mapping.bytes;
  }
  for (const auto& [start, end] : runs_) {
    if (!runs.contains(start) || runs[start] != end) allocations_.disown(start);
  }
  for (const auto& [start, end] : runs) {
    if (allocations_.live().contains(start)) continue;
    allocations_.adopt(mappings_[start].call, start,
                       {reinterpret_cast<std::byte*>(start + arenaHalfBytes), end - start});
  }
  runs_ = std::move(runs);
}

const PhysicalMemory& VirtualMemory::share(uint64_t address) {
  const auto found = allocations_.live().find(address);
  ensure(found != allocations_.live().end() && found->second.kind == MemoryKind::device && !runs_.contains(address));
  if (allocations_.keeperOf(address) == nullptr) {
    const uint64_t bytes = found->second.bytes;
    std::shared_ptr<PhysicalMemory> memory = PhysicalMemory::create(bytes);
    std::byte* pages = mapMemory(0, bytes, memory.get());
    allocations_.moveBytes(
        address, pages,
        std::make_shared<SharedPages>(SharedPages{std::move(memory), Cleanup([=] { munmap(pages, bytes); })}));
  }
  return *static_cast<const SharedPages*>(allocations_.keeperOf(address))->memory;
}

uint64_t VirtualMemory::open(std::string_view call, std::shared_ptr<PhysicalMemory> memory) {
  const uint64_t bytes = memory->bytes, address = reserve(bytes, 0, 0);
  map(call, address, bytes, std::move(memory));
  constexpr uint32_t readAndWrite = 3;
  setAccess(address, bytes, readAndWrite);
  return address;
}

void VirtualMemory::close(uint64_t address) {
  const uint64_t bytes = mappingAt(address).bytes;
  unmap(address, bytes);
  free(address, bytes);
}

}  // namespace wc::engine
