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

#include "base/progress.hpp"
#include "emulator/launch/launch.hpp"
#include "engine/device/device.hpp"
#include "engine/device/kernel.hpp"
#include "frontends/cudart/call_stack.hpp"
#include "frontends/cudart/cuda_api.hpp"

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
  struct Function {
    engine::Kernel* kernel = nullptr;
    int preferredCarveout = -1;
  };
  struct Variable {
    engine::Module* module = nullptr;
    std::string name;
  };

  std::deque<FatBinary> binaries;
  std::map<const void*, Function> functions;  ///< A cudaKernel_t is the same address.
  std::map<const void*, Variable> variables;

  /// These two fail if the address is not registered.
  Function& function(const void* hostFunction);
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
  Runtime();

  void reset();
  /// The device's sink, which passes all on to `warpcount exec`.
  void notify(engine::Notice notice);
  /// Allocates, and remembers for which line if leaks are wanted.
  uint64_t allocate(std::string_view call, MemoryKind kind, uint64_t bytes);
  /// If they are wanted: one finding for each line whose memory is still held.
  void reportLeaks();
  /// As with a GPU, what kernels print comes out at the next synchronization.
  void flushPrinted();
  /// For what we cannot run. The program ends, since all that it went on to print would be wrong.
  [[noreturn]] void giveUp(std::string reason);

  std::mutex mutex;
  const std::string channel;
  engine::Device device;
  Registry registry;
  Preferences preferences;

 private:
  engine::DeviceOptions deviceOptions();
  void showProgress(double fraction);
  std::vector<FindingSite> sitesOf(const CallStack& stack);

  std::string printed_, runningKernel_;
  std::map<uint64_t, CallStack> allocatedBy_;
  std::map<CallStack, CallStack::Place> places_;
  uint64_t launches_ = 0;
  ProgressLine progress_;
  const std::chrono::steady_clock::time_point startedAt_ = std::chrono::steady_clock::now();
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

struct ThreadErrors {
  cudaError_t last = cudaSuccess;
  bool hasRefusedLaunch = false;  ///< Since the thread last asked for its error.
};

ThreadErrors& threadErrors();

/// For a call that we lack: names it, and fails.
cudaError_t failMissingCall(const char* name);

/// The PTX behind the argument of __cudaRegisterFatBinary: one text, or one for each file of relocatable code.
/// Throws InputError, naming the flag to change, if there is none that we can read.
std::vector<Ptx> ptxOfFatBinary(const void* wrapper);

}  // namespace wc::cudart
