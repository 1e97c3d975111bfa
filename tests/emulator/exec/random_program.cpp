#include "tests/emulator/exec/random_program.hpp"

#include <initializer_list>
#include <vector>

#include <fmt/format.h>

#include "kernels/random.hpp"

namespace wc::test {
namespace {

// %r0-7, %d0-3, %f0-1 and %p0-2 hold the program's values. %r16 and up, %d8 and up, and %p7 are for the generator.
class ProgramWriter {
 public:
  ProgramWriter(uint32_t seed, uint32_t threads, bool cooperative)
      : random_(seed), threads_(threads), cooperative_(cooperative) {}

  std::string write() {
    emit(".shared .align 16 .b8 tile[4096]; .local .align 16 .b8 stack[32];");
    for (uint32_t index = 0; index < 8; ++index) seedWord(index);
    for (uint32_t index = 0; index < 4; ++index) emit("cvt.s64.s32 %d{}, {};", index, word());
    for (uint32_t count = 12 + below(24); count > 0; --count) statement(0);

    emit("mad.wide.u32 %d8, %g, {}, %out;", 4 * randomProgramWords);
    for (uint32_t index = 0; index < 8; ++index) emit("st.global.u32 [%d8+{}], %r{};", 4 * index, index);
    for (uint32_t index = 0; index < 4; ++index) emit("st.global.u64 [%d8+{}], %d{};", 32 + 8 * index, index);
    for (uint32_t index = 0; index < 3; ++index) emit("@%p{0} st.global.u32 [%d8+{1}], 1;", index, 64 + 4 * index);
    emit("st.global.v2.f32 [%d8+80], {{%f0, %f1}};");
    return text_;
  }

 private:
  template <class... Values>
  void emit(std::string_view format, const Values&... values) {
    text_ += fmt::vformat(format, fmt::make_format_args(values...)) + '\n';
  }

  uint32_t below(uint32_t limit) { return random_.next() % limit; }
  std::string oneOf(std::initializer_list<const char*> choices) {
    return choices.begin()[below(static_cast<uint32_t>(choices.size()))];
  }
  std::string label() { return fmt::format("L{}", labels_++); }

  std::string word() { return fmt::format("%r{}", below(8)); }
  std::string wide() { return fmt::format("%d{}", below(4)); }
  std::string real() { return fmt::format("%f{}", below(2)); }
  std::string predicate() { return fmt::format("%p{}", below(3)); }
  std::string guard() { return oneOf({"@", "@!"}).append(predicate()); }

  /// Mostly within a block's width of a point where something wraps.
  std::string constant(bool isWide) {
    const std::vector<uint64_t> edges = {0, 0, 0, 1ULL << 31, 1ULL << 32, 1ULL << 30, 1ULL << 16, 1ULL << 63};
    const uint64_t edge = edges[below(8)];
    const uint64_t value = below(4) == 0 ? 1ULL << below(12) : edge + below(2 * threads_) - threads_;
    return fmt::format("{:#x}", isWide ? value : static_cast<uint32_t>(value));
  }
  std::string source(bool isWide) { return below(2) == 0 ? constant(isWide) : isWide ? wide() : word(); }

  void seedWord(uint32_t index) {
    const std::string scale = oneOf({"0", "1", "1", "1", "-1", "4", "3", "0x1000000"}), from = oneOf({"%t", "%g"});
    emit("mad.lo.u32 %r{}, {}, {}, {};", index, from, scale, constant(false));
  }

