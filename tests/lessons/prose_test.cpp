#include "lessons/prose.hpp"

#include "tests/support/catch.hpp"

namespace wc::test {

TEST_CASE("prose is joined from its lines and filled in the styles that it names") {
  const lessons::Prose tiling{"tiling"};
  const Json price = {{"label", "{a}"}, {"sharedLoads", 1024}, {"barriers", 2}, {"sharedPerWorkgroupBytes", 8}};
  const std::string one = "{a} makes 1,024 shared loads, waits at 2 barriers and holds 8 bytes in each workgroup";
  CHECK(tiling("counts.prices", {{"tiled", {price, price}}}) ==
        "The loads have moved to shared memory rather than gone: " + one + "; " + one + ".");
  CHECK(tiling("ladder.speed", {{"name", "naive"}, {"gflops", 5297.4}}) == "naive: 5,297 Gflop/s");
  CHECK(tiling("device.absent", {{"sizes", {1, 2, 3}}}) == "The recording lacks launches at n = 1, 2 and 3.");
  CHECK(tiling("limit.latency", {{"fmaShare", 0.164}, {"loadPathShare", 0.2}}) ==
        "Neither arithmetic (16%) nor the load path (20%) is half busy, so its warps mostly wait.");
}

TEST_CASE("a lesson has the common prose unless it words an entry itself") {
  const Json values = {{"name", "naive"}, {"n", 8}};
  CHECK(lessons::Prose{"mean"}("failure.gpu", values) == "'naive' is wrong on the GPU");
  CHECK(lessons::Prose{"tiling"}("failure.gpu", values) == "naive at n = 8 fails the checker on the GPU");
}

TEST_CASE("missing prose and missing values are named") {
  CHECK_THROWS_WITH(lessons::commonProse("absent"), mentions("no prose for absent"));
  CHECK_THROWS_WITH(lessons::commonProse("failure.gpu"), mentions("failure.gpu needs name"));
}

}  // namespace wc::test
