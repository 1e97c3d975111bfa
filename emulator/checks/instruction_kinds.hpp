// The few things that the checks must know of an instruction and that its events do not say.
#pragma once

#include <string_view>

#include "emulator/exec/observer.hpp"

namespace wc::checks {

inline std::string_view opcodeAt(const exec::LaunchView& launch, uint32_t instruction) {
  return launch.instructions[instruction].syntax->opcode;
}

/// Whether the thread learns what was in memory. It does not by arriving at an mbarrier.
inline bool observesMemory(const exec::LaunchView& launch, const exec::Access& access) {
  return access.kind == exec::Access::Kind::load ||
         (access.resultIsUsed && opcodeAt(launch, access.site.instruction).starts_with("atom"));
}

/// Whether it matters what was in memory. An exchange is how a kernel stores atomically.
inline bool usesOldValue(const exec::LaunchView& launch, const exec::Access& access) {
  return access.kind == exec::Access::Kind::load ||
         (access.kind == exec::Access::Kind::atomic &&
          opcodeAt(launch, access.site.instruction).find(".exch") == std::string_view::npos);
}

inline bool comparesAndSwaps(const exec::LaunchView& launch, const exec::Access& access) {
  return access.kind == exec::Access::Kind::atomic &&
         opcodeAt(launch, access.site.instruction).find(".cas") != std::string_view::npos;
}

/// Whether a barrier says how many threads it waits for, and so owes nothing to those that have exited.
inline bool countsThreads(const exec::LaunchView& launch, exec::Site barrier) {
  const ptx::Instruction& syntax = *launch.instructions[barrier.instruction].syntax;
  return syntax.operands.size() == 2 || syntax.operands.size() == 4;
}

}  // namespace wc::checks
