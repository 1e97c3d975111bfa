// What a kernel may do to shared memory between one barrier of the whole workgroup and the next. Loads alone cannot
// race, and nor can atomics alone, so the checks need not look at such a phase.
#pragma once

#include "emulator/passes/ir.hpp"

namespace wc::passes {

/// Bits, which add up to `mixed`.
enum class SharedUse : uint8_t { none, loads, atomics, mixed };

/// For each of the kernel's instructions: the use in the phase that it begins, or `mixed` if it is no barrier.
std::vector<SharedUse> findSharedUse(const std::vector<BasicBlock>& blocks, size_t instructions);

}  // namespace wc::passes
