#include "emulator/checks/ledger_queue.hpp"

#include <algorithm>

namespace wc::checks {

void LedgerQueue::submit(Statement& statement) {
  constexpr size_t mostWaitingBytes = 12 << 20;
  const std::lock_guard lock(mutex_);
  if (takesTurns_ || statement.workgroup <= next_) {
    enter(statement);
  } else {
    waitingBytes_ += statement.memoryBytes();
    waiting_.emplace(statement.workgroup, statement);
  }
  statement.clear();
  enterWaiting(mostWaitingBytes);
}

void LedgerQueue::flush() { enterWaiting(0); }

void LedgerQueue::enter(const Statement& statement) {
  ledger_.enter(statement);
  next_ = std::max(next_, statement.workgroup + (statement.isLast ? 1 : 0));
}

void LedgerQueue::enterWaiting(size_t mostBytesLeft) {
  while (!waiting_.empty() && (waiting_.begin()->first <= next_ || waitingBytes_ > mostBytesLeft)) {
    const auto first = waiting_.extract(waiting_.begin());
    waitingBytes_ -= first.mapped().memoryBytes();
    enter(first.mapped());
  }
}

}  // namespace wc::checks
