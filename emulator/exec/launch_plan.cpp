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

void checkClusters(const LaunchPlan& plan) {
  constexpr size_t mostVariables = isa::ownBlockMask / guardedAddress(0, 0) - 1;
  if (plan.sharedVariables.size() > mostVariables) {
    throw InputError(fmt::format("a kernel that runs in clusters may use at most {} shared variables", mostVariables));
  }
  if (plan.options.schedule.kind == Schedule::Kind::stale) throw InputError("the stale schedule cannot run clusters");
  // So many workgroups in a row are whole clusters.
  const Dim3 grid = plan.geometry.grid, cluster = plan.geometry.cluster.value_or(Dim3{});
  const uint64_t step = cluster.z > 1   ? uint64_t{grid.x} * grid.y * cluster.z
                        : cluster.y > 1 ? uint64_t{grid.x} * cluster.y
                                        : cluster.x;
  if (plan.workgroups.first % step != 0 || plan.workgroups.count % step != 0) {
    throw InputError(fmt::format(
        "a part of this grid holds whole clusters only if it starts and ends at a multiple of {} workgroups", step));
  }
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
      geometry(withClusterOf(program.module->functions[program.kernel], launch.geometry)),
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
  signals = program.listens && !(options.anyOrder && program.onlyTakesTickets && !program.releases);
  clusterBlocks = static_cast<uint32_t>(geometry.cluster.value_or(Dim3{}).volume());
  if (clusterBlocks > 1) checkClusters(*this);
  if (!signals && workgroups.count > 1) {
    workers = static_cast<uint32_t>(std::min<uint64_t>(options.threads != 0 ? options.threads : availableCores(),
                                                       workgroups.count / clusterBlocks));
  }
  canRestart = workers > 1 ||
               (signals && program.releases && !program.usesHeap && !program.needsClusterState && !geometry.cluster);
  if (options.timeoutSeconds) {
    constexpr double aYear = 365.0 * 24 * 3600;  // Much more would overflow the clock.
    const std::chrono::duration<double> allowed(std::min(*options.timeoutSeconds, aYear));
    deadline = std::chrono::steady_clock::now() + std::chrono::duration_cast<std::chrono::nanoseconds>(allowed);
  }
}

Target LaunchPlan::targetOf(isa::Space space, uint64_t address) const {
  using isa::Space;
  if (space == Space::global) return {space, address};
  const auto low = static_cast<uint32_t>(address);
  const bool isShared =
      space == Space::shared || (space == Space::generic && address - low == isa::windowOf(Space::shared));
  if (isShared && clusterBlocks > 1) return {Space::shared, low & isa::ownBlockMask, (low >> isa::peerShift) - 1};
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
