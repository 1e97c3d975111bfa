// A function as text, for --dump-ir. Each line is an operation, and then the PTX line and opcode that it came from:
//
//     %5 = load.global.4 [%4 + 16]        ; 31: ld.global.f32
#pragma once

#include <string>

#include "emulator/passes/ir.hpp"

namespace wc::passes {

std::string print(const Function& function, const ptx::Module& module, const ptx::Function& syntax);

}  // namespace wc::passes
