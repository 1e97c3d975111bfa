// Why host code got a finding, with the figures that a sentence about it needs. report/ has the sentences.
// Two causes with the same `identity()` are one mistake made twice, as in a loop, and are folded.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>

namespace wc::inline launch {

enum class MemoryKind : uint8_t { device, managed, pinned, registered };

namespace cause {

struct Allocation {
  MemoryKind kind = MemoryKind::device;
  uint64_t address = 0, bytes = 0;
  std::string name;    ///< "cudaMalloc #3"
  std::string origin;  ///< The call that made it, or a variable's name.
};

struct InvalidFree {
  enum class Reason : uint8_t { freed, neverRegistered, neverAllocated, variable, interior, wrongCall };

  std::string call;
  Reason reason{};
  Allocation allocation;
  uint64_t offset = 0;

  auto identity() const { return std::tie(call, reason, allocation.origin); }
};

/// Of one end of a copy, or the target of a fill.
struct InvalidTransfer {
  enum class Reason : uint8_t { outside, startsOutside, null, freed, hostMemory, neverAllocated };

  std::string call;
  Reason reason{};
  Allocation allocation;
  uint64_t offset = 0;  ///< Wraps around for a start below the allocation.
  uint64_t bytes = 0;
  bool isWrite = false;

  auto identity() const { return std::tie(call, reason, allocation.origin, isWrite); }
};

/// Host code followed a pointer to device memory, or to memory that was freed.
struct HostDereference {
  Allocation allocation;
  bool freed = false;

  auto identity() const { return std::tie(allocation.origin, freed); }
};

/// Allocations from one place that were never freed.
struct Leak {
  std::string first;  ///< Its name.
  uint64_t allocations = 0, bytes = 0;

  auto identity() const { return std::tie(first, allocations, bytes); }
};

struct RefusedLaunch {
  enum class Reason : uint8_t { notAKernel, noSuchStream, geometry, dynamicShared, registers, notResident };

  Reason reason{};
  std::string kernel;
  uint64_t asked = 0, allowed = 0;  ///< Bytes, threads or blocks, by the reason.
  uint32_t registers = 0;
  std::string limit;       ///< For `geometry`: the error that the same launch gets under `run`.
  bool unchecked = false;  ///< The program ended without asking for the error.

  auto identity() const { return std::tie(reason, kernel, asked, allowed, limit); }
};

/// Two pieces of work touch the same bytes, one of them writes, and nothing orders them.
struct StreamRace {
  enum class Action : uint8_t { reads, writes, touches, allocates, frees };

  struct Side {
    std::string name;  ///< A kernel, or a call. Empty for the host's own access.
    Action action{};
    uint32_t stream = 0;  ///< In the order of their creation, from 1. The default stream is 0.
    bool inGraph = false;
  };

  Side earlier, later;
  Allocation allocation;
  uint64_t offset = 0;
  bool waitedForNothing = false;  ///< The later one's stream waited for an event that had not been recorded.

  auto identity() const { return std::tie(earlier.name, later.name, allocation.origin); }
};

/// A whole run that proves less than it seems to.
struct NothingChecked {
  enum class Reason : uint8_t { noLaunch, noKernelMatches, noLaunchInRange, staticRuntime };

  Reason reason{};
  std::string subject;  ///< The pattern, or the file that holds the runtime.

  auto identity() const { return std::tie(reason, subject); }
};

}  // namespace cause
}  // namespace wc::inline launch
