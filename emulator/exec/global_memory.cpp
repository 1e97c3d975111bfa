#include "emulator/exec/global_memory.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <new>
#include <utility>

#include <sys/mman.h>

#include "base/huge_pages.hpp"
#include "emulator/exec/program/layout.hpp"
#include "emulator/exec/written_bytes.hpp"

namespace wc::exec {
namespace {

constexpr uint64_t allocationAlignment = 256;  // cudaMalloc's
constexpr uint64_t leastGap = uint64_t{1} << 20;
constexpr uint64_t reservationBytes = uint64_t{1} << 30;

/// As large as the allocation, so that a wrong stride lands in the gap too.
uint64_t gapAround(uint64_t bytes) { return alignUp(std::max(bytes, leastGap), allocationAlignment); }

/// With its gaps. Sizes come in eight steps to an octave, so that a freed extent suits others.
uint64_t extentFor(uint64_t bytes) {
  const uint64_t least = 2 * gapAround(bytes) + alignUp(bytes, allocationAlignment);
  return alignUp(least, std::bit_floor(least) / 8);
}

/// So many freed extents of one size lie fallow, so that a stale pointer leads nowhere.
uint64_t fallowExtents(uint64_t extent) { return std::min<uint64_t>(4096, (uint64_t{1} << 38) / extent); }

}  // namespace

void GlobalMemory::Free::operator()(void* storage) const { std::free(storage); }

GlobalMemory::~GlobalMemory() {
  for (const std::span<std::byte> reservation : reservations_) munmap(reservation.data(), reservation.size());
}

uint64_t GlobalMemory::reserveAddresses(uint64_t bytes) {
  const uint64_t extent = extentFor(bytes);
  if (std::deque<uint64_t>& released = released_[extent]; released.size() > fallowExtents(extent)) {
    const uint64_t start = released.front();
    released.pop_front();
    return start + gapAround(bytes);
  }
  if (extent > reservationEnd_ - nextAddress_) {
    const uint64_t size = std::max(extent, reservationBytes);
    void* start = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    reservations_.emplace_back(static_cast<std::byte*>(start), size);
    nextAddress_ = reinterpret_cast<uint64_t>(start);
    reservationEnd_ = nextAddress_ + size;
  }
  return std::exchange(nextAddress_, nextAddress_ + extent) + gapAround(bytes);
}

GlobalMemory::Entry& GlobalMemory::insert(std::string name, uint64_t address, std::span<std::byte> storage) {
  Entry& entry = entries_[address];
  entry.region = {.name = std::move(name),
                  .address = address,
                  .bytes = storage.size(),
                  .storage = reinterpret_cast<uint64_t>(storage.data()),
                  .id = nextId_++,
                  .writtenSince = std::make_shared<WrittenBytes>(storage.size())};
  return entry;
}

Region& GlobalMemory::allocate(std::string name, uint64_t bytes) {
  constexpr uint64_t cacheLine = 64, beyondAnyHost = uint64_t{1} << 46;
  // calloc leaves large blocks to the kernel's zero pages, so memory that is never touched costs nothing.
  std::unique_ptr<void, Free> owned(bytes < beyondAnyHost ? std::calloc(bytes + cacheLine, 1) : nullptr);
  if (!owned) throw std::bad_alloc();
  preferHugePages(owned.get(), bytes);
  auto* storage = reinterpret_cast<std::byte*>(alignUp(reinterpret_cast<uint64_t>(owned.get()), cacheLine));
  Entry& entry = insert(std::move(name), reserveAddresses(bytes), {storage, bytes});
  entry.owned = std::move(owned);
  entry.region.written = false;
  return entry.region;
}

Region& GlobalMemory::attach(std::string name, std::span<std::byte> storage) {
  return insert(std::move(name), reserveAddresses(storage.size()), storage).region;
}

Region& GlobalMemory::share(std::string name, std::span<std::byte> storage) {
  return insert(std::move(name), reinterpret_cast<uint64_t>(storage.data()), storage).region;
}

bool GlobalMemory::release(uint64_t address) {
  const auto entry = entries_.extract(address);
  if (!entry) return false;
  const Region& region = entry.mapped().region;
  if (region.storage != address) released_[extentFor(region.bytes)].push_back(address - gapAround(region.bytes));
  return true;
}

void GlobalMemory::markAllWritten() {
  for (auto& [address, entry] : entries_) entry.region.markWritten(0, entry.region.bytes);
}

const Region* GlobalMemory::find(uint64_t address) const {
  auto after = entries_.upper_bound(address);
  if (after == entries_.begin()) return nullptr;
  const Region& region = (--after)->second.region;
  return region.holds(address, 1) ? &region : nullptr;
}

Region* GlobalMemory::find(uint64_t address) { return const_cast<Region*>(std::as_const(*this).find(address)); }

const Region* GlobalMemory::nearest(uint64_t address) const {
  const auto after = entries_.upper_bound(address);
  if (after != entries_.begin()) {
    const Region& below = std::prev(after)->second.region;
    if (address - below.address < below.bytes + gapAround(below.bytes)) return &below;
  }
  if (after != entries_.end() && after->first - address <= gapAround(after->second.region.bytes)) {
    return &after->second.region;
  }
  return nullptr;
}

}  // namespace wc::exec
