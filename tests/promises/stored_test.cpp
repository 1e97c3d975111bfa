// What users stored with a release still opens, and nothing of it is lost.
#include <regex>

#include "counts/gpus/gpu_model.hpp"
#include "cuda_backend/recordings.hpp"
#include "tests/promises/release/release.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// Each value of `stored` must be in `now`, but for those whose JSON pointer matches `exempt`.
void checkHoldsAll(const nlohmann::ordered_json& stored, const nlohmann::ordered_json& now, const char* exempt = "") {
  const std::regex isExempt(exempt);
  const nlohmann::ordered_json wanted = stored.flatten(), found = now.flatten();
  for (const auto& leaf : wanted.items()) {
    INFO(leaf.key());
    REQUIRE(found.contains(leaf.key()));
    if (!std::regex_match(leaf.key(), isExempt)) CHECK(found[leaf.key()] == leaf.value());
  }
}

}  // namespace

TEST_CASE("released lesson files pass their check") {
  for (const std::string& release : releases()) {
    const ProgramOutput check = ReleaseCopy(release).run("lesson all --check");
    INFO(release << '\n' << check.err);
    CHECK(check.status == 0);
    // Its GPU figures are in no recording but the one stored beside it.
    CHECK_THAT(check.err, !mentions("tiling.json was made from other measurements"));
  }
}

TEST_CASE("a released lesson file fails its check once a figure is changed or missing") {
  for (const std::string& release : releases()) {
    const ReleaseCopy folder(release);
    nlohmann::ordered_json file = releaseJson(release, "data/tiling.json");
    file["device"]["rows"][0]["medianMs"] = 7;
    file["counts"]["rows"][1].erase("volkovWords");
    writeFile(folder / "data/tiling.json", file.dump());
    const ProgramOutput check = folder.run("lesson --check");
    CHECK(check.status == 1);
    CHECK_THAT(check.err, mentions("device.rows[0].medianMs is 7") && mentions("counts.rows[1].volkovWords is absent"));
  }
}

TEST_CASE("a released recording loads whole") {
  for (const std::string& release : releases()) {
    cuda::Recordings recordings;
    recordings.load(readFile(releasePath(release, "data/recordings/tiling.json")), release);
    checkHoldsAll(releaseJson(release, "data/recordings/tiling.json"),
                  nlohmann::ordered_json::parse(recordings.toJson()), "/version");
  }
}

TEST_CASE("a released result is what its launch still gives, wording and wall time aside") {
  for (const std::string& release : releases()) {
    const ProgramOutput run = ReleaseCopy(release).run(
        "run kernels.ptx --kernel clash --grid 2 --block 32 --gpu gpu.json a=f32:1024:iota --json -");
    // 0.1.0 drew the roof over sectors, which a GPU beats through its caches. That figure has been corrected.
    checkHoldsAll(
        releaseJson(release, "result.json"), nlohmann::ordered_json::parse(run.out),
        ".*/(emulationSeconds|message|cause|cure|layout|bytesCounted)|/roofline/(bytes|intensity|roofGflops)");
  }
}

TEST_CASE("a released GPU model loads whole") {
  for (const std::string& release : releases()) {
    const counts::GpuModel gpu = counts::loadGpuModel(releasePath(release, "gpu.json"));
    nlohmann::ordered_json stored = releaseJson(release, "gpu.json");
    stored.erase("schema");
    checkHoldsAll(stored, {{"name", gpu.name},
                           {"source", gpu.source},
                           {"computeCapability", gpu.computeCapability},
                           {"multiprocessors", gpu.multiprocessors},
                           {"threadsPerBlock", gpu.threadsPerBlock},
                           {"threadsPerSm", gpu.threadsPerSm},
                           {"warpsPerSm", gpu.warpsPerSm},
                           {"blocksPerSm", gpu.blocksPerSm},
                           {"barriersPerSm", gpu.barriersPerSm},
                           {"registersPerSm", gpu.registersPerSm},
                           {"registersPerThread", gpu.registersPerThread},
                           {"registerUnit", gpu.registerUnit},
                           {"registerPartitions", gpu.registerPartitions},
                           {"sharedBytesPerSm", gpu.sharedBytesPerSm},
                           {"sharedBytesPerBlock", gpu.sharedBytesPerBlock},
                           {"reservedSharedBytes", gpu.reservedSharedBytes},
                           {"sharedUnit", gpu.sharedUnit},
                           {"clockMHz", gpu.clockMHz},
                           {"fp32Gflops", gpu.fp32Gflops},
                           {"tensorGflops", gpu.tensorGflops},
                           {"memoryMiB", gpu.memoryMiB},
                           {"memoryBusBits", gpu.memoryBusBits},
                           {"memoryGBPerSecond", gpu.memoryGBPerSecond},
                           {"l2Bytes", gpu.l2Bytes}});
  }
}

}  // namespace wc::test
