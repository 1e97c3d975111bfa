#include "frontends/cudart/runtime.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <new>
#include <set>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "frontends/cudart/generated.hpp"
#include "frontends/cudart/gpu_properties.hpp"

namespace wc::cudart {
namespace {

/// Never destroyed, since the program's own destructors may call us last of all.
struct LockedRuntime {
  std::mutex mutex;
  Runtime runtime;
};

LockedRuntime& lockedRuntime();
std::atomic<bool> runtimeStarted = false;

/// Names the cause if the host crashes on a device pointer. The handler is gone by then, so on return the program
/// faults again and dies as it would have.
void explainHostFault(int signal, siginfo_t* fault, void* /*context*/) {
  LockedRuntime& locked = lockedRuntime();
  if (fault->si_code == SI_USER || fault->si_code == SI_TKILL) raise(signal);
  if (fault->si_code != SEGV_ACCERR || !locked.mutex.try_lock()) return;
  const std::lock_guard lock(locked.mutex, std::adopt_lock);
  const auto address = reinterpret_cast<uint64_t>(fault->si_addr);
  const exec::Region* region = locked.runtime.context().device.memory().find(address);
  const std::string place = region != nullptr
                                ? fmt::format("'{}', which only the device can reach; use cudaMemcpy", region->name)
                                : locked.runtime.allocations().describeFreed(address);
  if (!place.empty()) locked.runtime.parent.reportMistake(FindingKind::outOfBounds, "host code touches " + place);
}

LockedRuntime* startRuntime() {
  auto* started = new LockedRuntime;
  struct sigaction action {};
  if (sigaction(SIGSEGV, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
    action.sa_sigaction = explainHostFault;
    action.sa_flags = SA_SIGINFO | SA_RESETHAND;
    sigaction(SIGSEGV, &action, nullptr);
  }
  runtimeStarted = true;
  return started;
}

LockedRuntime& lockedRuntime() {
  static LockedRuntime* const locked = startRuntime();
  return *locked;
}

/// Runs after the program's own destructors. Another thread may be in a kernel, and exit does not wait for it.
__attribute__((destructor)) void flushAtExit() {
  if (!runtimeStarted) return;
  const std::unique_lock lock(lockedRuntime().mutex, std::try_to_lock);
  if (lock) lockedRuntime().runtime.flushPrinted();
}

}  // namespace

/// The linker sends this library's registrations of static destructors here, where they are dropped. The emulator makes
/// its tables on first use, so they would be destroyed before those of the program's objects that launch at exit.
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/, void* /*library*/) { return 0; }

bool Context::hasStream(cudaStream_t handle) const {
  return handle == nullptr || handle == cudaStreamLegacy || handle == cudaStreamPerThread || streams.contains(handle);
}

Stream Context::stream(cudaStream_t handle) const {
  require(hasStream(handle), cudaErrorInvalidResourceHandle);
  return streams.contains(handle) ? streams.at(handle) : Stream();
}

Event& Context::event(cudaEvent_t handle) {
  const auto found = events.find(handle);
  require(found != events.end(), cudaErrorInvalidResourceHandle);
  return found->second;
}

Runtime::Runtime() { reset(); }

void Runtime::reset() {
  flushPrinted();
  context_ = std::make_unique<Context>(parent, propertiesOf(parent.settings().gpu).totalGlobalMem);
  registry.moveTo(context_->device);
}

void Runtime::synchronize() {
  flushPrinted();
  context_->faultIsKnown = context_->fault != cudaSuccess;
  require(!context_->faultIsKnown, context_->fault);
}

void Runtime::print(const std::string& text) {
  constexpr size_t mostHeldBack = 1 << 20;
  printed_ += text;
  if (printed_.size() > mostHeldBack) flushPrinted();
}

void Runtime::flushPrinted() {
  if (printed_.empty()) return;
  std::fwrite(printed_.data(), 1, printed_.size(), stdout);
  printed_.clear();
}

ThreadErrors& threadErrors() {
  thread_local ThreadErrors errors;
  return errors;
}

cudaError_t serve(Needs needs, const std::function<void(Runtime&)>& work) {
  LockedRuntime& locked = lockedRuntime();
  const std::lock_guard lock(locked.mutex);
  Runtime& runtime = locked.runtime;
  try {
    if (needs == Needs::results) runtime.synchronize();
    if (needs == Needs::device) require(!runtime.context().faultIsKnown, runtime.context().fault);
    work(runtime);
    return cudaSuccess;
  } catch (const Failure& failure) {
    return threadErrors().last = failure.status;
  } catch (const std::bad_alloc&) {
    return threadErrors().last = cudaErrorMemoryAllocation;
  } catch (const std::exception& error) {
    runtime.progress.clear();
    runtime.flushPrinted();
    runtime.parent.giveUp(error.what());
  }
}

cudaError_t failMissingCall(const char* name) {
  return serve(Needs::nothing, [&](Runtime& runtime) {
    static auto* const named = new std::set<std::string>;
    if (named->insert(name).second) {
      fmt::print(stderr, "warpcount: {} is not supported, so it fails with cudaErrorNotSupported\n", name);
      runtime.parent.send({.kind = engine::Message::Kind::missingCall, .text = name});
    }
    throw Failure{cudaErrorNotSupported};
  });
}

int failByName(const char* name) { return failMissingCall(name); }

}  // namespace wc::cudart
