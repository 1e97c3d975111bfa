// Instructions that steer caches, timing or a profiler, and change no value. Their operands are still checked.
#include "emulator/isa/decoder.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

void lowerCacheHint(Decoder& d) {
  d.address(d[0], d.space());
  if (d.operandCount() > 1 && d.literal(d[1], 128) != 128) d.refuse(d[1], "the size must be 128");
  d.emitNothing();
}

void lowerCreatePolicy(Decoder& d) {
  if (d.has("range")) {
    d.address(d[1], d.space());
    d.source(d[2], Type::b32);
    d.source(d[3], Type::b32);
  } else if (d.operandCount() > 1) {
    d.source(d[1], d.has("cvt") ? Type::b64 : Type::f32);
  }
  d.move(d.result(d[0], Type::b64), d.constant(Type::b64, 0));
}

void lowerSleep(Decoder& d) {
  d.source(d[0], Type::u32);
  d.emitNothing();
}

void lowerProfilerEvent(Decoder& d) {
  d.literal(d[0], d.has("mask") ? 0xffff : 15);
  d.emitNothing();
}

/// Launches run one after the other, so the one before has always finished.
void lowerGridDependency(Decoder& d) { d.emitNothing(); }

constexpr ModifierSet hintSets[] = {
    {"primary", "L2::evict_last|L2::evict_normal|L2::evict_first|L2::evict_unchanged"},
    {"secondary", "L2::evict_first|L2::evict_unchanged"},
};

// clang-format off
constexpr Row hintRows[] = {
    {"prefetch{.global|local}.L1|L2 [a]",                   lowerCacheHint},
    {"prefetch.global.L2::evict_last|L2::evict_normal [a]", lowerCacheHint},
    {"prefetchu.L1 [a]",                                    lowerCacheHint},
    {"applypriority{.global}.L2::evict_normal [a], size",   lowerCacheHint},
    {"discard{.global}.L2 [a], size",                       lowerCacheHint},
    {"createpolicy.range{.global}.primary{.secondary}.b64 policy, [a], primarySize, totalSize", lowerCreatePolicy},
    {"createpolicy.fractional.primary{.secondary}.b64 policy{, fraction}",                      lowerCreatePolicy},
    {"createpolicy.cvt.L2.b64 policy, property",                                                lowerCreatePolicy},
    {"griddepcontrol.launch_dependents|wait",               lowerGridDependency},
    {"nanosleep.u32 t",                                     lowerSleep},
    {"pmevent{.mask} a",                                    lowerProfilerEvent},
};
// clang-format on

}  // namespace

const Family hintFamily = {"Hints", hintRows, hintSets};

}  // namespace wc::isa
