#include "engine/device/allocations.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "emulator/exec/written_bytes.hpp"

namespace wc::engine {
namespace {

constexpr size_t freedRemembered = 4096;

/// Whether the host cannot follow the region's address.
bool isOnDeviceOnly(const exec::Region& region) { return region.storage != region.address; }

/// The spare bytes keep a kernel's overrun out of the next mapping, where it would pass for a good access.
uint64_t mappingBytes(uint64_t bytes) { return bytes + 4096; }

void* mapPages(uint64_t address, uint64_t bytes, int protection, int flags) {
  return mmap(reinterpret_cast<void*>(address), mappingBytes(bytes), protection,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

void unmapPages(const cause::Allocation& allocation) {
  if (isMappedByUs(allocation.kind))
    munmap(reinterpret_cast<void*>(allocation.address), mappingBytes(allocation.bytes));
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

}  // namespace

Allocations::~Allocations() {
  for (const auto& [address, allocation] : live_) unmapPages(allocation);
  for (const cause::Allocation& allocation : freed_) unmapPages(allocation);
}

uint64_t Allocations::allocate(std::string_view call, MemoryKind kind, uint64_t bytes) {
  if (bytes == 0) return 0;
  constexpr uint64_t mostManagedBytes = uint64_t{1} << 40;  // It may be larger than the GPU's memory.
  const uint64_t most = kind == MemoryKind::device    ? freeBytes()
                        : kind == MemoryKind::managed ? mostManagedBytes
                                                      : capacity_;
  ensure(bytes <= most, Status::outOfMemory);
  void* pages = isMappedByUs(kind) ? mapPages(0, bytes, PROT_READ | PROT_WRITE, 0) : nullptr;
  ensure(pages != MAP_FAILED, Status::outOfMemory);
  return add(call, kind, reinterpret_cast<uint64_t>(pages), bytes);
}

void Allocations::registerHost(std::string_view call, uint64_t address, uint64_t bytes) {
  ensure(bytes != 0 && isHostMemory(address) && isHostMemory(address + bytes - 1));
  const auto next = live_.lower_bound(address);
  ensure(memory_.find(address) == nullptr && (next == live_.end() || next->first - address >= bytes),
         Status::alreadyRegistered);
  add(call, MemoryKind::registered, address, bytes);
}

uint64_t Allocations::add(std::string_view call, MemoryKind kind, uint64_t address, uint64_t bytes) {
  const std::string name = fmt::format("{} #{}", call, ++made_);
  if (kind == MemoryKind::device) {
    exec::Region& region = memory_.allocate(name, bytes);
    region.isOutput = false;
    address = region.address;
    usedBytes_ += bytes;
  } else {
    memory_.share(name, {reinterpret_cast<std::byte*>(address), bytes}).written = kind != MemoryKind::managed;
  }
  if (kind != MemoryKind::device) ++sharedWithHost_;
  if (kind == MemoryKind::managed) unwrittenManaged_.insert(address);
  live_[address] = {kind, address, bytes, name, std::string(call)};
  return address;
}

void Allocations::release(std::string_view call, MemoryKind kind, uint64_t address) {
  countCall(call);
  if (address == 0 && kind != MemoryKind::registered) return;
  const auto found = live_.find(address);
  const auto suitsCall = [&](MemoryKind held) {
    return kind == (held == MemoryKind::managed ? MemoryKind::device : held);
  };
  if (found == live_.end() || !suitsCall(found->second.kind) || adopted_.contains(address)) {
    refuse(FindingKind::invalidFree, whyNotReleasable(std::string(call), kind, address),
           kind == MemoryKind::registered ? Status::notRegistered : Status::invalidValue);
  }
  if (const auto lease = leases_.find(address); lease != leases_.end() && !lease->second.holder.expired()) {
    if (!std::exchange(lease->second.isInUse, false)) {
      refuse(FindingKind::invalidFree,
             cause::InvalidFree{std::string(call), cause::InvalidFree::Reason::freed, found->second});
    }
    return;
  }
  leases_.erase(address);
  unwrittenManaged_.erase(address);
  keepers_.erase(address);
  memory_.release(address);
  retire(std::move(live_.extract(found).mapped()));
}

// To the table this is memory at a host address, so that it never hands those addresses out itself.
void Allocations::adopt(std::string_view call, uint64_t address, std::span<std::byte> storage) {
  const std::string name = fmt::format("{} #{}", call, ++made_);
  exec::Region& region = memory_.share(name, {reinterpret_cast<std::byte*>(address), storage.size()});
  region.storage = reinterpret_cast<uint64_t>(storage.data());
  region.isOutput = false;
  usedBytes_ += storage.size();
  adopted_.insert(address);
  live_[address] = {MemoryKind::device, address, storage.size(), name, std::string(call)};
}

void Allocations::disown(uint64_t address) {
  adopted_.erase(address);
  memory_.find(address)->storage = address;
  memory_.release(address);
  retire(std::move(live_.extract(address).mapped()));
}

void Allocations::moveBytes(uint64_t address, std::byte* storage, std::shared_ptr<void> keeper) {
  exec::Region& region = *memory_.find(address);
  if (!region.writtenSince->isBlank()) std::ranges::copy(exec::GlobalMemory::storageOf(region), storage);
  region.storage = reinterpret_cast<uint64_t>(storage);
  region.written = true;
  keepers_[address] = std::move(keeper);
}

void Allocations::rename(uint64_t address, const std::string& name, uint32_t elementBytes) {
  const auto found = live_.find(address);
  if (found == live_.end()) return;
  exec::Region& region = *memory_.find(address);
  found->second.name = found->second.origin = region.name = name;
  region.elementBytes = elementBytes;
}

std::shared_ptr<void> Allocations::lease(uint64_t address) {
  auto holder = std::make_shared<char>();
  if (address != 0) leases_[address] = {holder};
  return holder;
}

void Allocations::beginUse(uint64_t address) {
  if (const auto lease = leases_.find(address); lease != leases_.end()) lease->second.isInUse = true;
}

uint64_t Allocations::sweepLeases() {
  uint64_t bytes = 0;
  for (auto next = leases_.begin(); next != leases_.end();) {
    const auto [address, lease] = *next++;
    if (lease.isInUse || !lease.holder.expired()) {
      bytes += live_.at(address).bytes;
    } else {
      release("a graph", MemoryKind::device, address);
    }
  }
  return bytes;
}

void Allocations::retire(cause::Allocation allocation) {
  if (allocation.kind != MemoryKind::device) --sharedWithHost_;
  if (allocation.kind == MemoryKind::registered) return;
  if (allocation.kind == MemoryKind::device) usedBytes_ -= allocation.bytes;
  // The pages go back to the system, but their addresses stay ours, so that a later use can be recognized.
  if (isMappedByUs(allocation.kind)) mapPages(allocation.address, allocation.bytes, PROT_NONE, MAP_FIXED);
  const uint64_t end = allocation.address + allocation.bytes;
  for (auto older = freedByEnd_.upper_bound(allocation.address);
       older != freedByEnd_.end() && older->second->address < end;)
    older = freedByEnd_.erase(older);
  freedByEnd_[end] = &freed_.emplace_back(std::move(allocation));
  if (freed_.size() <= freedRemembered) return;
  const cause::Allocation& oldest = freed_.front();
  unmapPages(oldest);
  const auto listed = freedByEnd_.find(oldest.address + oldest.bytes);
  if (listed != freedByEnd_.end() && listed->second == &oldest) freedByEnd_.erase(listed);
  freed_.pop_front();
}

cause::InvalidFree Allocations::whyNotReleasable(std::string call, MemoryKind kind, uint64_t address) const {
  using Reason = cause::InvalidFree::Reason;
  if (const cause::Allocation* freed = findFreed(address)) return {std::move(call), Reason::freed, *freed};
  const exec::Region* region = memory_.find(address);
  if (region == nullptr)
    return {std::move(call), kind == MemoryKind::registered ? Reason::neverRegistered : Reason::neverAllocated};
  const Reason reason = !live_.contains(region->address) ? Reason::variable
                        : address != region->address     ? Reason::interior
                                                         : Reason::wrongCall;
  return {std::move(call), reason, describe(*region), address - region->address};
}

std::byte* Allocations::reach(std::string_view call, const Extent& extent) {
  using Reason = cause::InvalidTransfer::Reason;
  const uint64_t address = extent.address;
  const auto refuseAs = [&](Reason reason, const cause::Allocation& near = {}) {
    refuse(FindingKind::outOfBounds, cause::InvalidTransfer{std::string(call), reason, near, address - near.address,
                                                            extent.bytes, extent.isWritten});
  };

  if (const exec::Region* region = memory_.find(address)) {
    if (!region->holds(address, extent.bytes)) refuseAs(Reason::outside, describe(*region));
    return exec::GlobalMemory::storageOf(*region).data() + (address - region->address);
  }
  if (address == 0) refuseAs(Reason::null);
  if (const cause::Allocation* freed = findFreed(address)) refuseAs(Reason::freed, *freed);
  if (const exec::Region* near = memory_.nearest(address); near != nullptr && isOnDeviceOnly(*near))
    refuseAs(Reason::outside, describe(*near));
  if (extent.mustBeOnDevice) refuseAs(isHostMemory(address) ? Reason::hostMemory : Reason::neverAllocated);
  return reinterpret_cast<std::byte*>(address);
}

uint64_t Allocations::addressIn(std::string_view call, const exec::Region& variable, uint64_t offset) {
  if (offset <= variable.bytes) return variable.address + offset;
  countCall(call);
  refuse(FindingKind::outOfBounds,
         cause::InvalidTransfer{std::string(call), cause::InvalidTransfer::Reason::startsOutside, describe(variable),
                                offset});
}

void Allocations::noteHostWrites() {
  const auto pageBytes = static_cast<uint64_t>(getpagesize());
  std::erase_if(unwrittenManaged_, [&](uint64_t address) {
    const exec::Region& region = *memory_.find(address);
    return region.isWritten(0, region.bytes);
  });
  for (const uint64_t address : unwrittenManaged_) {
    const exec::Region& region = *memory_.find(address);
    std::vector<unsigned char> resident((region.bytes + pageBytes - 1) / pageBytes);
    // A page that went to swap is not resident either, so with swap in use nothing can be said.
    struct sysinfo system {};
    const bool isKnown = sysinfo(&system) == 0 && system.freeswap == system.totalswap &&
                         mincore(reinterpret_cast<void*>(address), region.bytes, resident.data()) == 0;
    for (uint64_t page = 0, at = 0; page < resident.size(); ++page, at += pageBytes) {
      if (!isKnown || (resident[page] & 1) != 0) region.markWritten(at, std::min(pageBytes, region.bytes - at));
    }
  }
}

void Allocations::report(FindingKind kind, Cause cause, Severity severity) const {
  sink_(Finding{.kind = kind, .severity = severity, .cause = std::move(cause), .callNumber = callNumber_});
}

std::optional<MemoryKind> Allocations::kindAt(uint64_t address) const {
  const exec::Region* region = memory_.find(address);
  return region != nullptr ? std::optional(describe(*region).kind) : std::nullopt;
}

void Allocations::explainHostFault(uint64_t address) const {
  if (const exec::Region* region = memory_.find(address)) {
    sink_(Finding{.kind = FindingKind::outOfBounds, .cause = cause::HostDereference{describe(*region)}});
  } else if (const cause::Allocation* freed = findFreed(address)) {
    sink_(Finding{.kind = FindingKind::outOfBounds, .cause = cause::HostDereference{*freed, true}});
  }
}

void Allocations::blameArguments(std::span<const Scalar> arguments, cause::WildAddress& fault) const {
  for (uint32_t index = 0; index < arguments.size(); ++index) {
    const std::vector<std::byte>& bytes = arguments[index].bytes;
    for (uint64_t at = 0, word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
      std::memcpy(&word, &bytes[at], sizeof word);
      const cause::Allocation* freed = findFreed(word);
      // A pointer just past an allocation's end is a fair one to pass.
      if (freed == nullptr && (kindAt(word) || kindAt(word - 1) || !isHostMemory(word))) continue;
      fault.argument = index + 1;
      if (freed != nullptr) fault.freed = freed->name;
      return;
    }
  }
}

cause::Allocation Allocations::describe(const exec::Region& region) const {
  if (const auto found = live_.find(region.address); found != live_.end()) return found->second;
  return {isOnDeviceOnly(region) ? MemoryKind::device : MemoryKind::managed, region.address, region.bytes, region.name,
          region.name};
}

const cause::Allocation* Allocations::findFreed(uint64_t address) const {
  if (memory_.find(address) != nullptr) return nullptr;
  const auto found = freedByEnd_.upper_bound(address);
  return found != freedByEnd_.end() && found->second->address <= address ? found->second : nullptr;
}

void Allocations::refuse(FindingKind kind, Cause cause, Status status) const {
  report(kind, std::move(cause));
  throw Failure{status};
}

}  // namespace wc::engine
