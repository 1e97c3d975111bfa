#include "engine/device/coroutine.hpp"

namespace wc::engine {

bool Coroutine::resume() {
  std::unique_lock lock(mutex_);
  if (!thread_.joinable()) {
    thread_ = std::thread([this] {
      std::unique_lock own(mutex_);  // Free once the caller waits.
      own.unlock();
      try {
        body_();
      } catch (...) {
        failure_ = std::current_exception();
      }
      own.lock();
      hasEnded_ = true;
      bodyRuns_ = false;
      turnPassed_.notify_one();
    });
  }
  passTurn(lock, true);
  if (!hasEnded_) return false;
  thread_.join();
  if (failure_) std::rethrow_exception(failure_);
  return true;
}

void Coroutine::yield() {
  std::unique_lock lock(mutex_);
  passTurn(lock, false);
}

void Coroutine::passTurn(std::unique_lock<std::mutex>& lock, bool toBody) {
  bodyRuns_ = toBody;
  turnPassed_.notify_one();
  turnPassed_.wait(lock, [&] { return bodyRuns_ != toBody; });
}

}  // namespace wc::engine
