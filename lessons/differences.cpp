#include "lessons/differences.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fnmatch.h>

#include "base/embedded.hpp"
#include "base/split.hpp"

namespace wc::lessons {

/// first_keys.txt
EmbeddedFiles firstKeys();

namespace {

bool matchesAny(const std::vector<std::string>& patterns, const std::string& keys) {
  return std::ranges::any_of(
      patterns, [&](const std::string& pattern) { return fnmatch(pattern.c_str(), keys.c_str(), 0) == 0; });
}

std::string shown(const Json* value) {
  if (value == nullptr) return "absent";
  if (value->is_array()) return fmt::format("a list of {}", value->size());
  return value->is_object() ? "an object" : value->dump();
}

std::string wordsOf(const Json& prose) {
  std::string text = prose.dump();
  std::erase_if(text, [](char letter) { return (letter >= '0' && letter <= '9') || letter == ',' || letter == '.'; });
  return text;
}

void compare(const Difference& at, const std::vector<std::string>& ignored, std::vector<Difference>& found) {
  if (matchesAny(ignored, at.keys)) return;
  const Json *stored = at.stored, *fresh = at.fresh;
  const bool alike = stored != nullptr && fresh != nullptr && stored->type() == fresh->type();
  if (alike && fresh->is_object()) {
    const auto compareMember = [&](const std::string& key) {
      const auto in = [&](const Json* object) { return object->contains(key) ? &(*object)[key] : nullptr; };
      const std::string step = at.path.empty() ? key : '.' + key;
      compare({at.path + step, at.keys + step, in(stored), in(fresh)}, ignored, found);
    };
    for (const auto& item : fresh->items()) compareMember(item.key());
    for (const auto& item : stored->items()) {
      if (!fresh->contains(item.key())) compareMember(item.key());
    }
  } else if (alike && fresh->is_array() && stored->size() == fresh->size()) {
    for (size_t index = 0; index < fresh->size(); ++index) {
      compare({fmt::format("{}[{}]", at.path, index), at.keys, &(*stored)[index], &(*fresh)[index]}, ignored, found);
    }
  } else if (stored == nullptr || fresh == nullptr || *stored != *fresh) {
    found.push_back(at);
  }
}

}  // namespace

std::string Difference::text() const {
  return fmt::format("{} is {} in the file and {} in this run", path, shown(stored), shown(fresh));
}

bool Difference::isLaterKey(const std::string& lesson) const {
  if (stored != nullptr) return false;
  const std::string whole = lesson + '.' + keys, parent = whole.substr(0, whole.rfind('.'));
  for (const std::string_view line : splitAt(firstKeys().front().text, '\n')) {
    const std::vector<std::string_view> words = splitAt(line, ' ');
    if (!matchesAny({std::string(words.front())}, parent)) continue;
    if (std::count(words.begin() + 1, words.end(), whole.substr(parent.size() + 1)) != 0) return false;
  }
  return true;
}

bool Difference::isRewording() const {
  static const std::vector<std::string> prose = {"*about*",      "*verdict",          "*.question",
                                                 "*.answer",     "*.whyBuildsDiffer", "*.step",
                                                 "lab.measures", "lab.predicts",      "sources.*"};
  if (stored == nullptr || fresh == nullptr || stored->type() != fresh->type()) return false;
  return (fresh->is_string() || fresh->is_array()) && matchesAny(prose, keys) && wordsOf(*stored) != wordsOf(*fresh);
}

std::vector<Difference> differences(const Json& stored, const Json& fresh, const std::vector<std::string>& ignored) {
  std::vector<Difference> found;
  compare({"", "", &stored, &fresh}, ignored, found);
  return found;
}

}  // namespace wc::lessons
