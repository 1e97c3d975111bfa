// Stopping a kernel from outside: by Ctrl-C in the emulator, and by a deadline on a GPU.
#pragma once

#include <atomic>
#include <optional>

#include "base/cleanup.hpp"

namespace wc::cli {

inline std::atomic<bool> interrupted = false;

/// While the result lives, the first Ctrl-C only sets that flag, so that the kernel can stop and say where it was.
/// Another, two seconds or more later, ends the program at once.
Cleanup catchInterrupts();

/// Ends the program as Ctrl-C would have, which also tells a shell to leave the loop that it is in.
[[noreturn]] void exitInterrupted();

/// A GPU's kernel cannot be asked to stop: the driver kills it when its process ends. So if the result lives longer
/// than the given time, plus half a minute for compiling and measuring, the program says so and ends with status 1.
Cleanup setGpuDeadline(std::optional<double> seconds);

}  // namespace wc::cli
