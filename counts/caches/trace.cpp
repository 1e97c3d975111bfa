#include "counts/caches/trace.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "counts/access_cost.hpp"
#include "emulator/exec/sampling.hpp"
#include "emulator/isa/warpgroup_product.hpp"

namespace wc::counts {
namespace {

/// A stream is traced for so many requests, or for so few once its workgroup's trace is long.
constexpr uint64_t mostRequests = exec::mostSampledRequests, fewestRequests = 32, longTrace = 1 << 16;
/// Smaller launches have only their ends traced.
constexpr uint64_t fewWorkgroups = 128;

/// Whether lane after lane takes the next bytes.
bool runsOn(const WarpAccess& access) {
  uint32_t differences = 0;
  for (uint32_t lane = 0; lane < lanesPerWarp; ++lane)
    differences |= (access.offsets[lane] - lane * access.bytes) ^ access.offsets[0];
  return access.lanes == exec::wholeWarp && differences == 0;
}

uint32_t wordsFrom(uint64_t first, uint64_t last) {
  return exec::wholeWarp << first % lineBytes / bankBytes & exec::wholeWarp >> (31 - last % lineBytes / bankBytes);
}

/// The touches of one request, which go on the end of a trace.
class RequestWriter {
 public:
  RequestWriter(std::vector<Touch>& touches, uint32_t stream)
      : touches_(touches), first_(touches.size()), stream_(stream) {}

  Touch& add(uint64_t line, uint32_t words) {
    const uint64_t mark = uint64_t{1} << (line * 0x9e3779b97f4a7c15 >> 58);
    size_t index = (std::exchange(marks_, marks_ | mark) & mark) != 0 ? touches_.size() : first_;
    while (index > first_ && touches_[index - 1].line != line) --index;
    if (index == first_) return touches_.emplace_back(Touch{line, words, stream_, 1, touches_.size() == first_});
    touches_[index - 1].words |= words;
    return touches_[index - 1];
  }

  void addGlobal(const WarpAccess& access, bool isAtomic) {
    if (runsOn(access)) {
      const uint64_t last = access.base + access.offsets[0] + lanesPerWarp * access.bytes - 1;
      return addRange(access.base + access.offsets[0], last);
    }
    // An access is aligned, so it lies in one line. Neighbouring lanes mostly share theirs.
    const uint32_t ownWords = wordsFrom(0, access.bytes - 1);
    for (uint32_t left = access.lanes; left != 0;) {
      const uint64_t line = (access.base + access.offsets[std::countr_zero(left)]) / lineBytes;
      uint32_t words = 0, passes = 1;
      for (; left != 0; left &= left - 1) {
        const uint32_t offset = access.offsets[std::countr_zero(left)];
        if ((access.base + offset) / lineBytes != line) break;
        const uint32_t own = ownWords << (access.base + offset) % lineBytes / bankBytes;
        if (isAtomic && ((words & own) == 0 || access.bytes < bankBytes))
          passes = std::max(passes, lanesAt(access, offset));
        words |= own;
      }
      Touch& touch = add(line, words);
      if (isAtomic) touch.passes = std::max<uint32_t>(touch.passes, passes);
    }
  }

  /// The rows of a box seldom share a line, and only with their neighbours.
  void addRange(uint64_t first, uint64_t last) {
    for (uint64_t at = first; at <= last; at = (at | (lineBytes - 1)) + 1) {
      const bool starts = touches_.size() == first_;
      if (starts || touches_.back().line != at / lineBytes) touches_.push_back({at / lineBytes, 0, stream_, 1, starts});
      touches_.back().words |= wordsFrom(at, std::min(last, at | (lineBytes - 1)));
    }
  }

  /// A warp's stacks are interleaved, so that a line holds the same word of each.
  void addLocal(const WarpAccess& access, uint32_t warp) {
    for (uint32_t byte = 0; byte < access.bytes; byte += bankBytes) {
      for (const uint32_t lane : exec::SetBits(access.lanes)) {
        add(uint64_t{1} << 62 | uint64_t{warp} << 32 | (access.base + access.offsets[lane] + byte) / bankBytes,
            1U << lane);
      }
    }
  }

  void total(RequestTotals& totals) const {
    for (const Touch& touch : std::span(touches_).subspan(first_)) {
      ++totals.lines;
      totals.sectors += std::popcount(sectorsAmong(touch.words));
      totals.partialLines += leavesGaps(touch.words) ? 1 : 0;
      totals.passes += touch.passes;
    }
  }

