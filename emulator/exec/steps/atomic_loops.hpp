// The lane loops of atomics. Lanes take their turns from the lowest.
#pragma once

#include "emulator/exec/context.hpp"

namespace wc::exec {

struct AtomicOperands {
  const AccessPart& part;
  void* olds;  ///< A row for the results, which is neither of the next two.
  const void *b, *c;
  isa::Scalar update;
  bool contended;  ///< Other workers may be at the same memory.
};

/// Returns whether memory changed. It may spoil the inactive lanes' results only in a part that is whole.
using AtomicLoop = bool (*)(const AtomicOperands& operands);

/// The common updates have loops of their own, in which they are inlined, unless the plain one is asked for.
AtomicLoop atomicLoopFor(isa::Scalar update, uint32_t bytes, bool plain);

}  // namespace wc::exec
