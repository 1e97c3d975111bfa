// What outlives a launch, and what grows with one.
#include "emulator/checks/checks.hpp"
#include "tests/emulator/checks/twins.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {
namespace {

/// `copy` is a grid-stride loop of `to[i] = from[i]` over n bytes, `rounds` times. With `spoil`, thread 0 of
/// each block then reads what its thread 1 stored first.
constexpr const char* copyingPtx = R"(.version 7.2
.target sm_80
.address_size 64
.file 1 "copy.cu"
.visible .entry copy(.param .u64 to, .param .u64 from, .param .u32 n, .param .u32 rounds, .param .u32 spoil) {
  .reg .b32 %i, %first, %step, %n, %rounds, %t, %spoil, %v, %byte;
  .reg .b64 %to, %from, %wide, %at, %source;
  .reg .pred %p;
  ld.param.u64 %to, [to]; ld.param.u64 %from, [from]; ld.param.u32 %n, [n]; ld.param.u32 %rounds, [rounds];
  mov.u32 %t, %tid.x; mov.u32 %step, %ntid.x; mov.u32 %v, %ctaid.x; mad.lo.u32 %first, %v, %step, %t;
  mov.u32 %v, %nctaid.x; mul.lo.u32 %step, %step, %v;
round:
  mov.u32 %i, %first;
next:
  setp.ge.u32 %p, %i, %n; @%p bra done;
  cvt.u64.u32 %wide, %i;
  .loc 1 1 0
  add.u64 %source, %from, %wide; ld.global.u8 %byte, [%source];
  .loc 1 2 0
  add.u64 %at, %to, %wide; st.global.u8 [%at], %byte;
  add.u32 %i, %i, %step; bra next;
done:
  sub.u32 %rounds, %rounds, 1; setp.ne.u32 %p, %rounds, 0; @%p bra round;
  ld.param.u32 %spoil, [spoil]; setp.lt.u32 %p, %t, %spoil;
  .loc 1 3 0
  cvt.u64.u32 %wide, %first; add.u64 %at, %to, %wide; @%p ld.global.u8 %byte, [%at+1];
  ret;
})";

class Copier {
 public:
  struct Options {
    uint32_t blocks = 1, rounds = 1;
    bool spoil = false, checked = true;
  };

  Region& allocate(uint64_t bytes, bool written = false) {
    Region& region = device_.memory().allocate("buffer", bytes);
    if (written) region.markWritten(0, bytes);
    return region;
  }

  std::vector<std::string> copy(uint64_t to, uint64_t from, uint32_t bytes, Options options) {
    const DeviceLaunch launch{"copy",
                              {{options.blocks}, {64}},
                              {Scalar::of(to), Scalar::of(from), Scalar::of(bytes), Scalar::of(options.rounds),
                               Scalar::of(static_cast<uint32_t>(options.spoil))}};
    std::vector<Analysis*> analyses(options.checked ? 1 : 0, &checks);
    return summariesOf(device_.launch(module_, launch, {}, analyses).findings);
  }

  bool isReadable(uint64_t address, uint32_t bytes) {
    return copy(allocate(bytes).address, address, bytes, {}).empty();
  }

  Checks checks;

 private:
  Device device_;
  LoadedModule& module_ = device_.load(std::make_shared<const ptx::Module>(ptx::parse({"copy.ptx", copyingPtx})));
};

}  // namespace

TEST_CASE("what the host and earlier launches wrote counts as written, to the byte") {
  Copier copier;
  const uint64_t source = copier.allocate(200, true).address;
  const Region& buffer = copier.allocate(1000);
  buffer.markWritten(3, 70);
  CHECK(copier.copy(buffer.address + 73, source, 130, {.blocks = 2}).empty());
  CHECK(copier.isReadable(buffer.address + 3, 200));
  CHECK_FALSE(copier.isReadable(buffer.address + 2, 200));
  CHECK_FALSE(copier.isReadable(buffer.address + 4, 200));
}

TEST_CASE("an unchecked launch counts as writing all that its stores can reach, and nothing else") {
  Copier copier;
  const uint64_t from = copier.allocate(100).address, to = copier.allocate(100).address;
  copier.copy(to + 10, from, 1, {.checked = false});
  CHECK(copier.isReadable(to, 100));
  CHECK_FALSE(copier.isReadable(from, 1));
}

TEST_CASE("shadow memory follows what stores touch, and not the size of the allocations") {
  Copier copier;
  constexpr uint32_t megabyte = 1 << 20;
  const uint64_t from = copier.allocate(256 * megabyte, true).address, to = copier.allocate(256 * megabyte).address;
  copier.copy(to, from, 64, {});
  CHECK(copier.checks.shadowBytes() < 100000);
  for (const uint32_t bytes : {megabyte, 4 * megabyte}) {
    CHECK(copier.copy(to, from, bytes, {.blocks = 50}).empty());
    CHECK(copier.checks.shadowBytes() < 5 * bytes);
    CHECK(copier.checks.sawEverything());
  }
}

TEST_CASE("a race is found across a long loop with no barrier") {
  Copier copier;
  const uint64_t from = copier.allocate(1 << 20, true).address, to = copier.allocate(1 << 20).address;
  const std::vector<std::string> race = {"error global-race 2 3"};
  CHECK(copier.copy(to, from, 4096, {.blocks = 2, .rounds = 500, .spoil = true}) == race);
  CHECK(copier.checks.sawEverything());
  CHECK(copier.copy(to, from, 1 << 19, {.spoil = true}) == race);
  CHECK(copier.copy(to, to, 1 << 19, {.blocks = 2, .rounds = 2}).empty());
}

TEST_CASE("one block that copies megabytes a byte at a time gets a complete verdict") {
  Copier copier;
  constexpr uint32_t bytes = 4 << 20;
  CHECK(copier.copy(copier.allocate(bytes).address, copier.allocate(bytes, true).address, bytes, {}).empty());
  CHECK(copier.checks.sawEverything());
}

TEST_CASE("an undefined value that is stored to scratch memory is reported by the later launch that hands it on") {
  Copier copier;
  Region& scratch = copier.allocate(100, true);
  scratch.isOutput = false;
  CHECK(copier.copy(scratch.address + 10, copier.allocate(20).address, 20, {}).empty());
  CHECK(copier.isReadable(scratch.address, 10));
  CHECK(copier.isReadable(scratch.address + 30, 70));
  CHECK_FALSE(copier.isReadable(scratch.address + 29, 1));
  CHECK(copier.copy(scratch.address + 10, scratch.address + 40, 20, {}).empty());
  CHECK(copier.isReadable(scratch.address, 100));
}

}  // namespace wc::test
