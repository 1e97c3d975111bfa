#include "cuda_backend/toolkit.hpp"

#include <sys/stat.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "tests/cuda_backend/fixtures.hpp"
#include "tests/cuda_backend/stand_in.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {

TEST_CASE("without the toolkit, source is refused with a way to get nvcc") {
  const ScopedEnvironment hidden({"WARPCOUNT_CUDA_HOME=/nowhere"});
  CHECK_THROWS_AS(compileToPtx("kernel.cu"), MissingError);
  CHECK_THROWS_WITH(compileToPtx("kernel.cu"), mentions("install the CUDA Toolkit"));
  CHECK_FALSE(kernelResources(fixturePtx(), "scale", 90).has_value());
}

TEST_CASE("paths and definitions reach the compiler as text") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const TemporaryDirectory scratch;
  const std::string folder = scratch / "$HOME `echo a`, é", source = folder + "/it's \"$(echo b)\".cu";
  mkdir(folder.c_str(), 0700);
  mkdir((folder + "/include").c_str(), 0700);
  writeFile(folder + "/beside.h", "#define BESIDE 1000\n");
  writeFile(folder + "/include/found.h", "#define FOUND 200\n#warning mind this\n");
  writeFile(source,
            "#include \"beside.h\"\n#include <found.h>\n"
            "extern \"C\" __global__ void k(int* p) { *p = BESIDE + FOUND + PLAIN + SUM(1, 2) + sizeof(TEXT); }\n");
  const Compiled compiled = compileToPtx(source, {.includeDirectories = {folder + "/include"},
                                                  .definitions = {"PLAIN=30", "SUM(a,b)=a+b", "TEXT=\"$HOME\\n\""},
                                                  .flags = {"-arch=compute_75"}});
  CHECK_THAT(compiled.ptx.text, mentions(", 1240;") && mentions(".target sm_75") && mentions("$(echo b)"));
  CHECK_THAT(compiled.warnings, mentions("mind this"));
}

TEST_CASE("nvcc's errors are passed on") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const TemporaryDirectory scratch;
  writeFile(scratch / "bad.cu", "\n#error not today\n");
  CHECK_THROWS_WITH(compileToPtx(scratch / "bad.cu"), mentions("bad.cu:2") && mentions("not today"));
  CHECK_THROWS_WITH(compileToPtx(scratch / "absent.cu"), mentions("absent.cu': No such file"));
}

TEST_CASE("a toolkit laid out as pip's gives the linker a libcudart.so") {
  const TemporaryDirectory toolkit;
  for (const char* folder : {"bin", "lib"}) mkdir((toolkit / folder).c_str(), 0700);
  writeFile(toolkit / "lib/libcudart.so.13", "runtime ");
  writeFile(toolkit / "lib/libcudadevrt.a", "device runtime");
  // This nvcc "links" what a linker would find in the folders that it is given.
  writeFile(toolkit / "bin/nvcc", R"(#!/bin/sh
for word; do
  [ "$flag" = -L ] && found=$found$(cat "$word/libcudart.so" "$word/libcudadevrt.a" 2>/dev/null)
  flag=$word
done
printf %s "$found" > "$word"
)");
  chmod((toolkit / "bin/nvcc").c_str(), 0700);
  writeFile(toolkit / "main.cu", "");
  const ScopedEnvironment chosen({"WARPCOUNT_CUDA_HOME=" + toolkit.path()});
  compileProgram({toolkit / "main.cu"}, toolkit / "main");
  CHECK(readFile(toolkit / "main") == "runtime device runtime");
}

TEST_CASE("ptxas gives a kernel's registers and shared memory") {
  if (!findTool("ptxas")) return skip(Need::toolkit);
  Ptx ptx = fixturePtx();
  ptx.text += ".entry tile() { .shared .align 4 .b8 t[1024]; st.volatile.shared.u32 [t], 1; ret; }";
  const KernelResources tile = kernelResources(ptx, "tile", 80).value(),
                        scale = kernelResources(ptx, "scale", 80).value();
  CHECK(tile.staticSharedBytes == 1024);
  CHECK(scale.staticSharedBytes == 0);
  CHECK((tile.registers > 0 && tile.registers < scale.registers));
  CHECK_FALSE(kernelResources(ptx, "absent", 80).has_value());
  CHECK_FALSE(kernelResources(ptx, "tile", 11).has_value());
}

}  // namespace wc::test
