#include "cuda_backend/ptxas.hpp"

#include <sys/stat.h>

#include "base/disk_cache.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "tests/cuda_backend/stand_in.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// A toolkit whose ptxas notes each run, and never ends for the kernel `slow`.
struct FakePtxas {
  FakePtxas() {
    mkdir((folder / "bin").c_str(), 0700);
    writeFile(folder / "runs", "");
    writeFile(folder / "bin/ptxas", R"(#!/bin/sh
printf x >> "$WARPCOUNT_CUDA_HOME/runs"
[ "$3" = --entry=slow ] && sleep 600
echo "Compiling entry function '${3#*=}'
    0 bytes stack frame, 8 bytes spill stores, 4 bytes spill loads
Used 17 registers" >&2
)");
    chmod((folder / "bin/ptxas").c_str(), 0700);
  }

  size_t runs() const { return readFile(folder / "runs").size(); }

  TemporaryDirectory folder;
  ScopedEnvironment chosen{{"WARPCOUNT_CUDA_HOME=" + folder.path(), "WARPCOUNT_CACHE=" + folder / "cache"}};
  Ptx ptx{"k.ptx", ".version 8.0 .target sm_80"};
};

}  // namespace

TEST_CASE_METHOD(FakePtxas, "ptxas runs once for a text, a kernel and an architecture, whoever asks") {
  for (int round = 0; round < 2; ++round) {
    const KernelResources used = Ptxas().reportOn(ptx, "k", 90).resources.value();
    CHECK((used.registers == 17 && used.spillStoreBytes == 8 && used.spillLoadBytes == 4));
  }
  CHECK(runs() == 1);
  Ptxas().reportOn(ptx, "k", 80);
  Ptxas().reportOn(ptx, "other", 90);
  Ptxas().reportOn({"k.ptx", ptx.text + " "}, "k", 90);
  CHECK(runs() == 4);

  const ScopedEnvironment noCache({"WARPCOUNT_CACHE=" + folder / "runs"});
  Ptxas ptxas;
  for (int round = 0; round < 2; ++round) CHECK(ptxas.reportOn(ptx, "k", 90).resources.has_value());
  CHECK(runs() == 5);
}

TEST_CASE_METHOD(FakePtxas, "ptxas is stopped when its time is up, or at an interrupt") {
  Ptxas limited, interrupted;
  const PtxasReport& late = limited.reportOn(ptx, "slow", 90, {.seconds = 1});
  CHECK((!late.resources && late.gaveUpAfter == 1));
  const std::atomic<bool> interrupt = true;
  const PtxasReport& cut = interrupted.reportOn(ptx, "slow", 90, {.interrupt = &interrupt});
  CHECK((!cut.resources && cut.gaveUpAfter == 0));
}

TEST_CASE_METHOD(FakePtxas, "the cache is bounded, and ignores an entry that was cut short") {
  const DiskCache cache("topic");
  const std::string answer(1000, 'a');
  for (int key = 100; key < 200; ++key) cache.keep("00" + std::to_string(key), answer);
  CHECK((cache.find("00199") == answer && cache.find("00100").empty()));
  const std::string entries = readFile(folder / "cache/topic/00");
  writeFile(folder / "cache/topic/00", entries.substr(0, entries.size() - 5));
  cache.keep("00200", "b");
  CHECK((cache.find("00199").empty() && cache.find("00200") == "b"));
}

TEST_CASE("a kernel's text leaves out other kernels, unless they are named, and line information") {
  const KernelTexts texts(R"(.global .u32 a[1] = {1}; // .entry no() {}
.visible .entry one() { { .loc 1 2 3
  ld.shared::cta.u32 %r, [s+-4]; } }
.entry child() {}
.weak .entry two() .maxntid 1 { mov.u64 %d, child; }
.section .debug_str { .b8 0 })");
  const std::string variable = " .global .u32 a[1] = {1};", child = " .entry child() {}";
  CHECK(texts.of("one") == variable + " .visible .entry one() { { ld.shared::cta.u32 %r, [s+-4]; } }" + child);
  CHECK(texts.of("two") == variable + child + " .weak .entry two() .maxntid 1 { mov.u64 %d, child; }");
  CHECK(texts.of("child") == variable + child);
}

}  // namespace wc::test
