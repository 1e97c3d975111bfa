// Meaning travels as data. Text is for people, so no code may decide on an opcode's spelling or on a message.
#include <regex>

#include "base/split.hpp"
#include "tests/structure/sources.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// The lines of code that name `word` in any way but those that `allowed` matches.
std::vector<std::string> usesOf(const std::string& text, const std::string& word, const std::regex& allowed) {
  std::vector<std::string> uses;
  for (const std::string_view line : splitAt(text, '\n')) {
    const std::string code(line.substr(0, line.find("//")));
    if (code.find(word) == std::string::npos || code.starts_with("#include")) continue;
    if (std::regex_replace(code, allowed, "").find(word) != std::string::npos) uses.push_back(code);
  }
  return uses;
}

/// An opcode may be declared, copied to another member, listed, and shown as a formatter's argument or a JSON value.
std::vector<std::string> matchesOnOpcodes(const std::string& text) {
  static const std::regex allowed(R"(std::string opcode;|\.opcode = [\w.>*-]*opcode;|"opcode"|[ .]opcode[,}])");
  return usesOf(text, "opcode", allowed);
}

/// Sentences are made in report/, which the layers keep from the engine. Where they can be had, they may only be passed
/// on.
std::vector<std::string> decisionsOnMessages(const std::string& text) {
  const std::string sentence = R"((\b(messageOf|wordingOf|what)\([^()]*\)|\b(message|reason|cure)\b)\)?)";
  static const std::regex decides(sentence + R"(\s*(\.(r?find|starts_with|ends_with|compare)\(|[!=]=))" +
                                  "|[!=]= [\\w:.]*" + sentence +
                                  R"(|(strstr|strcmp|regex_search|regex_match|erase_if)\([\w:.]*)" + sentence);
  std::vector<std::string> decisions;
  for (const std::string_view line : splitAt(text, '\n')) {
    const auto has = [&](std::string_view word) { return line.find(word) != std::string_view::npos; };
    if (!has("message") && !has("wordingOf") && !has("what()") && !has("reason") && !has("cure")) continue;
    if (std::regex_search(line.begin(), line.end(), decides)) decisions.emplace_back(line);
  }
  return decisions;
}

}  // namespace

TEST_CASE("only the parser and the instruction tables read an opcode's text") {
  for (const auto& [path, text] : productSources()) {
    if (path.starts_with("emulator/ptx/") || path.starts_with("emulator/isa/")) continue;
    const std::vector<std::string> matches = matchesOnOpcodes(text);
    CAPTURE(path, matches);
    CHECK(matches.empty());
  }
}

TEST_CASE("nothing decides on a message's text") {
  for (const auto& [path, text] : productSources()) {
    const std::vector<std::string> decisions = decisionsOnMessages(text);
    CAPTURE(path, decisions);
    CHECK(decisions.empty());
  }
}

TEST_CASE("a match on text is caught however it is written") {
  for (const char* line : {"if (site.opcode.starts_with(\"wmma\")) return;", "const auto name = syntax->opcode;",
                           "return isLoad(instruction.opcode);", "opcode == \"ret\""}) {
    INFO(line);
    CHECK(matchesOnOpcodes(line).size() == 1);
  }
  for (const char* line :
       {"finding.message.ends_with(\"trap\")", "messageOf(a) == messageOf(b)",
        "std::string(error.what()).find(\"memory\")", "gist == other.message", "std::erase_if(message, isDigit);"}) {
    INFO(line);
    CHECK(decisionsOnMessages(line).size() == 1);
  }
}

}  // namespace wc::test
