#include "frontends/cudart/runtime.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <set>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "frontends/cudart/generated.hpp"
#include "frontends/cudart/host_faults.hpp"

namespace wc::cudart {
namespace {

/// Never destroyed, since the program's own destructors may call us last of all.
std::atomic<Runtime*> startedRuntime = nullptr;
std::atomic<bool> deviceIsInUse = false, wasForkedInUse = false;
int programsExitStatus = 0;
std::optional<engine::DeviceOptions> optionsAlone;

[[noreturn]] void endProgram(const char* complaint = "") {
  constexpr int badInput = 2;
  std::fputs(complaint, stderr);
  std::fflush(nullptr);
  std::_Exit(badInput);
}

std::string findChannel() {
  const char* directory = std::getenv(engine::channelVariable);
  if (directory != nullptr && isDirectory(directory)) return directory;
  if (optionsAlone) return {};
  endProgram("warpcount: this CUDA runtime works only under `warpcount exec`\n");
}

/// The command line of a process that `exec` did not start itself, and otherwise nothing.
std::string nameOfProcess(int watcher) {
  if (getppid() == watcher) return {};
  constexpr size_t longest = 200;
  std::string line;
  Descriptor(open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC)).readToEnd(line);
  line.erase(0, line.rfind('/', line.find('\0')) + 1);
  std::ranges::replace(line, '\0', ' ');
  return line.substr(0, std::min(line.find_last_not_of(' ') + 1, longest));
}

/// Runs after the program's own destructors.
__attribute__((destructor)) void finishAtExit() {
  if (Runtime* runtime = startedRuntime; runtime != nullptr && Runtime::isUsable()) runtime->finish(programsExitStatus);
}

}  // namespace

/// The linker sends this library's registrations of static destructors here, where they are dropped. The emulator makes
/// its tables on first use, so they would be destroyed before those of the program's objects that launch at exit.
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/, void* /*library*/) { return 0; }

Runtime::Runtime(const std::string& channel)
    : device(
          deviceOptions(channel), [this](engine::Notice notice) { notify(std::move(notice)); }, deviceHost()),
      channel_(channel),
      isWatched_(!channel.empty()) {}

void Runtime::standAlone(engine::DeviceOptions options) { optionsAlone = std::move(options); }

Runtime& Runtime::instance() {
  static Runtime* const runtime = [] {
    startedRuntime = new Runtime(findChannel());
    catchHostFaults();
    pthread_atfork(nullptr, nullptr, [] { wasForkedInUse = deviceIsInUse.load(); });
    on_exit([](int status, void*) { programsExitStatus = status; }, nullptr);
    return startedRuntime.load();
  }();
  return *runtime;
}

bool Runtime::isUsable() { return !wasForkedInUse; }

RuntimeLock::RuntimeLock(Runtime& runtime) : lock_(runtime.mutex) { threadState().holdsRuntime = true; }

RuntimeLock::~RuntimeLock() { threadState().holdsRuntime = false; }

engine::Host Runtime::deviceHost() {
  // An exception from a callback ends the program, as on a GPU.
  const auto unlocked = [this](const std::function<void()>& work) noexcept {
    flushPrinted();
    ThreadState& thread = threadState();
    thread.holdsRuntime = false;
    thread.isInCallback = true;
    const cudaError_t lastError = thread.lastError;
    mutex.unlock();
    work();
    mutex.lock();
    thread.lastError = lastError;
    thread.holdsRuntime = true;
    thread.isInCallback = false;
  };
  const auto caller = [this] {
    if (guest != nullptr) return engine::CallSite([sites = guest.load()->caller()] { return sites; });
    return engine::CallSite([this, stack = CallStack::here()] { return sitesOf(stack); });
  };
  engine::Host host{unlocked, caller, catchHostFaults};
  host.willLaunch = [](const engine::command::Launch& launch) {
    if (guest != nullptr) guest.load()->willLaunch(launch);
  };
  host.willRun = [](const engine::Command& command) {
    if (guest != nullptr) guest.load()->willRun(command);
  };
  host.now = [] { return guest != nullptr ? guest.load()->now() : std::chrono::steady_clock::now(); };
  return host;
}

