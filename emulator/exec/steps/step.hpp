// An operation made ready for one worker: its handler, its slots, and what it remembers from its last run.
#pragma once

#include <memory>
#include <span>

#include "emulator/exec/context.hpp"

namespace wc::exec {

class Step {
 public:
  virtual ~Step() = default;

  /// Runs the operation for all active lanes.
  virtual void run(Context& context) = 0;
  /// Hands over the totals that were being folded, and forgets where memory was.
  virtual void flush(Context& /*context*/) {}

  void announce(Context& context) const {
    if (context.tracing && operation != nullptr) [[unlikely]]
      context.observers.values->willRun(*operation, site, context);
  }
  void announceAndRun(Context& context) {
    announce(context);
    run(context);
  }

  /// Null for a step that stands for several operations, and announces them itself.
  const isa::Operation* operation = nullptr;
  Site site;
};

/// Where a step stands.
struct StepPlace {
  const LaunchPlan& plan;
  const DecodedFunction& function;
  Site site;
};

/// For any operation of a block's body.
std::unique_ptr<Step> makeStep(const isa::Operation& operation, const StepPlace& place);

std::unique_ptr<Step> makeComputeStep(const isa::Compute& compute, const StepPlace& place);
std::unique_ptr<Step> makeTransferStep(const isa::Transfer& transfer, const StepPlace& place);
/// For the three operations at one of BasicBlock::loadedProducts.
std::unique_ptr<Step> makeLoadedProductStep(std::span<const isa::Operation, 3> operations,
                                            std::span<const StepPlace, 3> places);
std::unique_ptr<Step> makeAtomicStep(const isa::Atomic& atomic, const StepPlace& place);
std::unique_ptr<Step> makeAsyncCopyStep(const isa::AsyncCopy& copy, const StepPlace& place);

}  // namespace wc::exec
