// One worker's observers, sorted by the events that they asked for.
#pragma once

#include <vector>

#include "emulator/exec/observer.hpp"

namespace wc::exec {

struct ObserverLists {
  using Observers = std::vector<Observer*>;

  void add(Observer& observer, const Interests& interests) {
    everyone.push_back(&observer);
    if (interests.totals) totals.push_back(&observer);
    if (interests.globalAccesses) global.push_back(&observer);
    if (interests.sharedAccesses) shared.push_back(&observer);
    if (interests.localAccesses) local.push_back(&observer);
    if (interests.synchronization) synchronization.push_back(&observer);
    if (interests.values) values = &observer;
    if (interests.sampledAccesses) sampler = &observer;
    totalsPerPhase |= interests.totalsPerPhase;
  }

  /// Those who want each access in this space, or null if nobody does.
  const Observers* watching(isa::Space space) const {
    const Observers* list = space == isa::Space::global   ? &global
                            : space == isa::Space::shared ? &shared
                            : space == isa::Space::local  ? &local
                                                          : nullptr;
    return list != nullptr && !list->empty() ? list : nullptr;
  }

  void synchronized(const Synchronization& event) const {
    for (Observer* observer : synchronization) observer->synchronized(event);
  }

  Observers everyone, totals, global, shared, local, synchronization;
  Observer *values = nullptr, *sampler = nullptr;
  bool totalsPerPhase = false;
};

}  // namespace wc::exec
