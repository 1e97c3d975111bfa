// Finds work that touches the same bytes with nothing to order it: on two streams, or on a stream and the host.
//
// What a command touched is kept until the host has waited for it. Meanwhile the pages of pinned and managed memory
// that it touched whole are protected, so that the host faults exactly where it races.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/device/allocations.hpp"
#include "engine/device/streams.hpp"
#include "engine/device/touches.hpp"

namespace wc::engine {

/// A place in host code. Finding its line is slow, so that waits until a finding needs it.
using CallSite = std::function<std::vector<FindingSite>()>;

/// One run of a command.
struct Actor {
  std::string_view name;
  Position position;
  bool inGraph = false;
  CallSite caller;
};

class StreamRaces {
 public:
  StreamRaces(const Allocations& allocations, const Sink& sink) : allocations_(allocations), sink_(sink) {}

  /// The work whose signals the actor may have read, and which so may be taken to have happened.
  VectorClock signalled(const Actor& actor, const std::vector<Touch>& touches) const;
  /// Reports each touch that races with an earlier one, and keeps it.
  void add(const Actor& actor, std::vector<Touch> touches);
  /// Forgets what the host has waited for.
  void retire(const VectorClock& host);
  void forget(uint64_t allocation);

  bool needsGuards() const;
  void raiseGuards();
  /// Needed before anything of ours touches the program's memory.
  void lowerGuards();
  /// False if no guard caused that fault. Else it is reported, and the host may go on.
  bool excuseFault(uint64_t address, const CallSite& caller);

 private:
  struct Record {
    std::shared_ptr<const Actor> actor;
    Touch touch;
    std::vector<ByteSet::Range> guardedPages;
  };

  std::vector<ByteSet::Range> pagesToGuard(const Touch& touch) const;
  void report(const Record& earlier, cause::StreamRace race, std::vector<FindingSite> sites) const;

  const Allocations& allocations_;
  const Sink& sink_;
  std::map<uint64_t, std::vector<Record>> records_;  ///< By allocation, oldest first.
  std::vector<ByteSet::Range> raised_;               ///< Addresses.
};

}  // namespace wc::engine
