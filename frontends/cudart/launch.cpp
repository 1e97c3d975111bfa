#include "frontends/cudart/launch.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "base/text.hpp"
#include "engine/run.hpp"
#include "frontends/cudart/kernel_facts.hpp"
#include "frontends/cudart/selection.hpp"

namespace wc::cudart {
namespace {

Geometry geometryOf(const LaunchRequest& request) {
  return {{request.grid.x, request.grid.y, request.grid.z},
          {request.block.x, request.block.y, request.block.z},
          static_cast<uint32_t>(std::min<size_t>(request.sharedBytes, UINT32_MAX))};
}

[[noreturn]] void refuseLaunch(Runtime& runtime, std::string_view kernel, const Refusal& refusal) {
  threadErrors().hasRefusedLaunch = true;
  const std::string message =
      fmt::format("the launch of {} failed with {}: {}", kernel, cudaGetErrorName(refusal.status), refusal.reason);
  runtime.parent.send({.kind = engine::Message::Kind::launchRefused,
                       .finding = {.kind = FindingKind::launchFailure, .cause = cause::Host{message}}});
  throw Failure{refusal.status};
}

std::vector<Scalar> argumentsOf(const ptx::Function& kernel, void** values) {
  require(values != nullptr || kernel.parameters.empty());
  std::vector<Scalar> arguments;
  arguments.reserve(kernel.parameters.size());
  for (const uint32_t parameter : kernel.parameters) {
    const auto* value = static_cast<const std::byte*>(*values++);
    arguments.push_back({{value, value + kernel.variables[parameter].bytes}});
  }
  return arguments;
}

/// The emulator knows only that an address is in no allocation. An argument, or a member of one, may show why.
void blameArguments(const Allocations& allocations, const std::vector<Scalar>& arguments, cause::WildAddress& wild) {
  for (size_t index = 0; index < arguments.size(); ++index) {
    const std::vector<std::byte>& bytes = arguments[index].bytes;
    for (uint64_t at = 0, word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
      std::memcpy(&word, &bytes[at], sizeof word);
      const std::optional<std::string> freed = allocations.whyUnreachable(word);
      if (!freed) continue;
      wild.argument = index + 1;
      wild.freed = *freed;
      return;
    }
  }
}

/// What a GPU would say of a launch that this finding stopped.
cudaError_t statusOfFault(const Finding& finding) {
  switch (finding.kind) {
    case FindingKind::outOfBounds: return cudaErrorIllegalAddress;
    case FindingKind::misaligned: return cudaErrorMisalignedAddress;
    case FindingKind::timeout:
    case FindingKind::deadlock: return cudaErrorLaunchTimeout;
    case FindingKind::assertion:
      return std::holds_alternative<cause::Trap>(finding.cause) ? cudaErrorLaunchFailure : cudaErrorAssert;
    default: return cudaErrorLaunchFailure;
  }
}

void keepFault(Context& context, const exec::DeviceLaunch& launch, std::vector<Finding>& findings) {
  for (Finding& finding : findings) {
    if (!engine::wasStopped({&finding, 1})) continue;
    if (context.fault == cudaSuccess) context.fault = statusOfFault(finding);
    if (auto* wild = std::get_if<cause::WildAddress>(&finding.cause))
      blameArguments(context.allocations, launch.arguments, *wild);
  }
}

engine::RunOptions runOptionsOf(const engine::Settings& settings, bool selected) {
  return {.emulation = {.threads = settings.threads,
                        .schedule = settings.schedule,
                        .referencePath = settings.referencePath,
                        .timeoutSeconds = settings.timeoutSeconds,
                        .limits = settings.gpu.limits()},
          .counts = selected,
          .checks = selected && settings.checks};
}

/// The line is drawn only while a kernel runs, and so never mixes with what the program prints.
void showProgress(Runtime& runtime, const std::string& kernel, double fraction) {
  if (std::chrono::steady_clock::now() - runtime.startedAt < std::chrono::seconds(1)) return;
  runtime.progress.show(fmt::format("launch {}: {}", grouped(runtime.launches), kernel), fraction);
}

/// grid.sync() counts arrivals in the second of two words, which it finds through the launch's environment.
engine::LaunchResult runWithGridBarrier(exec::Device& device, exec::LoadedModule& module, exec::DeviceLaunch launch,
                                        const engine::RunOptions& options) {
  exec::Region& workspace = device.memory().allocate("the grid's barrier", 2 * sizeof(uint32_t));
  workspace.written = true;
  launch.environment = workspace.address;
  engine::LaunchResult result = engine::runLaunch(device, module, launch, options);
  device.memory().release(launch.environment);
  return result;
}

void runRequest(Runtime& runtime, const LaunchRequest& request) {
  Context& context = runtime.context();
  if (runtime.registry.findKernel(request.hostFunction) == nullptr) {
    refuseLaunch(runtime, "a function", {cudaErrorInvalidResourceHandle, "it is not a __global__ function"});
  }
  const KernelFacts facts(runtime, request.hostFunction);
  const std::string name = engine::sourceNameOf(facts.kernel().entry);
  if (!context.hasStream(request.stream)) {
    refuseLaunch(runtime, name, {cudaErrorInvalidResourceHandle, "its stream was destroyed, or never created"});
  }
  if (const auto refusal = facts.refusalOf(geometryOf(request), request.cooperative))
    refuseLaunch(runtime, name, *refusal);
  if (context.fault != cudaSuccess) return;

  const exec::DeviceLaunch launch{facts.kernel().entry, geometryOf(request),
                                  argumentsOf(facts.syntax(), request.arguments)};
  const bool selected = selectsNextLaunch(runtime, facts.kernel());
  engine::RunOptions options = runOptionsOf(runtime.parent.settings(), selected);
  options.emulation.progress = [&](uint64_t done, uint64_t count) {
    showProgress(runtime, name, static_cast<double>(done) / static_cast<double>(count));
  };
  runtime.parent.send({.kind = engine::Message::Kind::launchStarted, .text = name});
  showProgress(runtime, name, 0);
  engine::LaunchResult result = request.cooperative
                                    ? runWithGridBarrier(context.device, facts.module(), launch, options)
                                    : engine::runLaunch(context.device, facts.module(), launch, options);
  runtime.progress.clear();
  ++runtime.launches;

  runtime.print(result.printed);
  keepFault(context, launch, result.findings);
  runtime.parent.send({.kind = selected ? engine::Message::Kind::launchCounted : engine::Message::Kind::launchUncounted,
                       .result = std::move(result),
                       .resources = selected ? facts.resources() : std::nullopt});
}

}  // namespace

cudaError_t launchKernel(const LaunchRequest& request) {
  return serve(Needs::device, [&](Runtime& runtime) { runRequest(runtime, request); });
}

}  // namespace wc::cudart
