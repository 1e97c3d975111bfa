// One worker's part of the checks: logs its workgroups' accesses, has each phase judged at its barrier, and hands what
// concerns global memory on to the ledger.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "emulator/checks/ledger_queue.hpp"
#include "emulator/checks/local_check.hpp"
#include "emulator/checks/phase_judge.hpp"

namespace wc::checks {

/// What the workers of one launch share.
struct Inspection {
  explicit Inspection(const exec::LaunchView& view)
      : launch(view), allocations(launch), ledger(launch, allocations), queue(launch, ledger) {}

  const exec::LaunchView launch;
  Allocations allocations;
  Ledger ledger;
  LedgerQueue queue;
  Flags flags;  ///< Used only where there is one worker.
  uint32_t workers = 0;
};

class Inspector final : public exec::Observer {
 public:
  explicit Inspector(Inspection& inspection) : inspection_(inspection), judge_(inspection.launch, reports_) {}

  void enterWorkgroup(uint64_t workgroup, bool resumed) override;
  void finishWorkgroup() override;
  void accessed(const exec::Access& access) override;
  void enteredFunction(const exec::FunctionEntry& entry) override { current_->local.enter(entry); }
  void synchronized(const exec::Synchronization& event) override;

  const Reports& reports() const { return reports_; }
  /// False once a log was too long to keep whole.
  bool isComplete() const { return isComplete_; }

 private:
  /// The state of one workgroup in flight.
  struct Watch {
    explicit Watch(Inspection& inspection);

    Ordering ordering;
    Flights flights;
    PhaseLog shared{isa::Space::shared}, global{isa::Space::global};
    std::shared_ptr<const SharedHistory> history;
    LocalCheck local;
    Statement statement;
  };

  const Allocation& allocationOf(const exec::Region& region);
  void log(const exec::Access& access, PhaseLog& to, const Allocation* allocation);
  void meet(const exec::Synchronization& barrier);
  void judge(const PhaseLog& phaseLog);
  void judgeSoFar(PhaseLog& phaseLog);
  void suspend();

  Inspection& inspection_;
  Reports reports_;
  PhaseJudge judge_;
  Shapes shapes_;
  std::array<const Allocation*, 16> recentAllocations_{};
  std::unique_ptr<Watch> current_, spare_;
  std::unordered_map<uint64_t, std::unique_ptr<Watch>> suspended_;
  bool isComplete_ = true;
};

}  // namespace wc::checks
