#include "cuda_backend/timer.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

namespace wc::cuda {
namespace {

constexpr uint32_t timedBatchesWhenSlow = 3, mostLaunchesPerBatch = 10, mostWarmUpBatches = 20;
constexpr double wantedBatchMs = 50, wantedWarmUpMs = 20, slowLaunchMs = 1000;

/// Holds a stream for as long as it lives, by blocking the driver's callback thread.
class StreamHold {
 public:
  explicit StreamHold(const Driver& driver) {
    // The callback may run after the hold is gone, so it gets a share of its own, which it deletes.
    auto share = std::make_unique<std::shared_ptr<Gate>>(gate_);
    driver.queueHostFunction(driver.stream(), waitAtGate, share.get());
    static_cast<void>(share.release());
  }
  ~StreamHold() {
    const std::lock_guard lock(gate_->mutex);
    gate_->open = true;
    gate_->opened.notify_one();
  }
  StreamHold(const StreamHold&) = delete;
  StreamHold& operator=(const StreamHold&) = delete;

 private:
  struct Gate {
    std::mutex mutex;
    std::condition_variable opened;
    bool open = false;
  };

  static void waitAtGate(void* share) {
    const std::unique_ptr<std::shared_ptr<Gate>> owned(static_cast<std::shared_ptr<Gate>*>(share));
    Gate& gate = **owned;
    std::unique_lock lock(gate.mutex);
    // Under CUDA_LAUNCH_BLOCKING a launch waits for the stream, and would wait for ever.
    gate.opened.wait_for(lock, std::chrono::milliseconds(200), [&] { return gate.open; });
  }

  std::shared_ptr<Gate> gate_ = std::make_shared<Gate>();
};

class GpuEvent {
 public:
  explicit GpuEvent(const Driver& driver) {
    driver.createEvent(&event_, 0);
    owner_ = Cleanup([&driver, held = event_] { driver.destroyEvent.quietly(held); });
  }
  cu::Event get() const { return event_; }

 private:
  cu::Event event_ = nullptr;
  Cleanup owner_;
};

}  // namespace

Timing timeOnGpu(const Driver& driver, const std::function<void()>& queueOnce, const std::function<void()>& prepare) {
  const GpuEvent start(driver), stop(driver);
  const auto batchMs = [&](uint32_t launches) {
    if (prepare) prepare();
    {
      const StreamHold hold(driver);
      driver.recordEvent(start.get(), driver.stream());
      for (uint32_t launch = 0; launch < launches; ++launch) queueOnce();
      driver.recordEvent(stop.get(), driver.stream());
    }
    driver.synchronize(driver.stream());
    float elapsed = 0;
    driver.getElapsedTime(&elapsed, start.get(), stop.get());
    return double{elapsed};
  };

  const double firstMs = batchMs(1);
  const double fitting = std::clamp<double>(wantedBatchMs / std::max(firstMs, 1e-6), 1, mostLaunchesPerBatch);
  const uint32_t launches = prepare ? 1 : static_cast<uint32_t>(fitting);
  double warmedMs = firstMs;
  for (uint32_t batch = 0; batch < mostWarmUpBatches && warmedMs < wantedWarmUpMs; ++batch) {
    warmedMs += batchMs(launches);
  }

  std::vector<double> samples(firstMs > slowLaunchMs ? timedBatchesWhenSlow : timedBatches);
  for (double& sample : samples) sample = batchMs(launches) / launches;
  std::sort(samples.begin(), samples.end());
  return {.medianMs = samples[samples.size() / 2],
          .minMs = samples.front(),
          .maxMs = samples.back(),
          .batches = static_cast<uint32_t>(samples.size()),
          .launchesPerBatch = launches};
}

}  // namespace wc::cuda
