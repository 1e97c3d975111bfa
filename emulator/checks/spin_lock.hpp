// A lock that is nearly always free and briefly held, and so takes one atomic instruction where a mutex takes two.
#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

namespace wc::checks {

/// Zeroed memory holds one that is free.
class SpinLock {
 public:
  void lock() {
    while (isHeld_.exchange(true, std::memory_order_acquire)) {
      for (uint32_t tries = 1; isHeld_.load(std::memory_order_relaxed); ++tries) {
        if (tries % 1024 == 0) std::this_thread::yield();
      }
    }
  }
  void unlock() { isHeld_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> isHeld_ = false;
};

}  // namespace wc::checks
