// The registers that a wgmma is still writing, from its issue to the wait that covers it.
//
// nvcc moves accumulators between registers that ptxas later makes one, so a move only passes the mark on. Nor does a
// store to the stack count: where accumulators live there, ptxas waits by itself.
#pragma once

#include <array>
#include <map>
#include <unordered_map>

#include "emulator/checks/async_copies.hpp"
#include "emulator/exec/context.hpp"

namespace wc::checks {

class SumsInFlight {
 public:
  bool empty() const { return marks_.empty(); }
  void noteProduct(const exec::BulkAccess& access, uint32_t time);
  void willRun(const isa::Operation& operation, exec::Site site, const exec::Context& context,
               const AsyncCopies& products);
  /// No product is in flight.
  void forgetAll() { marks_.clear(); }
  void finishWorkgroup(FindingSet& findings);

 private:
  struct Mark {
    uint32_t issuedAt = 0;  ///< 0 for none.
    uint32_t blame = 0;
  };
  using Marks = std::array<Mark, exec::maxWarps>;

  void read(isa::Register slot, exec::Site site, const exec::Context& context, const AsyncCopies& products);

  std::unordered_map<const exec::Value*, Marks> marks_;
  std::map<std::pair<uint32_t, uint32_t>, Finding> findings_;  ///< By the two lines.
};

}  // namespace wc::checks
