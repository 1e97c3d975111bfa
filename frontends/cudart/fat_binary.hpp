// Finds the PTX in the fat binaries that nvcc puts in a program. NVIDIA documents only the outer wrapper, in
// fatbinary_section.h; the rest is as nvcc 13.0 writes it.
#pragma once

#include <vector>

#include "emulator/launch/launch.hpp"

namespace wc::cudart {

/// The PTX behind the argument of __cudaRegisterFatBinary: one text, or one for each file of relocatable code.
/// Throws InputError, naming the flag to change, if there is none that we can read.
std::vector<Ptx> ptxOfFatBinary(const void* wrapper);

}  // namespace wc::cudart
