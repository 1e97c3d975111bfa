// The registers that no instruction writes: constants, addresses and special registers.
#pragma once

#include "emulator/exec/context.hpp"

namespace wc::exec {

/// Whether it depends on the workgroup or on where the frame's stack lies.
bool changesPerCall(const isa::RegisterInfo& info);

/// For one that does.
uint64_t valueInCall(const isa::RegisterInfo& info, const Context& context, const DecodedFunction& function,
                     uint32_t stackBegin);

/// For any other. Does nothing to a variable.
void setFixedRegister(Value& value, const isa::RegisterInfo& info, Context& context);

}  // namespace wc::exec
