// PTX text as a stream of tokens, with one token of lookahead. Tokens view the text, which must outlive them.
// A dotted name is several tokens: `ld.global.f32` is a word and two directives, and so is `.reg.b32` two directives.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "emulator/ptx/module.hpp"

namespace wc::ptx {

struct Token {
  enum class Kind : uint8_t { word, directive, number, string, punctuation, end };

  Kind kind = Kind::end;
  std::string_view text;  ///< A directive keeps its dot and a string its quotes, so the text alone tells tokens apart.
  Position position;
};

/// A name in quotes, shortened if it is too long for a message.
std::string quote(std::string_view name);

class Lexer {
 public:
  explicit Lexer(const Ptx& source);

  const Token& peek() const { return current_; }
  bool at(std::string_view text) const { return current_.text == text; }
  bool at(Token::Kind kind) const { return current_.kind == kind; }

  Token next();
  /// Takes the next token if it has this text.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// `what` completes "expected ...".
  Token expect(Token::Kind kind, std::string_view what);
  /// The next token, a string, without its quotes and escapes.
  std::string expectString();
  /// Passes over `open`, its matching `close` and all between.
  void skipBalanced(std::string_view open, std::string_view close);

  [[noreturn]] void fail(Position position, std::string_view message) const;
  [[noreturn]] void failExpecting(std::string_view what) const;

 private:
  char byteAt(size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  Position here() const { return {line_, static_cast<uint32_t>(offset_ - lineStart_ + 1)}; }
  void step();
  void skipLine();
  void skipBlockComment();
  void skipLineMarker();
  void skipBlanks();
  void scanName();
  void scanNumber();
  void scanString();
  void scanPunctuation();
  Token::Kind scanToken();

  const Ptx& source_;
  std::string_view text_;
  size_t offset_ = 0, lineStart_ = 0;
  uint32_t line_ = 1;
  Token current_;
};

}  // namespace wc::ptx
