// The part of Device that admits, chooses and runs launches.
#include <algorithm>
#include <utility>

#include <fnmatch.h>

#include "emulator/exec/program/program.hpp"
#include "engine/device/device.hpp"
#include "engine/device/device_runtime.hpp"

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

bool Device::mayCheckLater() const {
  return matchingLaunches_ < options_.launches.first ||
         matchingLaunches_ - options_.launches.first < options_.launches.count;
}

/// A child may run at any time from its launch until its parent counts as complete, so the parent's end will do.
void Device::runWithChildren(const command::Launch& launch, const Actor& actor, const Stalled& stalled) {
  run(launch, actor, stalled);
  Module& module = launch.kernel->module();
  if (!module.usesDeviceRuntime()) return;
  std::vector<ChildWork> stack;
  while (context_->fault == Status::ok) {
    const std::vector<ChildWork> children = takeChildWork(module);
    stack.insert(stack.end(), children.rbegin(), children.rend());
    if (stack.empty()) return;
    const ChildWork work = std::move(stack.back());
    stack.pop_back();
    try {
      if (const auto* asked = std::get_if<ChildLaunch>(&work)) {
        const command::Launch child{&addKernel(module, asked->entry), asked->geometry, asked->arguments};
        admit(StreamHandle::legacyDefault, child);
        run(child, actor, stalled);
      } else {
        run(std::get<Command>(work), {nameOf(std::get<Command>(work)), actor.position, actor.inGraph});
      }
    } catch (const Failure&) {
      // The finding tells.
    }
  }
}

void Device::run(const command::Launch& launch, const Actor& actor, const Stalled& stalled) {
  if (context_->fault != Status::ok) return;
  const bool counted = selects(*launch.kernel);
  const uint64_t number = launches_++;
  sink_(notice::LaunchStarted{launch.kernel->name()});
  host_.willLaunch(launch);
  LaunchResult result = emulate(launch, counted, actor, stalled);
  result.variant = launch.kernel->variant;
  for (Finding& finding : result.findings) {
    finding.launchNumber = number;
    if (context_->fault == Status::ok && wasStopped({&finding, 1})) context_->fault = statusOfFault(finding);
    if (auto* wild = std::get_if<cause::WildAddress>(&finding.cause))
      allocations().blameArguments(launch.arguments, *wild);
  }
  if (counted) {
    const cuda::PtxasReport& ptxas = launch.kernel->ptxasReport();
    result.fit = fitOf(result, gpu(), ptxas.resources);
    if (ptxas.gaveUpAfter != 0) result.warnings.push_back(*warningOf(ptxas, gpu()));
  }
  sink_(notice::LaunchEnded{std::move(result), counted});
}

LaunchResult Device::emulate(const command::Launch& launch, bool counted, const Actor& actor, const Stalled& stalled) {
  RunOptions options = options_.run;
  options.gpu = &gpu();
  options.resources = [&] { return launch.kernel->resources(); };
  if (!counted) options.counts = options.checks = false;
  if (options.checks) allocations().noteHostWrites();
  options.kernelName = launch.kernel->name();
  options.trustsAsync = launch.kernel->variant.compilerOwnsShared;
  options.emulation.stalled = stalled;
  options.emulation.recursionBytes = context_->stackBytes;
  // A launch that is not checked may still be the one that signals.
  const bool isWatched = options.checks || (options_.run.checks && launch.kernel->program().signals);
  // Later launches that are checked must know which bytes this one has left unwritten.
  const bool notesStores = !isWatched && options_.run.checks && mayCheckLater();
  using Watched = TouchRecorder::Watched;
  TouchRecorder recorder(notesStores           ? Watched::firstStores
                         : streams().mayRace() ? Watched::allMemory
                                               : Watched::hostMemory);
  if (notesStores || (isWatched && (streams().mayRace() || allocations().sharesMemoryWithHost())))
    options.analyses.push_back(&recorder);

  exec::DeviceLaunch onDevice{launch.kernel->entry(), launch.geometry, launch.arguments};
  if (launch.cooperative) onDevice.environment = emulator().gridBarrier();
  LaunchResult result = runLaunch(emulator(), launch.kernel->module().loaded(), std::as_const(onDevice), options);
  if (notesStores) {
    for (const Touch& touch : recorder.touches()) {
      for (const auto [first, count] : touch.bytes.ranges())
        allocations().regionAt(touch.allocation)->markWritten(first, count);
    }
  } else {
    noteTouches(actor, std::move(recorder.touches()));
  }
  return result;
}

}  // namespace wc::engine
