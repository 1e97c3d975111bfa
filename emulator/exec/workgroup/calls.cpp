// Calls, returns and exits. Arguments and results travel through the threads' stacks.
#include <algorithm>
#include <cstring>

#include "emulator/exec/program/layout.hpp"
#include "emulator/exec/workgroup/system_calls.hpp"
#include "emulator/exec/workgroup/workgroup.hpp"

namespace wc::exec {
namespace {

constexpr uint32_t maxCallDepth = 2048;

const isa::Call& callOf(const BoundBlock& block) { return *block.decoded->exitAs<isa::Call>(); }

void copyVariables(const Context& context, const LaneMask& lanes, const Frame& from,
                   const std::vector<uint32_t>& fromVariables, const Frame& to,
                   const std::vector<uint32_t>& toVariables) {
  for (size_t index = 0; index < std::min(fromVariables.size(), toVariables.size()); ++index) {
    const DecodedFunction::StackVariable source = from.function->decoded().locals[fromVariables[index]];
    const DecodedFunction::StackVariable target = to.function->decoded().locals[toVariables[index]];
    const uint32_t bytes = std::min(source.bytes, target.bytes);
    const uint32_t fromAddress = from.stackBegin + source.offset, toAddress = to.stackBegin + target.offset;
    context.local->copy(context.loops, lanes, fromAddress, toAddress, bytes);
    if (context.tracing) context.observers.values->copiedLocal(lanes, fromAddress, toAddress, bytes);
  }
}

/// The least stack that a GPU needs for the calls so far and this one, if it recurses. Other calls are given theirs.
uint64_t recursionBytes(const Frame& caller, const DecodedFunction& callee) {
  uint64_t bytes = 0;
  const auto add = [&](const DecodedFunction& function) {
    bytes += sizeof(uint32_t);  // Where to return to.
    for (const DecodedFunction::StackVariable& variable : function.variables) bytes += variable.bytes;
  };
  uint64_t recursing = 0;
  for (const Frame* frame = &caller; frame->caller != nullptr; frame = frame->caller) {
    add(frame->function->decoded());
    if (&frame->function->decoded() == &callee) recursing = bytes;
  }
  return recursing;
}

const DecodedFunction& functionAt(const Context& context, uint64_t address, Site site, uint32_t lane) {
  const auto& functions = context.plan.program.functions;
  const auto found = functions.find(static_cast<uint32_t>(address / addressOfFunction(0) - 1));
  if (found == functions.end() || addressOfFunction(found->first) != address || found->second.syntax->isKernel) {
    context.fault(FindingKind::outOfBounds, site, lane, cause::WildCall{address});
  }
  return found->second;
}

}  // namespace

bool Workgroup::call(Frame& frame, uint32_t blockIndex) {
  const BoundBlock& block = frame.function->blocks[blockIndex];
  const isa::Call& operation = callOf(block);
  if (operation.function != isa::none) {
    enterFunction(frame, blockIndex, context_.plan.program.functions.at(operation.function), context_.lanes);
    return false;
  }
  for (LaneMask left = context_.lanes; !left.empty();) {
    const LaneMask lanes = context_.lanesLikeFirst(operation.target, left);
    left -= lanes;
    const uint64_t address = context_.registers[operation.target].at(lanes.first());
    enterFunction(frame, blockIndex, functionAt(context_, address, block.exitSite, lanes.first()), lanes);
  }
  return false;
}

void Workgroup::enterFunction(Frame& frame, uint32_t blockIndex, const DecodedFunction& callee, const LaneMask& lanes) {
  const BoundBlock& block = frame.function->blocks[blockIndex];
  if (callee.refusal) std::rethrow_exception(callee.refusal);
  if (callee.systemCall != SystemCall::none) {
    // Steps remember regions, and the heap's are about to change.
    if (callee.systemCall == SystemCall::free) functions_.reportTotals(context_);
    lanes.forEach([&](uint32_t lane) {
      makeSystemCall(callee.systemCall, {context_, frame, callOf(block), block.exitSite, lane}, printed_);
    });
    strands_.park(frame, block.next, lanes);
    return;
  }

  auto entered = std::find_if(frame.callees.begin(), frame.callees.end(), [&](const std::unique_ptr<Frame>& open) {
    return open->callBlock == blockIndex && &open->function->decoded() == &callee;
  });
  if (entered == frame.callees.end()) {
    if (frame.depth == maxCallDepth ||
        frame.stackEnd + uint64_t{callee.stackAlignment} + callee.stackBytes > maxStackBytes) {
      context_.fault(FindingKind::outOfBounds, block.exitSite, lanes.first(),
                     cause::StackOverflow{frame.depth, maxCallDepth, maxStackBytes});
    }
    const uint64_t allowed = context_.plan.options.recursionBytes;
    if (allowed < maxStackBytes && recursionBytes(frame, callee) > allowed) {
      context_.fault(FindingKind::outOfBounds, block.exitSite, lanes.first(),
                     cause::StackOverflow{frame.depth, maxCallDepth, allowed});
    }
    // Each of the user's calls gets its own copy of a toolkit function, so that its counts land on the user's line.
    BoundFunction& bound = functions_.get(context_, callee, callee.hasToolkitCode ? block.exitSite.blame : isa::none);
    entered = frame.callees.insert(entered, bound.openFrame(context_, &frame));
    (*entered)->callBlock = blockIndex;
    local_.ensure((*entered)->stackEnd);
  }
  Frame& inner = **entered;
  inner.threadsInside += lanes.count();
  announceEntry(inner, lanes);
  copyVariables(context_, lanes, frame, callOf(block).arguments, inner, callee.parameters);
  strands_.park(inner, 0, lanes);
}

void Workgroup::announceEntry(const Frame& frame, const LaneMask& lanes) const {
  if (frame.stackBegin == frame.stackEnd || context_.observers.local.empty()) return;
  std::vector<FunctionEntry::Range> variables = frame.function->decoded().variables;
  for (FunctionEntry::Range& variable : variables) variable.offset += frame.stackBegin;
  const FunctionEntry entry{&lanes, {frame.stackBegin, frame.stackEnd - frame.stackBegin}, variables};
  for (Observer* observer : context_.observers.local) observer->enteredFunction(entry);
}

bool Workgroup::leave(Frame& frame, const BoundBlock& block) {
  const isa::Leave::How how = block.decoded->exitAs<isa::Leave>()->how;
  if (how == isa::Leave::How::trap) {
    context_.fault(FindingKind::assertion, block.exitSite, context_.lanes.first(), cause::Trap{});
  }
  strands_.releaseHeldRegisters();
  if (how == isa::Leave::How::ret && frame.caller != nullptr) {
    returnFrom(frame);
  } else {
    exitThreads(frame);
  }
  return false;
}

void Workgroup::returnFrom(Frame& frame) {
  Frame& caller = *frame.caller;
  const BoundBlock& callBlock = caller.function->blocks[frame.callBlock];
  copyVariables(context_, context_.lanes, frame, frame.function->decoded().results, caller, callOf(callBlock).results);
  strands_.park(caller, callBlock.next, context_.lanes);
  withdrawFrom(frame);
}

void Workgroup::exitThreads(Frame& frame) {
  for (Frame* inner = &frame; inner->caller != nullptr;) withdrawFrom(*std::exchange(inner, inner->caller));
  livingCount_ -= context_.threadCount;
  if (livingCount_ != 0 || cluster_) living_ -= context_.lanes;
  if (livingCount_ == 0) return;
  earlyExits_.noteExit(context_, strands_);
  releaseBarriers();
  releaseCollectives();
}

void Workgroup::withdrawFrom(Frame& frame) {
  frame.threadsInside -= context_.threadCount;
  if (frame.threadsInside != 0) return;
  std::vector<std::unique_ptr<Frame>>& siblings = frame.caller->callees;
  const auto own =
      std::find_if(siblings.begin(), siblings.end(), [&](const auto& open) { return open.get() == &frame; });
  BoundFunction::closeFrame(std::move(*own));
  siblings.erase(own);
}

}  // namespace wc::exec
