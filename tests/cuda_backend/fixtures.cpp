#include "tests/cuda_backend/fixtures.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "cuda_backend/recordings.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {

using Words = std::vector<uint32_t>;

Ptx fixturePtx() { return {"fixtures.ptx", readFile(WARPCOUNT_SOURCE_DIR "/tests/cuda_backend/fixtures.ptx")}; }

Buffer wordBuffer(const std::string& name, const Words& words) {
  Buffer buffer = Buffer::unwritten(name, ElementType::u32, {words.size()});
  std::copy(words.begin(), words.end(), buffer.as<uint32_t>().begin());
  buffer.written = true;
  return buffer;
}

Words wordsOf(const Buffer& buffer) { return {buffer.as<uint32_t>().begin(), buffer.as<uint32_t>().end()}; }

Launch scaleLaunch() {
  return {.kernel = "scale",
          .geometry = {.block = {3}},
          .arguments = {Buffer::unwritten("out", ElementType::u32, {3}), wordBuffer("in", {1, 2, 3}), Scalar::of(10)}};
}

void checkRunsInPlace(Gpu& gpu) {
  for (const Build build : {Build::normal, Build::unoptimized}) {
    Launch withSymbol = scaleLaunch(), plain = scaleLaunch();
    withSymbol.symbols = {wordBuffer("factors", {5})};
    gpu.run(fixturePtx(), withSymbol, build);
    gpu.run(fixturePtx(), plain, build);
    CHECK(wordsOf(withSymbol.buffer("out")) == Words{115, 120, 125});
    CHECK(wordsOf(plain.buffer("out")) == Words{111, 112, 113});
  }
}

void checkStartsEveryLaunchAfresh(Gpu& gpu) {
  Launch launch{.kernel = "accumulate", .arguments = {wordBuffer("total", {100})}};
  const Measurement measured = gpu.measure(fixturePtx(), launch);
  CHECK(wordsOf(launch.buffer("total")) == Words{108});
  CHECK(measured.timing.value().launchesPerBatch == 1);
  CHECK(measured.outputDigest == digestOfBuffers(launch));

  launch.symbols = {wordBuffer("launches", {1})};
  gpu.run(fixturePtx(), launch);
  CHECK(wordsOf(launch.buffer("total")) == Words{110});
  CHECK(wordsOf(launch.buffer("launches")) == Words{2});
}

void checkOptsInToSharedMemory(Gpu& gpu) {
  Launch launch{
      .kernel = "farShared", .geometry = {.dynamicSharedBytes = 60004}, .arguments = {wordBuffer("out", {0})}};
  gpu.run(fixturePtx(), launch);
  CHECK(wordsOf(launch.buffer("out")) == Words{42});
}

void checkRefusesBadLaunches(Gpu& gpu) {
  struct Mistake {
    void (*make)(Ptx&, Launch&);
    const char* message;
  };
  const std::vector<Mistake> mistakes = {
      {[](Ptx&, Launch& launch) { launch.kernel = "absent"; }, "fixtures.ptx has no kernel named 'absent'"},
      {[](Ptx&, Launch& launch) { launch.arguments.pop_back(); }, "(8, 8, 4) bytes wide, but the launch passes (8, 8)"},
      {[](Ptx&, Launch& launch) { launch.arguments[2] = Scalar::of('x'); }, "passes (8, 8, 1)"},
      {[](Ptx&, Launch& launch) { launch.symbols = {wordBuffer("absent", {1})}; }, "variable named 'absent'"},
      {[](Ptx&, Launch& launch) {
         launch.symbols = {wordBuffer("factors", {1, 2, 3})};
       },
       "holds 8 bytes, but 12"},
      {[](Ptx&, Launch& launch) { launch.geometry.dynamicSharedBytes = 1 << 20; }, "1048576 bytes of dynamic shared"},
      {[](Ptx&, Launch& launch) { launch.geometry.block = {2048}; }, "allow 1024 threads in a block, not 2048"},
      {[](Ptx& ptx, Launch&) { ptx.text += "nonsense"; }, "driver refused fixtures.ptx: "},
  };
  for (const Mistake& mistake : mistakes) {
    Ptx ptx = fixturePtx();
    Launch launch = scaleLaunch();
    mistake.make(ptx, launch);
    CHECK_THROWS_AS(gpu.run(ptx, launch), InputError);
    CHECK_THROWS_WITH(gpu.run(ptx, launch), mentions(mistake.message));
  }
}

void checkMultipliesRowMajor(Gpu& gpu) {
  // TF32 keeps 10 bits of a fraction, and would round 4097 to 4096.
  const std::vector<float> a = {1, 2, 3, 4097}, b = {5, 6, 7, 8};
  std::vector<float> c(4);
  CHECK(gpu.measureSgemm(2, a, b, c).timing.has_value());
  CHECK(c == std::vector<float>{19, 22, 28694, 32794});
  CHECK_THROWS_AS(gpu.measureSgemm(3, a, b, c), InputError);
}

}  // namespace wc::test
