// Which keys a stored lesson may lack.
#include "lessons/differences.hpp"

#include "tests/lessons/lesson_files.hpp"

namespace wc::test {
namespace {

Json firstReleased(const std::string& lesson) {
  return jsonFile(sourcePath("tests/promises/0.1.0/data/" + lesson + ".json"));
}

void checkNoKeyIsLater(const std::string& lesson, const Json& value, const std::string& keys) {
  if (!value.is_structured()) return;
  for (const auto& item : value.items()) {
    const std::string inner = value.is_array() ? keys : keys + (keys.empty() ? "" : ".") + item.key();
    if (lessons::Difference{inner, inner, nullptr, &value}.isLaterKey(lesson)) FAIL(lesson << ": " << inner);
    checkNoKeyIsLater(lesson, item.value(), inner);
  }
}

}  // namespace

TEST_CASE("an earlier file may lack the keys that came after it") {
  const Json stored = firstReleased("mean");
  Json later = stored;
  later["prediction"] = {{"about", "A new section."}};
  later["counts"]["rows"][0]["counts"]["l2Hits"] = 7;
  later["correctness"]["verdict"] = "An old name in a new place.";
  const std::vector<lessons::Difference> found = lessons::differences(stored, later, {});
  CHECK(found.size() == 3);
  for (const lessons::Difference& difference : found) CHECK(difference.isLaterKey("mean"));
  for (const lessons::Difference& dropped : lessons::differences(later, stored, {})) {
    CHECK_FALSE(dropped.isLaterKey("mean"));
  }
}

TEST_CASE("no file may lack a key of the first release") {
  for (const std::string lesson : {"tiling", "mean", "blur", "architecture"}) {
    CHECK_NOTHROW(checkNoKeyIsLater(lesson, firstReleased(lesson), ""));
  }
}

}  // namespace wc::test
