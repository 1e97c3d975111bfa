// Something wrong with a kernel, as data. report/ puts it into words.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "emulator/launch/causes.hpp"
#include "emulator/launch/host_causes.hpp"
#include "emulator/launch/launch.hpp"

namespace wc::inline launch {

/// A line of the user's source, or of the PTX itself where that has no line information.
struct SourceLine {
  std::string file;
  uint32_t line = 0;

  bool operator==(const SourceLine&) const = default;
  bool operator<(const SourceLine& other) const { return file != other.file ? file < other.file : line < other.line; }
};

enum class FindingKind : uint8_t {
  outOfBounds,
  misaligned,
  sharedRace,
  globalRace,
  barrierDivergence,
  deadlock,
  timeout,
  assertion,
  invalidFree,
  uninitialized,
  divisionByZero,
  launchFailure,
  readOnlyWrite,
  sharedAlias,
  leak,
  incomplete,
  registerRace,
  streamRace,
};

/// The names that JSON and reports use, in the order of the kinds.
std::span<const std::string_view> findingKindNames();

enum class Severity : uint8_t { warning, error };

/// "out-of-bounds", "error".
std::string_view nameOf(FindingKind kind);
std::string_view nameOf(Severity severity);

struct FindingSite {
  SourceLine source;
  Dim3 block{0, 0, 0}, thread{0, 0, 0};
  bool onHost = false;  ///< A line of host code, which has no block and no thread.
};

/// Where an undefined value came from.
struct UndefinedOrigin {
  cause::Undefined what;
  FindingSite site;
};

namespace cause {

/// A copy brings the host bytes that nothing has written, or that hold an undefined value.
struct UndefinedCopy {
  std::string call;
  Allocation allocation;
  uint64_t copied = 0, undefined = 0, firstOffset = 0;
  bool looksLikePadding = false;
  std::optional<UndefinedOrigin> origin;

  auto identity() const { return std::tie(call, allocation.origin); }
};

}  // namespace cause

using Cause =
    std::variant<cause::OutOfBounds, cause::OutsideStack, cause::StoreToConstant, cause::WildAddress, cause::Misaligned,
                 cause::WildCall, cause::StackOverflow, cause::Trap, cause::FailedAssertion, cause::InvalidDeviceFree,
                 cause::DivisionByZero, cause::Interrupted, cause::TimedOut, cause::NoSuchBarrier,
                 cause::BarrierOfPartialWarps, cause::DifferentBarriers, cause::SkippedBarrier,
                 cause::SkippedCollective, cause::LaneOutsideMask, cause::ShuffleFromExitedLane, cause::Stall,
                 cause::Race, cause::UndefinedValue, cause::AliasedArrays, cause::OutsideLocalArray,
                 cause::BarrierBeyondBlock, cause::DifferentBarrierCounts, cause::InvalidFree, cause::InvalidTransfer,
                 cause::HostDereference, cause::RefusedLaunch, cause::UndefinedCopy, cause::Leak, cause::OutOfRoom,
                 cause::AsyncRace, cause::AbsentBlock, cause::SumsInFlight, cause::InvalidBulkCopy, cause::StreamRace,
                 cause::NothingChecked>;

struct Finding {
  FindingKind kind{};
  Severity severity = Severity::error;
  Cause cause;
  std::vector<FindingSite> sites;        ///< One for a fault, both parties for a race.
  uint64_t count = 1;                    ///< How many repeats were folded into this one.
  std::string kernel;                    ///< Set where the finding stands apart from its launch.
  bool stopsThreads = false;             ///< The launch did not run to its end.
  uint64_t callNumber = 0;               ///< Of a mistaken call, among the calls of that function. The first is 1.
  std::optional<uint64_t> launchNumber;  ///< Among the launches of its process, from 0.
  std::string process;  ///< Its command line, if the program that `exec` started is not itself the one.
};

/// Folds findings of one kind and severity at the same lines. The one from the earliest block and thread speaks for
/// the rest, so the outcome does not depend on the order of arrival.
class FindingSet {
 public:
  void add(Finding finding);
  void add(const FindingSet& other);
  bool empty() const { return findings_.empty(); }
  /// Errors first, then by line.
  std::vector<Finding> sorted() const;

 private:
  std::vector<Finding> findings_;
};

bool hasError(std::span<const Finding> findings);

}  // namespace wc::inline launch
