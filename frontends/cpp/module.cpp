// The public Module. Every call passes through `guarded`, so that no exception of an inner type leaves the library.
#include <bit>
#include <cfenv>
#include <mutex>
#include <utility>

#include <warpcount/warpcount.hpp>

#include "base/cleanup.hpp"
#include "base/errors.hpp"
#include "cuda_backend/gpu.hpp"
#include "engine/device_pool.hpp"
#include "engine/run.hpp"
#include "frontends/cpp/binding.hpp"
#include "report/finding_wording.hpp"

namespace warpcount {

struct detail::Loaded {
  explicit Loaded(std::shared_ptr<const wc::ptx::Module> module) : devices(std::move(module)) {}

  mutable wc::engine::DevicePool devices;
};

namespace {

/// A caller linked with -ffast-math flushes subnormal numbers, which would change a kernel's results. Workers inherit
/// the environment of the thread that starts them.
wc::Cleanup useDefaultFloatEnvironment() {
  std::fenv_t callers{};
  std::fegetenv(&callers);
  std::fesetenv(FE_DFL_ENV);
  return wc::Cleanup([callers] { std::fesetenv(&callers); });
}

template <class Work>
auto guarded(Work work) {
  const wc::Cleanup environment = useDefaultFloatEnvironment();
  try {
    return work();
  } catch (const wc::InputError& error) {
    throw InputError(error.what());
  } catch (const wc::MissingError& error) {
    throw MissingError(error.what());
  } catch (const wc::GpuError& error) {
    throw GpuError(error.what());
  } catch (const wc::Error& error) {
    throw Error(error.what());
  }
}

Finding publicFinding(const wc::Finding& finding) {
  const auto point = [](const wc::Dim3& at) { return Dim3(at.x, at.y, at.z); };
  Finding shown{std::string(nameOf(finding.kind)), finding.severity == wc::Severity::error,
                wc::report::messageOf(finding)};
  shown.sites.reserve(finding.sites.size());
  for (const wc::FindingSite& site : finding.sites) {
    shown.sites.push_back({site.source.file, site.source.line, point(site.block), point(site.thread)});
  }
  return shown;
}

Result publicResult(const wc::engine::LaunchResult& inner) {
  // A test holds both types of counts to one order.
  static_assert(sizeof(Counts) == sizeof inner.counts, "a new count also goes into Counts in warpcount.hpp");
  Result result{.counts = std::bit_cast<Counts>(inner.counts), .printed = inner.printed};
  result.findings.reserve(inner.findings.size());
  for (const wc::Finding& finding : inner.findings) result.findings.push_back(publicFinding(finding));
  return result;
}

Measurement publicMeasurement(const wc::cuda::Measurement& inner) {
  const wc::cuda::Timing timing = inner.timing.value_or(wc::cuda::Timing{});
  return {.gpu = inner.gpu.name,
          .driver = inner.gpu.driver,
          .medianMs = timing.medianMs,
          .minMs = timing.minMs,
          .maxMs = timing.maxMs,
          .counters = inner.counters,
          .countersOptimized = inner.countersOptimized,
          .countersMissing = inner.countersMissing};
}

}  // namespace

Module::Module(const std::string& path, const CompileOptions& options) {
  const wc::cuda::CompileOptions inner{options.includeDirectories, options.definitions, options.flags};
  guarded([&] { loaded_ = std::make_shared<const detail::Loaded>(wc::engine::loadFile(path, inner).module); });
}

Result Module::emulate(const Launch& launch, const EmulateOptions& options) const {
  if (options.timeoutSeconds && !(*options.timeoutSeconds > 0)) throw InputError("timeoutSeconds must be above 0");
  return guarded([&] {
    wc::Launch bound = detail::bindLaunch(loaded_->devices.module(), launch);
    const wc::engine::LaunchResult result = loaded_->devices.run(
        bound, {.emulation = {.threads = options.threads, .timeoutSeconds = options.timeoutSeconds},
                .checks = options.checks});
    if (!wc::engine::wasStopped(result.findings)) detail::deliverOutputs(bound, launch);
    return publicResult(result);
  });
}

Measurement Module::measure(const Launch& launch) const {
  return guarded([&] {
    wc::Launch bound = detail::bindLaunch(loaded_->devices.module(), launch);
    // Two measurements at once would each time the other's kernel too.
    static std::mutex turn;
    const std::lock_guard lock(turn);
    wc::cuda::Gpu gpu;
    const wc::cuda::Measurement measured = gpu.measure(loaded_->devices.module().source, bound, {.digest = false});
    detail::deliverOutputs(bound, launch);
    return publicMeasurement(measured);
  });
}

}  // namespace warpcount
