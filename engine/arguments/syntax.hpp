// An argument as a command line gives it. A buffer is TYPE:SHAPE[:FILL], or a NumPy file.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "emulator/launch/buffer.hpp"
#include "emulator/launch/launch.hpp"
#include "engine/arguments/signature.hpp"
#include "kernels/random.hpp"

namespace wc::engine {

/// Whether the text is meant as TYPE:SHAPE[:FILL], well formed or not.
bool describesBuffer(std::string_view text);
/// Whether it is meant as a file, which need not exist.
bool namesBufferFile(std::string_view text);

/// Makes the buffer that either form gives. A random fill draws from `random`. Throws InputError.
Buffer makeBuffer(std::string name, std::string_view text, kernels::Mulberry32& random);

/// Is told of a structure's field that points to a buffer: where it lies, and its text.
using OnPointerField = std::function<void(size_t offset, std::string_view text)>;

/// A parameter passed by value: `3`, `0.5`, `true`, `null`, `1,2,3` for a dim3, and `{i32:3,f32:0.5}` for a structure.
/// Throws InputError, saying what the parameter takes, if the value does not fit it.
Scalar parseScalar(std::string_view text, const Parameter& parameter, const OnPointerField& onPointer = {});

}  // namespace wc::engine
