#include "emulator/ptx/lexer.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "emulator/ptx/module.hpp"

namespace wc::ptx {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool isInName(char c) { return isLetter(c) || isDigit(c) || c == '_' || c == '$'; }
bool isBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

constexpr size_t bytesAroundCaret = 100;

/// Whether the byte at `at` is the last of a line that ends in LF, CRLF or CR.
bool endsLine(std::string_view text, size_t at) {
  return text[at] == '\n' || (text[at] == '\r' && (at + 1 == text.size() || text[at + 1] != '\n'));
}

bool continuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

size_t characterStart(std::string_view text, size_t at) {
  while (at > 0 && at < text.size() && continuesCharacter(text[at])) --at;
  return at;
}

std::string_view lineNumbered(std::string_view text, uint32_t number) {
  size_t start = 0;
  for (size_t at = 0; at < text.size() && number > 1; ++at) {
    if (endsLine(text, at)) {
      start = at + 1;
      --number;
    }
  }
  text.remove_prefix(start);
  return text.substr(0, text.find_first_of("\r\n"));
}

/// A binary file must not send control codes to the terminal.
std::string printable(std::string_view text) {
  std::string result(text);
  const auto isControl = [](unsigned char c) { return (c < ' ' && c != '\t' && c != '\n') || c == 0x7f; };
  std::ranges::replace_if(result, isControl, '?');
  return result;
}

}  // namespace

std::string quote(std::string_view name) {
  constexpr size_t longest = 200;
  return fmt::format("'{}{}'", name.substr(0, longest), name.size() > longest ? "..." : "");
}

Lexer::Lexer(const Ptx& source) : source_(source), text_(source.text) { next(); }

Token Lexer::next() {
  const Token taken = current_;
  skipBlanks();
  const size_t start = offset_;
  current_.position = here();
  current_.kind = scanToken();
  current_.text = text_.substr(start, offset_ - start);
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  next();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) failExpecting(quote(text));
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) failExpecting(what);
  return next();
}

std::string Lexer::expectString() {
  const std::string_view text = expect(Token::Kind::string, "a string").text;
  const auto isOctal = [](char c) { return c >= '0' && c <= '7'; };
  std::string result;
  for (size_t i = 1; i + 1 < text.size(); ++i) {
    if (text[i] != '\\') {
      result += text[i];
    } else if (isOctal(text[i + 1])) {  // How compilers write the bytes of an accented path.
      int value = 0;
      for (int digits = 0; digits < 3 && isOctal(text[i + 1]); ++digits) value = value * 8 + (text[++i] - '0');
      result += static_cast<char>(value);
    } else {
      const char escaped = text[++i];
      if (escaped != '\\' && escaped != '"') result += '\\';
      result += escaped;
    }
  }
  return result;
}

void Lexer::skipBalanced(std::string_view open, std::string_view close) {
  const Position start = current_.position;
  expect(open);
  for (size_t depth = 1; depth > 0; next()) {
    if (at(Token::Kind::end)) fail(start, fmt::format("this '{}' is never closed", open));
    if (at(open)) ++depth;
    if (at(close)) --depth;
  }
}

void Lexer::fail(Position position, std::string_view message) const { refuse(source_, position, message); }

void Lexer::failExpecting(std::string_view what) const {
  const std::string found = at(Token::Kind::end) ? "the end of the file" : quote(current_.text);
  fail(current_.position, fmt::format("expected {}, but found {}", what, found));
}

void Lexer::step() {
  if (endsLine(text_, offset_++)) {
    ++line_;
    lineStart_ = offset_;
  }
}

void Lexer::skipLine() {
  while (offset_ < text_.size() && !endsLine(text_, offset_)) ++offset_;
}

void Lexer::skipBlockComment() {
  const size_t end = text_.find("*/", offset_ + 2);
  if (end == std::string_view::npos) fail(here(), "this comment is never closed");
  while (offset_ < end + 2) step();
}

/// `# 12 "file"` and `#line 12` are what a preprocessor leaves behind.
void Lexer::skipLineMarker() {
  size_t word = offset_ + 1;
  while (byteAt(word) == ' ') ++word;
  if (!isDigit(byteAt(word)) && !text_.substr(word).starts_with("line")) {
    fail(here(), "PTX has no preprocessor; CUDA source belongs in a .cu file, and macros need cpp to be run first");
  }
  skipLine();
}

