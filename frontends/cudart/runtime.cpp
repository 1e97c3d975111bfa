#include "frontends/cudart/runtime.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "engine/channel/channel.hpp"
#include "frontends/cudart/generated.hpp"

namespace wc::cudart {
namespace {

/// Never destroyed, since the program's own destructors may call us last of all.
std::atomic<Runtime*> startedRuntime = nullptr;

[[noreturn]] void endProgram(const char* complaint = "") {
  constexpr int badInput = 2;
  std::fputs(complaint, stderr);
  std::fflush(nullptr);
  std::_Exit(badInput);
}

std::string findChannel() {
  const char* directory = std::getenv(engine::channelVariable);
  if (directory != nullptr && isDirectory(directory)) return directory;
  endProgram("warpcount: this CUDA runtime works only under `warpcount exec`\n");
}

/// Names the cause if the host crashes on a device pointer. The handler is gone by then, so on return the program
/// faults again and dies as it would have.
void explainHostFault(int signal, siginfo_t* fault, void* /*context*/) {
  if (fault->si_code == SI_USER || fault->si_code == SI_TKILL) raise(signal);
  Runtime& runtime = *startedRuntime;
  const std::unique_lock lock(runtime.mutex, std::try_to_lock);
  if (lock && fault->si_code == SEGV_ACCERR) runtime.device.allocations().explainHostFault(addressOf(fault->si_addr));
}

Runtime& startRuntime() {
  startedRuntime = new Runtime;
  struct sigaction action {};
  if (sigaction(SIGSEGV, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
    action.sa_sigaction = explainHostFault;
    action.sa_flags = SA_SIGINFO | SA_RESETHAND;
    sigaction(SIGSEGV, &action, nullptr);
  }
  return *startedRuntime;
}

/// Runs after the program's own destructors. Another thread may be in a kernel, and exit does not wait for it.
__attribute__((destructor)) void flushAtExit() {
  Runtime* runtime = startedRuntime;
  if (runtime == nullptr) return;
  const std::unique_lock lock(runtime->mutex, std::try_to_lock);
  if (!lock) return;
  runtime->flushPrinted();
  runtime->reportLeaks();
}

}  // namespace

/// The linker sends this library's registrations of static destructors here, where they are dropped. The emulator makes
/// its tables on first use, so they would be destroyed before those of the program's objects that launch at exit.
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/, void* /*library*/) { return 0; }

Runtime::Runtime()
    : channel(findChannel()), device(deviceOptions(), [this](engine::Notice notice) { notify(std::move(notice)); }) {}

engine::DeviceOptions Runtime::deviceOptions() {
  engine::DeviceOptions options = engine::optionsOfChannel(channel);
  options.run.emulation.progress = [this](uint64_t done, uint64_t count) {
    showProgress(static_cast<double>(done) / static_cast<double>(count));
  };
  return options;
}

void Runtime::reset() {
  flushPrinted();
  reportLeaks();
  device.reset();
  preferences = {};
  // The host asks only once for the addresses of managed variables, so they must be good at all times.
  for (FatBinary& binary : registry.binaries) {
    if (binary.isPublished) registry.publish(binary);
  }
}

void Runtime::notify(engine::Notice notice) {
  constexpr size_t mostHeldBack = 1 << 20;
  if (const auto* started = std::get_if<engine::notice::LaunchStarted>(&notice)) {
    runningKernel_ = started->kernel;
    showProgress(0);
  } else if (auto* ended = std::get_if<engine::notice::LaunchEnded>(&notice)) {
    progress_.clear();
    ++launches_;
    printed_ += std::exchange(ended->result.printed, {});
    if (printed_.size() > mostHeldBack) flushPrinted();
  } else if (auto* mistake = std::get_if<Finding>(&notice)) {
    const CallStack stack = CallStack::here();
    if (mistake->kind != FindingKind::leak) mistake->sites = sitesOf(stack);
    if (const auto* copy = std::get_if<cause::UndefinedCopy>(&mistake->cause)) {
      // Thrust fetches results in tuples that have padding.
      if (places_[stack].throughToolkit && (copy->looksLikePadding || copy->undefined < alignof(double))) return;
      if (copy->origin) mistake->sites.push_back(copy->origin->site);
    }
    if (mistake->kind == FindingKind::launchFailure) threadErrors().hasRefusedLaunch = true;
  }
  if (!engine::sendNotice(channel, notice)) endProgram("warpcount: `warpcount exec` has ended\n");
}

std::vector<FindingSite> Runtime::sitesOf(const CallStack& stack) {
  if (!places_.contains(stack)) places_[stack] = stack.place();
  const std::optional<SourceLine>& line = places_[stack].line;
  if (!line) return {};
  return {{.source = *line, .onHost = true}};
}

uint64_t Runtime::allocate(std::string_view call, MemoryKind kind, uint64_t bytes) {
  const uint64_t address = device.allocations().allocate(call, kind, bytes);
  if (device.options().run.leaks) allocatedBy_[address] = CallStack::here();
  return address;
}

void Runtime::reportLeaks() {
  if (!device.options().run.leaks) return;
  std::map<SourceLine, Finding> leaks;
  for (const auto& [address, stack] : std::exchange(allocatedBy_, {})) {
    const auto held = device.allocations().live().find(address);
    if (held == device.allocations().live().end()) continue;
    const std::vector<FindingSite> sites = sitesOf(stack);
    const Finding first{.kind = FindingKind::leak, .cause = cause::Leak{held->second.name}, .sites = sites};
    Finding& finding = leaks.try_emplace(sites.empty() ? SourceLine() : sites[0].source, first).first->second;
    auto& leak = std::get<cause::Leak>(finding.cause);
    ++leak.allocations;
    leak.bytes += held->second.bytes;
  }
  for (auto& [line, finding] : leaks) notify(std::move(finding));
  if (auto finding = engine::leakOfHeap(device.emulator())) notify(std::move(*finding));
}

/// The line is drawn only while a kernel runs, and so never mixes with what the program prints.
void Runtime::showProgress(double fraction) {
  if (std::chrono::steady_clock::now() - startedAt_ < std::chrono::seconds(1)) return;
  progress_.show(fmt::format("launch {}: {}", grouped(launches_), runningKernel_), fraction);
}

void Runtime::flushPrinted() {
  if (printed_.empty()) return;
  std::fwrite(printed_.data(), 1, printed_.size(), stdout);
  printed_.clear();
}

void Runtime::giveUp(std::string reason) {
  progress_.clear();
  flushPrinted();
  notify(engine::notice::CannotRun{std::move(reason)});
  endProgram();
}

ThreadErrors& threadErrors() {
  thread_local ThreadErrors errors;
  return errors;
}

cudaError_t serve(Needs needs, const Work& work) {
  static Runtime& runtime = startRuntime();
  const std::lock_guard lock(runtime.mutex);
  try {
    if (needs == Needs::results) {
      runtime.flushPrinted();
      runtime.device.revealFault();
    }
    if (needs == Needs::device) runtime.device.checkUsable();
    work(runtime);
    return cudaSuccess;
  } catch (const engine::Failure& failure) {
    return threadErrors().last = static_cast<cudaError_t>(failure.status);
  } catch (const std::bad_alloc&) {
    return threadErrors().last = cudaErrorMemoryAllocation;
  } catch (const std::exception& error) {
    runtime.giveUp(error.what());
  }
}

cudaError_t serve(Needs needs, cudaStream_t stream, const Work& work) {
  return serve(needs, [&](Runtime& runtime) {
    require(runtime.device.streams().contains(handleOf(stream)), cudaErrorInvalidResourceHandle);
    work(runtime);
  });
}

cudaError_t failMissingCall(const char* name) {
  return serve(Needs::nothing, [&](Runtime& runtime) {
    static auto* const named = new std::set<std::string>;
    if (named->insert(name).second) {
      fmt::print(stderr, "warpcount: {} is not supported, so it fails with cudaErrorNotSupported\n", name);
      runtime.notify(engine::notice::MissingCall{name});
    }
    require(false, cudaErrorNotSupported);
  });
}

int failByName(const char* name) { return failMissingCall(name); }

}  // namespace wc::cudart
