// The top level of a PTX file: its header, and then functions, variables and debug information in any order.
#include <utility>

#include <fmt/format.h>

#include "base/text.hpp"
#include "emulator/ptx/bounds.hpp"
#include "emulator/ptx/constant.hpp"
#include "emulator/ptx/function_parser.hpp"
#include "emulator/ptx/module.hpp"

namespace wc::ptx {
namespace {

/// Drops what editors and tools put around the text: a byte-order mark, and the NUL that ends a C string.
void trim(Ptx& source) {
  std::string& text = source.text;
  if (text.size() > bounds::textBytes) {
    refuse(source, {}, fmt::format("PTX may be at most {} MiB long", bounds::textBytes >> 20));
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    refuse(source, {}, "the file is saved as UTF-16; save it as UTF-8");
  }
  if (text.starts_with("\177ELF")) refuse(source, {}, "this is compiled code, not PTX; `nvcc -ptx` writes PTX");
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  text.erase(text.find_last_not_of('\0') + 1);
}

class ModuleParser {
 public:
  explicit ModuleParser(Module& module)
      : module_(module), lexer_(module.source), names_(lexer_, module), lines_(lexer_, module) {}

  void parse() {
    parseVersion();
    lexer_.expect(".target");
    parseTarget();
    while (!lexer_.at(Token::Kind::end)) parseStatement();
    names_.finish();
  }

 private:
  void parseVersion() {
    if (!lexer_.accept(".version")) lexer_.failExpecting(".version, with which all PTX begins");
    const size_t dot = lexer_.peek().text.find('.');
    if (dot == std::string_view::npos) lexer_.failExpecting("a version such as 8.0");
    const std::string_view version = lexer_.expect(Token::Kind::number, "a version such as 8.0").text;
    module_.versionMajor = leadingNumber(version);
    module_.versionMinor = leadingNumber(version.substr(dot + 1));
  }

  void parseTarget() {
    do {
      const std::string_view target = lexer_.expect(Token::Kind::word, "a target such as sm_80").text;
      if (target.starts_with("sm_") || target.starts_with("compute_")) {
        module_.target = leadingNumber(target.substr(target.find('_') + 1));
      }
    } while (lexer_.accept(","));
  }

  void parseStatement() {
    if (lexer_.accept(";") || lines_.acceptDirective() || acceptPragma(lexer_)) return;
    if (lexer_.accept(".target")) return parseTarget();
    if (lexer_.accept(".address_size")) return parseAddressSize();
    if (lexer_.accept(".section")) return skipSection();
    if (lexer_.accept(".alias")) return parseAlias();
    const bool isExtern = parseLinkage(lexer_);
    if (lexer_.at(".entry") || lexer_.at(".func"))
      return names_.declare(parseFunction(lexer_, module_, names_, lines_));
    parseVariables(isExtern);
  }

  void parseAddressSize() {
    const Position position = lexer_.peek().position;
    if (parseLiteral(lexer_, "an address size") != 64) lexer_.fail(position, "only 64-bit addresses are supported");
  }

  /// Sections hold DWARF, of which the .loc directives already say all that we use.
  void skipSection() {
    while (lexer_.at(Token::Kind::directive) || lexer_.at(Token::Kind::word)) lexer_.next();
    lexer_.skipBalanced("{", "}");
  }

  void parseAlias() {
    const Token name = lexer_.expect(Token::Kind::word, "a function's name");
    lexer_.expect(",");
    names_.alias(name, lexer_.expect(Token::Kind::word, "a function's name"));
    lexer_.expect(";");
  }

  void parseVariables(bool isExtern) {
    const Position position = lexer_.peek().position;
    if (!atStateSpace(lexer_)) lexer_.failExpecting("a kernel, a function or a variable");
    const Specifiers specifiers = parseSpecifiers(lexer_, isExtern);
    if (specifiers.space == Space::reg || specifiers.space == Space::param || specifiers.space == Space::local) {
      lexer_.fail(position, ".reg, .param and .local variables must be declared inside a function");
    }
    do {
      std::vector<Token> relocationNames;
      for (Variable& variable : names_.parseVariables(specifiers, parseDeclarator(lexer_), relocationNames)) {
        names_.declare(std::move(variable), relocationNames);
      }
    } while (lexer_.accept(","));
    if (!lexer_.accept(";")) lexer_.failExpecting("',' or ';'");
  }

  Module& module_;
  Lexer lexer_;
  ModuleNames names_;
  LineTable lines_;
};

}  // namespace

Module parse(Ptx source) {
  Module module{std::move(source)};
  trim(module.source);
  ModuleParser(module).parse();
  return module;
}

}  // namespace wc::ptx