void Lexer::skipBlanks() {
  while (offset_ < text_.size()) {
    const char c = text_[offset_];
    if (isBlank(c)) {
      step();
    } else if ((c == '/' || c == '@') && byteAt(offset_ + 1) == c) {  // A comment, or a line of @@DWARF.
      skipLine();
    } else if (c == '/' && byteAt(offset_ + 1) == '*') {
      skipBlockComment();
    } else if (c == '#') {
      skipLineMarker();
    } else {
      return;
    }
  }
}

void Lexer::scanName() {
  while (isInName(byteAt(offset_))) ++offset_;
}

/// Takes all that could belong to a number. Whether it is one is decided when its value is asked for.
void Lexer::scanNumber() {
  const bool hasRadix = text_[offset_] == '0' && isLetter(byteAt(offset_ + 1)) && (byteAt(offset_ + 1) | ' ') != 'e';
  scanName();
  if (hasRadix) return;
  if (byteAt(offset_) == '.') {
    ++offset_;
    scanName();
  }
  if ((text_[offset_ - 1] | ' ') == 'e' && (byteAt(offset_) == '+' || byteAt(offset_) == '-')) {
    ++offset_;
    scanName();
  }
}

void Lexer::scanString() {
  const Position start = here();
  bool escaped = false;
  for (++offset_; offset_ < text_.size() && !endsLine(text_, offset_); ++offset_) {
    if (!escaped && text_[offset_] == '"') {
      ++offset_;
      return;
    }
    escaped = !escaped && text_[offset_] == '\\';
  }
  fail(start, "this string is never closed");
}

void Lexer::scanPunctuation() {
  const char c = text_[offset_];
  if (std::string_view(",;:()[]{}<>+-*/%!~&|^?=@").find(c) == std::string_view::npos) {
    const bool visible = c > ' ' && c < 0x7f;
    fail(here(), visible ? fmt::format("unexpected '{}'", c)
                         : fmt::format("unexpected byte 0x{:02x}; PTX is ASCII text", static_cast<uint8_t>(c)));
  }
  const char second = byteAt(++offset_);
  const bool doubled = second == c && (c == '<' || c == '>' || c == '&' || c == '|');
  const bool compares = second == '=' && (c == '<' || c == '>' || c == '=' || c == '!');
  if (doubled || compares) ++offset_;
}

Token::Kind Lexer::scanToken() {
  if (offset_ == text_.size()) return Token::Kind::end;
  const char c = text_[offset_];
  const char second = byteAt(offset_ + 1);
  const bool followsName = offset_ > 0 && isInName(text_[offset_ - 1]);
  if (isDigit(c) || (c == '.' && isDigit(second) && !followsName)) {  // `.5` is a number, but `tex.2d` has none.
    scanNumber();
    return Token::Kind::number;
  }
  if (isInName(c) || (c == '%' && isInName(second))) {
    ++offset_;
    scanName();
    return Token::Kind::word;
  }
  if (c == '.' && isInName(second)) {
    ++offset_;
    scanName();
    while (byteAt(offset_) == ':' && byteAt(offset_ + 1) == ':') {
      offset_ += 2;
      scanName();
    }
    return Token::Kind::directive;
  }
  if (c == '"') {
    scanString();
    return Token::Kind::string;
  }
  scanPunctuation();
  return Token::Kind::punctuation;
}

void refuse(const Ptx& source, Position position, std::string_view message) {
  if (position.line == 0) throw InputError(fmt::format("{}: {}", source.name, printable(message)));

  const std::string_view line = lineNumbered(source.text, position.line);
  const size_t caret = std::min<size_t>(std::max(position.column, 1U) - 1, line.size());
  const size_t first = characterStart(line, caret - std::min(caret, bytesAroundCaret));
  const size_t last = characterStart(line, std::min(line.size(), caret + bytesAroundCaret));
  std::string indent;
  for (const char byte : line.substr(first, caret - first)) {
    if (!continuesCharacter(byte)) indent += byte == '\t' ? '\t' : ' ';
  }
  throw InputError(fmt::format("{}:{}:{}: {}\n{}\n{}^", source.name, position.line, position.column, printable(message),
                               printable(line.substr(first, last - first)), indent));
}

}  // namespace wc::ptx
