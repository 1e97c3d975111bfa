// One worker's part of the checks: takes each event to the shadow of its space, and values between memory and
// registers.
#pragma once

#include <map>

#include "emulator/checks/cluster_shadow.hpp"
#include "emulator/checks/dynamic_arrays.hpp"
#include "emulator/checks/global_shadow.hpp"
#include "emulator/checks/local_shadow.hpp"
#include "emulator/checks/mbarrier_traffic.hpp"
#include "emulator/checks/shared_shadow.hpp"
#include "emulator/checks/sums_in_flight.hpp"
#include "emulator/checks/undefined_values.hpp"
#include "emulator/checks/warp_loops.hpp"

namespace wc::checks {

class Checker final : public exec::Observer {
 public:
  Checker(const exec::LaunchView& launch, GlobalShadow& global, bool trustsAsync)
      : clockArena_(launch.canRestart && launch.releases && launch.workers == 1),
        launch_(launch),
        global_(global),
        client_(global.addClient()),
        sharedTools_(launch),
        trustsAsync_(trustsAsync) {}
  ~Checker() override { clockArena_.close(); }

  void enterWorkgroup(uint64_t workgroup, bool resumed) override;
  void finishWorkgroup() override;
  void willYield() override;
  void accessed(const exec::Access& access) override;
  void accessedInBulk(const exec::BulkAccess& access) override;
  bool ignoresPlainLoads(const exec::Region& allocation) override;
  void synchronized(const exec::Synchronization& event) override;
  void enteredFunction(const exec::FunctionEntry& entry) override { current_->local.enter(entry); }

  void willRun(const isa::Operation& operation, exec::Site site, exec::Context& context) override;
  void willExchange(const exec::WarpExchange& exchange) override { current_->values.willExchange(exchange); }
  void copiedLocal(const exec::LaneMask& lanes, uint32_t from, uint32_t to, uint32_t bytes) override {
    current_->local.copy(lanes, from, to, bytes);
  }
  void willPrint(exec::Site site, exec::Context& context, uint32_t lane, uint32_t address) override;

  void addFindingsTo(FindingSet& findings) const;
  bool isComplete() const { return isComplete_ && !client_.detector.wasUndecided() && !deviceFlags_.wasLenient(); }

 private:
  /// The state of one workgroup in flight.
  struct WorkgroupState {
    explicit WorkgroupState(Checker& checker);

    HappensBefore order;
    AsyncCopies copies;
    SharedShadow shared;
    WarpLoops warpLoops;
    MbarrierTraffic mbarriers;
    LocalShadow local;
    UndefinedValues values;
    DynamicArrays dynamicArrays;
    /// Null unless the launch has clusters or bulk accesses.
    std::shared_ptr<ClusterShadow> cluster;
    uint32_t rank = 0;
    SumsInFlight sums;
  };

  /// `start` is the address of the shadow's first byte.
  ShadowAccess shadowAccessOf(const exec::Access& access, uint64_t start) const;
  void joinCluster(uint64_t workgroup);
  void checkInCluster(const exec::Access& access);
  void checkBulkGlobal(const exec::BulkAccess& access);
  void synchronizeAsync(const exec::Synchronization& event);
  void accessedShared(const exec::Access& access);
  void accessedMbarrier(const exec::Access& access);
  void checkShared(const exec::Access& access, ChangedLanes& changed);
  /// For an access that `warpLoops` skipped.
  void checkLate(const exec::Access& access);
  void interruptWarpLoops() {
    current_->warpLoops.interrupt([&](const exec::Access& skipped) { checkLate(skipped); });
  }
  void checkGlobal(const exec::Access& access);
  void checkInShadow(const exec::Access& access, AllocationShadow& allocation, bool isLone);
  /// False if the access has no spare lanes.
  bool checkWithoutSpareLanes(const exec::Access& load);
  void findUndefined(const exec::Access& access, const ShadowAccess& shadowed, AllocationShadow& allocation,
                     bool hasShadow);
  void storeUndefined(const exec::Access& access, const ShadowAccess& shadowed, AllocationShadow& allocation);
  void checkLocal(const exec::Access& access);
  /// Names the origins of `read_`, moves it into registers, and fills `written_`. `storedOrigin(offset)` is the origin
  /// of a value that was stored undefined, if it was.
  template <class StoredOrigin>
  void moveValues(const exec::Access& access, uint64_t base, StoredOrigin&& storedOrigin);
  void meet(const exec::Synchronization& barrier);

  ClockArena clockArena_;  ///< It must outlast all other members.
  const exec::LaunchView& launch_;
  GlobalShadow& global_;
  GlobalShadow::Client& client_;
  SharedShadow::Tools sharedTools_;
  bool trustsAsync_;
  SyncClocks deviceFlags_{true};  ///< Used only where there is one worker.
  FindingSet findings_;
  bool isComplete_ = true;
  exec::Context* trusting_ = nullptr;  ///< Set while it has been told that shared loads are safe.

  std::unique_ptr<WorkgroupState> current_, spare_;
  std::map<uint32_t, std::unique_ptr<WorkgroupState>> suspended_;
  std::shared_ptr<ClusterShadow> newestCluster_;
  UndefinedBytes read_, written_;
  UndefinedBytes staged_;  ///< What a cp.async has read and is about to store.
};

}  // namespace wc::checks
