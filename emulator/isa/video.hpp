// The video instructions. The SIMD ones treat a word as two half-words or four bytes: __vsadu4 and its kin compile to
// them. The scalar ones take one part of each word.
#pragma once

#include "emulator/isa/syntax.hpp"

namespace wc::isa {

extern const Family videoFamily, scalarVideoFamily;

}  // namespace wc::isa
