// One instruction, as a row's function sees it: its modifiers, its operands as registers, and ways to emit operations.
//
// Whatever takes an operand checks its kind and width, and refuses with a caret under it. Reading an operand may emit
// operations, so read all operands before emitting, and never two in the arguments of one call, whose order C++ leaves
// open (a braced list is fine). A result may be one of the sources: write it last.
#pragma once

#include <initializer_list>
#include <optional>

#include "emulator/isa/builder.hpp"
#include "emulator/isa/rounding.hpp"
#include "emulator/isa/syntax.hpp"

namespace wc::isa {

using ptx::Operand;

/// ld, st and cvt take registers wider than their type (manual, 9.4.1): sources are cut and results extended.
enum class Fit : uint8_t { exact, orWider };

class Decoder {
 public:
  Decoder(Builder& builder, const ptx::Instruction& instruction);

  Builder& builder() { return builder_; }
  const ptx::Instruction& instruction() const { return instruction_; }
  std::string_view name() const { return opcode_.name; }

  // Modifiers, without their dots.
  std::span<const std::string_view> modifiers() const { return opcode_.modifiers; }
  bool has(std::string_view modifier) const;
  /// The place in `choices` of the first that the instruction has.
  std::optional<uint32_t> which(std::initializer_list<std::string_view> choices) const;
  /// The `index`th of the types that ptx::Type can name.
  Type type(size_t index = 0) const;
  /// The `index`th state space, or generic.
  Space space(size_t index = 0) const;
  Order order(Order otherwise) const;
  Scope scope(Scope otherwise) const;
  /// From .rn or .rni and their kin; to nearest if there is none.
  Rounding rounding() const;

  // Operands.
  size_t operandCount() const { return instruction_.operands.size(); }
  const Operand& operator[](size_t index) const;
  /// A register, `!p`, a literal, a special register, or the address of a variable or function.
  Register source(const Operand& operand, Type type, Fit fit = Fit::exact);
  /// A register, or a temporary for `_`. With Fit::orWider, write at least 32 bits, extended with zeros or by type.
  Register result(const Operand& operand, Type type, Fit fit = Fit::exact);
  /// `{a, b, ...}`. The braces are optional around a single element.
  std::span<const Operand> elements(const Operand& operand, size_t count) const;
  std::vector<Register> sources(const Operand& operand, size_t count, Type type, Fit fit = Fit::exact);
  std::vector<Register> results(const Operand& operand, size_t count, Type type, Fit fit = Fit::exact);
  /// `d|p`, or `d` alone, for which the second register is `none`.
  std::pair<Register, Register> resultPair(const Operand& operand, Type first, Type second);
  /// The lower and upper half of a .b128 register.
  std::array<Register, 2> halves(const Operand& operand);
  /// An integer literal from 0 to `largest`.
  uint64_t literal(const Operand& operand, uint64_t largest) const;
  /// `[base + offset]`. A variable named in a generic access gives the address its own space.
  Address address(const Operand& operand, Space space);
  /// The variable that an operand names, if it does.
  const ptx::Variable* variable(const Operand& operand) const;
  /// The space in which that variable lies when the kernel runs: the parameters of calls are local.
  Space spaceOf(const Operand& variableOperand) const;
  /// 0 unless the operand is a register.
  uint32_t registerBytes(const Operand& operand) const;

  Register constant(Type type, uint64_t bits) { return builder_.constant(type, bits); }
  Register temporary(Type type) { return builder_.temporary(widthOf(type)); }
  Register special(Special which);

  // Operations.
  void emit(Action action) { builder_.emit(std::move(action)); }
  void compute(const Meaning& what, Register result, std::initializer_list<Register> sources, Mode mode = {});
  /// Computes into a new temporary.
  Register evaluate(const Meaning& what, std::initializer_list<Register> sources, Mode mode = {});
  /// The whole of a plain instruction, `d, a, b, ...`, with the operand types of `what`.
  void apply(const Meaning& what, Mode mode = {});
  /// Likewise, but every operand has `type`, which may be narrower than those of `what`.
  void applyAs(Type type, const Meaning& what, Mode mode = {});
  /// Like apply, but honours .sat, and if asked flushes subnormal f32 sources and results.
  void applyFloat(const Meaning& what, bool flushes, Mode mode = {});
  void move(Register result, Register source);
  /// Gives the instruction one idle operation, so that it is counted.
  void emitNothing() { move(temporary(Type::b32), constant(Type::b32, 0)); }
  Work& work() { return builder_.work(); }

  /// Extends the results that went to wider registers. Lowering calls it after the row's function.
  void finish();

  /// Both put the opcode before `problem`.
  [[noreturn]] void refuse(std::string_view problem) const;
  [[noreturn]] void refuse(const Operand& operand, std::string_view problem) const;

 private:
  Register checkedRegister(const Operand& operand, Type type, Fit fit) const;
  Register literalSource(const Operand& operand, Type type);
  Register variableAddress(const Operand& operand, Width width);
  Register addressSource(const Operand& operand, Type type);

  Builder& builder_;
  const ptx::Instruction& instruction_;
  Opcode opcode_;
  std::vector<Compute> extensions_;
};

/// The meaning whose first source has `type`, or failing that is unsigned and of its size.
const Meaning& forType(Type type, std::initializer_list<const Meaning*> choices);

template <auto... functions>
const Meaning& forType(Type type) {
  return forType(type, {&meaning<functions>...});
}

/// A row's function for a plain instruction, given its meaning for each of its types.
template <auto... functions>
void byType(Decoder& d) {
  d.apply(forType<functions...>(d.type()));
}

/// A row's function for an instruction whose low bits depend on nothing above them: 32 bits serve for 16 too.
template <auto narrow, auto wide>
void byWidth(Decoder& d) {
  d.applyAs(d.type(), widthOf(d.type()) == Width::bits64 ? meaning<wide> : meaning<narrow>);
}

}  // namespace wc::isa
