// Instruction syntax, written as the PTX manual writes it: "add{.rnd}{.ftz}{.sat}.f32 d, a, b".
//
// Braces mark what is optional, one modifier or operand at a time. `.lo|hi` is a choice, and a word that names a
// ModifierSet stands for its members. The N of wgmma's `m64nNk16` is any number. Like ptxas we take modifiers in any
// order, except that types and matrix layouts must keep theirs. Of the operands only the count is read here; the row's
// function checks the rest.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wc::isa {

class Decoder;

struct Row {
  std::string_view syntax;
  void (*lower)(Decoder&);
};

struct ModifierSet {
  std::string_view name;
  std::string_view members;  ///< "rn|rz|rm|rp"
};

/// The sets that every family may use.
inline constexpr ModifierSet commonSets[] = {
    {"int", "u16|u32|u64|s16|s32|s64"}, {"bits", "b16|b32|b64"}, {"float", "f32|f64"}, {"rnd", "rn|rz|rm|rp"},
    {"scope", "cta|cluster|gpu|sys"},
};

/// The first row that fits an instruction lowers it.
struct Family {
  std::string_view name;
  std::span<const Row> rows;
  std::span<const ModifierSet> sets = {};
};

/// An opcode split at its dots. It points into the text that it was made from.
struct Opcode {
  explicit Opcode(std::string_view text);

  std::string_view name;
  std::vector<std::string_view> modifiers;
};

/// A row's syntax, parsed.
class Syntax {
 public:
  Syntax(const Row& row, const Family& family);

  std::string_view name() const { return name_; }
  bool accepts(const Opcode& opcode) const;
  bool knows(std::string_view modifier) const;
  bool takesOperands(size_t count) const { return count >= fewestOperands_ && count <= mostOperands_; }
  /// Every opcode that the row stands for, with its modifiers in the row's order.
  std::vector<std::string> opcodes() const;
  /// The row with its sets written out.
  std::string spelledOut() const;

 private:
  struct Slot {
    std::vector<std::string_view> choices;
    bool optional = false;

    bool offers(std::string_view modifier) const;
  };

  void countOperands();

  std::string_view name_, operands_;
  std::vector<Slot> slots_;
  size_t fewestOperands_ = 0, mostOperands_ = 0;
};

}  // namespace wc::isa
