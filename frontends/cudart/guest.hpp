// An interpreter that lives in the program, and has a say in how the device behaves. frontends/python has the one.
//
// Under it nothing ends the program, a fault fails the call that caused it and no other, and events tell predicted
// time.
#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <vector>

#include "engine/device/commands.hpp"
#include "engine/results/program_result.hpp"

namespace wc::cudart {

/// All but `located` are called with the runtime locked.
class Guest {
 public:
  virtual ~Guest() = default;

  /// The program has asked for a kernel of a module that it loaded itself.
  virtual void loaded(engine::Kernel& kernel) = 0;
  virtual void willLaunch(const engine::command::Launch& launch) = 0;
  virtual void willRun(const engine::Command& command) = 0;
  /// May change the notice. False if it is to go no further.
  virtual bool hears(engine::Notice& notice) = 0;
  /// The line of the script that is running on this thread, if it is known.
  virtual std::vector<FindingSite> caller() const = 0;
  virtual std::chrono::steady_clock::time_point now() const = 0;
  /// CUDA source that is about to be compiled, with a #line for the place where the script has it.
  virtual std::string located(const char* source) const = 0;
};

/// Set once, before the guest first uses the device.
inline std::atomic<Guest*> guest = nullptr;
/// Stops the kernel that is running.
inline std::atomic<bool> guestInterrupts = false;

}  // namespace wc::cudart
