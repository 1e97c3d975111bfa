#include "tests/emulator/checks/random_kernel.hpp"

#include <random>

#include <fmt/format.h>

namespace wc::test {
namespace {

using StepKind = RandomStep::Kind;

class StepDrawer {
 public:
  explicit StepDrawer(uint32_t seed) : random_(seed), style_(seed % 5) {}

  RandomStep draw() {
    using enum RandomStep::Kind;
    // Each style dwells on one way to order accesses, or too few kernels would depend on it.
    const StepKind ordering = style_ == 0   ? oneOf({barrier, warpBarrier})
                              : style_ == 1 ? oneOf({warpBarrier, warpBarrier, pairBarrier})
                              : style_ == 2 ? oneOf({copy, copy, commit, commit, wait, wait, barrier, warpBarrier})
                              : style_ == 3 ? oneOf({release, release, acquire, acquire, barrier, warpBarrier})
                                            : oneOf({load, store, barrier, barrier, warpBarrier});
    RandomStep step{
        oneOf({load, load, store, store, atomic, ordering, ordering, ordering, ordering, ordering, ordering})};
    step.count = RandomKernel::threads;
    if (step.kind == barrier) return step;
    step.first = oneOf<uint32_t>({0, 0, 0, 32});
    step.count = step.kind == pairBarrier ? 64 : oneOf<uint32_t>({32, 96, 96});
    step.onlyBlock = oneOf({-1, -1, -1, -1, 0, 2});
    step.number = step.kind == warpBarrier ? oneOf<uint32_t>({2, 16, 32}) : oneOf<uint32_t>({0, 0, 1});
    if (step.kind == pairBarrier || step.kind == warpBarrier) return step;
    if (oneOf({true, false, false})) step.count = oneOf<uint32_t>({1, 2, 17, 40});
    step.shared = step.kind == copy || oneOf({true, false});
    step.bytes = step.kind == atomic ? 4
                 : step.kind == copy ? oneOf<uint32_t>({4, 4, 16})
                                     : oneOf<uint32_t>({4, 4, 4, 4, 4, 1, 2, 8, 16});
    step.twist = oneOf<uint32_t>({0, 0, 0, 1, 16, 32, 63});
    step.stride = oneOf<uint32_t>({1, 1, 1, 1, 1, 1, 0, 2, 37});
    step.blockStride = step.shared ? 0 : oneOf<uint32_t>({128, 128, 128, 0, 95});
    step.offset = oneOf<uint32_t>({0, 0, 0, 0, 0, 1, 128, 1000});
    step.elements =
        oneOf<uint32_t>({RandomKernel::arrayBytes / step.bytes, RandomKernel::arrayBytes / step.bytes, 500});
    step.turnStride = oneOf<uint32_t>({0, 0, 1, 384});
    step.looksUp = oneOf({true, false, false, false, false});
    step.keepsValue = step.kind == load && oneOf({true, false});
    if (style_ == 4 && (step.kind == load || step.kind == store)) step.locks = oneOf<uint32_t>({0, 1, 1, 1, 7, 7, 7});
    return step;
  }

