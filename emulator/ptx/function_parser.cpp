#include "emulator/ptx/function_parser.hpp"

#include <algorithm>
#include <utility>

#include "emulator/ptx/constant.hpp"
#include "emulator/ptx/scopes.hpp"

namespace wc::ptx {
namespace {

/// Directives of a function's header that change nothing in what it computes.
bool isHint(std::string_view directive) {
  static constexpr std::string_view hints[] = {".maxnreg",      ".minnctapersm",         ".maxnctapersm", ".noreturn",
                                               ".abi_preserve", ".abi_preserve_control", ".language"};
  return std::ranges::find(hints, directive) != std::end(hints);
}

class FunctionParser {
 public:
  FunctionParser(Lexer& lexer, const Module& module, ModuleNames& moduleNames, LineTable& lines)
      : lexer_(lexer),
        module_(module),
        moduleNames_(moduleNames),
        lines_(lines),
        scopes_(lexer, moduleNames, function_) {}

  Function parse() {
    parseHeader();
    if (!lexer_.accept(";")) parseBody();
    return std::move(function_);
  }

 private:
  void parseHeader() {
    function_.isKernel = lexer_.next().text == ".entry";
    if (lexer_.accept(".attribute")) lexer_.skipBalanced("(", ")");
    if (!function_.isKernel) parseParameters(function_.results);
    const Token name = lexer_.expect(Token::Kind::word, "a function's name");
    function_.name = name.text;
    function_.position = name.position;
    parseParameters(function_.parameters);
    while (lexer_.at(Token::Kind::directive)) parseHeaderDirective();
  }

  /// Inline assembly declares what it calls inside the caller.
  void parseInnerPrototype() {
    FunctionParser inner(lexer_, module_, moduleNames_, lines_);
    inner.parseHeader();
    lexer_.expect(";");
    moduleNames_.declare(std::move(inner.function_));
  }

  void parseParameters(std::vector<uint32_t>& list) {
    if (!lexer_.accept("(") || lexer_.accept(")")) return;
    do {
      parseParameter(list);
    } while (lexer_.accept(","));
    if (!lexer_.accept(")")) lexer_.failExpecting("',' or ')'");
  }

  void parseParameter(std::vector<uint32_t>& list) {
    const Position position = lexer_.peek().position;
    Specifiers specifiers = parseSpecifiers(lexer_, false);
    if (specifiers.space != Space::param && (specifiers.space != Space::reg || function_.isKernel)) {
      lexer_.fail(position, "a parameter must be in .param, or for a .func in .reg");
    }
    Declarator declarator = parseDeclarator(lexer_);
    if (declarator.range) lexer_.fail(declarator.name.position, "a parameter cannot be a range of names");
    if (specifiers.space == Space::param) return list.push_back(addLocal(makeVariable(lexer_, specifiers, declarator)));

    scopes_.declareRegisters(specifiers, declarator);
    const Operand whole = *scopes_.find(declarator.name.text);
    specifiers.components = 1;  // Each component of a vector register is a parameter of its own.
    for (const Operand& part : whole.elements.empty() ? std::vector{whole} : whole.elements) {
      list.push_back(static_cast<uint32_t>(function_.variables.size()));
      function_.variables.push_back(makeVariable(lexer_, specifiers, declarator));
      function_.variables.back().reg = part.index;
    }
  }

  uint32_t addLocal(Variable variable) {
    const auto index = static_cast<uint32_t>(function_.variables.size());
    if (variable.name != "_") scopes_.declareVariable(variable, {Operand::Kind::variable, index});
    function_.variables.push_back(std::move(variable));
    return index;
  }

  Dim3 parseThreads() {
    const auto extent = [&] { return static_cast<uint32_t>(parseLiteral(lexer_, "a number of threads", 1 << 20)); };
    Dim3 threads{extent()};
    if (lexer_.accept(",")) threads.y = extent();
    if (lexer_.accept(",")) threads.z = extent();
    return threads;
  }

  void parseHeaderDirective() {
    if (acceptPragma(lexer_)) return;
    if (lexer_.accept(".maxntid")) {
      function_.maxThreads = parseThreads();
    } else if (lexer_.accept(".reqntid")) {
      function_.requiredThreads = parseThreads();
    } else if (lexer_.accept(".reqnctapercluster")) {
      function_.requiredCluster = parseThreads();
    } else if (lexer_.accept(".maxclusterrank")) {
      function_.mostClusterBlocks = static_cast<uint32_t>(parseLiteral(lexer_, "a number of blocks", 1 << 20));
    } else if (lexer_.accept(".explicitcluster")) {
      function_.needsCluster = true;
    } else {
      const Token directive = lexer_.next();
      while (lexer_.at(Token::Kind::number) || lexer_.at(Token::Kind::string) || lexer_.at(",")) lexer_.next();
      if (isHint(directive.text)) return;
      function_.instructions.push_back({.opcode = std::string(directive.text), .position = directive.position});
    }
  }

