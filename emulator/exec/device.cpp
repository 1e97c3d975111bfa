#include "emulator/exec/device.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "emulator/exec/worker.hpp"
#include "emulator/exec/worker_pool.hpp"
#include "emulator/exec/workgroup/device_printf.hpp"
#include "emulator/launch/tensor_map.hpp"

namespace wc::exec {
namespace {

std::vector<const Region*> regionsOf(const LaunchPlan& plan, const passes::Targets& targets) {
  std::vector<const Region*> regions;
  const auto add = [&](uint64_t address) {
    // A pointer may lie just outside its array, as the end of a range does.
    if (const Region* region = plan.device.memory().nearest(address)) regions.push_back(region);
  };
  const auto addWord = [&](uint64_t parameter, int64_t offset) {
    const uint64_t at = plan.program.parameterOffsets[parameter] + offset;
    uint64_t pointer = 0;
    if (!plan.parameters.holds(plan.parameters.address + at, sizeof pointer)) return;
    std::memcpy(&pointer, &plan.parameterBytes[at], sizeof pointer);
    add(pointer);
  };
  for (const auto& [parameter, offset] : targets.parameters) addWord(parameter, offset);
  const ptx::Function& kernel = plan.program.module->functions[plan.program.kernel];
  for (const uint64_t parameter : targets.tensorMaps) {
    // A map starts with its tensor's address, and a structure may hold several maps.
    const auto bytes = static_cast<int64_t>(kernel.variables[kernel.parameters[parameter]].bytes);
    for (int64_t offset = 0; offset < bytes; offset += TensorMap::alignment) addWord(parameter, offset);
  }
  for (const uint64_t variable : targets.variables) add(plan.module.addressOf(variable));
  return regions;
}

void markWhatMayBeWritten(const LaunchPlan& plan, Reach writes) {
  if (writes.anywhere) plan.device.memory().markAllWritten();
  for (const Region* region : writes.regions) region->markWritten(0, region->bytes);
}

std::vector<ObserverLists> beginAnalyses(const LaunchPlan& plan, std::span<Analysis* const> analyses, Reach writes,
                                         Reach plainAccesses) {
  std::vector<ObserverLists> observerLists(plan.workers);
  for (Analysis* analysis : analyses) {
    analysis->beginLaunch({.geometry = plan.geometry,
                           .firstWorkgroup = plan.workgroups.first,
                           .workgroupCount = plan.workgroups.count,
                           .workers = plan.workers,
                           .simd = plan.loops.level,
                           .module = plan.program.module,
                           .instructions = plan.program.instructions,
                           .lines = plan.program.lines,
                           .sharedVariables = plan.sharedVariables,
                           .sharedBytes = plan.sharedBytes,
                           .signals = plan.signals,
                           .releases = plan.clusterBlocks > 1 || (plan.program.signals && plan.program.releases),
                           .hasBulkAccesses = plan.program.hasBulkAccesses,
                           .writes = writes,
                           .plainAccesses = plainAccesses,
                           .isOutOfTime = [&plan] { return plan.isOutOfTime(); },
                           .canRestart = plan.canRestart,
                           .program = &plan.program});
    for (ObserverLists& observers : observerLists) observers.add(analysis->addObserver(), analysis->interests());
  }
  return observerLists;
}

std::vector<WorkerOutcome> runWorkers(WorkerPool& pool, PatternStores& patterns, const LaunchPlan& plan,
                                      std::vector<ObserverLists> observerLists) {
  WorkgroupQueue queue(plan);
  std::vector<WorkerOutcome> outcomes(plan.workers);
  patterns.trim();
  std::vector<PatternStore*> stores(plan.workers);
  for (uint32_t index = 0; index < plan.workers; ++index) stores[index] = &patterns.of(index, plan.laneCount);
  pool.run(plan.workers, [&](uint32_t index) {
    try {
      Worker worker(plan, queue, std::move(observerLists[index]), *stores[index], index == 0);
      if (index == 0 && plan.workers > 1) {
        // Workgroups that race mostly show it at once, and the launch then starts over before any thread is woken.
        constexpr uint64_t mostAlone = 8, shareAlone = 32;
        worker.runAlone(std::min(mostAlone, plan.workgroups.count / (shareAlone * plan.workers)));
        pool.startOthers();
      }
      outcomes[index] = worker.run();
    } catch (...) {
      plan.stopping = true;
      throw;
    }
  });
  return outcomes;
}

std::string joinPrinted(std::vector<WorkerOutcome>& outcomes) {
  std::map<uint64_t, std::string> byWorkgroup;
  for (WorkerOutcome& outcome : outcomes) byWorkgroup.merge(outcome.printed);
  std::string printed;
  for (const auto& [workgroup, text] : byWorkgroup) {
    printed += text;
    if (printed.size() >= maxPrintedBytes) return printed + "\n[further output was dropped]\n";
  }
  return printed;
}

uint64_t attachBuffer(GlobalMemory& memory, Buffer& buffer) {
  Region& region = memory.attach(buffer.name, buffer.bytes);
  region.elementBytes = static_cast<uint32_t>(bytesOf(buffer.type));
  region.written = buffer.written;
  return region.address;
}

std::span<std::byte> storageFor(const LoadedModule& module, const Buffer& symbol) {
  const Region* region = module.symbol(symbol.name);
  if (region == nullptr) {
    throw InputError(fmt::format("{} has no __constant__ or __device__ variable named '{}'",
                                 module.syntax().source.name, symbol.name));
  }
  if (symbol.bytes.size() > region->bytes) {
    throw InputError(
        fmt::format("'{}' has {} bytes, so it cannot hold {}", region->name, region->bytes, symbol.bytes.size()));
  }
  return GlobalMemory::storageOf(*region).first(symbol.bytes.size());
}

}  // namespace

Device::Device() : pool_(std::make_unique<WorkerPool>()), patterns_(std::make_unique<PatternStores>()) {}

Device::~Device() = default;

LoadedModule& Device::load(std::shared_ptr<const ptx::Module> module) {
  return *modules_.emplace_back(std::make_unique<LoadedModule>(std::move(module), memory_));
}

Emulation Device::launch(LoadedModule& module, const DeviceLaunch& launch, const EmulationOptions& options,
                         std::span<Analysis* const> analyses) {
  LaunchPlan plan(*this, module, launch, options);
  const auto start = std::chrono::steady_clock::now();
  const passes::AccessTargets& targets = plan.program.targets;
  const std::vector<const Region*> written = regionsOf(plan, targets.ofWrites),
                                   plain = regionsOf(plan, targets.ofPlainAccesses);
  const Reach writes{written, targets.ofWrites.anywhere}, plainAccesses{plain, targets.ofPlainAccesses.anywhere};
  if (std::none_of(analyses.begin(), analyses.end(), [](Analysis* each) { return each->interests().values; })) {
    markWhatMayBeWritten(plan, writes);
  }
  // Another launch may run while this one has stalled, and must leave its patterns alone.
  std::unique_ptr<PatternStores> patterns = patterns_ ? std::move(patterns_) : std::make_unique<PatternStores>();
  std::vector<WorkerOutcome> outcomes;
  try {
    outcomes = runWorkers(*pool_, *patterns, plan, beginAnalyses(plan, analyses, writes, plainAccesses));
  } catch (const RunInOrder&) {
    for (Analysis* analysis : analyses) analysis->undoLaunch();
    plan.workers = 1;
    plan.stopping = plan.canRestart = false;
    outcomes = runWorkers(*pool_, *patterns, plan, beginAnalyses(plan, analyses, writes, plainAccesses));
  }
  patterns_ = std::move(patterns);

  Emulation emulation{.printed = joinPrinted(outcomes),
                      .staticSharedBytes = static_cast<uint32_t>(plan.program.staticSharedBytes)};
  FindingSet findings;
  for (const WorkerOutcome& outcome : outcomes) {
    findings.add(outcome.findings);
    emulation.workgroups += outcome.workgroups;
  }
  for (Analysis* analysis : analyses) analysis->endLaunch(findings);
  emulation.findings = findings.sorted();
  emulation.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return emulation;
}

uint64_t Device::gridBarrier() {
  // grid.sync() counts arrivals in the second of two words.
  if (gridBarrier_ == nullptr) gridBarrier_ = &memory_.allocate("the grid's barrier", 2 * sizeof(uint32_t));
  gridBarrier_->written = true;
  std::ranges::fill(GlobalMemory::storageOf(*gridBarrier_), std::byte{});
  return gridBarrier_->address;
}

DeviceLaunch attachArguments(GlobalMemory& memory, Launch& launch) {
  DeviceLaunch onDevice{.kernel = launch.kernel, .geometry = launch.geometry};
  for (Argument& argument : launch.arguments) {
    auto* buffer = std::get_if<Buffer>(&argument);
    if (buffer == nullptr) {
      onDevice.arguments.push_back(std::get<Scalar>(argument));
      continue;
    }
    const uint64_t address = attachBuffer(memory, *buffer);
    const std::optional<TensorMap> map = tensorMapOf(launch, onDevice.arguments.size(), address);
    onDevice.arguments.push_back(map ? Scalar::of(*map) : Scalar::of(address));
  }
  for (FieldBuffer& field : launch.fields) {
    const uint64_t address = attachBuffer(memory, field.buffer);
    std::memcpy(&onDevice.arguments[field.argument].bytes[field.offset], &address, sizeof address);
  }
  return onDevice;
}

Emulation Device::launch(LoadedModule& module, Launch& launch, const EmulationOptions& options,
                         std::span<Analysis* const> analyses) {
  DeviceLaunch onDevice = attachArguments(memory_, launch);
  onDevice.environment = gridBarrier();
  for (const Buffer& symbol : launch.symbols) {
    const std::span<std::byte> storage = storageFor(module, symbol);
    if (symbol.written) std::ranges::copy(symbol.bytes, storage.begin());
  }
  Emulation emulation = this->launch(module, onDevice, options, analyses);
  for (Buffer& symbol : launch.symbols) std::ranges::copy(storageFor(module, symbol), symbol.bytes.begin());
  const auto addressIn = [&](size_t argument, size_t offset) {
    uint64_t address = 0;
    std::memcpy(&address, &onDevice.arguments[argument].bytes[offset], sizeof address);
    return address;
  };
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    if (!std::holds_alternative<Buffer>(launch.arguments[index])) continue;
    memory_.release(addressIn(index, 0) - tensorMapOf(launch, index, 0).value_or(TensorMap{}).address);
  }
  for (const FieldBuffer& field : launch.fields) memory_.release(addressIn(field.argument, field.offset));
  return emulation;
}

Emulation emulate(std::shared_ptr<const ptx::Module> module, Launch& launch, const EmulationOptions& options,
                  std::span<Analysis* const> analyses) {
  Device device;
  return device.launch(device.load(std::move(module)), launch, options, analyses);
}

}  // namespace wc::exec
