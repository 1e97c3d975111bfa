#include "lessons/tiling/load_counter.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

namespace wc::lessons {

class LoadCounter::Worker final : public exec::Observer {
 public:
  explicit Worker(LoadCounter& counter) : counter_(counter) {}

  void accessed(const exec::Access& access) override {
    if (access.kind != exec::Access::Kind::load || access.space != isa::Space::global) return;
    const uint64_t base = access.base - access.region->address;
    Known& known = known_[(access.footprint * 2 + access.region->id) % known_.size()];
    if (known.region != access.region->id || known.footprint != access.footprint || known.bytes != access.bytes) {
      known = {access.region->id, access.footprint, access.bytes, &counter_.startsOf(*access.region, shapeOf(access))};
    }
    if (access.footprint != 0) return countStart(*known.starts, base);
    access.lanes->forEach([&](uint32_t lane) { countStart(*known.starts, base + access.offsets[lane]); });
  }

 private:
  struct Known {
    uint64_t region = 0, footprint = 0;
    uint8_t bytes = 0;
    Starts* starts = nullptr;
  };

  /// Where the lanes follow no pattern, each is an access of its own.
  static Shape shapeOf(const exec::Access& access) {
    Shape shape;
    const auto addLane = [&](uint32_t offset) {
      for (uint32_t byte = 0; byte < access.bytes; byte += sizeof(float)) {
        shape.push_back((offset + byte) / sizeof(float));
      }
    };
    if (access.footprint == 0) {
      addLane(0);
    } else {
      access.lanes->forEach([&](uint32_t lane) { addLane(access.offsets[lane]); });
    }
    return shape;
  }

  static void countStart(Starts& starts, uint64_t byte) {
    std::atomic_ref(starts[byte / sizeof(float)]).fetch_add(1, std::memory_order_relaxed);
  }

  LoadCounter& counter_;
  std::array<Known, 61> known_;
};

exec::Observer& LoadCounter::addObserver() { return *workers_.emplace_back(std::make_unique<Worker>(*this)); }

LoadCounter::Starts& LoadCounter::startsOf(const exec::Region& region, Shape shape) {
  const std::lock_guard lock(mutex_);
  return regions_[region.id].try_emplace(std::move(shape), region.bytes / sizeof(float)).first->second;
}

LoadRange LoadCounter::range() const {
  LoadRange found{regions_.empty() ? 0 : UINT64_MAX, 0};
  for (const auto& region : regions_) {
    std::vector<uint64_t> loads(region.second.begin()->second.size());
    for (const auto& [shape, starts] : region.second) {
      for (size_t start = 0; start < starts.size(); ++start) {
        if (starts[start] == 0) continue;
        for (const uint32_t element : shape) loads[start + element] += starts[start];
      }
    }
    const auto [fewest, most] = std::ranges::minmax_element(loads);
    found = {std::min(found.fewest, *fewest), std::max(found.most, *most)};
  }
  return found;
}

}  // namespace wc::lessons
