// Brings the workers' statements to the ledger in the order of the workgroups, so that findings name the same threads
// on any number of workers. If too many wait for a slow workgroup they go ahead of it; the same lines race even so.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "emulator/checks/ledger.hpp"

namespace wc::checks {

class LedgerQueue {
 public:
  LedgerQueue(const exec::LaunchView& launch, Ledger& ledger)
      : ledger_(ledger), takesTurns_(launch.signals), next_(launch.firstWorkgroup) {}

  /// Leaves the statement empty. Any worker may call it.
  void submit(Statement& statement);
  /// Enters whatever still waits, as after a launch that was stopped.
  void flush();

 private:
  void enter(const Statement& statement);
  void enterWaiting(size_t mostBytesLeft);

  Ledger& ledger_;
  bool takesTurns_;  ///< Then there is one worker, and its own order is the one that counts.
  std::mutex mutex_;
  uint64_t next_;
  std::multimap<uint64_t, Statement> waiting_;
  size_t waitingBytes_ = 0;
};

}  // namespace wc::checks
