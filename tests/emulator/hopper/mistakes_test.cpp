// Small kernels for Hopper's faults, findings and refusals, and the choice of an architecture.
#include <fmt/format.h>

#include "base/files.hpp"
#include "engine/arguments/arguments.hpp"
#include "engine/arguments/names.hpp"
#include "engine/run.hpp"
#include "report/finding_wording.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// Thread 0 has %first. `bar` waits for one arrival, and WAIT stands for the wait for its first phase.
constexpr const char* smallKernel = R"(.version 8.7
.target sm_90a
.address_size 64
.visible .entry k(.param .u64 data, .param .align 64 .b8 tensor[128]) {} {{
  .reg .b32 %r, %t, %other;
  .reg .b64 %data, %map;
  .reg .pred %first, %done;
  .shared .align 128 .b8 tile[256];
  .shared .align 8 .b64 bar;
  ld.param.u64 %data, [data];
  cvta.param.u64 %map, tensor;
  mov.u32 %t, %tid.x;
  setp.eq.u32 %first, %t, 0;
  @%first mbarrier.init.shared.b64 [bar], 1;
  barrier.cluster.arrive;
  barrier.cluster.wait;
  {}
}})";

struct SmallLaunch {
  std::string body, directive, tensor = "u32:8x8:0,box=4x8";
  Geometry geometry = {{1}, {64}};

  /// The messages of its findings.
  std::string run() const {
    std::string text = body;
    if (const size_t at = text.find("WAIT"); at != std::string::npos) {
      text.replace(at, 4, "AGAIN: mbarrier.try_wait.parity.shared.b64 %done, [bar], 0; @!%done bra AGAIN;");
    }
    for (size_t at = 0; (at = text.find("; ", at)) != std::string::npos;) text[++at] = '\n';
    const auto module = std::make_shared<const ptx::Module>(
        ptx::parse({"k.ptx", fmt::format(fmt::runtime(smallKernel), directive, text)}));
    Launch launch{.geometry = geometry};
    LaunchBuilder(*module, findKernel(*module, "k"), 1, launch)
        .addArguments(std::vector<std::string>{"u32:64:iota", tensor});
    std::string messages;
    for (const Finding& finding : runLaunch(module, launch).findings) messages += messageOf(finding) + '\n';
    return messages;
  }
};

std::string bulkLoad(std::string_view place = "tile", int bytes = 128) {
  return fmt::format(
      "@%first mbarrier.arrive.expect_tx.shared.b64 _, [bar], 128; "
      "@%first cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [{}], [%data], {}, [bar]; ",
      place, bytes);
}

}  // namespace

TEST_CASE("a thread is held to the end of a bulk copy") {
  const std::string read = " ld.shared.u32 %r, [tile+4]; @%first st.global.u32 [%data+252], %r;";
  CHECK(SmallLaunch{bulkLoad() + "WAIT" + read}.run().empty());
  CHECK_THAT(SmallLaunch{bulkLoad() + "bar.sync 0;" + read}.run(), mentions("once its mbarrier completes"));

  const std::string write = " @%first st.shared.u32 [tile], 1;";
  const std::string store = write +
                            " fence.proxy.async; @%first cp.async.bulk.global.shared::cta.bulk_group [%data], [tile], "
                            "16; cp.async.bulk.commit_group;";
  CHECK(SmallLaunch{store + " cp.async.bulk.wait_group.read 0;" + write}.run().empty());
  CHECK_THAT(SmallLaunch{store + " cp.async.bulk.wait_group.read 1;" + write}.run(),
             mentions("cp.async.bulk.wait_group"));
}