  /// The most lines that have a word in one bank.
  uint32_t deepestBank() const {
    std::array<uint32_t, 6> digits{};  // Of each bank's count, in binary.
    for (const Touch& touch : std::span(touches_).subspan(first_)) {
      for (uint32_t carry = touch.words, digit = 0; carry != 0; ++digit) carry &= ~(digits[digit] ^= carry);
    }
    uint32_t deepest = 0, banks = exec::wholeWarp;
    for (uint32_t digit = digits.size(); digit-- > 0;) {
      if ((banks & digits[digit]) == 0) continue;
      banks &= digits[digit];
      deepest |= 1U << digit;
    }
    return deepest;
  }

  static uint32_t lanesAt(const WarpAccess& access, uint32_t offset) {
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < lanesPerWarp; ++lane)
      lanes += uint32_t{access.offsets[lane] == offset} & access.lanes >> lane;
    return lanes;
  }

 private:
  std::vector<Touch>& touches_;
  size_t first_;
  uint32_t stream_;
  uint64_t marks_ = 0;  ///< A bit for each line so far, by hash, which spares most searches.
};

uint32_t distinctAddresses(const WarpAccess& access) {
  uint32_t distinct = 0;
  for (uint32_t left = access.lanes; left != 0; ++distinct) {
    const uint32_t offset = access.offsets[std::countr_zero(left)];
    for (const uint32_t lane : exec::SetBits(left)) left &= ~(uint32_t{access.offsets[lane] == offset} << lane);
  }
  return distinct;
}

/// Unlike loads, atomics on one word take turns.
uint32_t fullestBank(const WarpAccess& access) {
  std::array<uint32_t, bankCount> lanes{};
  for (const uint32_t lane : exec::SetBits(access.lanes))
    ++lanes[(access.base + access.offsets[lane]) / bankBytes % bankCount];
  return std::ranges::max(lanes);
}

}  // namespace

/// Each trace is written by the one worker that runs its workgroup.
class Tracer::Worker final : public exec::Observer {
 public:
  explicit Worker(Tracer& tracer) : tracer_(tracer), rules_(costRulesFor(tracer.simd_)) {}

  bool samples(uint64_t workgroup) const override { return traceOf(workgroup) != nullptr; }

  void enterWorkgroup(uint64_t workgroup, bool /*resumed*/) override {
    workgroup_ = workgroup;
    WorkgroupTrace* trace = traceOf(workgroup);
    if (trace == nullptr || trace == trace_) return;
    trace_ = trace;
    latestStream_.assign(tracer_.instructions_, 0);
  }

  void accessed(const exec::Access& access) override {
    const uint32_t index = streamOf(access);
    AccessStream& stream = trace_->streams[index];
    if (isLongEnough(stream)) {
      stream.skippedRequests += access.requests;
      return;
    }
    stream.totals.elements += access.threads * access.elements;
    for (const uint32_t warp : exec::SetBits(access.lanes->warps())) addRequest(access, warp, index);
  }

  void accessedInBulk(const exec::BulkAccess& access) override {
    const uint64_t place = workgroup_ - tracer_.traces_.front().workgroup;
    if (access.product != nullptr) {
      tracer_.productBytes_[place] += isa::sharedBytesPerWarp(*access.product) * std::popcount(access.lanes->warps());
      return;
    }
    uint64_t bytes = 0;
    for (const exec::BulkAccess::Range& range : access.ranges) bytes += range.bytes;
    tracer_.copiedBytes_[place] += bytes;
    if (trace_ == nullptr || trace_->workgroup != workgroup_) return;
    if (access.space == Space::global) return addCopy(access, bytes);
    if (access.kind != AccessKind::load) ++trace_->fills[{access.peer, access.ranges.front().offset}];
  }

 private:
  bool isLongEnough(const AccessStream& stream) const {
    return stream.totals.requests >= (trace_->touches.size() < longTrace ? mostRequests : fewestRequests);
  }

  void addCopy(const exec::BulkAccess& access, uint64_t bytes) {
    if (access.kind == AccessKind::load) trace_->mbarriers[access.region->id].insert(access.mbarrier);
    const uint32_t index = streamOf(
        {.site = access.site, .kind = access.kind, .cache = isa::CacheOperator::globalLevel, .region = access.region});
    AccessStream& stream = trace_->streams[index];
    stream.isBulk = true;
    if (isLongEnough(stream)) {
      ++stream.skippedRequests;
      return;
    }
    ++stream.totals.requests;
    stream.totals.elements += bytes / access.elementBytes;
    RequestWriter request(trace_->touches, index);
    for (const auto [offset, length] : access.ranges)
      request.addRange(access.region->address + offset, access.region->address + offset + length - 1);
    request.total(stream.totals);
  }

  WorkgroupTrace* traceOf(uint64_t workgroup) const {
    const auto found = std::ranges::find(tracer_.traces_, workgroup, &WorkgroupTrace::workgroup);
    return found == tracer_.traces_.end() ? nullptr : &*found;
  }

