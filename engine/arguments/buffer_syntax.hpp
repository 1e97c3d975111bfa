// A buffer as a command line describes it: TYPE:SHAPE[:FILL], or a .npy file.
#pragma once

#include <string>
#include <string_view>

#include "emulator/launch/buffer.hpp"
#include "kernels/random.hpp"

namespace wc::engine {

/// Whether the text is meant as TYPE:SHAPE[:FILL], well formed or not.
bool describesBuffer(std::string_view text);
/// Whether it is meant as a file, which need not exist.
bool namesBufferFile(std::string_view text);

/// Makes the buffer that either form gives. A random fill draws from `random`. Throws InputError.
Buffer makeBuffer(std::string name, std::string_view text, kernels::Mulberry32& random);

}  // namespace wc::engine
