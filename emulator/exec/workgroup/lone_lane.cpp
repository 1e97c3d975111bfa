#include "emulator/exec/workgroup/lone_lane.hpp"

#include <algorithm>

namespace wc::exec {

void LoneLane::borrow(Context& context, std::vector<Value>& registers) {
  lane_ = context.lanes.first();
  for (Value& value : registers) {
    if (value.held || !value.regular.isUniform()) loans_.push_back({&value, value});
  }
  const size_t rowLanes = context.plan.rowLanes;
  rows_.resize(std::max(rows_.size(), loans_.size() * rowLanes));
  uint64_t* row = rows_.data();
  for (const auto& [lent, shared] : loans_) {
    *lent = {.regular = uniform(shared.at(lane_)), .row = row, .width = shared.width, .isTainted = shared.isTainted};
    row += rowLanes;
  }
}

[[gnu::noinline]] void LoneLane::settleLoans(Context& context) {
  for (auto& [lent, shared] : loans_) {
    const uint64_t bits = lent->at(lane_);
    shared.isTainted = lent->isTainted;
    *lent = shared;
    if (bits == shared.at(lane_)) continue;
    if (shared.held) {
      context.makeDense(*lent);
      Value::writeRow(lent->row, lent->width, lane_, bits);
    } else {
      lent->set(uniform(bits));
    }
  }
  loans_.clear();
}

}  // namespace wc::exec