TEST_CASE("a bulk copy that a GPU would fault on stops the kernel") {
  const auto tensorLoad = [](std::string_view rank, std::string_view at) {
    return fmt::format(
        "@%first cp.async.bulk.tensor.{}.shared::cta.global.mbarrier::complete_tx::bytes [tile], [%map, {{{}}}], "
        "[bar];",
        rank, at);
  };
  CHECK_THAT(SmallLaunch{bulkLoad("tile", 24)}.run(), mentions("has 24 bytes, but it must have a multiple of 16"));
  CHECK_THAT(SmallLaunch{bulkLoad("tile+8")}.run(), mentions("16"));
  CHECK_THAT(SmallLaunch{bulkLoad("tile+144")}.run(), mentions("'tile'"));
  CHECK_THAT(SmallLaunch{tensorLoad("1d", "0")}.run(), mentions("has 1 coordinate, but its map has rank 2"));
  CHECK_THAT(SmallLaunch{tensorLoad("2d", "1, 0")}.run(), mentions("at byte 4 of a row"));
  CHECK_THAT(SmallLaunch{bulkLoad("tile", 64) + "WAIT"}.run(),
             mentions("expects 128 bytes, but whose copies bring 64"));
}

TEST_CASE("the blocks of a cluster are held to its barrier") {
  const auto pair = [](const std::string& body) {
    return SmallLaunch{body, ".reqnctapercluster 2", "u32:8x8,box=4x8", {{2}, {1}}}.run();
  };
  const std::string sync = " barrier.cluster.arrive; barrier.cluster.wait;", read = " ld.shared.u32 %r, [tile];";
  const std::string write =
      "mov.u32 %r, %cluster_ctarank; xor.b32 %r, %r, 1; mapa.shared::cluster.u32 %other, tile, %r; "
      "st.shared::cluster.u32 [%other], %r;";
  CHECK(pair(write + sync + read).empty());
  CHECK_THAT(pair(write + read + sync), mentions("put cluster.sync() between the two"));
  CHECK_THAT(pair(write), mentions("may have exited"));
  CHECK_THAT(pair("mapa.shared::cluster.u32 %other, tile, 2; ld.shared::cluster.u32 %r, [%other];"),
             mentions("rank 2, but the cluster has 2 blocks"));
}

TEST_CASE("impossible clusters and tensor maps are refused") {
  CHECK_THROWS_WITH((SmallLaunch{.directive = ".reqnctapercluster 2"}.run()),
                    mentions("does not divide into clusters of 2,1,1"));
  CHECK_THROWS_WITH((SmallLaunch{.directive = ".explicitcluster"}.run()),
                    mentions("must be launched with a cluster size"));
  CHECK_THROWS_WITH((SmallLaunch{.geometry = {{32}, {1}, 0, Dim3{32}}}.run()), mentions("cluster"));
  for (const auto& [tensor, message] : {std::pair{"u32:8x8", "a buffer and its box"},
                                        {"u32:8x8,box=8", "needs 2 dimensions"},
                                        {"u32:8x8,box=4x2", "a row of the box has 8 bytes"},
                                        {"u32:8x6,box=4x4", "stride of dimension 1 is 24 bytes"},
                                        {"u32:8x8,box=4x8,swizzle=16", "is not box=SHAPE"}}) {
    CHECK_THROWS_WITH((SmallLaunch{.tensor = tensor}.run()), mentions(message));
  }
}

TEST_CASE("a refusal lists all that a kernel needs") {
  const SmallLaunch later{
      "tcgen05.fence::before_thread_sync; multimem.st.u32 [%data], %t; tcgen05.fence::before_thread_sync;"};
  CHECK_THROWS_WITH(later.run(),
                    mentions("k.ptx:17: tcgen05.fence::before_thread_sync (2 times)\n  k.ptx:18: multimem.st.u32"));
}

TEST_CASE("source is compiled for Hopper only if it needs that") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const TemporaryDirectory folder;
  writeFile(folder / "two.cu", R"(__global__ void plain(int* x) {
#if __CUDA_ARCH__ >= 900
  *x = 1;
#endif
}
__global__ void fenced() { asm volatile("fence.proxy.async;"); })");
  const LoadedFile plain = loadKernel(folder / "two.cu", "plain", {});
  CHECK(plain.module->target == 80);
  CHECK_THAT(plain.compilerWarnings, mentions("two.cu:2 has a branch for sm_90"));
  CHECK(loadKernel(folder / "two.cu", "fenced", {}).module->target == 90);
}

}  // namespace wc::test