  void arithmetic() {
    const bool isWide = below(3) == 0;
    const std::string d = isWide ? wide() : word(), a = isWide ? wide() : word(), b = source(isWide),
                      c = source(isWide);
    const std::string bits = isWide ? "64" : "32", type = oneOf({"s", "u"}) + bits, w = word(), v = wide(),
                      p = predicate();
    const std::string sign = oneOf({"s", "u"}), narrow = source(false),
                      count = below(4) == 0 ? word() : std::to_string(below(isWide ? 66 : 34));
    const uint32_t choice = below(20);
    const bool isPair = choice >= 15 && choice <= 17;
    if (!isPair && below(5) == 0) text_ += guard() + ' ';
    switch (choice) {
      case 0:
      case 1: return emit("{}.{} {}, {}, {};", oneOf({"add", "add", "sub", "mul.lo"}), type, d, a, b);
      case 2: return emit("{}.{} {}, {}, {};", oneOf({"min", "max", "mul.hi"}), type, d, a, b);
      case 3: return emit("{}.{} {}, {}, {};", oneOf({"div", "rem"}), type, d, a, 1 + below(40));
      case 4: return emit("mad.lo.{} {}, {}, {}, {};", type, d, a, b, c);
      case 5: return emit("{}.b{} {}, {}, {};", oneOf({"and", "or", "xor"}), bits, d, a, b);
      case 6: return emit("shl.b{} {}, {}, {};", bits, d, a, count);
      case 7: return emit("shr.{} {}, {}, {};", type, d, a, count);
      case 8: return emit("{}{} {}, {};", oneOf({"neg.s", "not.b", "abs.s", "mov.b"}), bits, d, a);
      case 9: return emit("mul.wide.{}32 {}, {}, {};", sign, v, w, narrow);
      case 10: return emit("cvt.{0}64.{0}32 {1}, {2};", sign, v, w);
      case 11: return emit("cvt.u32.{} {}, {};", oneOf({"u64", "u16", "s8"}), w, v);
      case 12: return emit("selp.b{} {}, {}, {}, {};", bits, d, a, b, p);
      case 13: return emit("{0}.pred {1}, {1}, %p{2};", oneOf({"and", "or", "xor"}), p, count.size() % 3);
      case 14: return seedWord(below(8));
      case 15: return emit("{{ .reg .b32 x; shr.u32 x, {0}, {1}; xor.b32 {0}, x, {2}; }}", w, count, narrow);
      case 16: return emit("{{ .reg .b64 x; mul.wide.{0}32 x, {1}, {2}; add.s64 {3}, {3}, x; }}", sign, w, narrow, v);
      case 17:
        return emit("{{ .reg .b32 x; or.b32 x, {0}, 1; {1}.{2}32 {3}, {3}, x; }}", narrow,
                    count.size() % 2 == 0 ? "div" : "rem", sign, w);
      default: return emit("setp.{}.{} {}, {}, {};", oneOf({"lt", "le", "gt", "ge", "eq", "ne"}), type, p, a, b);
    }
  }

  void floating() {
    const std::string d = real(), a = real(), b = real(), w = word(), p = predicate();
    switch (below(6)) {
      case 4: return emit("fma.rn.{0} {1}, {1}, %g, {1};", oneOf({"f16x2", "bf16x2"}), w);
      case 0: return emit("cvt.rn.f32.s32 {}, {};", d, w);
      case 1: return emit("fma.rn.f32 {0}, {1}, {2}, {0};", d, a, b);
      case 2: return emit("{}.f32 {}, {}, {};", oneOf({"add", "mul", "max", "div.rn", "sub.ftz"}), d, a, b);
      case 3: return emit("setp.{}.f32 {}, {}, {};", oneOf({"lt", "geu", "ne"}), p, a, b);
      default: return emit("cvt.rzi.s32.f32 {}, {};", w, a);
    }
  }

  /// Leaves in %d9 an address near the middle of `in`, reached by a signed index.
  void pointIntoInput(uint32_t bytes) {
    const std::string from = word(), mask = oneOf({"255", "255", "7", "0xF8"});
    emit("and.b32 %r16, {}, {}; sub.s32 %r16, %r16, 128; mad.wide.s32 %d9, %r16, {}, %in; add.s64 %d9, %d9, 8192;",
         from, mask, bytes);
  }

  void memory() {
    const std::string d = word(), e = word(), v = wide(), f = real(), space = oneOf({".global", ""});
    const int offset = 16 * (static_cast<int>(below(9)) - 4);
    const uint32_t bytes = 1 << below(3), place = 4 * below(4);
    const std::string own = fmt::format("mad.wide.u32 %d9, %g, {}, %out;", 4 * randomProgramWords);
    switch (below(14)) {
      case 0:
        pointIntoInput(4);
        return emit("ld{}.u32 {}, [%d9+{}];", space, d, offset + 4 * static_cast<int>(below(4)));
      case 1: pointIntoInput(1); return emit("ld{}.s8 {}, [%d9+{}];", space, d, offset + 1);
      case 2: pointIntoInput(8); return emit("ld{}.u64 {}, [%d9+{}];", space, v, offset);
      case 3: pointIntoInput(16); return emit("ld{}.v4.u32 {{%r17, {}, %r18, %r19}}, [%d9+{}];", space, d, offset);
      case 4:
        pointIntoInput(4);
        emit("ld{0}.f32 %f2, [%d9]; ld{0}.f32 %f3, [%d9+{1}];", space, offset);
        return emit("fma.rn.f32 {0}, %f2, %f3, {0};", f);
      case 5:
        return emit("mad.wide.u32 %d9, %g, {}, %out; st{}.u32 [%d9+{}], {};", 4 * randomProgramWords, space,
                    96 + 4 * below(8), d);
      case 7: pointIntoInput(bytes); return emit("ld{}.u{} {}, [%d9];", space, 8 * bytes, d);
      case 8: return emit("{} st{}.u{} [%d9+{}], {};", own, space, 8 * bytes, 96 + place, d);
      case 9: return emit("{0} st{1}.v4.u32 [%d9+112], {{{2}, {3}, {2}, %g}};", own, space, d, e);
      case 10:
        return emit("{} atom.global.{} {}, [%d9+{}], {};", own, oneOf({"add.u32", "max.s32", "exch.b32", "xor.b32"}), d,
                    96 + place, e);
      case 11:
        emit("and.b32 %r16, {}, {}; cvt.u64.u32 %d9, %r16; cvta.local.u64 %d10, stack;", e, 32 - bytes);
        return emit("add.u64 %d9, %d9, %d10; st.u{} [%d9], {};", 8 * bytes, d);
      case 6: return emit("st.local.u32 [stack+{}], {};", 4 * below(8), d);
      default:
        return emit("and.b32 %r16, {}, 28; mov.u32 %r17, stack; add.u32 %r16, %r16, %r17; ld.local.u32 {}, [%r16];", e,
                    d);
    }
  }

