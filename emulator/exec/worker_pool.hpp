// Threads that outlive a launch, so that a program with thousands of small launches does not start thousands.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace wc::exec {

/// The cores that this process may use.
uint32_t availableCores();

class WorkerPool {
 public:
  ~WorkerPool();

  /// Runs job(0) on this thread, and waits for all that have started. Rethrows one's exception.
  void run(uint32_t count, const std::function<void(uint32_t)>& job);
  /// For job(0) to call, at most once: runs job(1) to job(count - 1) on other threads.
  void startOthers();

 private:
  void serve(uint32_t worker, uint64_t lastRound);
  void attempt(uint32_t worker);

  std::mutex mutex_;
  std::condition_variable roundBegan_, roundEnded_;
  std::vector<std::thread> threads_;
  const std::function<void(uint32_t)>* job_ = nullptr;
  uint64_t round_ = 0;
  uint32_t wanted_ = 0, count_ = 0, busy_ = 0;
  bool closing_ = false;
  std::exception_ptr failure_;
};

}  // namespace wc::exec
