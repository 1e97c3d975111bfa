#include "counts/buffer_tally.hpp"

#include <algorithm>
#include <map>

#include "counts/access_cost.hpp"
#include "counts/tally.hpp"

namespace wc::counts {

bool isKeptForBuffers(const Metric& metric) {
  constexpr uint64_t Counts::*kept[] = {&Counts::globalLoads,        &Counts::globalStores,
                                        &Counts::globalBytes,        &Counts::atomics,
                                        &Counts::globalLoadRequests, &Counts::globalStoreRequests,
                                        &Counts::globalLoadSectors,  &Counts::globalStoreSectors};
  return std::ranges::count(kept, metric.member) != 0;
}

void addToBuffer(std::vector<BufferCounts>& buffers, const BufferCounts& added) {
  auto buffer = std::ranges::lower_bound(buffers, added.name, {}, &BufferCounts::name);
  if (buffer == buffers.end() || buffer->name != added.name) buffer = buffers.insert(buffer, {added.name});
  buffer->counts += added.counts;
}

class BufferTally::Worker final : public exec::Observer {
 public:
  explicit Worker(exec::SimdLevel simd) : costs_(simd) {}

  void accessedAlike(const exec::Access& access, uint64_t times) override {
    if (access.space != isa::Space::global) return;
    Counts& counts = byName_[access.region->name];
    countAccess(counts, access, times);
    if (access.kind == exec::Access::Kind::atomic) return;
    const bool isLoad = access.kind == exec::Access::Kind::load;
    (isLoad ? counts.globalLoadSectors : counts.globalStoreSectors) += times * costs_.of(access).transfers;
  }

  const std::map<std::string, Counts>& byName() const { return byName_; }

 private:
  AccessCosts costs_;
  std::map<std::string, Counts> byName_;
};

BufferTally::BufferTally() = default;
BufferTally::~BufferTally() = default;

void BufferTally::beginLaunch(const exec::LaunchView& launch) {
  simd_ = launch.simd;
  workers_.clear();
}

exec::Observer& BufferTally::addObserver() { return *workers_.emplace_back(std::make_unique<Worker>(simd_)); }

std::vector<BufferCounts> BufferTally::buffers() const {
  std::vector<BufferCounts> merged;
  for (const auto& worker : workers_) {
    for (const auto& [name, counts] : worker->byName()) addToBuffer(merged, {name, counts});
  }
  return merged;
}

}  // namespace wc::counts
