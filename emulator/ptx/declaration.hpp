// The syntax that variables, registers and parameters share: `.shared .align 8 .v2 .f32 tile[16][16]`.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "emulator/ptx/lexer.hpp"
#include "emulator/ptx/module.hpp"

namespace wc::ptx {

/// What comes before the names.
struct Specifiers {
  Space space = Space::global;
  Type type = Type::b8;
  uint32_t components = 1;  ///< 4 for .v4
  uint32_t alignment = 0;   ///< 0 if none is given.
  bool isExtern = false;
  bool isManaged = false;
};

/// One name with its suffixes.
struct Declarator {
  Token name;
  std::optional<uint32_t> range;  ///< The N of `name<N>`.
  std::vector<uint64_t> extents;  ///< The first is 0 for `[]`.
};

/// Passes over .visible, .weak, .common and .extern, and says whether the last was among them.
bool parseLinkage(Lexer& lexer);

bool atStateSpace(const Lexer& lexer);
Specifiers parseSpecifiers(Lexer& lexer, bool isExtern);
Declarator parseDeclarator(Lexer& lexer);

/// The variable, sized and aligned, without an initial value.
Variable makeVariable(const Lexer& lexer, const Specifiers& specifiers, const Declarator& declarator);

/// Reads the value after a variable's `=`: numbers and addresses, in braces that follow the variable's shape.
/// Fills in the variable's initial bytes and relocations, and its size if it had none. Returns the name that each
/// relocation refers to, for the caller to resolve. `room` is what is left of bounds::initializedBytes.
std::vector<Token> parseInitializer(Lexer& lexer, const Specifiers& specifiers, const Declarator& declarator,
                                    uint64_t room, Variable& variable);

}  // namespace wc::ptx
