// A function that can stop halfway and go on later. It has a thread for its stack, but never runs beside its caller.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace wc::engine {

class Coroutine {
 public:
  /// The body starts at the first `resume`, and must have ended before this is destroyed.
  explicit Coroutine(std::function<void()> body) : body_(std::move(body)) {}

  /// Runs the body until it yields or ends, and is true if it has ended. Throws what the body throws.
  bool resume();
  /// For the body.
  void yield();

 private:
  void passTurn(std::unique_lock<std::mutex>& lock, bool toBody);

  std::function<void()> body_;
  std::thread thread_;
  std::mutex mutex_;
  std::condition_variable turnPassed_;
  bool bodyRuns_ = false, hasEnded_ = false;
  std::exception_ptr failure_;
};

}  // namespace wc::engine
