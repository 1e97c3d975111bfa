// A GPU as programs see it: memory, modules, and streams of commands. One host thread uses it at a time.
//
// A command runs inside the call that submits it, which is one of the orders that streams allow. The exception is a
// kernel that waits for memory to change: it is set aside, with all that is ordered after it, until `advance` finds
// that it can go on. A kernel's fault is held back as on a GPU, until the host waits for results.
#pragma once

#include <deque>
#include <list>
#include <map>
#include <memory>
#include <string>

#include "engine/device/allocations.hpp"
#include "engine/device/capture.hpp"
#include "engine/device/commands.hpp"
#include "engine/device/coroutine.hpp"
#include "engine/device/kernel.hpp"
#include "engine/device/options.hpp"
#include "engine/device/stream_races.hpp"
#include "engine/device/streams.hpp"
#include "engine/device/virtual_memory.hpp"

namespace wc::engine {

/// What a device needs of the program that uses it.
struct Host {
  /// Runs the function while the program's other threads may use the device.
  std::function<void(const std::function<void()>&)> unlocked = [](const std::function<void()>& work) { work(); };
  /// Where the program is calling from.
  std::function<CallSite()> caller = [] { return CallSite(); };
  /// Gives true once faults are sure to reach Device::excuseFault. Otherwise the host's own accesses go unchecked.
  std::function<bool()> catchFaults = [] { return false; };
  /// A kernel is deadlocked if the host has waited for it this long, and nothing has moved.
  std::chrono::milliseconds patience{2000};
  /// The first is told of each launch, and the second of each other command.
  std::function<void(const command::Launch&)> willLaunch = [](const command::Launch&) {};
  std::function<void(const Command&)> willRun = [](const Command&) {};
  /// The time that events keep.
  std::function<std::chrono::steady_clock::time_point()> now = std::chrono::steady_clock::now;
};

/// Members throw Failure where a GPU would give an error, and InputError for device code that we cannot run.
class Device {
 public:
  Device(DeviceOptions options, Sink sink, Host host = {});
  ~Device() { abandonPending(); }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  const counts::GpuModel& gpu() const { return options_.gpu; }
  const DeviceOptions& options() const { return options_; }
  exec::Device& emulator() { return context_->emulator; }
  Allocations& allocations() { return context_->allocations; }
  VirtualMemory& virtualMemory() { return context_->virtualMemory; }
  Streams& streams() { return context_->streams; }
  Captures& captures() { return context_->captures; }
  exec::DeviceHeap& heap() { return context_->emulator.heap(); }
  /// What a thread has for calls that recurse.
  uint64_t& stackBytes() { return context_->stackBytes; }

  /// Both last as long as the device, through resets too.
  Module& addModule(Module::Reader read) { return modules_.emplace_back(std::move(read), context_->emulator); }
  /// Asking twice gives the same one.
  Kernel& addKernel(Module& module, const std::string& entry);

  /// Fails, with a finding, if a GPU would refuse the launch.
  void admit(StreamHandle stream, const command::Launch& launch);
  /// Gives the command's place in the order of all streams: the very beginning, if the stream is being captured.
  VectorClock submit(StreamHandle stream, const Command& command);
  /// For a graph that was launched on `stream`.
  VectorClock submitNode(StreamHandle stream, StreamHandle branch, const Command& command, const VectorClock& awaited);

  /// The points that the host may wait for.
  VectorClock endOf(StreamHandle stream);
  VectorClock recordOf(EventHandle event);
  VectorClock endOfAll();
  /// All that the host does from now on comes after that point.
  void waitFor(const VectorClock& point);
  /// The same if the point has been reached, and otherwise false at once.
  bool poll(const VectorClock& point);
  /// What device memory holds at that point, for a graph to branch on; the host learns nothing. Empty after a fault.
  std::optional<uint32_t> wordAt(uint64_t address, const VectorClock& point);

  bool hasPendingWork() const { return !context_->pending.empty(); }
  /// Gives each waiting kernel a turn, and runs what has become ready. True if anything moved.
  bool advance();

  /// For a call that waits for results: fails with a kernel's fault, which from then on is known.
  void revealFault();
  /// For any other use of the device: fails only with a fault that is known.
  void checkUsable() const { ensure(!context_->faultIsKnown, context_->fault); }
  /// Gives a kernel's fault, if there was one, and lets the device go on as if there had been none.
  Status takeFault();
  /// Frees device memory with no wait, as a framework's own allocator does.
  void discard(std::string_view call, uint64_t address);
  /// Whether the host's fault at this address came from watching it. If so it has been reported, and will not recur.
  bool excuseFault(uint64_t address, bool isProgramsOwn);

  /// Discards memory, streams, events, the values of variables, and any fault.
  void reset();

 private:
  using Stalled = std::function<bool(bool hasMoved)>;

  struct Pending {
    Command command;
    Actor actor;
    std::unique_ptr<Coroutine> kernel;  ///< Once it has started.
    bool isRunning = false, hasMoved = false, isDeadlocked = false;
  };

  struct Context {
    Context(const Sink& sink, uint64_t memoryBytes)
        : allocations(emulator.memory(), sink, memoryBytes), races(allocations, sink) {}

    exec::Device emulator;
    Allocations allocations;
    VirtualMemory virtualMemory{allocations};
    Streams streams;
    Captures captures{streams};
    StreamRaces races;
    std::list<Pending> pending;  ///< In the order of submission.
    uint64_t stackBytes = 1024;  ///< CUDA's default.
    Status fault = Status::ok;   ///< Of a kernel. No other runs after it.
    bool faultIsKnown = false;
  };

  static std::string_view nameOf(const Command& command);
  Position append(StreamHandle stream, const Command& command, VectorClock awaited);
  VectorClock enqueue(const Command& command, Actor actor);
  /// True if it has ended.
  bool giveTurn(Pending& work);
  bool isPending(const VectorClock& point) const;
  void abandonPending();
  void hostLearns(const VectorClock& point);
  void guardHostMemory();

  void run(const Command& command, const Actor& actor);
  void runOnHost(const Actor& actor, const std::function<void(Operands&)>& work);
  void noteTouches(const Actor& actor, std::vector<Touch> touches);
  void runWithChildren(const command::Launch& launch, const Actor& actor, const Stalled& stalled);
  /// Whether the next launch is counted and checked. Call it once for each.
  bool selects(const Kernel& kernel);
  bool mayCheckLater() const;
  void run(const command::Launch& launch, const Actor& actor, const Stalled& stalled);
  LaunchResult emulate(const command::Launch& launch, bool counted, const Actor& actor, const Stalled& stalled);

  DeviceOptions options_;
  Sink sink_;
  Host host_;
  std::unique_ptr<Context> context_;
  std::deque<Module> modules_;
  std::deque<Kernel> kernels_;
  std::map<std::pair<const Module*, std::string>, Kernel*> kernelsByName_;
  std::map<const Kernel*, bool> matches_;  ///< The options' pattern.
  uint64_t launches_ = 0, matchingLaunches_ = 0;
  /// Since when, and how often, the host has asked in vain with nothing moving.
  std::chrono::steady_clock::time_point stuckSince_;
  uint64_t vainPolls_ = 0;
};

}  // namespace wc::engine