  void exchange() {
    const std::string d = word(), a = word(), b = word();
    const uint32_t choice = below(6), bytes = 1 << below(4);
    if (choice == 0) return emit("shfl.sync.bfly.b32 {}, {}, {}, 31, -1;", d, a, below(8));
    if (choice == 1) return emit("vote.sync.ballot.b32 {}, {}, -1;", d, predicate());
    if (choice == 2) {
      // Narrow elements side by side, and then all lanes at one address.
      const std::string value = bytes == 8 ? wide() : a;
      emit("mov.u32 %r17, tile; mad.lo.u32 %r16, %t, {}, %r17;", bytes);
      emit("{0} st.shared.u{1} [%r16], {2}; bar.sync 0; ld.shared.u{1} {2}, [%r16+{3}];", guard(), 8 * bytes, value,
           3 * bytes);
      return emit("bar.sync 0; {} atom.shared.{} {}, [%r17], {}; bar.sync 0;", guard(),
                  bytes < 4 ? "max.u32" : "add.u32", d, b);
    }
    if (choice == 3 && threads_ % 32 == 0) {
      const std::string kind = oneOf({"up", "down", "bfly", "idx"}),
                        offset = below(4) == 0 ? b : std::to_string(below(32));
      const std::string results = bytes == 1 ? d + '|' + predicate() : d;
      return emit("shfl.sync.{}.b32 {}, {}, {}, {}, -1;", kind, results, a, offset,
                  oneOf({"31", "0", "0x181f", "0x1000"}));
    }
    emit("mov.u32 %r17, tile; mad.lo.u32 %r16, %t, {}, %r17; st.shared.u32 [%r16], {}; bar.sync 0;", 4 << below(3), a);
    emit("and.b32 %r16, {}, 255; mad.lo.u32 %r16, %r16, 4, %r17;", b);
    emit("{} ld.shared.u32 {}, [%r16]; bar.sync 0;", below(2) == 0 ? guard() : "", d);
  }

  void block(uint32_t depth) {
    for (uint32_t count = 1 + below(5); count > 0; --count) statement(depth);
  }

  void branch(uint32_t depth) {
    const std::string otherwise = label(), end = label(), compared = oneOf({"%t", "%g", "%r0"});
    if (below(2) == 0) {
      emit("{} bra {};", guard(), otherwise);
    } else {
      emit("setp.lt.u32 %p7, {}, {}; @%p7 bra {};", compared, below(2 * threads_), otherwise);
    }
    block(depth + 1);
    emit("bra {};\n{}:", end, otherwise);
    if (below(2) == 0) block(depth + 1);
    emit("{}:", end);
  }

  void loop(uint32_t depth) {
    const std::string top = label(), end = label(), counter = fmt::format("%r{}", 24 + depth);
    emit("and.b32 {0}, {1}, 3;\n{2}:\nsetp.eq.u32 %p7, {0}, 0; @%p7 bra {3}; sub.u32 {0}, {0}, 1;", counter,
         source(false), top, end);
    block(depth + 1);
    if (const uint32_t jump = below(3); jump != 0) emit("{} bra {};", guard(), jump == 1 ? top : end);
    block(depth + 1);
    emit("bra {};\n{}:", top, end);
  }

  void statement(uint32_t depth) {
    const uint32_t choice = below(20);
    if (choice < 2 && depth < 3) return branch(depth);
    if (choice == 2 && depth < 3) return loop(depth);
    if (choice == 3 && depth == 0 && cooperative_) return exchange();
    if (choice >= 16) return memory();
    if (choice == 15) return floating();
    arithmetic();
  }

  Mulberry32 random_;
  uint32_t threads_;
  bool cooperative_;
  uint32_t labels_ = 0;
  std::string text_;
};

}  // namespace

std::string randomProgram(uint32_t seed, uint32_t threads, bool cooperative) {
  return ProgramWriter(seed, threads, cooperative).write();
}

}  // namespace wc::test
