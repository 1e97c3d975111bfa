#include "cuda_backend/gpu.hpp"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <list>
#include <mutex>
#include <numeric>
#include <optional>

#include <fcntl.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/sha256.hpp"
#include "cuda_backend/cublas.hpp"
#include "cuda_backend/driver.hpp"
#include "cuda_backend/gpu_launch.hpp"
#include "cuda_backend/gpu_module.hpp"
#include "cuda_backend/instruments.hpp"
#include "cuda_backend/recordings.hpp"
#include "emulator/launch/tensor_map.hpp"

namespace wc::cuda {
namespace {

/// All Gpu objects share one device and take turns on it, or each would show in the other's times and counters.
std::mutex gpuTurn;

/// The driver writes a kernel's printf to our stdout, and a measurement launches the kernel a hundred times.
Cleanup silenceStdout() {
  std::fflush(stdout);
  const auto saved = std::make_shared<Descriptor>(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  if (!*saved || !nowhere || dup2(nowhere.get(), STDOUT_FILENO) < 0) return {};
  return Cleanup([saved] {
    std::fflush(stdout);
    dup2(saved->get(), STDOUT_FILENO);
  });
}

/// Values that vary, since a GPU can move and multiply zeros faster than real data. As floats of any width they are
/// near 1.
void fillWithVariedBytes(const Driver& driver, cu::Address address, uint64_t bytes) {
  std::vector<uint64_t> words(std::min<uint64_t>(bytes / sizeof(uint64_t) + 1, 1 << 19));
  for (size_t index = 0; index < words.size(); ++index) {
    words[index] = ((index + 1) * 0x9e3779b97f4a7c15 & 0x00ff03ff00ff03ff) | 0x3f0038003f003800;
  }
  const uint64_t chunk = words.size() * sizeof(uint64_t);
  for (uint64_t done = 0; done < bytes; done += chunk) {
    driver.copyToDevice(address + done, words.data(), std::min(chunk, bytes - done));
  }
}

}  // namespace

struct Gpu::State {
  struct Turn {
    std::unique_lock<std::mutex> lock;
    Cleanup context;
  };

  ~State() {
    const std::lock_guard lock(gpuTurn);
    driver.pushContext.quietly(driver.context());
    cublas.reset();
    modules.clear();
    profiler = nullptr;
    cu::Context popped = nullptr;
    driver.popContext.quietly(&popped);
  }

  Turn takeTurn() const { return {std::unique_lock(gpuTurn), driver.enter()}; }

  Measurement newMeasurement() const {
    return {.gpu = driver.info(), .date = fmt::format("{:%F}", fmt::gmtime(std::time(nullptr)))};
  }

  /// Compiling takes longer than most measurements, so the latest modules are kept.
  const GpuModule& moduleOf(const Ptx& ptx, Build build) {
    constexpr size_t modulesKept = 16;
    const auto found =
        std::ranges::find_if(modules, [&](const GpuModule& module) { return module.isBuiltFrom(ptx, build); });
    if (found != modules.end()) {
      modules.splice(modules.begin(), modules, found);
    } else {
      modules.emplace_front(driver, ptx, build);
      if (modules.size() > modulesKept) modules.pop_back();
    }
    return modules.front();
  }

  void run(const Ptx& ptx, Launch& launch, Build build) {
    GpuLaunch onGpu(driver, moduleOf(ptx, build), launch);
    onGpu.run();
    onGpu.keepResults();
  }

  Timing timeLaunch(const Ptx& ptx, Launch& launch) {
    GpuLaunch onGpu(driver, moduleOf(ptx, Build::normal), launch);
    onGpu.run();
    std::function<void()> prepare;
    if (onGpu.feedsOnItsOutput()) prepare = [&] { onGpu.restoreInputs(); };
    return timeOnGpu(
        driver, [&] { onGpu.queue(); }, prepare);
  }

  Counters countLaunch(const Ptx& ptx, Launch& launch, Build build) {
    GpuLaunch onGpu(driver, moduleOf(ptx, build), launch);
    return profiler([&] { onGpu.run(); });
  }

  void addCounters(const Ptx& ptx, Launch& launch, Measurement& measurement) {
    try {
      if (!profiler) {
        profiler = openProfiler(driver);
        modules.clear();  // CUPTI patches a kernel to count in it, so it should see the module being loaded.
      }
      Counters unoptimized = countLaunch(ptx, launch, Build::unoptimized);
      measurement.countersOptimized = countLaunch(ptx, launch, Build::normal);
      measurement.counters = std::move(unoptimized);
    } catch (const Error& error) {
      // The kernel's own faults come again, and are thrown, when it runs for its results.
      measurement.countersMissing = fmt::format("no hardware counters: {}", error.what());
    }
  }

