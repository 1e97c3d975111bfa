// Lets destructors run before a signal ends the process, so that no folder, draft or child outlives it.
#pragma once

namespace wc::inline base {

/// While one of these lives, a signal that would end the process is only noted, and the last to go raises it again.
/// Declare it before what must be cleaned up. Signals that the process handles or ignores are left alone.
/// Meanwhile runProgram answers a signal by killing its program, and all that the program started.
class DeferredSignals {
 public:
  DeferredSignals();
  ~DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

  static bool active();
  static bool pending();
  /// Throws Error if a signal has been noted, to unwind to the objects. Whatever may wait for long calls this.
  static void check();
};

}  // namespace wc::inline base
