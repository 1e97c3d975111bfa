#include "frontends/cudart/host_faults.hpp"

#include <cerrno>
#include <csignal>
#include <utility>

#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

struct sigaction programsHandler {};

bool isExcused(uint64_t address) {
  Runtime& runtime = Runtime::instance();
  // We fault too, if a call is given such memory for its result.
  if (threadState().holdsRuntime) return runtime.device.excuseFault(address, false);
  const RuntimeLock lock(runtime);
  if (runtime.device.excuseFault(address, true)) return true;
  runtime.device.allocations().explainHostFault(address);
  return false;
}

/// If it returns with the program's handler in its place, the program faults again and fares as it would have.
void onHostFault(int signal, siginfo_t* fault, void* context) {
  const int error = errno;
  const bool excused = fault->si_code == SEGV_ACCERR && Runtime::isUsable() && isExcused(addressOf(fault->si_addr));
  errno = error;
  if (excused) return;
  if ((programsHandler.sa_flags & (SA_SIGINFO | SA_RESETHAND)) == SA_SIGINFO) {
    programsHandler.sa_sigaction(signal, fault, context);  // A language's runtime may fault on purpose, and often.
    return;
  }
  const struct sigaction next = std::exchange(programsHandler, {});
  sigaction(SIGSEGV, &next, nullptr);
  if (fault->si_code <= 0) raise(signal);
}

}  // namespace

bool catchHostFaults() {
  struct sigaction ours {};
  struct sigaction previous {};
  ours.sa_sigaction = onHostFault;
  ours.sa_flags = SA_SIGINFO;
  if (sigaction(SIGSEGV, &ours, &previous) != 0) return false;
  if (previous.sa_sigaction != onHostFault) programsHandler = previous;
  return true;
}

}  // namespace wc::cudart
