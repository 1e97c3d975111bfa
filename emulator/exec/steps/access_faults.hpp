// The findings for an access that may not happen.
#pragma once

#include "emulator/exec/context.hpp"

namespace wc::exec {

inline bool isReadOnly(isa::Space space) { return space == isa::Space::constant || space == isa::Space::param; }

[[noreturn]] void faultOutOfBounds(const Context& context, const Access& access, uint32_t lane, Target target);
[[noreturn]] void faultOutsideArray(const Context& context, const Access& access, uint32_t lane, int64_t offset,
                                    FunctionEntry::Range array);
[[noreturn]] void faultMisaligned(const Context& context, const Access& access, uint32_t lane, Target target,
                                  uint64_t alignment);

}  // namespace wc::exec
