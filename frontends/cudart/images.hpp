// The PTX in the forms in which programs hold device code. Each function throws InputError, naming the flag to change,
// for one that we cannot read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "emulator/launch/launch.hpp"

namespace wc::cudart {

/// Behind the argument of __cudaRegisterFatBinary: one text, or one for each file of relocatable code.
std::vector<Ptx> ptxOfFatBinary(const void* wrapper);

/// Of what a program loads itself: PTX, a fat binary, or what `addToImage` has made. Empty for machine code alone.
std::vector<Ptx> ptxOfImage(const void* image);

/// Stands in for a linker: the image is the texts of its inputs, which are linked as it is loaded. False for an input
/// that has no PTX.
bool addToImage(std::string& linked, std::string_view input);

}  // namespace wc::cudart
