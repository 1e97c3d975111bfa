// The public Module.
#include <mutex>

#include <warpcount/warpcount.hpp>

#include "cuda_backend/gpu.hpp"
#include "frontends/cpp/binding.hpp"
#include "frontends/cpp/guarded.hpp"
#include "frontends/cpp/loaded.hpp"

namespace warpcount {
namespace {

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
  detail::guarded([&] { loaded_ = std::make_shared<const detail::Loaded>(wc::engine::loadFile(path, inner).module); });
}

Result Module::emulate(const Launch& launch, const EmulateOptions& options) const {
  return loaded_->emulate(launch, options, nullptr, [&](wc::Launch& bound, const wc::engine::RunOptions& run) {
    return loaded_->devices.run(bound, run);
  });
}

Measurement Module::measure(const Launch& launch) const {
  return detail::guarded([&] {
    wc::Launch bound = detail::bindLaunch(*loaded_->syntax, launch);
    // Two measurements at once would each time the other's kernel too.
    static std::mutex turn;
    const std::lock_guard lock(turn);
    wc::cuda::Gpu gpu;
    const wc::cuda::Measurement measured = gpu.measure(loaded_->syntax->source, bound, {.digest = false});
    detail::deliverOutputs(bound, launch);
    return publicMeasurement(measured);
  });
}

}  // namespace warpcount
