// Judges a workgroup's phases, and remembers its verdicts. From cheapest to dearest: a shared phase that has been seen
// before; a cluster of overlapping accesses that plainly cannot race; a cluster seen before at any address; and only
// then the search.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "emulator/checks/race_search.hpp"

namespace wc::checks {

/// The bytes of shared memory that a workgroup has written. Workgroups with the same history share one.
struct SharedHistory {
  uint64_t hash = 0;
  std::vector<uint64_t> written;
};

class PhaseJudge {
 public:
  PhaseJudge(const exec::LaunchView& launch, Reports& reports);

  const std::shared_ptr<const SharedHistory>& emptyHistory() const { return emptyHistory_; }

  /// Finds races and unwritten reads, and moves the history on.
  void judgeShared(const Phase& phase, std::shared_ptr<const SharedHistory>& history);
  /// Finds the races within the workgroup.
  void judgeGlobal(const Phase& phase) { findRaces(phase).charges.apply(); }

 private:
  struct SharedVerdict {
    Verdict races;
    Charges unwrittenReads;
    std::shared_ptr<const SharedHistory> history;  ///< Null if the phase wrote nothing new.
  };

  Verdict findRaces(const Phase& phase);
  void judgeCluster(const Phase& phase, std::span<uint32_t> cluster, Verdict& verdict);
  void findUnwrittenReads(const Phase& phase, const SharedHistory& history, SharedVerdict& verdict);
  void chargeUnwritten(const Phase& phase, const LoggedAccess& load, const uint64_t* written, Charges& charges);
  void makeRoom(size_t bytes);

  const exec::LaunchView& launch_;
  Reports& reports_;
  RaceSearch search_;
  std::shared_ptr<const SharedHistory> emptyHistory_;
  std::unordered_map<uint64_t, SharedVerdict> phases_;
  std::unordered_map<uint64_t, Charges> clusters_;
  size_t rememberedBytes_ = 0;
  std::vector<uint32_t> order_;
};

}  // namespace wc::checks
