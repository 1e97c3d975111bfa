// What has been released through each word of memory, waiting for whoever reads it with a strong load or an atomic.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "emulator/checks/clock.hpp"

namespace wc::checks {

class Flags {
 public:
  bool empty() const { return clocks_.empty(); }

  void clear() {
    if (!empty()) *this = {};
  }

  Clock read(uint64_t address) const {
    const auto found = clocks_.find(address);
    return found != clocks_.end() ? found->second : overflow_;
  }

  /// An atomic carries on what was released before it, and a store does not (manual, 8.9.2).
  void write(uint64_t address, const Clock& released, bool isAtomic) {
    if (const auto found = clocks_.find(address); found != clocks_.end()) {
      found->second = isAtomic ? found->second.joined(released) : released;
    } else if (clocks_.size() == mostFlags) {
      overflow_ = overflow_.joined(released);
    } else if (!released.empty()) {
      clocks_.emplace(address, released);
    }
  }

 private:
  /// Every atomic after a fence makes a flag. Further ones share a clock, which can hide a race but not invent one.
  static constexpr size_t mostFlags = 1 << 14;

  std::unordered_map<uint64_t, Clock> clocks_;
  Clock overflow_;
};

}  // namespace wc::checks
