#include <algorithm>
#include <chrono>
#include <future>
#include <memory>
#include <vector>

#include "cuda_backend/instruments.hpp"

namespace wc::cuda {
namespace {

constexpr uint32_t timedBatchesWhenSlow = 3, mostLaunchesPerBatch = 10, mostWarmUpBatches = 20;
constexpr double wantedBatchMs = 50, wantedWarmUpMs = 20, slowLaunchMs = 1000;

void waitForRelease(void* future) {
  const std::unique_ptr<std::future<void>> released(static_cast<std::future<void>*>(future));
  // Under CUDA_LAUNCH_BLOCKING a launch waits for the stream, and would wait for ever.
  released->wait_for(std::chrono::milliseconds(200));
}

/// Blocks the driver's callback thread, and so holds the stream, until the promise goes.
std::promise<void> holdStream(const Driver& driver) {
  std::promise<void> hold;
  // The callback may run after that, so it owns the future.
  auto released = std::make_unique<std::future<void>>(hold.get_future());
  driver.queueHostFunction(driver.stream(), waitForRelease, released.get());
  static_cast<void>(released.release());
  return hold;
}

Cleanup createEvent(const Driver& driver, cu::Event& event) {
  driver.createEvent(&event, 0);
  return Cleanup([&driver, event] { driver.destroyEvent.quietly(event); });
}

}  // namespace

Timing timeOnGpu(const Driver& driver, const std::function<void()>& queueOnce, const std::function<void()>& prepare) {
  cu::Event start = nullptr, stop = nullptr;
  const Cleanup startOwner = createEvent(driver, start), stopOwner = createEvent(driver, stop);
  const auto batchMs = [&](uint32_t launches) {
    if (prepare) prepare();
    {
      const std::promise<void> hold = holdStream(driver);
      driver.recordEvent(start, driver.stream());
      for (uint32_t launch = 0; launch < launches; ++launch) queueOnce();
      driver.recordEvent(stop, driver.stream());
    }
    driver.synchronize(driver.stream());
    float elapsed = 0;
    driver.getElapsedTime(&elapsed, start, stop);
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
  std::ranges::sort(samples);
  return {.medianMs = samples[samples.size() / 2],
          .minMs = samples.front(),
          .maxMs = samples.back(),
          .batches = static_cast<uint32_t>(samples.size()),
          .launchesPerBatch = launches};
}

}  // namespace wc::cuda
