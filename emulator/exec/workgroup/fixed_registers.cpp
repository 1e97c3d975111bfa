#include "emulator/exec/workgroup/fixed_registers.hpp"

#include "emulator/exec/program/layout.hpp"
#include "emulator/isa/scalar.hpp"

namespace wc::exec {
namespace {

using isa::Special;

uint32_t digitOf(uint32_t lane, uint32_t unit, uint32_t radix) { return lane / unit % radix; }

/// Every special register that differs by lane is one digit of the lane's number.
void setDigitOfLane(Value& value, Context& context, uint32_t unit, uint32_t radix) {
  if (!context.plan.options.referencePath) {
    TokenBucket budget;
    const Derivation digits{isa::scalar<digitOf>,
                            {},
                            value.width,
                            {context.patterns.laneNumbers(), uniform(unit), uniform(radix), uniform(0)}};
    value.set(context.patterns.derive(digits, budget));
    if (!value.isDense()) return;
  }
  for (uint32_t lane = 0; lane < context.plan.laneCount; ++lane)
    Value::writeRow(value.row, value.width, lane, digitOf(lane, unit, radix));
  value.setDense();
}

void setSpecial(Value& value, Special special, Context& context) {
  const LaunchPlan& plan = context.plan;
  const Dim3 &block = plan.geometry.block, &grid = plan.geometry.grid;
  const auto set = [&](uint64_t bits) { value.set(uniform(bits)); };
  switch (special) {
    case Special::tidX: return setDigitOfLane(value, context, 1, block.x);
    case Special::tidY: return setDigitOfLane(value, context, block.x, block.y);
    case Special::tidZ: return setDigitOfLane(value, context, block.x * block.y, block.z);
    case Special::laneId: return setDigitOfLane(value, context, 1, lanesPerWarp);
    case Special::warpId: return setDigitOfLane(value, context, lanesPerWarp, maxWarps);
    case Special::ntidX: return set(block.x);
    case Special::ntidY: return set(block.y);
    case Special::ntidZ: return set(block.z);
    case Special::nctaidX: return set(grid.x);
    case Special::nctaidY: return set(grid.y);
    case Special::nctaidZ: return set(grid.z);
    case Special::smCount: return set(plan.options.limits.multiprocessors);
    case Special::dynamicSharedBytes: return set(plan.geometry.dynamicSharedBytes);
    case Special::totalSharedBytes: return set(plan.sharedBytes);
    case Special::environment1: return set(plan.environment >> 32);
    case Special::environment2: return set(static_cast<uint32_t>(plan.environment));
    case Special::clusterX: return set(plan.geometry.cluster.value_or(Dim3{}).x);
    case Special::clusterY: return set(plan.geometry.cluster.value_or(Dim3{}).y);
    case Special::clusterZ: return set(plan.geometry.cluster.value_or(Dim3{}).z);
    case Special::isExplicitCluster: return set(plan.geometry.cluster ? 1 : 0);
    case Special::ctaidX:
    case Special::ctaidY:
    case Special::ctaidZ:
    case Special::smId: return;
  }
}

uint64_t moduleAddress(const LaunchPlan& plan, uint64_t variable) {
  const auto shared = plan.program.sharedAddresses.find(variable);
  return shared != plan.program.sharedAddresses.end() ? shared->second : plan.module.addressOf(variable);
}

}  // namespace

bool changesPerCall(const isa::RegisterInfo& info) {
  if (info.origin != isa::RegisterInfo::Origin::special) return info.origin == isa::RegisterInfo::Origin::localAddress;
  return isa::differsByWorkgroup(static_cast<Special>(info.value));
}

uint64_t valueInCall(const isa::RegisterInfo& info, const Context& context, const DecodedFunction& function,
                     uint32_t stackBegin) {
  if (info.origin == isa::RegisterInfo::Origin::localAddress) return stackBegin + function.locals[info.value].offset;
  const Dim3& grid = context.plan.geometry.grid;
  const uint64_t workgroup = context.workgroup;
  const auto special = static_cast<Special>(info.value);
  if (special == Special::ctaidX) return workgroup < grid.x ? workgroup : workgroup % grid.x;
  if (special == Special::smId) return workgroup % context.plan.options.limits.multiprocessors;
  return special == Special::ctaidY ? workgroup / grid.x % grid.y : workgroup / grid.x / grid.y;
}

void setFixedRegister(Value& value, const isa::RegisterInfo& info, Context& context) {
  using Origin = isa::RegisterInfo::Origin;
  const auto set = [&](uint64_t bits) { value.set(uniform(bits & maskOf(value.width))); };
  switch (info.origin) {
    case Origin::variable:
    case Origin::localAddress:
    case Origin::invariant: return;
    case Origin::constant: return set(info.value);
    case Origin::special: return setSpecial(value, static_cast<Special>(info.value), context);
    case Origin::moduleAddress: return set(moduleAddress(context.plan, info.value));
    case Origin::kernelParameter: return set(firstParameterAddress + context.plan.program.parameterOffsets[info.value]);
    case Origin::functionAddress: return set(addressOfFunction(static_cast<uint32_t>(info.value)));
  }
}

}  // namespace wc::exec
