#include "engine/device/touches.hpp"

#include <map>
#include <tuple>
#include <utility>

namespace wc::engine {
namespace {

/// Watching loads takes them off the emulator's fastest paths. For the host's sake alone that is done up to this size.
constexpr uint64_t smallAllocationBytes = 256 << 10;

}  // namespace

class TouchRecorder::Worker final : public exec::Observer {
 public:
  struct Track {
    uint64_t firstWorkgroup = 0;
    Touch touch;
  };
  /// An allocation, a line, and the kind of access.
  using Key = std::tuple<uint64_t, uint32_t, Touch::Action, Touch::Manner>;

  explicit Worker(const TouchRecorder& recorder) : recorder_(recorder), latest_(recorder.launch_.instructions.size()) {}

  void enterWorkgroup(uint64_t workgroup, bool /*resumed*/) override { workgroup_ = workgroup; }

  bool ignoresPlainLoads(const exec::Region& allocation) override {
    return recorder_.watched_ != Watched::allMemory &&
           (!watches(allocation, AccessKind::load) || allocation.bytes > smallAllocationBytes);
  }

  void accessed(const exec::Access& access) override {
    const exec::Region& region = *access.region;
    const bool isPlainLoad = access.kind == AccessKind::load && access.order == isa::Order::weak;
    if (isPlainLoad ? ignoresPlainLoads(region) : !watches(region, access.kind)) return;
    Latest& latest = latest_[access.site.instruction];
    if (latest.touch == nullptr || latest.touch->allocation != region.address || latest.kind != access.kind) {
      latest.touch = &touchFor(access);
      latest.kind = access.kind;
    }
    if (access.footprint == 0 || access.footprint != latest.footprint) findRuns(access, latest);
    for (const auto [first, count] : latest.runs) latest.touch->bytes.add(access.base - region.address + first, count);
  }

  void accessedInBulk(const exec::BulkAccess& bulk) override {
    if (bulk.space != isa::Space::global || !watches(*bulk.region, bulk.kind)) return;
    exec::Access access{
        .site = bulk.site, .kind = bulk.kind, .scope = isa::Scope::gpu, .lanes = bulk.lanes, .region = bulk.region};
    if (bulk.kind == AccessKind::atomic) access.order = isa::Order::relaxed;
    Touch& touch = touchFor(access);
    for (const auto [offset, bytes] : bulk.ranges) touch.bytes.add(offset, bytes);
  }

  std::map<Key, Track> tracks;

 private:
  /// What an instruction met last time.
  struct Latest {
    Touch* touch = nullptr;
    AccessKind kind{};
    uint64_t footprint = 0;
    std::vector<ByteSet::Range> runs;
  };

  static bool isOnHost(const exec::Region& region) { return region.storage == region.address; }

  bool watches(const exec::Region& region, AccessKind kind) const {
    if (recorder_.watched_ == Watched::firstStores)
      return kind != AccessKind::load && !region.isWritten(0, region.bytes);
    return recorder_.watched_ == Watched::allMemory || isOnHost(region);
  }

  static void findRuns(const exec::Access& access, Latest& latest) {
    latest.footprint = access.footprint;
    std::vector<ByteSet::Range>& runs = latest.runs;
    runs.clear();
    access.lanes->forEach([&](uint32_t lane) {
      const uint64_t offset = access.offsets[lane];
      if (runs.empty() || offset - runs.back().first > runs.back().count) runs.push_back({offset});
      runs.back().count = std::max(runs.back().count, offset + access.bytes - runs.back().first);
    });
  }

  Touch& touchFor(const exec::Access& access) {
    using Manner = Touch::Manner;
    const exec::LaunchView& launch = recorder_.launch_;
    const exec::InstructionInfo& instruction = launch.instructions[access.site.blame];
    const bool isLoad = access.kind == AccessKind::load;
    const Touch::Action action = isLoad ? Touch::Action::reads : Touch::Action::writes;
    const Manner manner = access.order == isa::Order::weak ? Manner::plain : isLoad ? Manner::poll : Manner::atomic;
    const auto [entry, isNew] = tracks.try_emplace({access.region->address, instruction.line, action, manner});
    Touch& touch = entry->second.touch;
    if (isNew) {
      entry->second.firstWorkgroup = workgroup_;
      touch = {.allocation = access.region->address,
               .action = action,
               .manner = manner,
               .site = {{instruction.source, launch.geometry.grid.point(workgroup_),
                         launch.geometry.block.point(access.lanes->first())}}};
    }
    touch.observes |= manner == Manner::poll || access.resultIsUsed;
    touch.signalsHost |= !isLoad && isOnHost(*access.region) &&
                         (launch.releases || (manner == Manner::atomic && access.scope == isa::Scope::system));
    return touch;
  }

  const TouchRecorder& recorder_;
  std::vector<Latest> latest_;
  uint64_t workgroup_ = 0;
};

TouchRecorder::TouchRecorder(Watched watched) : watched_(watched) {}

TouchRecorder::~TouchRecorder() = default;

void TouchRecorder::beginLaunch(const exec::LaunchView& launch) {
  launch_ = launch;
  workers_.clear();
}

exec::Observer& TouchRecorder::addObserver() { return *workers_.emplace_back(std::make_unique<Worker>(*this)); }

void TouchRecorder::endLaunch(FindingSet& /*findings*/) {
  std::map<Worker::Key, Worker::Track> all;
  for (const std::unique_ptr<Worker>& worker : workers_) {
    all.merge(worker->tracks);
    for (auto& [key, track] : worker->tracks) {
      Worker::Track& kept = all[key];
      if (track.firstWorkgroup < kept.firstWorkgroup) std::swap(track, kept);
      kept.touch.bytes.add(track.touch.bytes);
      kept.touch.observes |= track.touch.observes;
      kept.touch.signalsHost |= track.touch.signalsHost;
    }
  }
  for (auto& [key, track] : all) touches_.push_back(std::move(track.touch));
}

}  // namespace wc::engine
