// Races and reads of unwritten memory, found by happens-before, so whatever the schedule and the output. The rules and
// their limits are in docs/checks.md. Bounds, alignment, divergent barriers and deadlocks are the executor's to report.
//
// An Inspector for each worker logs whole instructions. Ordering says what barriers, fences and flags have put in
// order, PhaseJudge finds what is wrong within a workgroup, and the Ledger what is wrong between workgroups.
#pragma once

#include <memory>
#include <vector>

#include "emulator/exec/observer.hpp"

namespace wc::checks {

class Inspector;
struct Inspection;

class Checks final : public exec::Analysis {
 public:
  Checks();
  ~Checks() override;

  exec::Interests interests() const override;
  void beginLaunch(const exec::LaunchView& launch) override;
  exec::Observer& addObserver() override;
  void endLaunch(FindingSet& findings) override;

  /// False if the last launch outgrew the checks' memory, so that a race may have gone unseen.
  bool sawEverything() const { return sawEverything_; }
  /// What it took to remember the last launch's accesses to global memory.
  size_t shadowBytes() const { return shadowBytes_; }

 private:
  std::unique_ptr<Inspection> inspection_;
  std::vector<std::unique_ptr<Inspector>> inspectors_;
  bool sawEverything_ = true;
  size_t shadowBytes_ = 0;
};

}  // namespace wc::checks
