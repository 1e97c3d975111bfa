// The memory that a program asked for, and the judge of every address that it hands to the device.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string_view>

#include "emulator/exec/global_memory.hpp"
#include "engine/device/status.hpp"
#include "engine/results/program_result.hpp"

namespace wc::engine {

/// One end of a copy, or the target of a fill.
struct Extent {
  uint64_t address = 0, bytes = 0;
  bool mustBeOnDevice = true;  ///< If not, plain host memory will do too.
  bool isWritten = false;
};

/// Whether its pages are the host's and ours.
inline bool isMappedByUs(MemoryKind kind) { return kind == MemoryKind::managed || kind == MemoryKind::pinned; }

/// A member that fails throws Failure, and sends a finding first if the program made a mistake. `call` is the function
/// that the program called, which names allocations and findings, and must outlive this.
class Allocations {
 public:
  Allocations(exec::GlobalMemory& memory, const Sink& sink, uint64_t capacity)
      : memory_(memory), sink_(sink), capacity_(capacity) {}
  ~Allocations();
  Allocations(const Allocations&) = delete;
  Allocations& operator=(const Allocations&) = delete;

  uint64_t allocate(std::string_view call, MemoryKind kind, uint64_t bytes);
  void registerHost(std::string_view call, uint64_t address, uint64_t bytes);
  /// `kind` is what the call is for; `device` stands for managed memory too.
  void release(std::string_view call, MemoryKind kind, uint64_t address);

  /// Device memory whose addresses and bytes are the caller's. Only `disown` ends it.
  void adopt(std::string_view call, uint64_t address, std::span<std::byte> storage);
  void disown(uint64_t address);
  /// Moves device memory to storage that `keeper` owns, and holds that until it is freed. Others may write there.
  void moveBytes(uint64_t address, std::byte* storage, std::shared_ptr<void> keeper);
  const void* keeperOf(uint64_t address) const {
    return keepers_.contains(address) ? keepers_.at(address).get() : nullptr;
  }

  /// Gives the allocation that starts there the name by which the user knows it, and the size of its elements.
  void rename(uint64_t address, const std::string& name, uint32_t elementBytes);

  /// A graph's allocation keeps its address from launch to launch. So while a copy of the result lives, freeing only
  /// ends one use of it, which `beginUse` began.
  std::shared_ptr<void> lease(uint64_t address);
  bool isLeased(uint64_t address) const { return leases_.contains(address); }
  void beginUse(uint64_t address);
  /// Frees what no graph holds and nobody uses, and gives the bytes of the rest.
  uint64_t sweepLeases();

  /// Where the host can reach those bytes.
  std::byte* reach(std::string_view call, const Extent& extent);
  /// The address of a byte of a variable, or of its end.
  uint64_t addressIn(std::string_view call, const exec::Region& variable, uint64_t offset);
  /// The host writes managed memory unseen. A page that it has touched counts as written.
  void noteHostWrites();
  /// Numbers the calls of each function, so that a finding can say which one was wrong.
  void countCall(std::string_view call) { callNumber_ = ++calls_[call]; }
  /// Sends a finding about the call that was counted last.
  void report(FindingKind kind, Cause cause, Severity severity = Severity::error) const;

  const exec::Region* regionAt(uint64_t address) const { return memory_.find(address); }
  cause::Allocation describe(const exec::Region& region) const;
  /// What has not been freed, by address.
  const std::map<uint64_t, cause::Allocation>& live() const { return live_; }

  bool sharesMemoryWithHost() const { return sharedWithHost_ != 0; }
  /// Empty for plain host memory.
  std::optional<MemoryKind> kindAt(uint64_t address) const;
  uint64_t freeBytes() const { return capacity_ - std::min(usedBytes_, capacity_); }
  uint64_t capacity() const { return capacity_; }

  /// Sends a finding if the address, on which the host has faulted, is one of ours.
  void explainHostFault(uint64_t address) const;
  /// The emulator knows only that an address is in no allocation. An argument, or a member of one, may show why.
  void blameArguments(std::span<const Scalar> arguments, cause::WildAddress& fault) const;

 private:
  struct Lease {
    std::weak_ptr<void> holder;
    bool isInUse = false;
  };

  uint64_t add(std::string_view call, MemoryKind kind, uint64_t address, uint64_t bytes);
  void retire(cause::Allocation allocation);
  const cause::Allocation* findFreed(uint64_t address) const;
  cause::InvalidFree whyNotReleasable(std::string call, MemoryKind kind, uint64_t address) const;
  [[noreturn]] void refuse(FindingKind kind, Cause cause, Status status = Status::invalidValue) const;

  exec::GlobalMemory& memory_;
  const Sink& sink_;
  uint64_t capacity_, usedBytes_ = 0, made_ = 0, sharedWithHost_ = 0, callNumber_ = 0;
  std::map<std::string_view, uint64_t> calls_;
  std::map<uint64_t, cause::Allocation> live_;
  std::set<uint64_t> unwrittenManaged_, adopted_;
  std::map<uint64_t, std::shared_ptr<void>> keepers_;
  std::map<uint64_t, Lease> leases_;
  std::deque<cause::Allocation> freed_;                      ///< The latest ones.
  std::map<uint64_t, const cause::Allocation*> freedByEnd_;  ///< Of those that overlap, only the last.
};

}  // namespace wc::engine
