// Errors that point into the PTX text, in the form that compilers use.
#include <algorithm>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "emulator/ptx/lexer.hpp"
#include "emulator/ptx/module.hpp"

namespace wc::ptx {
namespace {

constexpr size_t bytesAroundCaret = 100;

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
  std::replace_if(result.begin(), result.end(), isControl, '?');
  return result;
}

}  // namespace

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
