// The lanes in which a store changes what memory holds. Only racing or repeated stores ask, so it is worked out on
// demand.
#pragma once

#include <optional>

#include "emulator/exec/observer.hpp"

namespace wc::checks {

class ChangedLanes {
 public:
  /// For a store that is about to happen.
  explicit ChangedLanes(const exec::Access& store) : store_(&store) {}
  /// For one that happened earlier.
  explicit ChangedLanes(const exec::LaneMask& known) : lanes_(known) {}

  bool wasAsked() const { return lanes_.has_value(); }
  /// Where lanes collide, each is held against the one before it.
  const exec::LaneMask& get();

 private:
  const exec::Access* store_ = nullptr;
  std::optional<exec::LaneMask> lanes_;
};

}  // namespace wc::checks
