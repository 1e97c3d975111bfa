#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/sha256.hpp"
#include "cuda_backend/toolkit.hpp"
#include "kernels/built_in.hpp"
#include "kernels/product.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

ProgramOutput checkPtxUnder(const std::string& root) {
  return runProgram({{WARPCOUNT_CMAKE, "-DCHECK=ON", "-DROOT=" + root, "-P", sourcePath("cmake/GeneratePtx.cmake")}});
}

}  // namespace

TEST_CASE("the committed PTX was generated from the committed sources") {
  const ProgramOutput check = checkPtxUnder(WARPCOUNT_SOURCE_DIR);
  CAPTURE(check.err);
  CHECK(check.status == 0);
}

TEST_CASE("an edit to a header outdates the PTX that includes it, and no other") {
  const TemporaryDirectory root;
  REQUIRE(runProgram({{WARPCOUNT_CMAKE, "-E", "copy_directory", sourcePath("kernels"), root / "kernels"}}).status == 0);
  const std::string header = root / "kernels/cuda/edges.cuh";
  writeFile(header, readFile(header) + "// Edited.\n");

  const ProgramOutput check = checkPtxUnder(root.path());
  CHECK(check.status != 0);
  CHECK_THAT(check.err, mentions("warp_tiles.ptx is out of date") && !mentions("tiling.ptx"));
}

TEST_CASE("the embedded files are the committed ones, and the PTX names no machine's folders") {
  REQUIRE(findEmbedded(kernelFiles(), "kernels/cuda/tiling.cu") != nullptr);
  for (const EmbeddedFile& file : kernelFiles()) {
    CAPTURE(file.name);
    CHECK(sha256(file.text) == sha256(readFile(sourcePath(file.name))));
    if (!file.name.ends_with(".ptx")) continue;
    CHECK(file.text.find(" \"/") == std::string_view::npos);
    const bool isHoppers = file.name.ends_with("_sm90a.ptx");
    CHECK(file.text.find(isHoppers ? ".version 8.4\n.target sm_90a" : ".version 7.2\n.target sm_75") !=
          std::string_view::npos);
  }
}

TEST_CASE("a built-in source is named with its SHA-256") {
  const KernelSource source = builtInSource("warp_tiles");
  CHECK(source.path == "kernels/cuda/warp_tiles.cu");
  CHECK(source.sha256 == sha256(readFile(sourcePath(source.path))));
  CHECK_THROWS_AS(builtInPtx("absent"), InputError);
}

TEST_CASE("the top rung assembles for an H100 without spilling") {
  if (!findTool("ptxas")) return skip(Need::toolkit);
  const ProductKernel kernel = warpTilesKernel();
  const std::optional<KernelResources> resources = kernelResources(kernel.ptx(), kernel.entry, 90);
  REQUIRE(resources);
  CHECK(resources->spillStoreBytes == 0);
}

}  // namespace wc::test
