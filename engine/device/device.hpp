// A GPU as programs see it: memory, modules, and streams of commands. One host thread uses it at a time.
//
// A command runs inside the call that submits it, which is one of the orders that streams allow. A kernel's fault is
// held back as on a GPU, until the host waits for results.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include "engine/device/allocations.hpp"
#include "engine/device/commands.hpp"
#include "engine/device/kernel.hpp"
#include "engine/device/options.hpp"
#include "engine/device/streams.hpp"

namespace wc::engine {

/// Members throw Failure where a GPU would give an error, and InputError for device code that we cannot run.
class Device {
 public:
  Device(DeviceOptions options, Sink sink);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  const counts::GpuModel& gpu() const { return options_.gpu; }
  const DeviceOptions& options() const { return options_; }
  exec::Device& emulator() { return context_->emulator; }
  Allocations& allocations() { return context_->allocations; }
  Streams& streams() { return context_->streams; }
  exec::DeviceHeap& heap() { return context_->emulator.heap(); }

  /// Both last as long as the device, through resets too.
  Module& addModule(Module::Reader read) { return modules_.emplace_back(std::move(read), context_->emulator); }
  Kernel& addKernel(Module& module, std::string entry) {
    return kernels_.emplace_back(module, std::move(entry), gpu());
  }

  /// Gives the command's place in the order of all streams.
  VectorClock submit(StreamHandle stream, const Command& command);

  /// For a call that waits for results: fails with a kernel's fault, which from then on is known.
  void revealFault();
  /// For any other use of the device: fails only with a fault that is known.
  void checkUsable() const { ensure(!context_->faultIsKnown, context_->fault); }

  /// Discards memory, streams, events, the values of variables, and any fault.
  void reset();

 private:
  struct Context {
    Context(const Sink& sink, uint64_t memoryBytes) : allocations(emulator.memory(), sink, memoryBytes) {}

    exec::Device emulator;
    Allocations allocations;
    Streams streams;
    Status fault = Status::ok;  ///< Of a kernel. No other runs after it.
    bool faultIsKnown = false;
  };

  void admit(StreamHandle stream, const command::Launch& launch);
  /// Whether the next launch is counted and checked. Call it once for each.
  bool selects(const Kernel& kernel);
  void run(const command::Launch& launch);
  LaunchResult emulate(const command::Launch& launch, bool counted);

  DeviceOptions options_;
  Sink sink_;
  std::unique_ptr<Context> context_;
  std::deque<Module> modules_;
  std::deque<Kernel> kernels_;
  std::map<const Kernel*, bool> matches_;  ///< The options' pattern.
  uint64_t matchingLaunches_ = 0;
};

}  // namespace wc::engine
