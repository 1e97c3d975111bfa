// Counts how often each 4-byte element of global memory is loaded.
//
// A billion loads cannot be tallied lane by lane. Accesses that share a shape are counted by where they start, and
// only spread over their lanes at the end.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "emulator/exec/observer.hpp"

namespace wc::lessons {

/// Over all elements of the buffers that were loaded from.
struct LoadRange {
  uint64_t fewest = 0, most = 0;
};

class LoadCounter final : public exec::Analysis {
 public:
  exec::Interests interests() const override { return {.globalAccesses = true}; }
  exec::Observer& addObserver() override;

  LoadRange range() const;

 private:
  class Worker;
  /// The elements that an access loads, counted from its base and with repeats.
  using Shape = std::vector<uint32_t>;
  /// For each element of a buffer, how many accesses of one shape had their base there.
  using Starts = std::vector<uint32_t>;

  Starts& startsOf(const exec::Region& region, Shape shape);

  std::mutex mutex_;
  std::map<uint64_t, std::map<Shape, Starts>> regions_;
  std::vector<std::unique_ptr<exec::Observer>> workers_;
};

}  // namespace wc::lessons
