#include "frontends/cudart/allocations.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.hpp"

namespace wc::cudart {
namespace {

constexpr size_t freedRemembered = 4096;

bool isMappedByUs(MemoryKind kind) { return kind == MemoryKind::managed || kind == MemoryKind::pinned; }

/// The spare bytes keep a kernel's overrun out of the next mapping, where it would pass for a good access.
uint64_t mappingBytes(uint64_t bytes) { return bytes + 4096; }

void* mapPages(uint64_t address, uint64_t bytes, int protection, int flags) {
  return mmap(reinterpret_cast<void*>(address), mappingBytes(bytes), protection,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

/// Whether the host could read it. Asking a pipe to is the one way to find out without crashing.
bool isHostMemory(uint64_t address) {
  int ends[2];
  if (pipe(ends) != 0) return false;
  const bool readable = write(ends[1], reinterpret_cast<const void*>(address), 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return readable;
}

std::string_view releasingCall(MemoryKind kind) {
  if (kind == MemoryKind::pinned) return "cudaFreeHost";
  return kind == MemoryKind::registered ? "cudaHostUnregister" : "cudaFree";
}

}  // namespace

Allocations::Allocations(exec::GlobalMemory& memory, Parent& parent, uint64_t capacity)
    : memory_(memory), parent_(parent), capacity_(capacity) {}

Allocations::~Allocations() {
  for (const auto& [address, allocation] : live_) freed_.push_back(allocation);
  for (const Allocation& allocation : freed_) {
    if (isMappedByUs(allocation.kind))
      munmap(reinterpret_cast<void*>(allocation.address), mappingBytes(allocation.bytes));
  }
}

void* Allocations::allocate(std::string_view call, MemoryKind kind, uint64_t bytes) {
  if (bytes == 0) return nullptr;
  require(bytes <= (kind == MemoryKind::device ? freeBytes() : capacity_), cudaErrorMemoryAllocation);
  std::string name = fmt::format("{} #{}", call, ++made_);
  exec::Region* region = nullptr;
  if (kind == MemoryKind::device) {
    region = &memory_.allocate(std::move(name), bytes);
    usedBytes_ += bytes;
  } else {
    void* pages = mapPages(0, bytes, PROT_READ | PROT_WRITE, 0);
    require(pages != MAP_FAILED, cudaErrorMemoryAllocation);
    region = &memory_.share(std::move(name), {static_cast<std::byte*>(pages), bytes});
  }
  record(*region, kind);
  return reinterpret_cast<void*>(region->address);
}

void Allocations::registerHost(std::string_view call, void* pointer, uint64_t bytes) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  require(bytes != 0 && isHostMemory(address) && isHostMemory(address + bytes - 1));
  const auto next = live_.lower_bound(address);
  require(memory_.find(address) == nullptr && (next == live_.end() || next->first - address >= bytes),
          cudaErrorHostMemoryAlreadyRegistered);
  record(memory_.share(fmt::format("{} #{}", call, ++made_), {static_cast<std::byte*>(pointer), bytes}),
         MemoryKind::registered);
}

void Allocations::record(exec::Region& region, MemoryKind kind) {
  live_[region.address] = {kind, region.address, region.bytes, region.name};
}

void Allocations::release(std::string_view call, MemoryKind kind, const void* pointer) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  const auto found = live_.find(address);
  if (found == live_.end() || releasingCall(found->second.kind) != releasingCall(kind)) {
    refuse(FindingKind::invalidFree, fmt::format("{}: {}", call, whyNotReleasable(kind, address)),
           kind == MemoryKind::registered ? cudaErrorHostMemoryNotRegistered : cudaErrorInvalidValue);
  }
  memory_.release(address);
  retire(std::move(live_.extract(found).mapped()));
}

void Allocations::retire(Allocation allocation) {
  if (allocation.kind == MemoryKind::registered) return;
  if (allocation.kind == MemoryKind::device) usedBytes_ -= allocation.bytes;
  // The pages go back to the system, but their addresses stay ours, so that a later use can be recognized.
  if (isMappedByUs(allocation.kind)) mapPages(allocation.address, allocation.bytes, PROT_NONE, MAP_FIXED);
  freed_.push_back(std::move(allocation));
  if (freed_.size() <= freedRemembered) return;
  const Allocation& oldest = freed_.front();
  if (isMappedByUs(oldest.kind)) munmap(reinterpret_cast<void*>(oldest.address), mappingBytes(oldest.bytes));
  freed_.pop_front();
}

std::string Allocations::whyNotReleasable(MemoryKind kind, uint64_t address) const {
  if (const Allocation* freed = findFreed(address)) return fmt::format("'{}' was freed already", freed->name);
  const exec::Region* region = memory_.find(address);
  if (region == nullptr) {
    return kind == MemoryKind::registered ? "the pointer was never registered"
                                          : "the pointer is not one that CUDA allocated";
  }
  const auto owner = live_.find(region->address);
  if (owner == live_.end()) return fmt::format("'{}' is a variable, not an allocation", region->name);
  if (address != region->address) {
    return fmt::format("the pointer is {} into '{}', not at its start", counted(address - region->address, "byte"),
                       region->name);
  }
  return fmt::format("'{}' must go to {}", region->name, releasingCall(owner->second.kind));
}

std::byte* Allocations::reach(std::string_view call, const Extent& extent) {
  const auto address = reinterpret_cast<uint64_t>(extent.pointer);
  const auto refuseExtent = [&](const std::string& place) {
    refuse(FindingKind::outOfBounds, fmt::format("{} {} {} {}", call, extent.isWritten ? "writes" : "reads",
                                                 counted(extent.bytes, "byte"), place));
  };
  const auto refuseAround = [&](const exec::Region& region) {
    refuseExtent(fmt::format("at offset {} of '{}', which has {}", static_cast<int64_t>(address - region.address),
                             region.name, counted(region.bytes, "byte")));
  };

  if (exec::Region* region = memory_.find(address)) {
    if (!region->holds(address, extent.bytes)) refuseAround(*region);
    return exec::GlobalMemory::storageOf(*region).data() + (address - region->address);
  }
  if (address == 0) refuseExtent("through a null pointer");
  if (findFreed(address) != nullptr) refuseExtent("in " + describeFreed(address));
  if (const exec::Region* near = memory_.nearest(address); near != nullptr && isOnDeviceOnly(*near))
    refuseAround(*near);
  if (extent.mustBeOnDevice) {
    refuseExtent(isHostMemory(address) ? "in host memory, where it was told to expect device memory"
                                       : "through a pointer that CUDA never allocated");
  }
  return reinterpret_cast<std::byte*>(address);
}

void Allocations::markWritten(const void* pointer, uint64_t offset, uint64_t bytes) {
  const uint64_t address = reinterpret_cast<uint64_t>(pointer) + offset;
  if (const exec::Region* region = memory_.find(address)) region->markWritten(address - region->address, bytes);
}

cudaMemoryType Allocations::typeOf(const void* pointer) const {
  const exec::Region* region = memory_.find(reinterpret_cast<uint64_t>(pointer));
  if (region == nullptr) return cudaMemoryTypeUnregistered;
  if (isOnDeviceOnly(*region)) return cudaMemoryTypeDevice;
  const auto owner = live_.find(region->address);
  return owner == live_.end() || owner->second.kind == MemoryKind::managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost;
}

std::string Allocations::describeFreed(uint64_t address) const {
  const Allocation* freed = findFreed(address);
  return freed != nullptr ? fmt::format("'{}', which was freed", freed->name) : "";
}

std::optional<std::string> Allocations::whyUnreachable(uint64_t address) const {
  if (const Allocation* freed = findFreed(address)) return freed->name;
  // A pointer just past an allocation's end is a fair one to pass.
  const bool isOurs = memory_.find(address) != nullptr || memory_.find(address - 1) != nullptr;
  return !isOurs && isHostMemory(address) ? std::optional<std::string>("") : std::nullopt;
}

const Allocations::Allocation* Allocations::findFreed(uint64_t address) const {
  const auto found = std::find_if(freed_.begin(), freed_.end(),
                                  [&](const Allocation& freed) { return address - freed.address < freed.bytes; });
  return found == freed_.end() ? nullptr : &*found;
}

void Allocations::refuse(FindingKind kind, std::string description, cudaError_t status) {
  parent_.reportMistake(kind, std::move(description));
  throw Failure{status};
}

}  // namespace wc::cudart
