// An .entry or .func, from that directive to the end of its body or prototype.
#pragma once

#include "emulator/ptx/line_table.hpp"
#include "emulator/ptx/scopes.hpp"

namespace wc::ptx {

Function parseFunction(Lexer& lexer, const Module& module, ModuleNames& moduleNames, LineTable& lines);

/// One of its instructions. `first`, already taken, is the `@` of a guard or the opcode's first word.
Instruction parseInstruction(Token first, Lexer& lexer, Scopes& scopes, const ModuleNames& moduleNames,
                             const Module& module, const Function& function);

/// Takes a .pragma if one comes next. Pragmas only steer the optimizer.
bool acceptPragma(Lexer& lexer);

}  // namespace wc::ptx
