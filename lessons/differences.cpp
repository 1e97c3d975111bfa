#include "lessons/differences.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fnmatch.h>
#include <nlohmann/json.hpp>

namespace wc::lessons {
namespace {

struct Place {
  std::string path;  ///< "counts.rows[3].fma"
  std::string keys;  ///< "counts.rows.fma"

  Place member(const std::string& key) const {
    return path.empty() ? Place{key, key} : Place{path + '.' + key, keys + '.' + key};
  }
  Place element(size_t index) const { return {fmt::format("{}[{}]", path, index), keys}; }
};

std::string shown(const report::Json* value) {
  if (value == nullptr) return "absent";
  if (value->is_array()) return fmt::format("a list of {}", value->size());
  return value->is_object() ? "an object" : value->dump();
}

class Comparison {
 public:
  explicit Comparison(const std::vector<std::string>& ignored) : ignored_(ignored) {}

  void compare(const report::Json* stored, const report::Json* fresh, const Place& place) {
    if (isIgnored(place)) return;
    if (stored == nullptr || fresh == nullptr) return report(stored, fresh, place);
    if (stored->is_object() && fresh->is_object()) return compareMembers(*stored, *fresh, place);
    if (stored->is_array() && fresh->is_array() && stored->size() == fresh->size()) {
      for (size_t index = 0; index < fresh->size(); ++index) {
        compare(&(*stored)[index], &(*fresh)[index], place.element(index));
      }
    } else if (*stored != *fresh) {
      report(stored, fresh, place);
    }
  }

  std::vector<std::string> lines;

 private:
  bool isIgnored(const Place& place) const {
    return std::any_of(ignored_.begin(), ignored_.end(), [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), place.keys.c_str(), 0) == 0;
    });
  }

  void compareMembers(const report::Json& stored, const report::Json& fresh, const Place& place) {
    for (const auto& item : fresh.items()) {
      compare(stored.contains(item.key()) ? &stored[item.key()] : nullptr, &item.value(), place.member(item.key()));
    }
    for (const auto& item : stored.items()) {
      if (!fresh.contains(item.key())) compare(&item.value(), nullptr, place.member(item.key()));
    }
  }

  void report(const report::Json* stored, const report::Json* fresh, const Place& place) {
    lines.push_back(fmt::format("{} is {} in the file and {} in this run", place.path, shown(stored), shown(fresh)));
  }

  const std::vector<std::string>& ignored_;
};

}  // namespace

std::vector<std::string> differences(const report::Json& stored, const report::Json& fresh,
                                     const std::vector<std::string>& ignored) {
  Comparison comparison(ignored);
  comparison.compare(&stored, &fresh, {});
  return comparison.lines;
}

}  // namespace wc::lessons
