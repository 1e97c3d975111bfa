#include "counts/gpus/gpu_model.hpp"

#include <string>
#include <vector>

#include "base/files.hpp"
#include "counts/gpus/fit.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

std::string editedModel(const std::string& from, const std::string& to) {
  std::string text = readFile(sourcePath("counts/gpus/models/a100.json"));
  return text.replace(text.find(from), from.size(), to);
}

TEST_CASE("every built-in model loads and names its source") {
  CHECK(builtInGpuNames() == std::vector<std::string>{"a100", "exam", "h100", "h200", "rtx3090", "rtx4090", "t4"});
  for (const std::string& name : builtInGpuNames()) CHECK_FALSE(loadGpuModel(name).source.empty());
  CHECK(loadGpuModel("RTX 4090").multiprocessors == 128);
  CHECK(loadGpuModel("t4").compileArchitecture() == 75);
  CHECK(loadGpuModel("h200").compileArchitecture() == 80);
  CHECK(loadGpuModel("t4").memoryClockKHz() == 5'000'000);
  CHECK_THROWS_WITH(loadGpuModel("h300"), mentions("'h300'; choose one of a100, exam"));
}

TEST_CASE("the default limits are the default model's") {
  const Limits model = loadGpuModel().limits(), plain;
  CHECK(model.sharedBytesPerBlock == plain.sharedBytesPerBlock);
  CHECK(residentWorkgroups({{1}, {96}}, model) == residentWorkgroups({{1}, {96}}, plain));
}

TEST_CASE("a user's model is read, with a byte order mark too") {
  const TemporaryDirectory folder;
  writeFile(folder / "mine.json", {"\xef\xbb\xbf", editedModel("108", "1.4e1")});
  CHECK(loadGpuModel(folder / "mine.json").multiprocessors == 14);
  CHECK_THROWS_WITH(loadGpuModel(folder / "absent.json"), mentions("absent.json"));
}

TEST_CASE("a fault in a model is named") {
  struct Fault {
    const char *from, *to, *message;
  };
  const std::vector<Fault> faults = {
      {"registersPerSm", "registerPerSM", R"(unknown key "registerPerSM"; did you mean "registersPerSm"?)"},
      {"\"l2Bytes\"", "\"colour\"", R"(unknown key "colour"; the keys are schema, name)"},
      {"\"blocksPerSm\": 32,", "", R"(the key "blocksPerSm" is missing)"},
      {"\"schema\": 1,", "", R"(the key "schema" is missing)"},
      {"\"schema\": 1", R"("schema": 2, "later": 0)", R"("schema" is 2, but this version reads 1)"},
      {": 2048", ": -2048", R"("threadsPerSm" is -2048, but it must be a whole number from 32)"},
      {": 256", ": 0", R"("registerUnit" is 0)"},
      {": 108", ": 10.5", R"("multiprocessors" is 10.5)"},
      {": 1410", ": \"fast\"", R"("clockMHz" is "fast")"},
      {": 65536", ": 4294967296", R"("registersPerSm" is 4294967296)"},
      {"\"NVIDIA A100-SXM4-40GB\"", "7", R"("name" is 7, but it must be text)"},
      {": 166912", ": 167936", R"(is more than "sharedBytesPerSm")"},
      {"108,", "108", "not JSON: parse error at line 7"}};
  for (const Fault& fault : faults) {
    CHECK_THROWS_WITH(parseGpuModel(editedModel(fault.from, fault.to), "m.json"),
                      mentions("m.json: ") && mentions(fault.message));
  }
}

TEST_CASE("the roofline follows the bytes that it is given") {
  const GpuModel gpu = loadGpuModel("exam");
  const Counts product{.flops = uint64_t{2} << 30, .mma = 262144, .globalLoadSectors = uint64_t{1} << 23};

  const Roofline once = rooflineOf(product, compulsoryTraffic(4 << 20), gpu);
  CHECK((once.intensity() == 512 && once.computeBound() && once.roofGflops() == 150000));
  const Roofline uncached = rooflineOf(product, sectorTraffic(product), gpu);
  CHECK((uncached.intensity() == 8 && !uncached.computeBound() && uncached.roofGflops() == 7200));

  CHECK(rooflineOf({.flops = 1}, {}, gpu).roofGflops() == gpu.fp32Gflops);
  CHECK(rooflineOf({}, {}, gpu).intensity() == 0);
}

}  // namespace
}  // namespace wc::test