 private:
  template <class T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::mt19937 random_;
  uint32_t style_;
};

std::string addressText(const RandomStep& step) {
  const char* lookUp =
      "rem.u32 %a, %a, 1021; mul.wide.u32 %at, %a, 4; add.u64 %at, %at, %table; ld.global.u32 %a, [%at];";
  return fmt::format(
      "xor.b32 %a, %t, {}; mad.lo.u32 %a, %a, {}, {}; mad.lo.u32 %a, %b, {}, %a; mad.lo.u32 %a, %turn, {}, %a; {}"
      "rem.u32 %a, %a, {}; mul.wide.u32 %at, %a, {}; add.u64 %at, %at, {};",
      step.twist, step.stride, step.offset, step.blockStride, step.turnStride, step.looksUp ? lookUp : "",
      step.elements, step.bytes, step.shared ? "%slots" : "%data");
}

std::string instructionText(const RandomStep& step) {
  const std::string type = step.bytes == 16  ? "v4.b32"
                           : step.bytes == 8 ? "v2.b32"
                                             : fmt::format("u{}", 8 * step.bytes);
  const char* space = step.shared ? "shared" : "global";
  const auto operands = [&](const char* four, const char* two, const char* one) {
    return step.bytes == 16 ? four : step.bytes == 8 ? two : one;
  };
  switch (step.kind) {
    case StepKind::load:
      return fmt::format(
          fmt::runtime(step.keepsValue ? "ld.{0}.{1} {2}, [%at]; st.global.{1} [%out], {2};" : "ld.{}.{} {}, [%at];"),
          space, type, operands("{%v0,%v1,%v2,%v3}", "{%v0,%v1}", "%v0"));
    case StepKind::store:
      return fmt::format("st.{}.{} [%at], {};", space, type, operands("{%t,%b,%t,%b}", "{%t,%b}", "%t"));
    case StepKind::atomic: return fmt::format("red.{}.add.u32 [%at], 1;", space);
    case StepKind::copy: return fmt::format("cp.async.ca.shared.global [%at], [%source], {};", step.bytes);
    case StepKind::commit: return "cp.async.commit_group;";
    case StepKind::wait: return fmt::format("cp.async.wait_group {};", step.number);
    case StepKind::barrier: return "bar.sync 0;";
    case StepKind::pairBarrier: return "bar.sync 1, 64;";
    case StepKind::warpBarrier: return "bar.warp.sync %mask;";
    case StepKind::release: return fmt::format("red.release.gpu.global.add.u32 [%flags+{}], 1;", 4 * step.number);
    case StepKind::acquire: return fmt::format("ld.acquire.gpu.global.u32 %v0, [%flags+{}];", 4 * step.number);
  }
  return "";
}

/// The critical section is inside the loop, so in each round the lowest thread that wants a lock gets it.
std::string lockedText(const RandomStep& step, uint32_t line) {
  return fmt::format(
      "rem.u32 %a, %a, {0}; mul.wide.u32 %lock, %a, 4; add.u64 %lock, %lock, %flags;"
      "try{1}: atom.acquire.gpu.global.cas.b32 %a, [%lock+16], 0, 1; setp.ne.u32 %waits, %a, 0; @%waits bra again{1};"
      "{2} red.release.gpu.global.and.b32 [%lock+16], 0; again{1}: @%waits bra try{1};",
      step.locks, line, instructionText(step));
}

}  // namespace

RandomKernel::RandomKernel(uint32_t seed) : steps(6 + seed % 11), table(1021) {
  StepDrawer drawer(seed);
  for (RandomStep& step : steps) step = drawer.draw();
  std::mt19937 random(~seed);
  for (uint32_t& entry : table) entry = random() % arrayBytes;
  if (random() % 2 == 0) return;
  loopBegin = random() % (steps.size() - 1);
  loopEnd = std::min<uint32_t>(loopBegin + 1 + random() % 5, steps.size());
  turns = random() % 16 == 0 ? 150 : 2 + random() % 4;
}

Ptx RandomKernel::ptx() const {
  std::string text = fmt::format(R"(.version 7.2
.target sm_80
.address_size 64
.file 1 "random.cu"
.global .align 16 .b8 source[16];
.visible .entry random(.param .u64 data, .param .u64 flags, .param .u64 table, .param .u64 out) {{
.shared .align 16 .b8 slots[{}];
.reg .b32 %t, %b, %a, %mask, %turn, %v<4>;
.reg .b64 %data, %flags, %slots, %source, %table, %out, %lock, %at;
.reg .pred %runs, %waits;
ld.param.u64 %data, [data]; ld.param.u64 %flags, [flags]; mov.u64 %slots, slots; mov.u64 %source, source;
mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mov.u32 %turn, 0; 
ld.param.u64 %table, [table]; ld.param.u64 %out, [out]; mad.lo.u32 %a, %b, 96, %t; mad.wide.u32 %out, %a, 16, %out;
)",
                                 arrayBytes);
  uint32_t line = 0;
  for (const RandomStep& step : steps) {
    if (line == loopBegin) text += "loop:\n";
    text += fmt::format(".loc 1 {} 0\nsub.u32 %a, %t, {}; setp.lt.u32 %runs, %a, {};", ++line, step.first, step.count);
    if (step.onlyBlock >= 0) text += fmt::format("setp.eq.and.u32 %runs, %b, {}, %runs;", step.onlyBlock);
    if (step.kind == StepKind::warpBarrier) {
      text +=
          fmt::format("and.b32 %a, %t, {}; shl.b32 %mask, {}, %a;", 32 - step.number, (uint64_t{1} << step.number) - 1);
    }
    text += fmt::format("{} @!%runs bra skip{}; {} skip{}:\n", addressText(step), line,
                        step.locks != 0 ? lockedText(step, line) : instructionText(step), line);
    if (line == loopEnd)
      text += fmt::format("add.u32 %turn, %turn, 1; setp.lt.u32 %runs, %turn, {}; @%runs bra loop; mov.u32 %turn, 0;\n",
                          turns);
  }
  return {"random.ptx", text + "ret;\n}\n"};
}

}  // namespace wc::test
