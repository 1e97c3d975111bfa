// NumPy's .npz archives, as savez and savez_compressed write them: ZIP files of .npy files.
#pragma once

#include <string_view>

#include "emulator/launch/buffer.hpp"

namespace wc::engine {

/// Whether the text is FILE.npy, FILE.npz or FILE.npz:MEMBER. The file need not exist.
bool namesArray(std::string_view text);

/// Reads any of those, and a .npy file by any other name. An archive without a MEMBER gives its only array, or the one
/// called `name`. The buffer has no name. Throws InputError.
Buffer loadArray(std::string_view text, std::string_view name);

}  // namespace wc::engine
