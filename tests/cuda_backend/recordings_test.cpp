#include "cuda_backend/recordings.hpp"

#include <limits>

#include "base/errors.hpp"
#include "tests/cuda_backend/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

Measurement fullMeasurement() {
  return {.gpu = {"A \"GPU\"", "1.2 (CUDA 3.4)", 90, 132, 1980000, 50 << 20},
          .date = "2026-01-31",
          .timing = Timing{0.1, 1.0 / 30, 0.7, 9, 10},
          .counters = {{"fma", (uint64_t{1} << 60) + 1}},
          .countersOptimized = {{"fma", 2}},
          .countersMissing = "none",
          .outputDigest = "abc",
          .checks = {{"mismatches", 3}, {"worstError", std::numeric_limits<double>::infinity()}}};
}

}  // namespace

TEST_CASE("recordings survive a trip through their file") {
  Recordings written, read;
  written.add(RecordingKey::of(fixturePtx(), scaleLaunch()), fullMeasurement());
  written.add(RecordingKey::ofCopy(8), {});
  written.add(RecordingKey::ofSgemm(8, "seed 1"), {});
  read.load(written.toJson(), "file");
  CHECK((read.all() == written.all()));
  CHECK(read.all().size() == 3);
  CHECK_THAT(written.toJson(), mentions("scale<<<1x1x1, 3x1x1, 0>>>(u32[3], u32[3], 0x0000000a)"));
}

TEST_CASE("a recording of other work is never found") {
  Recordings recordings;
  recordings.add(RecordingKey::of(fixturePtx(), scaleLaunch()), fullMeasurement());
  CHECK(recordings.find(RecordingKey::of(fixturePtx(), scaleLaunch())) != nullptr);

  const std::vector<void (*)(Ptx&, Launch&)> changes = {
      [](Ptx& ptx, Launch&) { ptx.text.replace(ptx.text.find("100"), 3, "101"); },
      [](Ptx&, Launch& launch) { launch.kernel = "other"; },
      [](Ptx&, Launch& launch) { launch.geometry.grid.z = 2; },
      [](Ptx&, Launch& launch) { launch.geometry.dynamicSharedBytes = 4; },
      [](Ptx&, Launch& launch) { launch.arguments[2] = Scalar::of(11); },
      [](Ptx&, Launch& launch) {
        launch.arguments[1] = wordBuffer("in", {1, 2, 4});
      },
      [](Ptx&, Launch& launch) { launch.symbols = {wordBuffer("factors", {1})}; },
  };
  for (const auto change : changes) {
    Ptx ptx = fixturePtx();
    Launch launch = scaleLaunch();
    change(ptx, launch);
    CHECK(recordings.find(RecordingKey::of(ptx, launch)) == nullptr);
  }

  recordings.add(RecordingKey::of({"newer", "ret;"}, scaleLaunch()), {});
  CHECK(recordings.all().size() == 1);
  CHECK(recordings.find(RecordingKey::of(fixturePtx(), scaleLaunch())) == nullptr);
}

TEST_CASE("the hash of PTX ignores comments, line information and layout, and nothing else") {
  const std::string plain = hashOfPtx(".entry k() { mov.u32 %r1, 2; ret; }");
  for (const char* same : {
           "// a\r\n.entry k()\r\n{\r\n\tmov.u32 /* b */ %r1,2;\r\n\tret;\r\n}/*",
           ".entry k() {\n.loc 1 2 3\nmov.u32 %r1, 2; .loc 1 5 3 ret; }\n.file 1 \"a//b \\\".cu\", 17, 4\n",
           ".entry k() {\n$L__func_begin0:\n.loc 2 7 3, function_name $L__info_string0+4, inlined_at 1 9 5\n"
           "mov.u32 %r1, 2; ret; }\n.section .debug_str { $L__info_string0: .b8 95,0 }",
       }) {
    CHECK(hashOfPtx(same) == plain);
  }
  for (const char* other :
       {".entry k() { mov.u32 %r1, 3; ret; }", ".entry k() { .loc 1 2 3 exit; mov.u32 %r1, 2; ret; }",
        ".entry k() { .local .b8 a; mov.u32 %r1, 2; ret; }", ".entry k() { mov.u32 %r 1, 2; ret; }"}) {
    CHECK(hashOfPtx(other) != plain);
  }
}

TEST_CASE("a damaged or later file of recordings is refused whole") {
  const std::string head = R"({"format": "warpcount-recordings", "version": )";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{", "in x.json are damaged"},
      {"[]", "x.json is not a file of recordings"},
      {head + "2}", "of version 2, but this warpcount reads version 1"},
      {head + R"(1, "recordings": [{"work": "k", "inputs": "", "ptx": ""}]})", "'gpu' not found"},
  };
  for (const auto& [text, message] : cases) {
    Recordings recordings;
    CHECK_THROWS_WITH(recordings.load(text, "x.json"), mentions(message));
    CHECK(recordings.all().empty());
  }
}

}  // namespace wc::test
