// NumPy's .npy files, versions 1 to 3. A buffer is always row-major and little-endian, whatever the file was.
//
// Booleans become u8, and complex numbers a last dimension of two floats. NumPy has no bfloat16: as with the
// ml_dtypes package, it is stored as two opaque bytes ('V2').
#pragma once

#include <string>
#include <string_view>

#include "emulator/launch/buffer.hpp"

namespace wc::engine {

/// The buffer has no name. Throws InputError, which starts with `path`.
Buffer parseNpy(std::string_view contents, std::string_view path);
Buffer loadNpy(const std::string& path);

/// What comes before the buffer's bytes in a file.
std::string npyHeaderOf(const Buffer& buffer);
/// Replaces the file in one step.
void saveNpy(const std::string& path, const Buffer& buffer);

}  // namespace wc::engine