engine::DeviceOptions Runtime::deviceOptions(const std::string& channel) {
  engine::DeviceOptions options = channel.empty() ? *optionsAlone : engine::optionsOfChannel(channel);
  options.run.emulation.interrupt = &guestInterrupts;
  options.run.emulation.progress = [this](uint64_t done, uint64_t count) {
    showProgress(static_cast<double>(done) / static_cast<double>(count));
  };
  return options;
}

void Runtime::reset() {
  device.waitFor(engine::VectorClock(device.streams().all()));
  flushPrinted();
  reportLeaks();
  objects.emplace();
  device.reset();
  preferences = {};
  // The host asks only once for the addresses of managed variables, so they must be good at all times.
  for (FatBinary& binary : registry.binaries) {
    if (binary.isPublished) registry.publish(binary);
  }
}

void Runtime::waitFor(const engine::VectorClock& point) {
  device.waitFor(point);
  learnResults();
}

void Runtime::learnResults() {
  flushPrinted();
  device.revealFault();
}

void Runtime::finishWaitingKernels() {
  if (device.hasPendingWork()) waitFor(engine::VectorClock(device.streams().all()));
}

void Runtime::keepAdvancing() {
  if (!device.hasPendingWork() || std::exchange(isAdvancing_, true)) return;
  std::thread([this] {
    for (bool goesOn = true; goesOn;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      serve(Needs::nothing, [&](Runtime&) {
        device.advance();
        goesOn = isAdvancing_ = device.hasPendingWork();
      });
    }
  }).detach();
}

