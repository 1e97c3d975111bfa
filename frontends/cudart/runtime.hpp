// What the CUDA runtime's calls keep beside the engine's device, and the one way in to both.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include <unistd.h>

#include "base/progress.hpp"
#include "emulator/launch/launch.hpp"
#include "engine/channel/channel.hpp"
#include "engine/device/device.hpp"
#include "engine/device/kernel.hpp"
#include "frontends/cudart/call_stack.hpp"
#include "frontends/cudart/cuda_api.hpp"
#include "frontends/cudart/guest.hpp"
#include "frontends/cudart/objects.hpp"

namespace wc::cudart {

struct FatBinary {
  struct ManagedVariable {
    void** hostPointer;  ///< The host's code reaches the variable through this.
    std::string name;
  };

  engine::Module& module;
  std::vector<ManagedVariable> managed;
  bool isPublished = false;  ///< The host has asked for the addresses of its managed variables.
};

/// The host addresses that stand for a program's kernels and variables, as nvcc's start-up code registers them.
struct Registry {
  struct Variable {
    engine::Module* module = nullptr;
    std::string name;
  };

  std::deque<FatBinary> binaries;
  std::map<const void*, engine::Kernel*> functions;  ///< A cudaKernel_t or a CUfunction is the same address.
  std::map<const void*, Variable> variables;
  HandleTable<cudaLibrary_t, engine::Module*, cudaErrorInvalidResourceHandle> libraries;  ///< A CUmodule is one too.

  /// These two fail if the address is not registered.
  engine::Kernel& function(const void* hostFunction);
  exec::Region& variable(const void* hostVariable);

  /// Points the host at the binary's managed variables.
  void publish(FatBinary& binary);
};

/// What a program may set and read back.
struct Preferences {
  std::map<cudaLimit, size_t> limits;
  unsigned flags = 0;
  cudaFuncCache cache = cudaFuncCachePreferNone;
};

class Runtime {
 public:
  /// Ends the program if `warpcount exec` did not start it.
  static Runtime& instance();
  /// For a guest, before any other call: unless `exec` is watching, the device has these options and no channel.
  static void standAlone(engine::DeviceOptions options);
  /// False in a child that was forked once the device was in use, as with a GPU.
  static bool isUsable();

  void reset();
  /// The host waits: what kernels have printed comes out, and a kernel's fault becomes known.
  void waitFor(const engine::VectorClock& point);
  /// Likewise for a point that the device has said it has reached.
  void learnResults();
  /// Before memory moves, since they hold on to it.
  void finishWaitingKernels();
  /// Lets kernels that wait go on between the program's calls.
  void keepAdvancing();
  /// Once the program's own destructors have run.
  void finish(int exitStatus);
  /// The device's sink, which passes all on to `warpcount exec`.
  void notify(engine::Notice notice);
  /// Allocates, and remembers for which line if leaks are wanted.
  uint64_t allocate(const char* call, MemoryKind kind, uint64_t bytes);
  /// If they are wanted: one finding for each line whose memory is still held.
  void reportLeaks();
  /// As with a GPU, what kernels print comes out at the next synchronization.
  void flushPrinted();
  /// For what we cannot run. The program ends, since all that it went on to print would be wrong.
  [[noreturn]] void giveUp(std::string reason);

  std::mutex mutex;
  engine::Device device;
  Registry registry;
  Preferences preferences;
  std::optional<Objects> objects{std::in_place};
  int version = CUDART_VERSION;  ///< Of the runtime that the program was built for.

 private:
  explicit Runtime(const std::string& channel);

  engine::DeviceOptions deviceOptions(const std::string& channel);
  engine::Host deviceHost();
  void sign(Finding& finding);
  void showProgress(double fraction);
  std::vector<FindingSite> sitesOf(const CallStack& stack);

  engine::ChannelWriter channel_;
  const bool isWatched_;
  std::string printed_, runningKernel_;
  bool isAdvancing_ = false, hasErrorFinding_ = false;
  std::map<uint64_t, CallStack> allocatedBy_;
  std::map<CallStack, CallStack::Place> places_;
  uint64_t launches_ = 0;
  ProgressLine progress_;
  const bool isOnTerminal_ = isatty(STDERR_FILENO) != 0;
  const std::chrono::steady_clock::time_point startedAt_ = std::chrono::steady_clock::now();
};

class RuntimeLock {
 public:
  explicit RuntimeLock(Runtime& runtime);
  ~RuntimeLock();

 private:
  std::lock_guard<std::mutex> lock_;
};

/// How a call stands to a kernel's fault.
enum class Needs : uint8_t {
  nothing,  ///< It works all the same.
  device,   ///< It fails once the fault is known.
  results,  ///< It waits for the device, and so makes the fault known.
};

using Work = std::function<void(Runtime&)>;

/// Does the work of one call, with the runtime locked, and gives its status. A failure becomes the thread's last error.
cudaError_t serve(Needs needs, const Work& work);
/// Likewise for a call that names a stream, which must exist.
cudaError_t serve(Needs needs, cudaStream_t stream, const Work& work);

/// It has no destructor, because the program's own run after a thread's, and may call us.
struct ThreadState {
  cudaError_t lastError = cudaSuccess;
  bool hasRefusedLaunch = false;  ///< Since the thread last asked for its error.
  bool holdsRuntime = false, isInCallback = false;
  bool hasUsedDevice = false;  ///< Through the runtime, which makes the primary context current.
  engine::CaptureMode captureMode = engine::CaptureMode::global;
  engine::StreamHandle ownStream{};
  const char* outerCall = nullptr;  ///< Another library's function, on whose behalf the runtime is being called.
};

ThreadState& threadState();

/// The function that the program itself called, for the names of allocations and findings.
inline const char* nameOfCall(const char* ours) {
  return threadState().outerCall != nullptr ? threadState().outerCall : ours;
}

/// Does the work on behalf of another library's function, and leaves the runtime's last error as it was.
cudaError_t onBehalfOf(const char* call, const std::function<cudaError_t()>& work);

/// For a call that fails before it needs the runtime.
inline cudaError_t failWith(cudaError_t status) { return threadState().lastError = status; }

/// For a call that we lack: names it, and fails.
cudaError_t failMissingCall(const char* name);

}  // namespace wc::cudart
