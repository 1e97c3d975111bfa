#include "cuda_backend/ptx_outline.hpp"

#include <algorithm>
#include <cctype>
#include <span>

#include "base/text.hpp"

namespace wc::cuda {
namespace {

bool isPtxWordLetter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
         std::string_view("_$%.").find(letter) != std::string_view::npos;
}

/// The length of the comment, string, word or single character that `text` starts with.
size_t ptxPieceLength(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  size_t length = 1;
  if (text[0] == '"') {
    while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
    return std::min(length + 1, text.size());
  }
  while (isPtxWordLetter(text[0]) && length < text.size() && isPtxWordLetter(text[length])) ++length;
  return length;
}

/// Labels that nvcc adds only for debugging sections to refer to.
bool isDebugLabel(std::string_view word) {
  return word.starts_with("$L__func_begin") || word.starts_with("$L__func_end") || word.starts_with("$L__tmp");
}

/// Whether a piece is still an operand of `.file` or `.loc`. These end in no semicolon, and code may follow on the
/// line.
bool continuesLineInformation(std::string_view previous, std::string_view piece) {
  return std::isdigit(static_cast<unsigned char>(piece[0])) != 0 || piece[0] == '"' || piece == "," || piece == "+" ||
         previous == "," || previous == "function_name";
}

/// `.global .align 4 .b8 table[64]` gives "table".
std::string_view declaredName(std::span<const std::string_view> declaration) {
  const auto name = std::ranges::find_if(declaration, [](std::string_view word) {
    return word[0] != '.' && isPtxWordLetter(word[0]) && std::isdigit(static_cast<unsigned char>(word[0])) == 0;
  });
  return name == declaration.end() ? "" : *name;
}

}  // namespace

std::vector<std::string_view> ptxCodeWords(std::string_view text, size_t most) {
  enum class Within : uint8_t { code, lineInformation, section, debugLabel } within = Within::code;
  std::vector<std::string_view> words;
  std::string_view previous;
  while (!text.empty() && words.size() < most) {
    const std::string_view piece = text.substr(0, ptxPieceLength(text));
    text.remove_prefix(piece.size());
    if (piece.starts_with("//") || piece.starts_with("/*")) continue;
    if (std::isspace(static_cast<unsigned char>(piece[0])) != 0) continue;

    if (within == Within::lineInformation && !continuesLineInformation(previous, piece)) within = Within::code;
    previous = piece;
    if (within != Within::code) {
      if (within == Within::debugLabel || piece == "}") within = Within::code;
    } else if (piece == ".loc" || piece == ".file") {
      within = Within::lineInformation;
    } else if (piece == ".section") {
      within = Within::section;
    } else if (isDebugLabel(piece) && text.starts_with(':')) {
      within = Within::debugLabel;
    } else {
      words.push_back(piece);
    }
  }
  return words;
}

std::string ptxAsAscii(std::string text) {
  for (char& letter : text) {
    if (static_cast<unsigned char>(letter) >= 0x80 || letter == '\0') letter = ' ';
  }
  return text;
}

PtxOutline PtxOutline::of(std::string_view text) {
  const std::vector<std::string_view> words = ptxCodeWords(text);
  PtxOutline outline;
  int depth = 0;
  for (size_t index = 0; index + 1 < words.size(); ++index) {
    const std::string_view word = words[index], next = words[index + 1];
    if (word == "{" || word == "(") ++depth;
    if (word == "}" || word == ")") --depth;
    if (word == ".version") outline.version = next;
    if (word == ".target" && next.starts_with("sm_")) outline.architecture = leadingNumber(next.substr(3));
    if (depth == 0 && (word == ".global" || word == ".const")) {
      outline.variables.emplace_back(declaredName(std::span(words).subspan(index)));
    }
    outline.hasAtomics |= word.starts_with("atom.");
    outline.prints |= word == "vprintf";
    outline.syncsGrid |= word == "%envreg1";
  }
  return outline;
}

}  // namespace wc::cuda
