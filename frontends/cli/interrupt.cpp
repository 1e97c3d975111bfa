#include "frontends/cli/interrupt.hpp"

#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>

#include <unistd.h>

#include "frontends/cli/command.hpp"

namespace wc::cli {
namespace {

std::atomic<std::time_t> interruptedAt = 0;

/// Programs such as timeout(1) send the signal twice in a row, which is no sign of impatience.
void noteInterrupt(int signal) {
  const std::time_t now = std::time(nullptr);
  if (!interrupted) interruptedAt = now;
  if (interrupted.exchange(true) && now > interruptedAt + 1) std::_Exit(128 + signal);
}

void giveUpOnGpu(int /*signal*/) {
  constexpr std::string_view message = "warpcount: timeout: the kernel ended in the emulator, but not on the GPU\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  std::_Exit(failed);
}

}  // namespace

Cleanup catchInterrupts() {
  struct sigaction action {};
  struct sigaction previous {};
  action.sa_handler = noteInterrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, &previous);
  return Cleanup([previous] { sigaction(SIGINT, &previous, nullptr); });
}

void exitInterrupted() {
  std::fflush(stdout);
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
  std::_Exit(128 + SIGINT);
}

Cleanup setGpuDeadline(std::optional<double> seconds) {
  constexpr unsigned allowance = 30;
  if (!seconds) return {};
  std::signal(SIGALRM, giveUpOnGpu);
  alarm(static_cast<unsigned>(std::ceil(*seconds)) + allowance);
  return Cleanup([] { alarm(0); });
}

}  // namespace wc::cli
