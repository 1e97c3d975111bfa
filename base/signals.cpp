#include "base/signals.hpp"

#include <atomic>
#include <csignal>
#include <mutex>

#include <unistd.h>

#include "base/errors.hpp"

namespace wc::inline base {
namespace {

std::mutex deferralMutex;
std::atomic<int> deferrals = 0, notedSignal = 0;

void endBySignal(int number) {
  std::signal(number, SIG_DFL);
  kill(getpid(), number);
}

/// With no deferral left we get here only if somebody saved this handler, and has put it back since.
void noteSignal(int number) {
  notedSignal = number;
  if (deferrals == 0) endBySignal(number);
}

void replaceHandlers(void (*old)(int), void (*fresh)(int)) {
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ}) {
    struct sigaction action {};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != old) continue;
    action = {};  // Without SA_RESTART, so that a read from a terminal gives up.
    action.sa_handler = fresh;
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

DeferredSignals::DeferredSignals() {
  const std::lock_guard lock(deferralMutex);
  ++deferrals;
  replaceHandlers(SIG_DFL, noteSignal);
}

DeferredSignals::~DeferredSignals() {
  const std::lock_guard lock(deferralMutex);
  if (--deferrals > 0) return;
  replaceHandlers(noteSignal, SIG_DFL);
  if (const int number = notedSignal.exchange(0)) endBySignal(number);
}

bool DeferredSignals::active() { return deferrals > 0; }

bool DeferredSignals::pending() { return notedSignal != 0; }

void DeferredSignals::check() {
  if (pending()) throw Error("stopped by a signal");
}

}  // namespace wc::inline base
