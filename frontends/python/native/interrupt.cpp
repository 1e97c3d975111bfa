#include "frontends/python/native/interrupt.hpp"

#include <csignal>

#include "frontends/cudart/guest.hpp"

namespace wc::python {
namespace {

struct sigaction pythonsAction {};

void onInterrupt(int signal) {
  cudart::guestInterrupts = true;
  pythonsAction.sa_handler(signal);
}

struct sigaction presentAction() {
  struct sigaction present {};
  sigaction(SIGINT, nullptr, &present);
  return present;
}

}  // namespace

void catchInterrupt() {
  struct sigaction action = presentAction();
  if ((action.sa_flags & SA_SIGINFO) != 0 || action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN ||
      action.sa_handler == onInterrupt)
    return;
  pythonsAction = action;
  action.sa_handler = onInterrupt;
  sigaction(SIGINT, &action, nullptr);
}

void releaseInterrupt() {
  if (presentAction().sa_handler == onInterrupt) sigaction(SIGINT, &pythonsAction, nullptr);
  cudart::guestInterrupts = false;
}

}  // namespace wc::python
