#include "emulator/isa/special_registers.hpp"

#include <fmt/core.h>

#include "emulator/isa/cluster.hpp"
#include "emulator/isa/convert.hpp"
#include "emulator/isa/logic.hpp"

namespace wc::isa {
namespace {

constexpr std::pair<std::string_view, Special> launchRegisters[] = {
    // clang-format off
    {"%tid.x", Special::tidX},       {"%tid.y", Special::tidY},       {"%tid.z", Special::tidZ},
    {"%ntid.x", Special::ntidX},     {"%ntid.y", Special::ntidY},     {"%ntid.z", Special::ntidZ},
    {"%ctaid.x", Special::ctaidX},   {"%ctaid.y", Special::ctaidY},   {"%ctaid.z", Special::ctaidZ},
    {"%nctaid.x", Special::nctaidX}, {"%nctaid.y", Special::nctaidY}, {"%nctaid.z", Special::nctaidZ},
    {"%laneid", Special::laneId},    {"%warpid", Special::warpId},
    {"%smid", Special::smId},        {"%nsmid", Special::smCount},
    {"%envreg1", Special::environment1},                 {"%envreg2", Special::environment2},
    {"%dynamic_smem_size", Special::dynamicSharedBytes}, {"%total_smem_size", Special::totalSharedBytes},
    // clang-format on
};

struct ConstantRegister {
  std::string_view name;
  Type type;
  uint64_t value;
};

constexpr ConstantRegister constantRegisters[] = {
    {"%tid.w", Type::u32, 0},
    {"%ntid.w", Type::u32, 0},
    {"%ctaid.w", Type::u32, 0},
    {"%nctaid.w", Type::u32, 0},
    {"%gridid", Type::u64, 1},
    {"%nwarpid", Type::u32, 64},
    {"%current_graph_exec", Type::u64, 0},
};

/// Each mask is `pattern` shifted to the lane, or the complement of that.
struct LaneMaskRegister {
  std::string_view name;
  uint32_t pattern;
  bool inverted;
};

constexpr LaneMaskRegister laneMaskRegisters[] = {
    {"%lanemask_eq", 1, false},  {"%lanemask_ge", ~0U, false}, {"%lanemask_gt", ~1U, false},
    {"%lanemask_lt", ~0U, true}, {"%lanemask_le", ~1U, true},
};

Register readClock(Decoder& d, std::string_view name) {
  const bool whole = name == "%clock64" || name == "%globaltimer";
  const bool lower = name == "%clock" || name == "%globaltimer_lo";
  const bool upper = name == "%clock_hi" || name == "%globaltimer_hi";
  if (!whole && !lower && !upper) return none;
  Register clock = d.temporary(Type::u64);
  d.emit(Query{Query::What::clock, clock});
  if (upper) clock = d.evaluate(meaning<shiftRight<uint64_t>>, {clock, d.constant(Type::u32, 32)});
  return whole ? clock : d.evaluate(meaning<convert<uint32_t, uint64_t>>, {clock});
}

/// Performance counters, which nothing here drives, and the environment registers that the driver leaves unset.
Register readIdleRegister(Decoder& d, std::string_view name) {
  for (int i = 0; i < 32; ++i) {
    if (name == fmt::format("%envreg{}", i)) return d.constant(Type::u32, 0);
    if (i < 8 && name == fmt::format("%pm{}", i)) return d.constant(Type::u32, 0);
    if (i < 8 && name == fmt::format("%pm{}_64", i)) return d.constant(Type::u64, 0);
  }
  return none;
}

Register readAtOwnWidth(Decoder& d, std::string_view name) {
  for (const auto& [known, special] : launchRegisters) {
    if (name == known) return d.special(special);
  }
  for (const ConstantRegister& known : constantRegisters) {
    if (name == known.name) return d.constant(known.type, known.value);
  }
  for (const LaneMaskRegister& known : laneMaskRegisters) {
    if (name != known.name) continue;
    const Register mask =
        d.evaluate(meaning<shiftLeft<uint32_t>>, {d.constant(Type::u32, known.pattern), d.special(Special::laneId)});
    return known.inverted ? d.evaluate(meaning<bitNot<uint32_t>>, {mask}) : mask;
  }
  if (const Register ofCluster = readClusterRegister(d, name); ofCluster != none) return ofCluster;
  const Register clock = readClock(d, name);
  return clock != none ? clock : readIdleRegister(d, name);
}

}  // namespace

Register readSpecialRegister(Decoder& d, const Operand& operand, Type type, Fit fit) {
  const Register value = readAtOwnWidth(d, operand.name);
  if (value == none) {
    d.refuse(operand, operand.name + " is neither a declared register nor a special register that is emulated");
  }
  const Width width = d.builder().info(value).width;
  if (width == widthOf(type) && !isFloating(type)) return value;
  // Old code reads %gridid with 32 bits, as it reads %tid with 16.
  if (width == Width::bits64 && widthOf(type) == Width::bits32 && (fit == Fit::orWider || operand.name == "%gridid")) {
    return d.evaluate(meaning<convert<uint32_t, uint64_t>>, {value});
  }
  d.refuse(operand, width == Width::predicate
                        ? operand.name + " is a predicate"
                        : fmt::format("{} is an integer of {} bits", operand.name, width == Width::bits64 ? 64 : 32));
}

}  // namespace wc::isa
