// Kernels whose cost the PTX's counts alone get wrong, as a user runs them.
#include <string>
#include <vector>

#include "base/split.hpp"
#include "cuda_backend/toolkit.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

/// Without its line breaks.
std::string reportOf(const std::string& line) {
  const std::vector<std::string_view> words = splitAt(line, ' ');
  const ProgramOutput output = runWarpcount({words.begin(), words.end()}, sourcePath("tests/prediction/cases"));
  INFO(line << '\n' << output.err);
  CHECK(output.status == 0);
  std::string text = output.out + output.err;
  for (size_t at = 0; (at = text.find("\n  ", at)) != std::string::npos;) text.replace(at, 3, " ");
  return text;
}

const std::string oneWarp = " --grid 1 --block 32 ", oneBlock = " --grid 1 --block 256 ";

TEST_CASE("advice is for the normal build, and only where it would save time") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const std::string merged = "run merged_loads.cu --kernel sum4<true>" + oneWarp + "f32:32";
  CHECK_THAT(reportOf(merged + " --require optimized.sharedLoadRequests==1 --require optimized.bankConflicts==0"),
             !mentions("advice"));
  CHECK_THAT(reportOf(merged + " --no-predict"), mentions("4-way bank conflict") && !mentions("Predicted"));
  CHECK_THAT(reportOf("run hidden_lines.cu" + oneWarp + "f32:2048 65536"),
             mentions("lanes hidden_lines.cu:6 ") && !mentions("Uncoalesced"));
  CHECK_THAT(reportOf("run struct_advice.cu" + oneWarp + "f32:384:1 f32:32"),
             mentions("an array for each field") && mentions("predicted to save"));
  CHECK_THAT(
      reportOf("run call_sites.cu" + oneWarp + "f32:2048:1 f32:32"),
      mentions("call_sites.cu:5: advice: Uncoalesced") && mentions("call_sites.cu:2, inlined at call_sites.cu:5"));
}

TEST_CASE("atomics, constants and spills have their costs") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const std::string atomics = "run atomic_sectors.cu" + oneBlock + "u64:1024:0 --require memory.atomicSectors==";
  CHECK_THAT(reportOf(atomics + "768"), mentions("advice: Uncoalesced atomics"));
  CHECK_THAT(reportOf(atomics + "192 -D FIXED"), !mentions("advice"));
  const std::string table = "run constant_table_scattered.cu" + oneBlock + "f32:256 100";
  CHECK_THAT(reportOf(table), mentions("32 passes a request where 1 would do"));
  CHECK_THAT(reportOf(table + " -D FIXED"), !mentions("advice"));
  const std::string spills = "run spill_under_bounds.cu" + oneBlock + "f32:24576:0 50 --require memory.spillSectors";
  CHECK_THAT(reportOf(spills + ">0"), mentions("advice: ptxas spills"));
  CHECK_THAT(reportOf(spills + "==0 -D FIXED"), !mentions("ptxas spills"));
}

TEST_CASE("a remainder in a loop and a grid of few blocks get advice") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const std::string tree = reportOf("run slow_habits.cu --kernel byRemainder --grid 4 --block 256 i32:1024:1 i32:4");
  CHECK_THAT(tree, mentions("slow_habits.cu:7: advice: Integer division"));
  const std::string iterate = "run slow_habits.cu --kernel iterate f32:16384:1 1000 --workgroups 0:1 ";
  CHECK_THAT(reportOf(iterate + "--grid 16 --block 1024"), mentions("has 16 blocks") && mentions("in blocks of 128"));
  CHECK_THAT(reportOf(iterate + "--grid 4 --block 32"),
             mentions("has 4 blocks") && mentions("more threads and blocks"));
}

TEST_CASE("a structure can hold buffers") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const std::string add = "run params_struct.cu" + oneWarp;
  CHECK_THAT(reportOf(add + "{x=f32:4:iota,i32:3,f32:4:10}"), mentions("f32:4  10 11 12 3") && mentions("arg1_2"));
  const ProgramOutput tooLong =
      runWarpcount({"run", "params_struct.cu", "--grid", "1", "--block", "32", "{x=f32:4:1,i32:5,y=f32:8:1}"},
                   sourcePath("tests/prediction/cases"));
  CHECK_THAT(tooLong.out + tooLong.err, mentions("out-of-bounds") && mentions("'x'"));
}

TEST_CASE("the roof is that of the kernel's type, and a guessed model says so") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  CHECK_THAT(reportOf("run roofs.cu --kernel fp64 --gpu rtx4090" + oneBlock + "f64:256:0.1"),
             mentions("compute-bound, at 8 flops a byte") && mentions("float64 ridge is at 1.28") &&
                 mentions("is not calibrated"));
}

TEST_CASE("fusing rounds as the normal build does, and changes no count") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const std::string weight =
      "run fused_scale_minus_max.cu --grid 1 --block 1 1.3e12 1.3e12 0.18033688 out=f32:1 --require fma==0 --require "
      "optimized.fma==1";
  CHECK_THAT(reportOf(weight), mentions("f32:1  1"));
  CHECK_THAT(reportOf(weight + " --fuse"), mentions("f32:1  0"));
  CHECK_THAT(reportOf("run fused_scale_minus_max.cu -D FIXED --fuse --grid 1 --block 1 1.3e12 1.3e12 0.18033688 f32:1"),
             mentions("f32:1  1"));
}

TEST_CASE("a template is instantiated, and each shape of a program's launches has a report") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  CHECK_THAT(reportOf("run template_only.cu --kernel scale<16>" + oneWarp + "f32:32:1"), mentions("16 16 16"));
  CHECK_THAT(reportOf("exec two_shapes.cu"), mentions("fill: 2 shapes") && mentions("block 1x32") &&
                                                 mentions("block 32x32") && mentions("advice: Uncoalesced"));
}

TEST_CASE("an estimate is the same on any number of threads, and scales from a part of the grid") {
  const std::string naive =
      "run ../../../kernels/ptx/tiling.ptx --kernel naive --grid 16,16 --block 16,16 f32:65536:1 f32:65536:1 f32:65536 "
      "256 ";
  const auto estimateOf = [&](const std::string& options) {
    const std::string json = reportOf(naive + "--json - " + options);
    const size_t start = json.rfind("\"optimized\""), end = json.rfind("\"occupancy\"");
    REQUIRE(start < end);
    return json.substr(start, end - start);
  };
  const std::string alone = estimateOf("--threads 1");
  CHECK_THAT(alone,
             mentions("\"dramReadBytes\": 524288") && mentions("\"l2ReadSectors\": ") && mentions("\"scaled\": false"));
  CHECK(estimateOf("--threads 5") == alone);
  CHECK_THAT(reportOf(naive + "--workgroups 40:4 --require memory.dramReadBytes==524288"),
             mentions("scaled to the whole grid"));
}

}  // namespace
}  // namespace wc::test
