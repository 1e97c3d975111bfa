#include <optional>

#include "engine/arguments/syntax.hpp"
#include "engine/arrays/comparison.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {

TEST_CASE("buffers are compared by their bits or within a tolerance") {
  struct Case {
    const char *actual, *reference;
    std::optional<Tolerance> tolerance;
    bool ok;
  };
  const Case cases[] = {
      {"f32:1:0", "f32:1:-0", std::nullopt, false},
      {"f32:1:0", "f32:1:-0", Tolerance{}, true},
      {"f32:1:nan", "f32:1:-nan", std::nullopt, true},
      {"f32:1:nan", "f32:1:1", Tolerance{1e9, 1e9}, false},
      {"f32:1:1", "f32:1:inf", Tolerance{1, 1}, false},
      {"f32:1:inf", "f64:1:inf", Tolerance{}, true},
      {"f16:1:inf", "f64:1:1e9", Tolerance{}, false},
      {"f32:1:0.1", "f64:1:0.1", Tolerance{}, true},
      {"f32:1:101", "f32:1:100", Tolerance{0.005, 0.5}, true},
      {"f32:1:101", "f32:1:100", Tolerance{0.005, 0.4}, false},
      {"u64:1:18446744073709551615", "u64:1:18446744073709551614", Tolerance{}, false},
      {"i32:1:7", "i64:1:7", Tolerance{}, true},
  };
  Mulberry32 random(1);
  for (const Case& each : cases) {
    CAPTURE(each.actual, each.reference);
    const Buffer actual = makeBuffer("a", each.actual, random), reference = makeBuffer("a", each.reference, random);
    CHECK(compareBuffers(actual, reference, each.tolerance).ok() == each.ok);
  }
}

}  // namespace wc::test
