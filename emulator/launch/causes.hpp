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

/// PTX does not name a thread's arrays.
struct OutsideLocalArray {
  Access access;
  Place place;
  uint32_t arrayOffset = 0;  ///< In its function's stack frame.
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

struct BarrierBeyondBlock {
  uint32_t number = 0, threads = 0, blockThreads = 0;
};

/// 0 stands for all threads.
struct DifferentBarrierCounts {
  uint32_t number = 0, first = 0, second = 0;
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
    enum class For : uint8_t { memory, barrier, collective, mbarrier, cluster } what{};
    uint32_t threads = 0;
    uint32_t barrier = 0;
    uint32_t mask = 0, absentLanes = 0;              ///< Of a collective.
    uint32_t arrivals = 0;                           ///< That an mbarrier still lacks.
    uint64_t expectedBytes = 0, deliveredBytes = 0;  ///< In its present phase.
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
  enum class Hazard : uint8_t {
    unordered,
    notAcquired,   ///< The order rests on a flag that was read with no fence after it.
    sameValue,     ///< Two stores of the same bytes.
    volatileOnly,  ///< Two volatile accesses.
    firstGuess,  ///< A plain read against a compare-and-swap, minimum or maximum, which a stale value does not mislead.
    readOnly,    ///< They are in order, but one goes through the read-only cache.
  };
  Hazard hazard = Hazard::unordered;
  Party earlier, later;
  Place place;
  Geometry geometry;
  bool earlierIsUnknown = false;         ///< It is a thread of some other block, and its site has only the line.
  uint32_t firstLine = 0, lastLine = 0;  ///< If it stands for several pairs of lines.
};

/// A race in shared memory in which a bulk copy, a wgmma or another block of the cluster takes part. The earlier party
/// has the first site.
struct AsyncRace {
  enum class Agent : uint8_t { thread, threadCopy, bulkCopy, product };
  struct Party {
    Agent agent = Agent::thread;
    AccessKind kind = AccessKind::load;
  };
  Party earlier, later;
  bool lacksProxyFence = false;  ///< They are in order, but only for threads.
  Place place;
  Geometry geometry;
};

/// An access to the shared memory of another block of the cluster.
struct AbsentBlock {
  enum class Reason : uint8_t { noSuchRank, mayNotHaveStarted, mayHaveExited } reason{};
  uint32_t rank = 0, blocks = 0;
};

/// The first site is that of the wgmma, and the second reads its sums.
struct SumsInFlight {};

struct InvalidBulkCopy {
  enum class Reason : uint8_t { size, tensorMap, dimensions, mode, reduction, rowStart, negativeStore } reason{};
  int64_t value = 0, needed = 0;
  std::string rule;  ///< That a tensor map breaks.
};

/// How a value came to be undefined.
struct Undefined {
  enum class Source : uint8_t { unwrittenMemory, laneOutsideMask } source{};
  Party reader;
  Space space = Space::global;
  Place place;
  Geometry geometry;
  uint32_t mask = 0;  ///< Of a shuffle.
};

/// The first site is that of the use, and the last that of the origin. They are one if they share a line.
struct UndefinedValue {
  enum class Use : uint8_t { branch, address, output, print } use{};
  Undefined origin;
  std::string output;
};

/// The checks met one of their limits, and forgot accesses.
struct OutOfRoom {};

struct AliasedArrays {
  std::string read, overwrittenThrough;
};

}  // namespace cause
}  // namespace wc::inline launch
