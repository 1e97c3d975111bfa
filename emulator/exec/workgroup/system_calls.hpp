// The functions that a GPU's driver supplies to kernels: vprintf, __assertfail, malloc and free.
#pragma once

#include <string>

#include "emulator/exec/workgroup/bound_function.hpp"

namespace wc::exec {

/// One thread's call.
struct SystemCallSite {
  Context& context;
  const Frame& frame;
  const isa::Call& call;
  Site site;
  uint32_t lane;
};

/// Appends what the thread prints to `printed`. Throws Fault.
void makeSystemCall(SystemCall systemCall, const SystemCallSite& call, std::string& printed);

}  // namespace wc::exec
