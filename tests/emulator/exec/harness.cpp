#include "tests/emulator/exec/harness.hpp"

#include "kernels/random.hpp"
#include "report/finding_wording.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

std::vector<std::string> messagesOf(const Ran& ran) {
  std::vector<std::string> messages;
  messages.reserve(ran.result.findings.size());
  for (const Finding& finding : ran.result.findings)
    messages.push_back(messageOf(finding) + " x" + std::to_string(finding.count));
  return messages;
}

}  // namespace

std::string kernelWith(const std::string& body, const std::string& before) {
  return ".version 7.2\n.target sm_80\n.address_size 64\n" + before + R"(
.visible .entry k(.param .u64 out, .param .u64 in) {
  .reg .b32 %t, %g, %r<32>; .reg .b64 %out, %in, %own, %d<16>; .reg .f32 %f<8>; .reg .pred %p<8>;
  ld.param.u64 %out, [out]; ld.param.u64 %in, [in];
  { .reg .b32 a, b, c;
    mov.u32 a, %tid.y; mov.u32 b, %ntid.x; mov.u32 c, %tid.x; mad.lo.u32 %t, a, b, c;
    mov.u32 a, %ntid.y; mul.lo.u32 b, a, b; mov.u32 a, %ctaid.x; mad.lo.u32 %g, a, b, %t; }
  mad.wide.u32 %own, %g, 4, %out;
)" + body +
         "\n  ret;\n}\n";
}

Ran runPtx(const std::string& ptx, Shape shape, const EmulationOptions& options) {
  Buffer in = Buffer::unwritten("in", ElementType::u32, {4096});
  in.written = true;
  Mulberry32 random(7);
  for (uint32_t& word : in.as<uint32_t>()) word = random.next();
  const uint64_t words = shape.blocks * shape.block.volume() * shape.wordsPerThread;
  Launch launch{
      "k", {{shape.blocks}, shape.block}, {Buffer::unwritten("out", ElementType::u32, {words}), std::move(in)}};

  const auto module = std::make_shared<ptx::Module>(ptx::parse({"test.ptx", ptx}));
  LaunchResult result = runLaunch(module, launch, {.emulation = options, .checks = false});
  const std::span<const uint32_t> out = launch.buffer("out").as<uint32_t>();
  return {std::move(result), {out.begin(), out.end()}};
}

std::vector<EmulationOptions> everyPath() {
  std::vector<EmulationOptions> paths = {{.threads = 1, .referencePath = true}};
  for (const SimdLevel level : supportedSimdLevels()) paths.push_back({.threads = 1, .simd = level});
  paths.push_back({.threads = 2});
  paths.push_back({.threads = 5});
  return paths;
}

std::string describe(const EmulationOptions& options) {
  return std::string(options.referencePath ? "reference path"
                     : options.simd        ? nameOf(*options.simd)
                                           : "tuned path") +
         " on " + std::to_string(options.threads) + " threads";
}

Ran runEveryWay(const std::string& ptx, Shape shape) {
  const std::vector<EmulationOptions> paths = everyPath();
  Ran reference = runPtx(ptx, shape, paths.front());
  for (size_t index = 1; index < paths.size(); ++index) {
    INFO(describe(paths[index]));
    const Ran ran = runPtx(ptx, shape, paths[index]);
    REQUIRE(messagesOf(ran) == messagesOf(reference));
    const auto firstDifference =
        std::mismatch(ran.out.begin(), ran.out.end(), reference.out.begin()).first - ran.out.begin();
    REQUIRE(static_cast<size_t>(firstDifference) == ran.out.size());
    for (const Metric& metric : metrics()) {
      INFO(metric.key);
      REQUIRE(ran.result.counts.*metric.member == reference.result.counts.*metric.member);
    }
    REQUIRE(ran.result.printed == reference.result.printed);
  }
  return reference;
}

}  // namespace wc::test
