#include "emulator/exec/workgroup/fixed_registers.hpp"

#include "emulator/exec/program/layout.hpp"

namespace wc::exec {
namespace {

using isa::Special;

bool differsByLane(Special special) { return special <= Special::warpId; }

uint64_t specialValue(Special special, const Context& context, uint32_t lane) {
  const LaunchPlan& plan = context.plan;
  const Dim3 &block = plan.geometry.block, &grid = plan.geometry.grid;
  switch (special) {
    case Special::tidX: return lane % block.x;
    case Special::tidY: return lane / block.x % block.y;
    case Special::tidZ: return lane / block.x / block.y;
    case Special::laneId: return lane % lanesPerWarp;
    case Special::warpId: return lane / lanesPerWarp;
    case Special::ntidX: return block.x;
    case Special::ntidY: return block.y;
    case Special::ntidZ: return block.z;
    case Special::ctaidX: return context.workgroup < grid.x ? context.workgroup : context.workgroup % grid.x;
    case Special::ctaidY: return context.workgroup / grid.x % grid.y;
    case Special::ctaidZ: return context.workgroup / grid.x / grid.y;
    case Special::nctaidX: return grid.x;
    case Special::nctaidY: return grid.y;
    case Special::nctaidZ: return grid.z;
    case Special::smId: return context.workgroup % plan.options.limits.multiprocessors;
    case Special::smCount: return plan.options.limits.multiprocessors;
    case Special::dynamicSharedBytes: return plan.geometry.dynamicSharedBytes;
    case Special::totalSharedBytes: return plan.sharedBytes;
    case Special::environment1: return plan.environment >> 32;
    case Special::environment2: return static_cast<uint32_t>(plan.environment);
  }
  return 0;
}

void setSpecial(Value& value, Special special, Context& context) {
  if (!differsByLane(special)) return value.set(uniform(specialValue(special, context, 0)));
  std::vector<uint64_t> values(context.plan.laneCount);
  for (uint32_t lane = 0; lane < values.size(); ++lane) values[lane] = specialValue(special, context, lane);
  if (!context.plan.options.referencePath) return value.set(context.patterns.describe(values, value.width));
  for (uint32_t lane = 0; lane < values.size(); ++lane) Value::writeRow(value.row, value.width, lane, values[lane]);
  value.setDense();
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

void setFixedRegister(Value& value, const isa::RegisterInfo& info, Context& context, const DecodedFunction& function,
                      uint32_t stackBegin) {
  using Origin = isa::RegisterInfo::Origin;
  const auto set = [&](uint64_t bits) { value.set(uniform(bits & maskOf(value.width))); };
  switch (info.origin) {
    case Origin::variable:
    case Origin::invariant: return;
    case Origin::constant: return set(info.value);
    case Origin::special: return setSpecial(value, static_cast<Special>(info.value), context);
    case Origin::moduleAddress: return set(moduleAddress(context.plan, info.value));
    case Origin::localAddress: return set(stackBegin + function.locals[info.value].offset);
    case Origin::kernelParameter: return set(firstParameterAddress + context.plan.program.parameterOffsets[info.value]);
    case Origin::functionAddress: return set(addressOfFunction(static_cast<uint32_t>(info.value)));
  }
}

}  // namespace wc::exec