void Runtime::finish(int exitStatus) {
  // Another thread may be in a long kernel, and exit does not wait for that.
  for (int tries = 0; !mutex.try_lock(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    if (++tries == 100) return;
  }
  mutex.unlock();
  serve(Needs::nothing, [&](Runtime&) {
    if (!threadState().isInCallback) device.waitFor(engine::VectorClock(device.streams().all()));
    flushPrinted();
    reportLeaks();
    channel_.stopBatching();
  });
  // So that a test runner under `exec` knows which test it was.
  if (exitStatus != 0 || !isWatched_ || !hasErrorFinding_ || getppid() == device.options().watcher) return;
  std::fputs("warpcount: this process has an error finding, so its exit status is 1; the report follows\n", stderr);
  std::fflush(nullptr);
  std::_Exit(1);
}

void Runtime::sign(Finding& finding) {
  finding.process = nameOfProcess(device.options().watcher);
  // Whether a refused launch is an error depends on what the program does next.
  if (finding.severity != Severity::error || finding.kind == FindingKind::launchFailure) return;
  std::vector<Finding> standing = {finding}, allowed;
  engine::waive(device.options().waivers, standing, allowed);
  hasErrorFinding_ |= !standing.empty();
}

void Runtime::notify(engine::Notice notice) {
  constexpr size_t mostHeldBack = 1 << 20;
  if (guest != nullptr && !guest.load()->hears(notice)) return;
  if (const auto* started = std::get_if<engine::notice::LaunchStarted>(&notice)) {
    runningKernel_ = started->kernel;
    showProgress(0);
  } else if (auto* ended = std::get_if<engine::notice::LaunchEnded>(&notice)) {
    progress_.clear();
    ++launches_;
    for (Finding& finding : ended->result.findings) sign(finding);
    printed_ += std::exchange(ended->result.printed, {});
    if (printed_.size() > mostHeldBack) flushPrinted();
  } else if (auto* mistake = std::get_if<Finding>(&notice)) {
    const CallStack stack = CallStack::here();
    if (mistake->kind != FindingKind::leak && mistake->kind != FindingKind::streamRace &&
        mistake->kind != FindingKind::incomplete)
      mistake->sites = sitesOf(stack);
    if (const auto* copy = std::get_if<cause::UndefinedCopy>(&mistake->cause)) {
      // Thrust fetches results in tuples that have padding.
      if (places_[stack].throughToolkit && (copy->looksLikePadding || copy->undefined < alignof(double))) return;
      if (copy->origin) mistake->sites.push_back(copy->origin->site);
    }
    if (mistake->kind == FindingKind::launchFailure) threadState().hasRefusedLaunch = true;
    sign(*mistake);
  }
  if (isWatched_ && !channel_.send(notice)) endProgram("warpcount: `warpcount exec` has ended\n");
}

std::vector<FindingSite> Runtime::sitesOf(const CallStack& stack) {
  if (guest != nullptr) return guest.load()->caller();
  if (!places_.contains(stack)) places_[stack] = stack.place();
  const std::optional<SourceLine>& line = places_[stack].line;
  if (!line) return {};
  return {{.source = *line, .onHost = true}};
}

uint64_t Runtime::allocate(const char* call, MemoryKind kind, uint64_t bytes) {
  const uint64_t address = device.allocations().allocate(nameOfCall(call), kind, bytes);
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
  if (!isOnTerminal_ || std::chrono::steady_clock::now() - startedAt_ < std::chrono::seconds(1)) return;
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
  if (!isWatched_) fmt::print(stderr, "warpcount: {}\n", reason);
  notify(engine::notice::CannotRun{std::move(reason)});
  endProgram();
}

ThreadState& threadState() {
  thread_local ThreadState state;
  return state;
}

engine::StreamHandle handleOf(cudaStream_t stream) {
  if (stream == cudaStreamLegacy) return engine::StreamHandle::legacyDefault;
  if (stream != cudaStreamPerThread) return engine::StreamHandle{addressOf(stream)};
  engine::StreamHandle& own = threadState().ownStream;
  engine::Streams& streams = Runtime::instance().device.streams();
  if (own == engine::StreamHandle::legacyDefault || !streams.contains(own)) own = streams.createStream();
  return own;
}

cudaError_t serve(Needs needs, const Work& work) {
  ThreadState& thread = threadState();
  if (!Runtime::isUsable()) return failWith(cudaErrorInitializationError);
  if (thread.isInCallback && needs != Needs::nothing) return failWith(cudaErrorNotPermitted);
  Runtime& runtime = Runtime::instance();
  const RuntimeLock lock(runtime);
  cudaError_t status = cudaSuccess;
  try {
    if (needs != Needs::nothing) {
      deviceIsInUse = true;
      thread.hasUsedDevice |= thread.outerCall == nullptr;
      runtime.device.checkUsable();
    }
    if (needs == Needs::results) runtime.learnResults();
    work(runtime);
  } catch (const engine::Failure& failure) {
    status = failWith(static_cast<cudaError_t>(failure.status));
  } catch (const std::bad_alloc&) {
    status = failWith(cudaErrorMemoryAllocation);
  } catch (const std::exception& error) {
    if (guest == nullptr) runtime.giveUp(error.what());
    runtime.notify(engine::notice::CannotRun{error.what()});
    status = failWith(cudaErrorInvalidPtx);
  }
  // A call that needs nothing may be a destructor's, which cannot fail.
  if (guest != nullptr) {
    const engine::Status fault = runtime.device.takeFault();
    if (fault != engine::Status::ok && needs != Needs::nothing) status = failWith(static_cast<cudaError_t>(fault));
  }
  runtime.keepAdvancing();
  return status;
}

cudaError_t onBehalfOf(const char* call, const std::function<cudaError_t()>& work) {
  ThreadState& thread = threadState();
  const cudaError_t lastError = thread.lastError;
  const char* outerCall = std::exchange(thread.outerCall, nameOfCall(call));
  const cudaError_t status = work();
  thread.outerCall = outerCall;
  thread.lastError = lastError;
  return status;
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
      fmt::print(stderr, "warpcount: {} is not supported, so it fails\n", name);
      runtime.notify(engine::notice::MissingCall{name});
    }
    require(false, cudaErrorNotSupported);
  });
}

int failByName(const char* name, int status) {
  if (status == cudaErrorNotSupported && std::string_view(name).starts_with("cuda")) return failMissingCall(name);
  onBehalfOf(name, [&] { return failMissingCall(name); });
  return status;
}

}  // namespace wc::cudart
