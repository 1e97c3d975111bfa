#include "report/kernel_names.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

namespace wc::report {
namespace {

std::vector<std::string> identifiersIn(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char letter : text) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_') {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

}  // namespace

std::string briefNameAmong(const std::string& kernel, std::span<const engine::LaunchResult> all) {
  constexpr size_t longest = 80;
  const size_t arguments = kernel.find('<');
  if (kernel.size() <= longest || arguments == std::string::npos) return kernel;
  const std::string stem = kernel.substr(0, arguments + 1);
  const std::vector<std::string> own = identifiersIn(kernel);

  // For each namesake, the first word that it lacks, or else the first in which it differs.
  std::vector<std::string> telling;
  for (const engine::LaunchResult& other : all) {
    if (other.kernel == kernel || !other.kernel.starts_with(stem)) continue;
    const std::vector<std::string> theirs = identifiersIn(other.kernel);
    const auto isLacking = [&](const std::string& word) { return std::ranges::count(theirs, word) == 0; };
    if (std::ranges::any_of(telling, isLacking)) continue;
    auto word = std::ranges::find_if(own, isLacking);
    if (word == own.end()) word = std::ranges::mismatch(own, theirs).in1;
    if (word != own.end() && !word->empty() && std::ranges::count(telling, *word) == 0) telling.push_back(*word);
  }
  std::string brief = stem + "...";
  for (const std::string& word : telling) brief += word + "...";
  return brief + '>';
}

}  // namespace wc::report
