// A parsed PTX module. Every name is resolved to an index, but no instruction is understood yet: that is isa/'s job,
// so an instruction that we lack troubles only the kernels that use it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/launch/access.hpp"
#include "emulator/launch/launch.hpp"

namespace wc::ptx {

inline constexpr uint32_t none = std::numeric_limits<uint32_t>::max();

/// `opaque` stands for texture, sampler and surface references.
enum class Type : uint8_t {
  // clang-format off
  pred, b8, b16, b32, b64, b128, u8, u16, u32, u64, s8, s16, s32, s64,
  f16, f16x2, bf16, bf16x2, tf32, f32, f64, opaque
  // clang-format on
};

uint32_t bytesOf(Type type);
std::string_view nameOf(Type type);                    ///< Without the dot: "u32".
std::optional<Type> typeNamed(std::string_view name);  ///< Likewise.

using wc::Space;

/// A place in the PTX text, counted from 1.
struct Position {
  uint32_t line = 0, column = 0;
};

/// One .loc directive.
struct Location {
  uint32_t file = none;  ///< Into Module::files.
  uint32_t line = 0;
  uint32_t inlinedAt = none;  ///< Into Module::locations, and always an earlier entry.
};

/// An address in an initializer: 8 bytes at `offset`, or with a mask() operator the one byte `byte` of it.
struct Relocation {
  uint64_t offset = 0;
  bool isFunction = false;
  uint32_t target = 0;  ///< Into Module::functions or Module::variables.
  int64_t addend = 0;
  bool generic = false;
  std::optional<uint8_t> byte;
};

struct Variable {
  std::string name;
  Space space = Space::global;
  Type type = Type::b8;
  uint64_t bytes = 0;  ///< 0 for an array without a size, such as dynamic shared memory.
  uint32_t alignment = 1;
  bool isArray = false;
  bool isExtern = false;
  bool isManaged = false;
  std::vector<std::byte> initial;  ///< May be shorter than `bytes`; the rest is zero.
  std::vector<Relocation> relocations;
  uint32_t reg = none;  ///< For a .reg parameter or result: into Function::registers.
  Position position;
};

struct Register {
  std::string name;
  Type type = Type::b32;
};

struct Operand {
  enum class Kind : uint8_t {
    reg,             ///< `index` into Function::registers, plus `offset`. A whole .v2 or .v4 arrives as a `vector`.
    special,         ///< `name`, such as "%tid.x": any undeclared name that starts with '%'.
    integer,         ///< `bits`, in two's complement. Constant expressions and WARP_SZ are folded.
    float32,         ///< `bits` of a 0f literal.
    float64,         ///< `bits` of a 0d or decimal literal.
    variable,        ///< `index` into Function::variables, plus `offset`.
    moduleVariable,  ///< `index` into Module::variables, plus `offset`.
    function,        ///< `index` into Module::functions.
    label,           ///< `index` of the instruction that follows the label, which may be one past the last.
    targets,         ///< The name of a .branchtargets or .calltargets list (in `elements`) or of a .callprototype.
    address,         ///< `[elements[0] + offset]`. Texture and surface instructions have further elements.
    vector,          ///< `{elements}`
    list,            ///< `(elements)`, in a call.
    pair,            ///< `elements[0] | elements[1]`
    sink,            ///< `_`
  };

  Kind kind = Kind::sink;
  bool negated = false;  ///< `!p`
  uint32_t index = 0;
  uint64_t bits = 0;
  int64_t offset = 0;
  std::string name;  ///< Also a register's selector, such as "b0" in a video instruction.
  std::vector<Operand> elements;
  Position position;
};

struct Instruction {
  std::string opcode;  ///< With all its modifiers: "ld.global.v4.f32".
  std::vector<Operand> operands;
  uint32_t guard = none;  ///< The predicate of `@p`, into Function::registers.
  bool guardNegated = false;
  uint32_t location = none;  ///< Into Module::locations.
  Position position;
};

struct Function {
  std::string name;
  bool isKernel = false;
  bool isDefined = false;
  std::vector<Register> registers;  ///< Only those that are used, however many `%r<N>` declares.
  /// Parameters, results, .local arrays and the .param variables of calls. A .shared, .global or .const variable
  /// declared in a function outlives it, and is found in Module::variables.
  std::vector<Variable> variables;
  std::vector<uint32_t> parameters, results;  ///< Into `variables`.
  /// A directive that we do not know stands first here as an instruction of that name, so that the kernel is refused
  /// like one with an unknown instruction.
  std::vector<Instruction> instructions;
  std::optional<Dim3> maxThreads, requiredThreads;  ///< .maxntid and .reqntid
  std::optional<Dim3> requiredCluster;              ///< .reqnctapercluster
  uint32_t mostClusterBlocks = none;                ///< .maxclusterrank
  bool needsCluster = false;                        ///< .explicitcluster
  Position position;
};

struct Module {
  Ptx source;
  uint32_t versionMajor = 0, versionMinor = 0;
  uint32_t target = 0;  ///< 75 for sm_75.
  std::vector<std::string> files;
  std::vector<Location> locations;
  std::vector<Variable> variables;
  std::vector<Function> functions;
};

/// Throws InputError with file, line, column and a caret. bounds.hpp says how much it takes.
Module parse(Ptx source);

/// Throws the same kind of error for a fault that is found after parsing.
[[noreturn]] void refuse(const Ptx& source, Position position, std::string_view message);

/// Joins the files of relocatable device code (nvcc -rdc=true) into one module.
/// Every use of a name goes to its first definition. A name that no file defines troubles only the kernels that use it.
Module linkModules(std::vector<Module> files);

}  // namespace wc::ptx
