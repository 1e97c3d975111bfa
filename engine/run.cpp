#include "engine/run.hpp"

#include <functional>
#include <utility>

#include "counts/tally.hpp"
#include "emulator/checks/checks.hpp"

namespace wc::engine {
namespace {

using Emulator = std::function<exec::Emulation(std::span<exec::Analysis* const>)>;

/// Every analysis that comes with the emulator is registered here.
LaunchResult watchLaunch(const std::string& entry, const Geometry& geometry, const RunOptions& options,
                         const Emulator& emulator) {
  std::vector<exec::Analysis*> analyses = options.analyses;
  counts::Tally tally;
  if (options.counts) analyses.push_back(&tally);
  checks::Checks checks;
  if (options.checks) analyses.push_back(&checks);

  exec::Emulation emulation = emulator(analyses);

  counts::Profile& profile = tally.profile();
  LaunchResult result{.kernel = sourceNameOf(entry),
                      .entry = entry,
                      .geometry = geometry,
                      .staticSharedBytes = emulation.staticSharedBytes,
                      .schedule = options.emulation.schedule,
                      .part = options.emulation.workgroups,
                      .emulationSeconds = emulation.seconds,
                      .counts = profile.total,
                      .lines = std::move(profile.lines),
                      .sites = std::move(profile.sites),
                      .inexact = profile.inexact,
                      .findings = std::move(emulation.findings),
                      .printed = std::move(emulation.printed)};
  if (!checks.sawEverything()) {
    result.warnings.emplace_back("the race checks ran out of room and forgot some accesses; try a smaller launch");
  }
  return result;
}

}  // namespace

LaunchResult runLaunch(std::shared_ptr<const ptx::Module> module, Launch& launch, const RunOptions& options) {
  return watchLaunch(launch.kernel, launch.geometry, options, [&](std::span<exec::Analysis* const> analyses) {
    return exec::emulate(std::move(module), launch, options.emulation, analyses);
  });
}

LaunchResult runLaunch(exec::Device& device, exec::LoadedModule& module, const exec::DeviceLaunch& launch,
                       const RunOptions& options) {
  return watchLaunch(std::string(launch.kernel), launch.geometry, options,
                     [&](std::span<exec::Analysis* const> analyses) {
                       return device.launch(module, launch, options.emulation, analyses);
                     });
}

DeviceResult runLaunch(cuda::Gpu& gpu, const Ptx& ptx, Launch& launch, const cuda::MeasureOptions& options) {
  return {gpu.measure(ptx, launch, options)};
}

}  // namespace wc::engine
