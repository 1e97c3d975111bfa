// The special registers that say where a block lies in its cluster.
#pragma once

#include "emulator/isa/decoder.hpp"

namespace wc::isa {

/// `none` for any other name.
Register readClusterRegister(Decoder& d, std::string_view name);

}  // namespace wc::isa
