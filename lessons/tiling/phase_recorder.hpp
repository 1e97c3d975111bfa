// Follows a single workgroup through its phases. A phase begins with the first global load after a barrier.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "counts/tally.hpp"

namespace wc::lessons {

/// The first and the last of some rows or columns.
struct Extent {
  uint64_t first = UINT64_MAX, last = 0;

  void include(uint64_t index) {
    first = std::min(first, index);
    last = std::max(last, index);
  }
};

struct Phase {
  struct Tile {
    Extent rows, columns;
  };

  std::map<std::string, Tile> tiles;  ///< What was loaded, by the name of its buffer.
  counts::Counts counts;
};

/// For a launch of one workgroup over float matrices that are `columns` wide.
class PhaseRecorder final : public exec::Analysis, private exec::Observer {
 public:
  explicit PhaseRecorder(uint32_t columns) : columns_(columns) {}

  exec::Interests interests() const override {
    return {.totals = true, .totalsPerPhase = true, .globalAccesses = true, .synchronization = true};
  }
  void beginLaunch(const exec::LaunchView& launch) override { instructions_ = launch.instructions; }
  exec::Observer& addObserver() override { return *this; }

  const std::vector<Phase>& phases() const { return phases_; }

 private:
  void executed(exec::Site site, const exec::Executions& totals) override {
    counts().fma += totals.threads * instructions_[site.instruction].work.fma;
  }
  void accessedAlike(const exec::Access& access, uint64_t times) override {
    counts::countAccess(counts(), access, times);
  }
  void synchronized(const exec::Synchronization& event) override {
    if (event.kind == exec::Synchronization::Kind::barrier) ++counts().barriers;
  }

  void accessed(const exec::Access& access) override {
    if (access.kind != exec::Access::Kind::load) return;
    if (counts().barriers != 0) phases_.emplace_back();
    Phase::Tile& tile = phases_.back().tiles[access.region->name];
    access.lanes->forEach([&](uint32_t lane) {
      const uint64_t element = (access.base + access.offsets[lane] - access.region->address) / sizeof(float);
      tile.rows.include(element / columns_);
      tile.columns.include(element % columns_);
    });
  }

  counts::Counts& counts() { return phases_.back().counts; }

  uint32_t columns_;
  std::span<const exec::InstructionInfo> instructions_;
  std::vector<Phase> phases_{1};
};

}  // namespace wc::lessons
