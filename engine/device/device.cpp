#include "engine/device/device.hpp"

#include <algorithm>
#include <utility>

#include <fnmatch.h>

#include "base/overloaded.hpp"

namespace wc::engine {
namespace {

/// As CUDA 13 has them. Earlier runtimes said "invalid configuration" for most.
Status statusOfRefusal(cause::RefusedLaunch::Reason reason) {
  using Reason = cause::RefusedLaunch::Reason;
  switch (reason) {
    case Reason::notAKernel:
    case Reason::noSuchStream: return Status::invalidHandle;
    case Reason::registers: return Status::launchOutOfResources;
    case Reason::notResident: return Status::cooperativeLaunchTooLarge;
    default: return Status::invalidValue;
  }
}

/// What a GPU would say of a launch that this finding stopped.
Status statusOfFault(const Finding& finding) {
  switch (finding.kind) {
    case FindingKind::outOfBounds: return Status::illegalAddress;
    case FindingKind::misaligned: return Status::misalignedAddress;
    case FindingKind::timeout:
    case FindingKind::deadlock: return Status::launchTimeout;
    case FindingKind::assertion:
      return std::holds_alternative<cause::Trap>(finding.cause) ? Status::launchFailed : Status::assertionFailed;
    default: return Status::launchFailed;
  }
}

/// "ns::tiled<16>" also answers to "tiled<16>", "ns::tiled", "tiled" and its mangled name.
bool answersTo(const Kernel& kernel, const std::string& pattern) {
  const std::string &full = kernel.name(), plain = full.substr(0, full.find('<'));
  const size_t scope = plain.rfind("::"), start = scope == std::string::npos ? 0 : scope + 2;
  const auto names = {kernel.entry(), full, plain, full.substr(start), plain.substr(start)};
  return std::ranges::any_of(names, [&](const std::string& name) {
    return name == pattern || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  });
}

/// A pattern that is no kernel's whole name stands for those that hold it.
bool matchesPattern(const Kernel& kernel, const std::deque<Kernel>& all, const std::string& pattern) {
  if (pattern.empty() || answersTo(kernel, pattern)) return true;
  return kernel.name().find(pattern) != std::string::npos &&
         std::ranges::none_of(all, [&](const Kernel& other) { return answersTo(other, pattern); });
}

}  // namespace

Device::Device(DeviceOptions options, Sink sink) : options_(std::move(options)), sink_(std::move(sink)) {
  options_.run.emulation.limits = gpu().limits();
  reset();
}

void Device::reset() {
  context_ = std::make_unique<Context>(sink_, uint64_t{gpu().memoryMiB} << 20);
  for (Module& module : modules_) module.moveTo(context_->emulator);
  for (Kernel& kernel : kernels_) kernel.setDynamicSharedLimit(std::nullopt);
}

void Device::revealFault() {
  context_->faultIsKnown = context_->fault != Status::ok;
  checkUsable();
}

VectorClock Device::submit(StreamHandle stream, const Command& command) {
  if (const auto* launch = std::get_if<command::Launch>(&command)) admit(stream, *launch);
  const auto* wait = std::get_if<command::Wait>(&command);
  VectorClock clock = streams().append(stream, wait != nullptr ? streams()[wait->event].clock : VectorClock());
  std::visit(Overloaded{[&](const command::Launch& launch) { run(launch); },
                        [&](const command::Copy& copy) {
                          transfer(allocations(), copy, options_.run.checks && context_->fault == Status::ok);
                        },
                        [&](const command::Fill& fill) { transfer(allocations(), fill); },
                        [&](const command::Record& record) { streams()[record.event].record(clock); },
                        [](const command::Wait& /*alreadyInOrder*/) {},
                        [&](const command::Callback& callback) { callback.function(context_->fault); }},
             command);
  return clock;
}

void Device::admit(StreamHandle stream, const command::Launch& launch) {
  using Refusal = cause::RefusedLaunch;
  const std::optional<Refusal> refusal = launch.kernel == nullptr ? Refusal{Refusal::Reason::notAKernel}
                                         : !streams().contains(stream)
                                             ? Refusal{Refusal::Reason::noSuchStream, launch.kernel->name()}
                                             : launch.kernel->refusalOf(launch.geometry, launch.cooperative);
  if (!refusal) return;
  sink_(Finding{.kind = FindingKind::launchFailure, .cause = *refusal});
  throw Failure{statusOfRefusal(refusal->reason)};
}

bool Device::selects(const Kernel& kernel) {
  if (!matches_.contains(&kernel)) matches_[&kernel] = matchesPattern(kernel, kernels_, options_.kernelPattern);
  if (!matches_[&kernel]) return false;
  const uint64_t number = matchingLaunches_++;
  return number >= options_.launches.first && number - options_.launches.first < options_.launches.count;
}

void Device::run(const command::Launch& launch) {
  if (context_->fault != Status::ok) return;
  const bool counted = selects(*launch.kernel);
  sink_(notice::LaunchStarted{launch.kernel->name()});
  LaunchResult result = emulate(launch, counted);
  for (Finding& finding : result.findings) {
    if (context_->fault == Status::ok && wasStopped({&finding, 1})) context_->fault = statusOfFault(finding);
    if (auto* wild = std::get_if<cause::WildAddress>(&finding.cause))
      allocations().blameArguments(launch.arguments, *wild);
  }
  if (counted) result.fit = fitOf(result, gpu(), launch.kernel->resources());
  sink_(notice::LaunchEnded{std::move(result), counted});
}

LaunchResult Device::emulate(const command::Launch& launch, bool counted) {
  RunOptions options = options_.run;
  options.gpu = &gpu();
  options.resources = [&] { return launch.kernel->resources(); };
  if (!counted) options.counts = options.checks = false;
  if (options.checks) allocations().noteHostWrites();
  exec::GlobalMemory& memory = context_->emulator.memory();
  exec::DeviceLaunch onDevice{launch.kernel->entry(), launch.geometry, launch.arguments};
  if (launch.cooperative) {
    // grid.sync() counts arrivals in the second of two words, which it finds through the launch's environment.
    exec::Region& barrier = memory.allocate("the grid's barrier", 2 * sizeof(uint32_t));
    barrier.written = true;
    onDevice.environment = barrier.address;
  }
  LaunchResult result =
      runLaunch(context_->emulator, launch.kernel->module().loaded(), std::as_const(onDevice), options);
  if (launch.cooperative) memory.release(onDevice.environment);
  return result;
}

}  // namespace wc::engine
