// %tid and its kin.
#pragma once

#include "emulator/isa/decoder.hpp"

namespace wc::isa {

/// Refuses a name that PTX lacks up to sm_90a, and a `type` of the wrong width.
Register readSpecialRegister(Decoder& d, const Operand& operand, Type type, Fit fit);

}  // namespace wc::isa
