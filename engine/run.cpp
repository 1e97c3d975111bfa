#include "engine/run.hpp"

#include <functional>
#include <utility>

#include "counts/tally.hpp"
#include "emulator/checks/checks.hpp"

namespace wc {
namespace {

using Emulator = std::function<Emulation(std::span<Analysis* const>)>;

/// Every analysis that comes with the emulator is registered here.
LaunchResult watchLaunch(std::string entry, const Geometry& geometry, const RunOptions& options,
                         const Emulator& emulator) {
  std::vector<Analysis*> analyses = options.analyses;
  Tally tally;
  if (options.counts) analyses.push_back(&tally);
  Checks checks;
  if (options.checks) analyses.push_back(&checks);

  Emulation emulation = emulator(analyses);

  Profile& profile = tally.profile();
  LaunchResult result;
  result.kernel = sourceNameOf(entry);
  result.entry = std::move(entry);
  result.geometry = geometry;
  result.staticSharedBytes = emulation.staticSharedBytes;
  result.schedule = options.emulation.schedule;
  result.part = options.emulation.workgroups;
  result.emulationSeconds = emulation.seconds;
  result.counts = profile.total;
  result.lines = std::move(profile.lines);
  result.sites = std::move(profile.sites);
  result.inexact = profile.inexact;
  result.findings = std::move(emulation.findings);
  result.printed = std::move(emulation.printed);
  if (!checks.sawEverything()) {
    result.warnings.emplace_back("the race checks ran out of room and forgot some accesses; try a smaller launch");
  }
  return result;
}

}  // namespace

LaunchResult runLaunch(std::shared_ptr<const ptx::Module> module, Launch& launch, const RunOptions& options) {
  return watchLaunch(launch.kernel, launch.geometry, options, [&](std::span<Analysis* const> analyses) {
    return emulate(std::move(module), launch, options.emulation, analyses);
  });
}

LaunchResult runLaunch(Device& device, LoadedModule& module, const DeviceLaunch& launch, const RunOptions& options) {
  return watchLaunch(std::string(launch.kernel), launch.geometry, options, [&](std::span<Analysis* const> analyses) {
    return device.launch(module, launch, options.emulation, analyses);
  });
}

DeviceResult runLaunch(Gpu& gpu, const Ptx& ptx, Launch& launch, const MeasureOptions& options) {
  return {gpu.measure(ptx, launch, options)};
}

}  // namespace wc
