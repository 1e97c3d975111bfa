// Shuffles, votes, matches and reductions under whole, split and shrunken masks; cp.async; mbarrier.
#include <fmt/core.h>

#include "emulator/isa/table.hpp"
#include "kernels/random.hpp"
#include "tests/emulator/warp/probes/probe.hpp"

namespace wc::test {
namespace {

/// Each leaves in %r7 a mask that holds the thread.
struct Membership {
  std::string_view name, setup;
  uint32_t threads;
};

constexpr Membership memberships[] = {
    {"whole warps", "mov.b32 %r7, -1;", 128},
    {"eight lanes at a time", "and.b32 %r7, %t, 24; shl.b32 %r7, 255, %r7;", 128},
    {"odd and even lanes", "and.b32 %r7, %t, 1; shl.b32 %r7, 0x55555555, %r7;", 128},
    {"lanes that have exited", "mov.b32 %r7, -1; rem.u32 %r6, %t, 3; setp.eq.u32 %p3, %r6, 0; @%p3 exit;", 128},
    {"a last warp that is short", "mov.b32 %r7, -1;", 109},
};

/// %a0 and %a1 hold random words in warp 0, few values in warp 1, one value in warp 2, and nearly so in warp 3.
/// %a2 and %a3 are always random.
std::vector<uint32_t> laneOperands(uint32_t threads) {
  Mulberry32 generator(1);
  std::vector<uint32_t> words;
  for (uint32_t thread = 0; thread < threads; ++thread) {
    const uint32_t varied = thread < 32 ? ~0U : thread < 64 ? 0x80000001 : 0;
    words.insert(words.end(),
                 {(generator.next() & varied) ^ (thread / 32 == 2 ? 0 : 7),
                  (generator.next() & varied) ^ (thread == 100 ? 1 : 0), generator.next(), generator.next()});
  }
  return words;
}

std::string laneInstruction(const std::string& opcode) {
  const std::string keepPredicate = " selp.u32 %d1, 1, 0, %p0;";
  if (opcode.starts_with("redux")) return opcode + " %d0, %a0, %r7;";
  if (opcode.starts_with("elect")) return opcode + " %d0|%p0, %r7;" + keepPredicate;
  if (opcode.starts_with("match")) {
    const std::string value = holds(opcode, "b64") ? "%x0" : "%a0";
    return "mov.b64 %x0, {%a0, %a1}; " + opcode +
           (holds(opcode, "any") ? " %d0, " + value + ", %r7;" : " %d0|%p0, " + value + ", %r7;" + keepPredicate);
  }
  const std::string odd = "and.b32 %r0, %a0, 1; setp.eq.u32 %p1, %r0, 1; ";
  if (holds(opcode, "ballot")) return fmt::format("{0}{1} %d0, %p1, %r7; {1} %d1, !%p1, %r7;", odd, opcode);
  return fmt::format("{0}{1} %p0, %p1, %r7; selp.u32 %d0, 1, 0, %p0; {1} %p0, !%p1, %r7;{2}", odd, opcode,
                     keepPredicate);
}

}  // namespace

std::vector<Probe> collectiveProbes() {
  std::vector<Probe> probes;
  const auto add = [&](std::string name, std::string body, uint32_t threads) {
    probes.push_back({std::move(name), std::move(body), threads, laneOperands(threads), 2});
  };
  for (const std::string& opcode : opcodesWithout(isa::warpFamily, {"activemask", "bar"})) {
    if (!holds(opcode, "sync")) continue;  // No GPU since sm_70 has the forms without it.
    if (!opcode.starts_with("shfl")) {
      for (const Membership& members : memberships) {
        add(fmt::format("{}, {}", opcode, members.name), std::string(members.setup) + laneInstruction(opcode),
            members.threads);
        if (opcode.starts_with("elect")) probes.back().architecture = "90";
      }
      continue;
    }
    add(opcode + ", any offset and clamp", opcode + " %d0|%p0, %t, %a2, %a3, -1; selp.u32 %d1, 1, 0, %p0;", 256);
    const char* segment = holds(opcode, "up") ? "0x1800" : "0x181f";
    add(opcode + ", eight lanes at a time",
        fmt::format("{0} mov.b32 %d0, %t; {1} %d0, %d0, 3, {2}, %r7; {1} %d1, %d0, 1, {2}, %r7;", memberships[1].setup,
                    opcode, segment),
        64);
  }
  add("a shuffle in each arm of a branch",
      "and.b32 %r0, %t, 1; setp.eq.u32 %p0, %r0, 0; @%p0 bra EVEN; shfl.sync.bfly.b32 %d0, %a2, 1, 31, -1; bra DONE;"
      " EVEN: shfl.sync.bfly.b32 %d1, %a3, 3, 31, -1; DONE: bar.warp.sync -1;",
      32);
  add("activemask under a guard", "setp.lt.s32 %p0, %a2, 0; bar.warp.sync -1; @%p0 activemask.b32 %d0;", 50);
  return probes;
}

std::vector<Probe> asynchronousProbes() {
  std::vector<Probe> probes;
  // Each thread has 16 bytes of shared memory at %x7.
  const auto add = [&](std::string name, const std::string& body, uint32_t results) {
    probes.push_back({std::move(name), "mad.wide.u32 %x7, %t, 16, %m; " + body, lanesPerWarp,
                      laneOperands(lanesPerWarp), results, std::vector<uint32_t>(4 * lanesPerWarp, 0x55555555),
                      Probe::Memory::shared});
  };
  for (const uint32_t size : {4, 8, 16}) {
    const std::string copy = fmt::format("cp.async.{}.shared.global [%x7], [%in], {}", size == 16 ? "cg" : "ca", size);
    add(fmt::format("cp.async of {} bytes", size), copy + "; cp.async.wait_all;", 0);
    add(fmt::format("cp.async of {} bytes or fewer", size),
        fmt::format("rem.u32 %r0, %t, {}; {}, %r0; cp.async.commit_group; cp.async.wait_group 0;", size + 1, copy), 0);
    add(fmt::format("cp.async of {} bytes or none", size),
        "setp.lt.s32 %p0, %a0, 0; " + copy + ", %p0; cp.async.wait_all;", 0);
  }
  add("cp.async with a cache policy",
      "createpolicy.fractional.L2::evict_last.b64 %x0, 1.0;"
      " cp.async.ca.shared::cta.global.L2::cache_hint.L2::128B [%x7], [%in], 8, %x0;"
      " cp.async.ca.shared.global.L2::cache_hint [%x7+8], [%in+8], 8, 3, %x0; cp.async.wait_all;",
      0);

  // The barrier's bits are opaque, so they are wiped at the end. `test` appends a bit to %d0.
  const auto addBarrier = [&](std::string name, const std::string& steps) {
    add(std::move(name),
        "rem.u32 %r0, %t, 4; add.u32 %r0, %r0, 1; mbarrier.init.shared.b64 [%x7], %r0; " + steps +
            " mbarrier.inval.shared.b64 [%x7]; st.shared.b64 [%x7], 0;",
        2);
  };
  const auto test = [](std::string_view form, std::string_view phase) {
    return fmt::format("mbarrier.{}.shared.b64 %p0, [%x7], {}; add.u32 %d0, %d0, %d0; @%p0 add.u32 %d0, %d0, 1; ", form,
                       phase);
  };
  const std::string tests = test("test_wait", "%x0") + test("test_wait.parity", "0") + test("test_wait.parity", "1");
  const std::string arrive = "mbarrier.arrive.shared.b64 %x0, [%x7]; " + tests;
  addBarrier("mbarrier through its phases", arrive + arrive + arrive + arrive + arrive + arrive);
  addBarrier("mbarrier.arrive_drop", "setp.gt.u32 %p1, %r0, 1; @%p1 mbarrier.arrive_drop.shared.b64 _, [%x7]; " +
                                         arrive + arrive + arrive + arrive + arrive);
  for (const char* form : {"arrive", "arrive_drop"}) {
    addBarrier(fmt::format("mbarrier.{}.noComplete", form),
               fmt::format("setp.gt.u32 %p1, %r0, 2; @%p1 mbarrier.{0}.noComplete.shared.b64 %x1, [%x7], 2;"
                           " @%p1 mbarrier.pending_count.b64 %d1, %x1; {1}{1}{1}{1}",
                           form, arrive));
  }
  const std::pair<const char*, std::string> withBytes[] = {
      {"expect_tx and complete_tx", "mbarrier.expect_tx.shared.b64 [%x7], 48; " + arrive +
                                        "mbarrier.complete_tx.relaxed.cta.shared.b64 [%x7], 16; " + tests},
      {"arrive.expect_tx", "mbarrier.arrive.expect_tx.relaxed.cluster.shared.b64 %x0, [%x7], 32; " + tests},
      {"arrive_drop.expect_tx",
       "setp.gt.u32 %p1, %r0, 1; @%p1 mbarrier.arrive_drop.expect_tx.shared.b64 _, [%x7], 32; @!%p1 "
       "mbarrier.expect_tx.shared.b64 [%x7], 32; " +
           arrive}};
  for (const auto& [form, steps] : withBytes) {
    addBarrier(fmt::format("mbarrier.{}", form),
               fmt::format("{0}mbarrier.complete_tx.shared.b64 [%x7], 32; {1}{2}{2}{2}{2}", steps, tests, arrive));
    probes.back().architecture = "90";
  }
  for (const bool counted : {false, true}) {
    add(fmt::format("cp.async.mbarrier.arrive{}", counted ? ".noinc" : ""),
        fmt::format("setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared.b64 [%m], {}; bar.sync 0;"
                    " cp.async.ca.shared.global [%x7+8], [%in], 8; cp.async.mbarrier.arrive{}.shared.b64 [%m];"
                    " mbarrier.arrive.shared.b64 %x0, [%m]; WAIT: mbarrier.test_wait.shared.b64 %p0, [%m], %x0;"
                    " @!%p0 bra WAIT; ld.shared.u32 %d0, [%m+504]; bar.sync 0;"
                    " @%p1 mbarrier.inval.shared.b64 [%m]; @%p1 st.shared.b64 [%m], 0;",
                    counted ? 64 : 32, counted ? ".noinc" : ""),
        1);
  }
  addBarrier("mbarrier.try_wait", "mbarrier.arrive.shared.b64 %x0, [%x7], %r0; " + test("try_wait", "%x0") +
                                      test("try_wait.parity", "0, 100"));
  probes.back().architecture = "90";
  return probes;
}

}  // namespace wc::test
