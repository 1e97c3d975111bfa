#include "emulator/exec/worker_pool.hpp"

#include <algorithm>
#include <utility>

#include <sched.h>

namespace wc::exec {

uint32_t availableCores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  roundBegan_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::run(uint32_t count, const std::function<void(uint32_t)>& job) {
  if (count == 1) return job(0);
  std::unique_lock lock(mutex_);
  job_ = &job;
  wanted_ = count;
  busy_ = 1;
  lock.unlock();
  attempt(0);
  lock.lock();
  roundEnded_.wait(lock, [&] { return busy_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void WorkerPool::startOthers() {
  {
    const std::lock_guard lock(mutex_);
    count_ = wanted_;
    busy_ += std::min<uint32_t>(count_ - 1, threads_.size());
    ++round_;
  }
  roundBegan_.notify_all();
  // Each new thread sets to work while the next is made.
  while (threads_.size() + 1 < count_) {
    const std::lock_guard lock(mutex_);
    threads_.emplace_back([this, worker = threads_.size() + 1, round = round_] { serve(worker, round - 1); });
    ++busy_;
  }
}

void WorkerPool::serve(uint32_t worker, uint64_t lastRound) {
  for (;;) {
    std::unique_lock lock(mutex_);
    roundBegan_.wait(lock, [&] { return closing_ || (round_ != lastRound && worker < count_); });
    if (closing_) return;
    lastRound = round_;
    lock.unlock();
    attempt(worker);
  }
}

void WorkerPool::attempt(uint32_t worker) {
  std::exception_ptr failure;
  try {
    (*job_)(worker);
  } catch (...) {
    failure = std::current_exception();
  }
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = failure;
  if (--busy_ == 0) roundEnded_.notify_one();
}

}  // namespace wc::exec
