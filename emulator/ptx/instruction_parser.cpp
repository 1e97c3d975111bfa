// One instruction: its guard, opcode and operands. The opcode is looked at only where it decides the syntax.
#include <utility>

#include "emulator/ptx/constant.hpp"
#include "emulator/ptx/function_parser.hpp"

namespace wc::ptx {
namespace {

bool namesVariable(const Operand& operand) {
  return operand.kind == Operand::Kind::variable || operand.kind == Operand::Kind::moduleVariable;
}

Operand enclose(Operand::Kind kind, Operand first) {
  Operand outer{.kind = kind, .position = first.position};
  outer.elements.push_back(std::move(first));
  return outer;
}

class InstructionParser {
 public:
  InstructionParser(Lexer& lexer, Scopes& scopes, const ModuleNames& moduleNames, const Module& module,
                    const Function& function)
      : lexer_(lexer), scopes_(scopes), moduleNames_(moduleNames), module_(module), function_(function) {}

  Instruction parse(Token first) {
    Instruction instruction;
    if (first.text == "@") {
      parseGuard(instruction);
      first = lexer_.expect(Token::Kind::word, "an instruction");
    }
    mnemonic_ = first.text;
    instruction.position = first.position;
    instruction.opcode = first.text;
    while (lexer_.at(Token::Kind::directive)) instruction.opcode += lexer_.next().text;

    if (!lexer_.at(";")) {
      instruction.operands.reserve(3);
      do {
        instruction.operands.push_back(parseOperand());
      } while (lexer_.accept(","));
    }
    if (!lexer_.accept(";")) lexer_.failExpecting("',' or ';'");
    return instruction;
  }

 private:
  void parseGuard(Instruction& instruction) {
    instruction.guardNegated = lexer_.accept("!");
    const Token name = lexer_.expect(Token::Kind::word, "a predicate");
    const auto guard = scopes_.find(name.text);
    if (!guard) lexer_.fail(name.position, quote(name.text) + " is not declared");
    if (guard->kind != Operand::Kind::reg || function_.registers[guard->index].type != Type::pred) {
      lexer_.fail(name.position, quote(name.text) + " is not a .pred register");
    }
    instruction.guard = guard->index;
  }

  Operand parseOperand() {
    if (lexer_.at("[")) return parseAddress();
    if (lexer_.at("(") && mnemonic_ == "call") return parseGroup(Operand::Kind::list, ")");
    Operand operand = lexer_.at("{") ? parseGroup(Operand::Kind::vector, "}") : parseTerm();
    if (!lexer_.accept("|")) return operand;
    Operand pair = enclose(Operand::Kind::pair, std::move(operand));
    pair.elements.push_back(parseTerm());
    return pair;
  }

  Operand parseGroup(Operand::Kind kind, std::string_view close) {
    Operand group{.kind = kind, .position = lexer_.next().position};
    if (kind == Operand::Kind::list && lexer_.accept(close)) return group;
    do {
      Operand element = parseTerm();
      if (element.kind == Operand::Kind::vector) {  // A vector register is passed as its components.
        group.elements.insert(group.elements.end(), element.elements.begin(), element.elements.end());
      } else {
        group.elements.push_back(std::move(element));
      }
    } while (lexer_.accept(","));
    lexer_.expect(close);
    return group;
  }

  Operand parseAddress() {
    Operand address{.kind = Operand::Kind::address, .position = lexer_.next().position};
    Operand base = parseTerm();
    address.offset = base.offset != 0 ? std::exchange(base.offset, 0) : parseOffset(lexer_);
    address.elements.push_back(std::move(base));
    while (lexer_.accept(",")) {
      address.elements.push_back(lexer_.at("{") ? parseGroup(Operand::Kind::vector, "}") : parseTerm());
    }
    lexer_.expect("]");
    if (lexer_.accept(".unified")) address.name = "unified";
    return address;
  }

  Operand parseTerm() {
    const Position position = lexer_.peek().position;
    // Before a name, `!` negates a predicate and `-` an operand of vmad. Before a number they start an expression.
    if (lexer_.at("!") || (lexer_.at("-") && mnemonic_ == "vmad")) {
      Lexer ahead = lexer_;
      ahead.next();
      if (!atConstant(ahead)) {
        lexer_.next();
        Operand operand = parseNamed();
        operand.negated = true;
        operand.position = position;
        return operand;
      }
    }
    return atConstant(lexer_) ? parseImmediate() : parseNamed();
  }

