#include "emulator/exec/launch_plan.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "emulator/exec/launch_bounds.hpp"
#include "emulator/exec/program/layout.hpp"
#include "emulator/exec/worker_pool.hpp"

namespace wc::exec {
namespace {

Bytes packParameters(const Program& program, const std::vector<Scalar>& arguments) {
  const ptx::Function& kernel = program.module->functions[program.kernel];
  if (arguments.size() != kernel.parameters.size()) {
    throw InputError(
        fmt::format("{} takes {} arguments, not {}", kernel.name, kernel.parameters.size(), arguments.size()));
  }
  Bytes packed(program.parameterBytes);
  for (size_t index = 0; index < arguments.size(); ++index) {
    const std::vector<std::byte>& bytes = arguments[index].bytes;
    const uint64_t wanted = kernel.variables[kernel.parameters[index]].bytes;
    if (bytes.size() != wanted) {
      throw InputError(
          fmt::format("argument {} of {} must have {} bytes, not {}", index + 1, kernel.name, wanted, bytes.size()));
    }
    std::copy(bytes.begin(), bytes.end(), packed.begin() + program.parameterOffsets[index]);
  }
  return packed;
}

WorkgroupRange rangeToRun(const std::optional<WorkgroupRange>& wanted, uint64_t inGrid) {
  if (!wanted) return {0, inGrid};
  if (wanted->count == 0 || wanted->first >= inGrid || wanted->count > inGrid - wanted->first) {
    throw InputError(
        fmt::format("cannot run {} workgroups from number {}: the grid has {}", wanted->count, wanted->first, inGrid));
  }
  return *wanted;
}

/// Each region answers for the nearer half of the gaps around it.
const Region* closestGuarded(std::span<const Region> regions, uint64_t address) {
  constexpr uint64_t halfGap = guardedAddress(0, 0) / 2;
  const auto after = std::partition_point(regions.begin(), regions.end(),
                                          [&](const Region& region) { return region.address - halfGap <= address; });
  return after == regions.begin() ? nullptr : &*(after - 1);
}

}  // namespace

LaunchPlan::LaunchPlan(Device& host, LoadedModule& loaded, const DeviceLaunch& launch, const EmulationOptions& chosen)
    : device(host),
      module(loaded),
      options(chosen),
      program(loaded.program(launch.kernel, {chosen.roundFmaTwice, chosen.fuse}, chosen.dumpIr)),
      loops(laneLoopsFor(chosen.simd ? *chosen.simd : supportedSimdLevels().back())),
      geometry(launch.geometry),
      environment(launch.environment),
      parameterBytes(packParameters(program, launch.arguments)),
      sharedVariables(program.sharedVariables) {
  Limits limits = options.limits;
  limits.threadsPerBlock = std::min(limits.threadsPerBlock, maxLanes);
  Region& dynamic = sharedVariables.back();
  checkGeometry(geometry, geometry.dynamicSharedBytes == 0 ? program.staticSharedBytes : dynamic.storage, limits);
  checkLaunchBounds(program.module->functions[program.kernel], geometry.block);

  dynamic.bytes = geometry.dynamicSharedBytes;
  sharedBytes = static_cast<uint32_t>(dynamic.bytes == 0 ? program.staticSharedBytes : dynamic.storage + dynamic.bytes);
  parameters = {.name = "the kernel's parameters",
                .address = firstParameterAddress,
                .bytes = parameterBytes.size(),
                .storage = reinterpret_cast<uint64_t>(parameterBytes.data())};

  laneCount = static_cast<uint32_t>(geometry.block.volume());
  rowLanes = static_cast<uint32_t>(alignUp(laneCount, lanesPerWarp));
  workgroups = rangeToRun(options.workgroups, geometry.grid.volume());
  signals = program.signals && !(options.anyOrder && program.onlyTakesTickets && !program.releases);
  if (!signals && workgroups.count > 1) {
    workers = static_cast<uint32_t>(
        std::min<uint64_t>(options.threads != 0 ? options.threads : availableCores(), workgroups.count));
  }
  if (options.timeoutSeconds) {
    constexpr double aYear = 365.0 * 24 * 3600;  // Much more would overflow the clock.
    const std::chrono::duration<double> allowed(std::min(*options.timeoutSeconds, aYear));
    deadline = std::chrono::steady_clock::now() + std::chrono::duration_cast<std::chrono::nanoseconds>(allowed);
  }
}

Target LaunchPlan::targetOf(isa::Space space, uint64_t address) {
  using isa::Space;
  if (space == Space::global) return {space, address};
  const auto low = static_cast<uint32_t>(address);
  if (space != Space::generic) return {space, low};
  for (const Space windowed : {Space::shared, Space::local, Space::constant, Space::param}) {
    if (address - low == isa::windowOf(windowed)) return {windowed, low};
  }
  return {Space::global, address};
}

const Region* LaunchPlan::regionAt(Target target) const {
  const Region* region = target.space == isa::Space::global ? device.memory().find(target.address) : regionNear(target);
  return region != nullptr && region->holds(target.address, 1) ? region : nullptr;
}

const Region* LaunchPlan::regionNear(Target target) const {
  switch (target.space) {
    case isa::Space::global: return device.memory().nearest(target.address);
    case isa::Space::shared: return closestGuarded(sharedVariables, target.address);
    case isa::Space::constant: return closestGuarded(module.constants(), target.address);
    case isa::Space::param: return &parameters;
    default: return nullptr;
  }
}

}  // namespace wc::exec
