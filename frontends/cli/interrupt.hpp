// Stopping a kernel from outside: by Ctrl-C in the emulator, and by a deadline on a GPU.
#pragma once

#include <atomic>
#include <csignal>
#include <optional>

namespace wc::cli {

/// While one lives, the first Ctrl-C only sets a flag, so that the kernel can stop and say where it was. Another, two
/// seconds or more later, ends the program at once.
class InterruptCatcher {
 public:
  InterruptCatcher();
  ~InterruptCatcher();
  InterruptCatcher(const InterruptCatcher&) = delete;
  InterruptCatcher& operator=(const InterruptCatcher&) = delete;

  static const std::atomic<bool>& flag();

 private:
  struct sigaction previous_ {};
};

/// Ends the program as Ctrl-C would have, which also tells a shell to leave the loop that it is in.
[[noreturn]] void exitInterrupted();

/// A GPU's kernel cannot be asked to stop: the driver kills it when its process ends. So if this lives longer than the
/// given time, plus half a minute for compiling and measuring, the program says so and ends with status 1.
class GpuDeadline {
 public:
  explicit GpuDeadline(std::optional<double> seconds);
  ~GpuDeadline();
  GpuDeadline(const GpuDeadline&) = delete;
  GpuDeadline& operator=(const GpuDeadline&) = delete;
};

}  // namespace wc::cli
