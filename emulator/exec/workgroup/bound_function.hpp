// A function bound to one worker, with a step for each operation; and one call of it, a Frame.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "emulator/exec/steps/call_sites.hpp"
#include "emulator/exec/workgroup/splits.hpp"

namespace wc::exec {

class BoundFunction;

struct BoundBlock {
  enum class Exit : uint8_t { jump, branch, barrier, collective, call, leave };

  StepList steps;
  Exit exit = Exit::jump;
  bool negated = false;
  bool onlyCounts = false;  ///< Of a barrier: if all threads come to it together, nothing else is to be done.
  passes::Slot condition = isa::none;  ///< Of a branch; or the member mask of a collective.
  uint32_t next = 0, taken = 0;

  // Every instruction's tally follows from its block's, so counting costs three additions a block.
  uint64_t issues = 0, warps = 0, threads = 0;
  uint64_t divergentBranches = 0, barriers = 0;
  uint32_t warpMask = 0;
  uint64_t countingIssues = 0;  ///< Of a loop's counting blocks, when its backward edge was last taken.

  const passes::BasicBlock* decoded = nullptr;
  Site exitSite;
  StepList inWholeWarps;  ///< The quick way to run a collective.
  Splits splits;
};

/// The registers of one call. All the strands that came here through the same calls share it, each in its own lanes.
struct Frame {
  BoundFunction* function = nullptr;
  Frame* caller = nullptr;
  uint32_t callBlock = 0;  ///< The caller's block that ends in this call.
  uint32_t depth = 0;
  uint32_t stackBegin = 0, stackEnd = 0;
  uint32_t threadsInside = 0;  ///< In this frame or in its callees.
  std::vector<Value> registers;
  std::vector<std::unique_ptr<Frame>> callees;
  std::unique_ptr<void, void (*)(void*)> rows{nullptr, nullptr};
};

class BoundFunction {
 public:
  /// `blame` is the user's call that answers for the function's toolkit code, or `none`.
  BoundFunction(Context& context, const DecodedFunction& function, uint32_t blame);

  /// A frame for the running workgroup, with its stack above the caller's.
  std::unique_ptr<Frame> openFrame(Context& context, Frame* caller);
  /// Sets those that depend on the workgroup or on the stack, which is all that a kernel's frame needs to serve again.
  void setRegistersOfCall(Context& context, Frame& frame) const;
  /// Keeps the frame and its callees for reuse.
  static void closeFrame(std::unique_ptr<Frame> frame);
  static void closeCallees(Frame& frame);

  void reportTotals(Context& context);

  const DecodedFunction& decoded() const { return function_; }
  std::vector<BoundBlock> blocks;

 private:
  std::vector<std::unique_ptr<Step>> makeSteps(const LaunchPlan& plan, const passes::BasicBlock& block) const;
  Site siteOf(uint32_t instruction) const;
  std::unique_ptr<Frame> makeFrame(Context& context);
  void computeInvariants(Context& context, Frame& frame) const;

  const DecodedFunction& function_;
  std::vector<uint32_t> blames_;
  std::vector<passes::Slot> slotsSetPerCall_;
  std::vector<std::unique_ptr<Frame>> spareFrames_;
};

/// All of a worker's functions, each made when it is first called.
class BoundFunctions {
 public:
  BoundFunction& get(Context& context, const DecodedFunction& function, uint32_t blame);
  void reportTotals(Context& context);
  void clear() { functions_.clear(); }

 private:
  std::map<std::pair<uint32_t, uint32_t>, std::unique_ptr<BoundFunction>> functions_;
};

}  // namespace wc::exec
