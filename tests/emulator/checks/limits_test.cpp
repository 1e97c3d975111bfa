// A limit that may have hidden a race makes the verdict incomplete.
#include "kernels/built_in.hpp"
#include "tests/emulator/checks/twins.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// Thread 0 stores, fences and copies out what it stored. Before that copy, thread `fencer` fences so many times.
constexpr const char* fencingPtx = R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry fencing(.param .u64 out, .param .u32 fencer, .param .u32 fences) {
  .shared .align 16 .b8 tile[16];
  .reg .b32 %t, %fencer, %fences;
  .reg .b64 %out;
  .reg .pred %first, %p;
  ld.param.u64 %out, [out]; ld.param.u32 %fencer, [fencer]; ld.param.u32 %fences, [fences];
  mov.u32 %t, %tid.x; setp.eq.u32 %first, %t, 0;
  @%first st.shared.v4.b32 [tile], {%t, %t, %t, %t};
  @%first fence.proxy.async;
  setp.ne.u32 %p, %t, %fencer; @%p bra copy;
again:
  fence.proxy.async; sub.u32 %fences, %fences, 1; setp.ne.u32 %p, %fences, 0; @%p bra again;
copy:
  @%first cp.async.bulk.global.shared::cta.bulk_group [%out], [tile], 16;
  cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;
  ret;
})";

LaunchResult runFencing(uint32_t fencer, uint32_t fences) {
  Launch launch =
      allocated({.kernel = "fencing",
                 .geometry = {{1}, {64}},
                 .arguments = {outputOutline("out", ElementType::u8, {16}), Scalar::of(fencer), Scalar::of(fences)}});
  return runLaunch(std::make_shared<const ptx::Module>(ptx::parse({"fencing.ptx", fencingPtx})), launch);
}

}  // namespace

TEST_CASE("a verdict is incomplete if it rests on a proxy fence that was forgotten, and only then") {
  for (const auto& [fencer, fences] : {std::pair{32U, 100U}, {0U, 2000U}}) {
    const LaunchResult result = runFencing(fencer, fences);
    CHECK(result.checks == Coverage::complete);
    CHECK(result.findings.empty());
  }
  const LaunchResult result = runFencing(32, 2000);
  CHECK(result.checks == Coverage::incomplete);
  REQUIRE(result.findings.size() == 1);
  CHECK(result.findings[0].kind == FindingKind::incomplete);
}

}  // namespace wc::test