  Driver driver;
  Profiler profiler;
  std::list<GpuModule> modules;
  std::optional<Cublas> cublas;
};

Gpu::Gpu() : state_(std::make_unique<State>()) {}

Gpu::~Gpu() = default;

const GpuInfo& Gpu::info() const { return state_->driver.info(); }

void Gpu::run(const Ptx& ptx, Launch& launch, Build build) {
  const State::Turn turn = state_->takeTurn();
  state_->run(ptx, launch, build);
}

Measurement Gpu::measure(const Ptx& ptx, Launch& launch, const MeasureOptions& options) {
  const State::Turn turn = state_->takeTurn();
  const Cleanup silence = state_->moduleOf(ptx, options.outputsFrom).outline().prints ? silenceStdout() : Cleanup();
  Measurement measurement = state_->newMeasurement();
  if (options.time) measurement.timing = state_->timeLaunch(ptx, launch);
  if (options.counters) state_->addCounters(ptx, launch, measurement);
  state_->run(ptx, launch, options.outputsFrom);
  if (options.digest) measurement.outputDigest = digestOfBuffers(launch);
  return measurement;
}

Measurement Gpu::measureInPlace(const Ptx& ptx, Launch launch, bool time) {
  const State::Turn turn = state_->takeTurn();
  const Driver& driver = state_->driver;
  std::list<GpuAllocation> allocations;
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    Argument& argument = launch.arguments[index];
    const auto* outline = std::get_if<Buffer>(&argument);
    if (outline == nullptr || !outline->bytes.empty()) continue;
    const uint64_t bytes = std::accumulate(outline->shape.begin(), outline->shape.end(),
                                           uint64_t{bytesOf(outline->type)}, std::multiplies());
    const cu::Address address = allocations.emplace_back(driver, bytes).address();
    fillWithVariedBytes(driver, address, bytes);
    argument = Scalar::of(address);
    for (TensorArgument& mapped : launch.tensorMaps) {
      if (mapped.argument == index) mapped.map = Scalar::of(tensorMapOf(launch, index, address).value());
    }
  }
  GpuLaunch onGpu(driver, state_->moduleOf(ptx, Build::normal), launch);
  onGpu.run();
  Measurement measurement = state_->newMeasurement();
  if (time) measurement.timing = timeOnGpu(driver, [&] { onGpu.queue(); });
  return measurement;
}

Measurement Gpu::measureCopy(uint64_t bytes) {
  if (bytes == 0) throw InputError("a copy of 0 bytes cannot be timed");
  const State::Turn turn = state_->takeTurn();
  const Driver& driver = state_->driver;
  const GpuAllocation source(driver, bytes), target(driver, bytes);
  fillWithVariedBytes(driver, source.address(), bytes);
  const auto queueCopy = [&] { driver.queueCopy(target.address(), source.address(), bytes, driver.stream()); };
  queueCopy();
  Measurement measurement = state_->newMeasurement();
  measurement.timing = timeOnGpu(driver, queueCopy);
  return measurement;
}

Measurement Gpu::measureSgemm(uint32_t n, std::span<const float> a, std::span<const float> b, std::span<float> c) {
  const size_t elements = size_t{n} * n;
  if (n == 0 || a.size() != elements || b.size() != elements || c.size() != elements) {
    throw InputError(fmt::format("a product of size {} needs three matrices of {} elements, at least 1", n, elements));
  }
  const State::Turn turn = state_->takeTurn();
  const Driver& driver = state_->driver;
  if (!state_->cublas) state_->cublas.emplace(driver);
  const GpuAllocation left(driver, std::as_bytes(a)), right(driver, std::as_bytes(b)), product(driver, c.size_bytes());
  const auto queueProduct = [&] {
    state_->cublas->queueProduct(n, left.address(), right.address(), product.address());
  };
  queueProduct();
  driver.copyToHost(c.data(), product.address(), c.size_bytes());
  Measurement measurement = state_->newMeasurement();
  measurement.timing = timeOnGpu(driver, queueProduct);
  measurement.outputDigest = Sha256().add(std::as_bytes(c)).hex();
  return measurement;
}

}  // namespace wc::cuda
