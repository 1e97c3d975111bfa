// Why a kernel got a finding, with the figures that a sentence about it needs. report/ has the sentences.
#pragma once

#include <string>
#include <vector>

#include "emulator/launch/access.hpp"
#include "emulator/launch/launch.hpp"

namespace wc::inline launch {
namespace cause {

struct Access {
  AccessKind kind = AccessKind::load;
  Space space = Space::global;
  uint8_t bytes = 0;
};

/// A byte in or near an allocation or a variable.
struct Place {
  std::string name;
  int64_t offset = 0;
  uint64_t bytes = 0;  ///< Of the whole.
  uint32_t elementBytes = 1;
};

struct OutOfBounds {
  Access access;
  Place place;
};

struct OutsideStack {
  Access access;
  int32_t offset = 0;
  uint32_t stackBytes = 0;
};

struct StoreToConstant {
  Access access;
};

/// The address is near nothing. The host may know of an argument that explains it.
struct WildAddress {
  Access access;
  uint64_t address = 0;
  uint32_t argument = 0;  ///< Counted from 1.
  std::string freed;      ///< The allocation that the argument points into; empty for host memory.

  bool isNull() const { return address < 1 << 20; }
};

struct Misaligned {
  Access access;
  uint64_t address = 0;  ///< As a GPU would have it.
  uint64_t alignment = 0, needed = 0;
  Place place;  ///< Without a name if it is near nothing.
};

struct WildCall {
  uint64_t address = 0;
};

struct StackOverflow {
  uint32_t calls = 0, mostCalls = 0;
  uint64_t mostBytes = 0;
};

struct Trap {};

struct FailedAssertion {
  std::string condition, function;
};

struct InvalidDeviceFree {};
struct DivisionByZero {};
struct Interrupted {};

struct TimedOut {
  double seconds = 0;
};

struct NoSuchBarrier {
  uint64_t number = 0;
};

struct BarrierOfPartialWarps {
  uint64_t threads = 0;
};

/// Each barrier has a site.
struct DifferentBarriers {};

struct SkippedBarrier {
  uint32_t absentThreads = 0;
};

struct SkippedCollective {
  uint32_t mask = 0, absentLanes = 0;
};

struct LaneOutsideMask {
  uint32_t lane = 0, mask = 0;
};

struct ShuffleFromExitedLane {
  uint32_t lane = 0;
};

struct Stall {
  struct Waiters {
    enum class For : uint8_t { memory, barrier, collective } what{};
    uint32_t threads = 0;
    uint32_t barrier = 0;
    uint32_t mask = 0, absentLanes = 0;  ///< Of a collective.
  };
  std::vector<Waiters> waiters;  ///< One for each site.
};

/// What one thread did to a byte.
struct Party {
  AccessKind kind = AccessKind::load;
  bool asynchronous = false;
  bool blockScope = false;  ///< An atomic or ordered access that reaches only its thread block.
};

/// The earlier party has the first site.
struct Race {
  /// All but `unordered` make it a warning.
  enum class Hazard : uint8_t {
    unordered,
    notAcquired,   ///< The order rests on a flag that was read with no fence after it.
    sameValue,     ///< Two stores of the same bytes.
    volatileOnly,  ///< Two volatile accesses.
    firstGuess,    ///< A plain read against a compare-and-swap, which costs a retry loop only one more turn.
    inToolkit,     ///< Between blocks, on two of the toolkit's lines.
  };
  Hazard hazard = Hazard::unordered;
  Party earlier, later;
  Place place;
  Geometry geometry;
};

struct UnwrittenRead {
  Party reader;
  Space space = Space::global;
  Place place;
  Geometry geometry;
};

}  // namespace cause
}  // namespace wc::inline launch