  uint32_t streamOf(const exec::Access& access) {
    std::vector<AccessStream>& streams = trace_->streams;
    const uint64_t allocation = access.region != nullptr ? access.region->id : 0;
    const auto isIts = [&access, allocation](const AccessStream& stream) {
      return stream.site.instruction == access.site.instruction && stream.site.blame == access.site.blame &&
             stream.space == access.space && stream.kind == access.kind && stream.allocation == allocation;
    };
    uint32_t& latest = latestStream_[access.site.instruction];
    if (latest < streams.size() && isIts(streams[latest])) return latest;
    return latest = findStream(access, isIts);
  }

  template <class Test>
  [[gnu::noinline]] uint32_t findStream(const exec::Access& access, Test isIts) {
    std::vector<AccessStream>& streams = trace_->streams;
    const auto index = static_cast<uint32_t>(std::ranges::find_if(streams, isIts) - streams.begin());
    if (index == streams.size()) {
      const uint64_t allocation = access.region != nullptr ? access.region->id : 0;
      const bool bypassesL1 = access.cache == isa::CacheOperator::globalLevel ||
                              access.cache == isa::CacheOperator::uncached || access.order != isa::Order::weak;
      streams.push_back({access.site, access.space, access.kind, bypassesL1, allocation,
                         access.region != nullptr ? access.region->bytes : 0});
    }
    return index;
  }

  [[gnu::noinline]] void addRequest(const exec::Access& access, uint32_t warp, uint32_t index) {
    AccessStream& stream = trace_->streams[index];
    RequestTotals& totals = stream.totals;
    WarpAccess part = warpOf(access, warp);
    ++totals.requests;
    if (access.space == Space::constant) {
      const uint32_t passes = distinctAddresses(part);
      totals.passes += passes;
      return stream.sample.offer(part, passes, {});
    }
    part.isLoad = false;  // L1 does not pair wide loads, as shared memory does.
    if (access.space == Space::shared) {
      totals.wavefronts += rules_.bankCostOf(part).wavefronts;
      totals.passes += fullestBank(part);
      return;
    }
    RequestWriter request(trace_->touches, index);
    const uint64_t sectorsBefore = totals.sectors;
    const bool isLocal = access.space == Space::local, isAtomic = access.kind == AccessKind::atomic;
    isLocal ? request.addLocal(part, warp) : request.addGlobal(part, isAtomic);
    request.total(totals);
    totals.wavefronts += isLocal || runsOn(part)     ? (access.bytes + bankBytes - 1) / bankBytes
                         : access.bytes <= bankBytes ? request.deepestBank()
                                                     : rules_.bankCostOf(part).wavefronts;
    if (!isAtomic || isLocal) return;
    stream.sample.offer(part, static_cast<uint32_t>(totals.sectors - sectorsBefore), access.region->name);
    const uint32_t together = RequestWriter::lanesAt(part, part.offsets[std::countr_zero(part.lanes)]);
    if (together == static_cast<uint32_t>(std::popcount(part.lanes))) totals.uniformPasses += together - 1;
  }

  Tracer& tracer_;
  CostRules rules_;
  uint64_t workgroup_ = 0;
  WorkgroupTrace* trace_ = nullptr;     ///< That of the latest workgroup that has one.
  std::vector<uint32_t> latestStream_;  ///< For each instruction, a guess.
};

Tracer::Tracer() = default;
Tracer::~Tracer() = default;

void Tracer::beginLaunch(const exec::LaunchView& launch) {
  instructions_ = launch.instructions.size();
  simd_ = launch.simd;
  workers_.clear();
  traces_.clear();
  const uint64_t first = launch.firstWorkgroup, count = launch.workgroupCount;
  productBytes_.assign(launch.hasBulkAccesses ? count : 0, 0);
  copiedBytes_ = productBytes_;
  traces_.push_back({first});
  if (count >= fewWorkgroups) {
    // At the golden sections, which fall on no edge of a grid whose sides are round numbers.
    for (const double share : {0.381966, 0.618034})
      traces_.push_back({first + static_cast<uint64_t>(share * static_cast<double>(count))});
  }
  if (count > 1) traces_.push_back({first + count - 1});
}

double Tracer::imbalance() const {
  for (const std::vector<uint64_t>* bytes : {&productBytes_, &copiedBytes_}) {
    const double sum = std::accumulate(bytes->begin(), bytes->end(), 0.0);
    if (sum > 0) return static_cast<double>(std::ranges::max(*bytes) * bytes->size()) / sum;
  }
  return 1;
}

exec::Observer& Tracer::addObserver() { return *workers_.emplace_back(std::make_unique<Worker>(*this)); }

}  // namespace wc::counts