  void parseBody() {
    lines_.startFunction();
    const Position start = lexer_.peek().position;
    if (!lexer_.at("{")) lexer_.failExpecting("'{' or ';'");
    do {
      if (lexer_.at(Token::Kind::end)) lexer_.fail(start, "this '{' is never closed");
      parseStatement();
    } while (scopes_.depth() > 0);
    scopes_.resolveLabels();
    function_.isDefined = true;
  }

  void parseStatement() {
    if (lexer_.at(Token::Kind::word) || lexer_.at("@")) {
      const Token first = lexer_.next();
      if (first.kind == Token::Kind::word && lexer_.accept(":")) return scopes_.declareLabel(first, parseLabelled());
      function_.instructions.push_back(parseInstruction(first, lexer_, scopes_, moduleNames_, module_, function_));
      function_.instructions.back().location = lines_.current();
    } else if (lexer_.at("{")) {
      scopes_.open(lexer_.next().position);
    } else if (lexer_.accept("}")) {
      scopes_.close();
    } else if (lexer_.accept(".target")) {
      do {
        lexer_.expect(Token::Kind::word, "a target such as sm_80");
      } while (lexer_.accept(","));
    } else if (!lexer_.accept(";") && !lines_.acceptDirective() && !acceptPragma(lexer_)) {
      parseDeclaration();
    }
  }

  /// What the label that was just read stands for.
  Operand parseLabelled() {
    Operand targets{.kind = Operand::Kind::targets};
    if (lexer_.accept(".callprototype")) {
      while (!lexer_.at(";") && !lexer_.at(Token::Kind::end)) lexer_.next();
    } else if (lexer_.accept(".branchtargets") || lexer_.accept(".calltargets")) {
      do {
        parseTarget(targets.elements);
      } while (lexer_.accept(","));
    } else {
      return {.kind = Operand::Kind::label, .index = static_cast<uint32_t>(function_.instructions.size())};
    }
    lexer_.expect(";");
    return targets;
  }

  void parseTarget(std::vector<Operand>& targets) {
    const Declarator target = parseDeclarator(lexer_);
    const std::string name(target.name.text);
    if (!target.range) return targets.push_back(scopes_.placeholder(name, target.name.position));
    moduleNames_.imply(*target.range * (1 + name.size() / sizeof(Operand)), target.name.position);
    for (uint32_t i = 0; i < *target.range; ++i) {
      targets.push_back(scopes_.placeholder(name + std::to_string(i), target.name.position));
    }
  }

  void parseDeclaration() {
    const bool isExtern = parseLinkage(lexer_);
    if (lexer_.at(".func")) return parseInnerPrototype();
    if (!atStateSpace(lexer_)) lexer_.failExpecting("an instruction, a label or a declaration");
    const Specifiers specifiers = parseSpecifiers(lexer_, isExtern);
    do {
      const Declarator declarator = parseDeclarator(lexer_);
      if (specifiers.space == Space::reg) {
        scopes_.declareRegisters(specifiers, declarator);
        continue;
      }
      std::vector<Token> relocationNames;
      for (Variable& variable : moduleNames_.parseVariables(specifiers, declarator, relocationNames)) {
        addVariable(std::move(variable), relocationNames);
      }
    } while (lexer_.accept(","));
    if (!lexer_.accept(";")) lexer_.failExpecting("',' or ';'");
  }

  void addVariable(Variable variable, const std::vector<Token>& relocationNames) {
    if (variable.space == Space::local || variable.space == Space::param) {
      addLocal(std::move(variable));
      return;
    }
    if (variable.isExtern) return moduleNames_.declare(std::move(variable), {});
    for (size_t i = 0; i < relocationNames.size(); ++i) {
      const auto own = scopes_.find(relocationNames[i].text);
      if (own && own->kind == Operand::Kind::moduleVariable) variable.relocations[i].target = own->index;
    }
    const Variable named{.name = variable.name, .position = variable.position};
    const uint32_t index = moduleNames_.addUnlisted(std::move(variable), relocationNames);
    scopes_.declareVariable(named, {Operand::Kind::moduleVariable, index});
  }

  Lexer& lexer_;
  const Module& module_;
  ModuleNames& moduleNames_;
  LineTable& lines_;
  Function function_;
  Scopes scopes_;
};

}  // namespace

Function parseFunction(Lexer& lexer, const Module& module, ModuleNames& moduleNames, LineTable& lines) {
  return FunctionParser(lexer, module, moduleNames, lines).parse();
}

bool acceptPragma(Lexer& lexer) {
  if (!lexer.accept(".pragma")) return false;
  do {
    lexer.expect(Token::Kind::string, "a string");
  } while (lexer.accept(","));
  lexer.expect(";");
  return true;
}

}  // namespace wc::ptx
