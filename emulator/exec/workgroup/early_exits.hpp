// Threads that go round a barrier or a warp operation which waits for them. Neither waits for a thread that has exited,
// so all is well if they only leave. It is not if they carry on with the work that comes after it.
#pragma once

#include <vector>

#include "emulator/exec/workgroup/strands.hpp"

namespace wc::exec {

class EarlyExits {
 public:
  void clear() { ahead_.clear(); }
  /// Some threads have begun to wait, so note where the others are.
  void noteWait(const Strands& strands);
  /// The running strand exits: reports whoever was still waiting for it. Throws Fault.
  void noteExit(Context& context, const Strands& strands);

 private:
  /// No frame is kept, since it may be closed by the time that the lanes exit.
  struct Place {
    const BoundFunction* function;
    uint32_t block;
    LaneMask lanes;
  };

  std::vector<Place> ahead_;
};

}  // namespace wc::exec
