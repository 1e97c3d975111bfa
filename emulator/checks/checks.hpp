// Races and undefined values, found by happens-before, so whatever the schedule and the output. docs/checks.md has the
// rules and the design. Bounds, alignment, divergent barriers and deadlocks are the executor's to report.
#pragma once

#include <memory>
#include <vector>

#include "emulator/exec/observer.hpp"

namespace wc::checks {

class Checker;
class GlobalShadow;

class Checks final : public exec::Analysis {
 public:
  /// With `trustsAsync`, bulk copies and wgmma are taken to be rightly ordered in shared memory, unless the launch has
  /// clusters. That is for code in which a compiler has placed them all.
  explicit Checks(bool trustsAsync = false);
  ~Checks() override;

  exec::Interests interests() const override;
  void beginLaunch(const exec::LaunchView& launch) override;
  exec::Observer& addObserver() override;
  void undoLaunch() override;
  void endLaunch(FindingSet& findings) override;

  /// False if the last launch outgrew the checks' memory, so that a race may have gone unseen.
  bool sawEverything() const { return sawEverything_; }
  /// What it took to remember the last launch's accesses to global memory.
  size_t shadowBytes() const { return shadowBytes_; }

 private:
  bool trustsAsync_;
  exec::LaunchView launch_;
  std::unique_ptr<GlobalShadow> global_;
  std::vector<std::unique_ptr<Checker>> checkers_;
  bool sawEverything_ = true;
  size_t shadowBytes_ = 0;
};

}  // namespace wc::checks
