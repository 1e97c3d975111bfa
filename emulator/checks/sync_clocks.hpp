// What has been released through each flag, a word of memory, for whoever reads it with a strong load or an atomic.
#pragma once

#include <optional>

#include "emulator/checks/vector_clock.hpp"
#include "emulator/checks/word_map.hpp"

namespace wc::checks {

class SyncClocks {
 public:
  /// Only one of a worker's may keep the trunk of its clocks.
  explicit SyncClocks(bool keepsTrunk = false) : keepsTrunk_(keepsTrunk) {}

  bool empty() const { return flags_.empty(); }
  void clear() {
    flags_.clear();
    overflow_ = {};
    wasLenient_ = false;
    trunkAddress_.reset();
  }
  /// Whether a read was given more than its own flag had released, which can hide a race but not invent one.
  bool wasLenient() const { return wasLenient_; }

  const VectorClock& read(uint64_t address) {
    if (const Flag* flag = flags_.find(address)) return flag->released;
    wasLenient_ |= !overflow_.empty();
    return overflow_;
  }

  /// An atomic carries on what was released before it, and a store only what its own thread released (manual, 8.8).
  /// `basis` is a clock that `released` includes. If the flag still has that one, as a lock does, no join is needed.
  void write(uint64_t address, uint64_t thread, const VectorClock& released, bool isAtomic,
             const VectorClock& basis = {}) {
    if (Flag* flag = flags_.find(address)) {
      const bool carriesOn = isAtomic || flag->writer == thread;
      flag->released = carriesOn && flag->released != basis ? flag->released.joined(released) : released;
      if (!isAtomic || !released.empty()) flag->writer = thread;
      flag->streak = carriesOn ? flag->streak + 1 : 0;
      if (keepsTrunk_) growTrunk(address, *flag, released);
    } else if (flags_.size() == mostFlags) {
      overflow_ = overflow_.joined(released);
    } else if (!released.empty()) {
      flags_.add(address, {released, thread});
    }
  }

 private:
  /// Further ones share a clock.
  static constexpr std::size_t mostFlags = 1 << 20;

  struct Flag {
    VectorClock released;
    uint64_t writer;
    uint64_t streak = 0;  ///< Writes in a row that carried on.
  };

  /// A new trunk must be walked whole, so a flag takes over only when it has been twice as busy as the last.
  void growTrunk(uint64_t address, const Flag& flag, const VectorClock& released) {
    if (flag.streak > 2 * trunkStreak_) {
      ClockArena::restartTrunk();
      trunkAddress_ = address;
    }
    if (address != trunkAddress_) return;
    if (flag.streak == 0) return trunkAddress_.reset();
    trunkStreak_ = flag.streak;
    flag.released.advanceTrunk(released);
  }

  WordMap<Flag> flags_;
  VectorClock overflow_;
  bool wasLenient_ = false;
  bool keepsTrunk_;
  std::optional<uint64_t> trunkAddress_;
  uint64_t trunkStreak_ = 0;
};

}  // namespace wc::checks