  Operand parseImmediate() {
    const Position position = lexer_.peek().position;
    const Constant constant = parseConstant(lexer_);
    const Operand::Kind kind = constant.kind == Constant::Kind::float32   ? Operand::Kind::float32
                               : constant.kind == Constant::Kind::float64 ? Operand::Kind::float64
                                                                          : Operand::Kind::integer;
    return {.kind = kind, .bits = constant.bits, .position = position};
  }

  Operand parseNamed() {
    const Token name = lexer_.expect(Token::Kind::word, "an operand");
    Operand operand = lookUp(name);
    operand.position = name.position;
    for (Operand& element : operand.elements) element.position = name.position;
    if (lexer_.at(Token::Kind::directive) && lexer_.peek().position.line == name.position.line) parseSelector(operand);
    if (namesVariable(operand) && lexer_.accept("[")) return parseSubscript(std::move(operand));
    const bool isUndeclared = operand.kind == Operand::Kind::label && !operand.name.starts_with('%');
    if (namesVariable(operand) || isUndeclared || operand.kind == Operand::Kind::reg)
      operand.offset = parseOffset(lexer_);
    return operand;
  }

  Operand lookUp(const Token& name) {
    if (name.text == "_") return {.kind = Operand::Kind::sink};
    if (mnemonic_ != "bra") {
      if (auto local = scopes_.find(name.text)) return std::move(*local);
      if (const auto symbol = moduleNames_.find(name.text)) return {.kind = symbol->kind, .index = symbol->index};
    }
    return scopes_.placeholder(std::string(name.text), name.position);
  }

  void parseSelector(Operand& operand) {
    const Token selector = lexer_.next();
    const std::string_view text = selector.text.substr(1);
    if (operand.kind == Operand::Kind::label) {
      operand.name += selector.text;  // %tid.x
      return;
    }
    if (operand.kind == Operand::Kind::reg && mnemonic_.starts_with('v')) {
      operand.name = text;
      return;
    }
    const size_t letter = text.size() == 1 ? std::string_view("xyzwrgba").find(text) : std::string_view::npos;
    if (letter == std::string_view::npos || letter % 4 >= operand.elements.size()) {
      lexer_.fail(selector.position, "this operand has no component " + quote(selector.text));
    }
    operand = Operand(operand.elements[letter % 4]);
  }

  /// `a[3]` counts elements. It is an address for mov and cvta to take, and for any other instruction to follow.
  Operand parseSubscript(Operand array) {
    const auto& variables = array.kind == Operand::Kind::variable ? function_.variables : module_.variables;
    const uint64_t elementBytes = bytesOf(variables[array.index].type);
    if (!atConstant(lexer_)) {
      // A register as the index is kept as a second element, for isa/ to refuse in the kernel that has it.
      Operand address = enclose(Operand::Kind::address, std::move(array));
      address.elements.push_back(lookUp(lexer_.expect(Token::Kind::word, "an index")));
      parseOffset(lexer_);
      lexer_.expect("]");
      return address;
    }
    const auto offset = static_cast<int64_t>(static_cast<uint64_t>(parseInteger(lexer_)) * elementBytes);
    lexer_.expect("]");
    const bool takesAddress = mnemonic_ == "mov" || mnemonic_ == "cvta";
    Operand result = takesAddress ? std::move(array) : enclose(Operand::Kind::address, std::move(array));
    result.offset = offset;
    return result;
  }

  Lexer& lexer_;
  Scopes& scopes_;
  const ModuleNames& moduleNames_;
  const Module& module_;
  const Function& function_;
  std::string_view mnemonic_;  ///< The opcode without its modifiers.
};

}  // namespace

Instruction parseInstruction(Token first, Lexer& lexer, Scopes& scopes, const ModuleNames& moduleNames,
                             const Module& module, const Function& function) {
  return InstructionParser(lexer, scopes, moduleNames, module, function).parse(first);
}

}  // namespace wc::ptx
