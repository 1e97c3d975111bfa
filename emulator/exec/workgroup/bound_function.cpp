#include "emulator/exec/workgroup/bound_function.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "emulator/exec/program/layout.hpp"
#include "emulator/exec/workgroup/fixed_registers.hpp"

namespace wc::exec {
namespace {

BoundBlock::Exit exitOf(const passes::BasicBlock& block) {
  if (block.taken != isa::none) return BoundBlock::Exit::branch;
  if (block.exitAs<isa::Barrier>() != nullptr) return BoundBlock::Exit::barrier;
  if (block.exitAs<isa::Collective>() != nullptr) return BoundBlock::Exit::collective;
  if (block.exitAs<isa::Call>() != nullptr) return BoundBlock::Exit::call;
  return block.exitAs<isa::Leave>() != nullptr ? BoundBlock::Exit::leave : BoundBlock::Exit::jump;
}

bool onlyCounts(const isa::Barrier& barrier, const DecodedFunction& function, const Context& context) {
  const isa::RegisterInfo& id = function.slots[barrier.id];
  return barrier.kind == isa::Barrier::Kind::sync && barrier.threads == isa::none &&
         id.origin == isa::RegisterInfo::Origin::constant && id.value < isa::Barrier::named &&
         context.observers.synchronization.empty() && !context.observers.totalsPerPhase &&
         context.plan.options.schedule.kind != Schedule::Kind::stale;
}

constexpr size_t rowAlignment = 64;

/// A wide row is followed by room for offsets. The spare cache line keeps rows of 1 KB from all falling into the same
/// cache sets.
size_t rowBytes(isa::Width width, uint32_t lanes) {
  if (width == isa::Width::predicate) return alignUp(lanes / 8, rowAlignment);
  return lanes * (width == isa::Width::bits64 ? 8 + 4 : 4) + rowAlignment;
}

/// For each instruction, the one whose line answers for it. Under -G nvcc does not say where toolkit code was inlined,
/// so in a user's function that is the user's latest line.
std::vector<uint32_t> blamesFor(const DecodedFunction& function, uint32_t caller) {
  std::vector<uint32_t> blames(function.inToolkit.size());
  for (uint32_t own = 0, answering = caller; own < blames.size(); ++own) {
    const uint32_t index = function.firstInstruction + own;
    if (!function.inToolkit.front() && !function.inToolkit[own]) answering = index;
    blames[own] = function.inToolkit[own] && answering != isa::none ? answering : index;
  }
  return blames;
}

}  // namespace

BoundFunction::BoundFunction(Context& context, const DecodedFunction& function, uint32_t blame)
    : function_(function), blames_(blamesFor(function, blame)) {
  blocks.reserve(function.blocks.size());
  for (const passes::BasicBlock& decoded : function.blocks) {
    BoundBlock& block = blocks.emplace_back(
        BoundBlock{.exit = exitOf(decoded), .next = decoded.next, .taken = decoded.taken, .decoded = &decoded});
    block.steps = {context, makeSteps(context.plan, decoded)};
    block.exitSite = siteOf(decoded.exit             ? decoded.exit->instruction
                            : decoded.issued.empty() ? isa::none
                                                     : decoded.issued.back());
    if (const auto* branch = decoded.exitAs<isa::Branch>()) {
      block.condition = branch->condition;
      block.negated = branch->negated;
    } else if (const auto* barrier = decoded.exitAs<isa::Barrier>()) {
      block.onlyCounts = onlyCounts(*barrier, function, context);
    } else if (const auto* collective = decoded.exitAs<isa::Collective>();
               collective != nullptr && !context.plan.options.referencePath) {
      block.condition = collective->memberMask;
      std::vector<std::unique_ptr<Step>> only;
      only.push_back(makeWholeWarpStep(*collective, {context.plan, function, block.exitSite}));
      block.inWholeWarps = {context, std::move(only)};
    }
  }
  for (passes::Slot slot = 0; slot < function.slots.size(); ++slot) {
    if (changesPerCall(function.slots[slot])) slotsSetPerCall_.push_back(slot);
  }
}

std::vector<std::unique_ptr<Step>> BoundFunction::makeSteps(const LaunchPlan& plan,
                                                            const passes::BasicBlock& block) const {
  std::vector<std::unique_ptr<Step>> steps;
  steps.reserve(block.body.size());
  auto product = plan.options.referencePath ? block.dotProducts.end() : block.dotProducts.begin();
  for (size_t index = 0; index < block.body.size(); ++index) {
    steps.push_back(makeStep(block.body[index], {plan, function_, siteOf(block.body[index].instruction)}));
    if (product == block.dotProducts.end() || index + 1 != product->end) continue;
    const auto first = steps.end() - (product->end - product->begin);
    std::vector<std::unique_ptr<Step>> parts(std::make_move_iterator(first), std::make_move_iterator(steps.end()));
    steps.erase(first, steps.end());
    steps.push_back(makeDotProductStep(*product++, std::move(parts)));
  }
  return steps;
}

Site BoundFunction::siteOf(uint32_t instruction) const {
  if (blames_.empty()) return {};
  const auto own = std::min(instruction, static_cast<uint32_t>(blames_.size() - 1));
  return {function_.firstInstruction + own, blames_[own]};
}

std::unique_ptr<Frame> BoundFunction::makeFrame(Context& context) {
  auto frame = std::make_unique<Frame>();
  frame->function = this;
  size_t bytes = rowAlignment;
  for (const isa::RegisterInfo& slot : function_.slots) bytes += rowBytes(slot.width, context.plan.rowLanes);
  // calloc does not touch a large block, so the rows of values that stay regular cost nothing.
  frame->rows = {std::calloc(bytes, 1), std::free};
  if (!frame->rows) throw std::bad_alloc();

  auto* row = reinterpret_cast<std::byte*>(alignUp(reinterpret_cast<uint64_t>(frame->rows.get()), rowAlignment));
  frame->registers.reserve(function_.slots.size());
  for (const isa::RegisterInfo& slot : function_.slots) {
    Value& value = frame->registers.emplace_back(Value{.row = row, .width = slot.width});
    if (slot.width == isa::Width::bits64) value.offsets = reinterpret_cast<uint32_t*>(row + context.plan.rowLanes * 8);
    row += rowBytes(slot.width, context.plan.rowLanes);
    if (!changesPerCall(slot)) setFixedRegister(value, slot, context);
  }
  if (!function_.invariants.empty()) computeInvariants(context, *frame);
  return frame;
}

/// Only a kernel has any, so no strand is running.
void BoundFunction::computeInvariants(Context& context, Frame& frame) const {
  context.registers = frame.registers.data();
  context.setLanes(context.allLanes);
  for (const isa::Operation& operation : function_.invariants) {
    makeStep(operation, {context.plan, function_, siteOf(operation.instruction)})->run(context);
  }
}

std::unique_ptr<Frame> BoundFunction::openFrame(Context& context, Frame* caller) {
  if (spareFrames_.empty()) spareFrames_.push_back(makeFrame(context));
  std::unique_ptr<Frame> frame = std::move(spareFrames_.back());
  spareFrames_.pop_back();
  frame->caller = caller;
  frame->depth = caller != nullptr ? caller->depth + 1 : 0;
  frame->stackBegin =
      caller != nullptr ? static_cast<uint32_t>(alignUp(caller->stackEnd, function_.stackAlignment)) : 0;
  frame->stackEnd = frame->stackBegin + function_.stackBytes;
  frame->threadsInside = 0;
  setRegistersOfCall(context, *frame);
  return frame;
}

void BoundFunction::setRegistersOfCall(Context& context, Frame& frame) const {
  for (const passes::Slot slot : slotsSetPerCall_) {
    Value& value = frame.registers[slot];
    value.set(uniform(valueInCall(function_.slots[slot], context, function_, frame.stackBegin) & maskOf(value.width)));
  }
}

void BoundFunction::closeCallees(Frame& frame) {
  for (std::unique_ptr<Frame>& callee : frame.callees) closeFrame(std::move(callee));
  frame.callees.clear();
}

void BoundFunction::closeFrame(std::unique_ptr<Frame> frame) {
  closeCallees(*frame);
  BoundFunction& owner = *frame->function;
  owner.spareFrames_.push_back(std::move(frame));
}

void BoundFunction::reportTotals(Context& context) {
  const auto report = [&](Site site, const Executions& totals) {
    for (Observer* observer : context.observers.totals) observer->executed(site, totals);
  };
  for (BoundBlock& block : blocks) {
    block.steps.flush(context);
    const uint64_t warps = std::exchange(block.warps, 0), threads = std::exchange(block.threads, 0);
    const uint64_t divergent = std::exchange(block.divergentBranches, 0), barriers = std::exchange(block.barriers, 0);
    const uint64_t issues = std::exchange(block.issues, 0);
    const uint32_t warpMask = std::exchange(block.warpMask, 0);
    if (threads == 0 && barriers == 0) continue;

    for (const uint32_t index : block.decoded->issued)
      report(siteOf(index), {.issuedWarps = warps, .issuedThreads = threads, .issues = issues, .warpMask = warpMask});
    for (const uint32_t index : block.decoded->executed) report(siteOf(index), {.warps = warps, .threads = threads});
    if (const auto* branch = block.decoded->exitAs<isa::Branch>(); branch != nullptr && branch->counted) {
      report(block.exitSite, {.branches = warps, .divergentBranches = divergent});
    } else if (const auto* barrier = block.decoded->exitAs<isa::Barrier>();
               barrier != nullptr && barrier->kind != isa::Barrier::Kind::warpgroup) {
      report(block.exitSite, {.barriers = barriers, .barrierArrivals = threads});
    }
  }
}

BoundFunction& BoundFunctions::get(Context& context, const DecodedFunction& function, uint32_t blame) {
  const auto index = static_cast<uint32_t>(function.syntax - context.plan.program.module->functions.data());
  std::unique_ptr<BoundFunction>& bound = functions_[{index, blame}];
  if (!bound) bound = std::make_unique<BoundFunction>(context, function, blame);
  return *bound;
}

void BoundFunctions::reportTotals(Context& context) {
  for (const auto& [key, bound] : functions_) bound->reportTotals(context);
}

}  // namespace wc::exec
