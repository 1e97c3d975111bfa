// A buffer that a kernel takes through a CUtensorMap: `bf16:1024x1024:random,box=128x64,swizzle=128`.
#pragma once

#include <string_view>

#include "emulator/launch/tensor_map.hpp"

namespace wc::engine {

/// What stands before the map's settings. All of `text` if it has none.
std::string_view withoutMapSettings(std::string_view text);

/// The map of the whole buffer that the settings in `text` give. Throws InputError, also for one that a driver refuses.
TensorMap parseTensorMap(std::string_view text, const Buffer& buffer);

}  // namespace wc::engine
