// An operation made ready for one worker: its handler, its slots, and what it remembers from its last run.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "emulator/exec/context.hpp"

namespace wc::exec {

class Step {
 public:
  using Handler = void (*)(Step&, Context&);

  virtual ~Step() = default;

  /// Runs the operation for all active lanes.
  virtual void run(Context& context) = 0;
  /// Hands over the totals that were being folded, and forgets where memory was.
  virtual void flush(Context& /*context*/) {}

  [[gnu::always_inline]] void announceAndRun(Context& context) {
    if (context.tracing) [[unlikely]]
      announce(context);
    handler(*this, context);
  }
  void announce(Context& context) const;

  /// Does what `run` does. A common step names its own here, and may change it to suit the values that it meets.
  Handler handler = runAs<Step>;
  /// Null for a step that stands for several operations, and announces them itself.
  const isa::Operation* operation = nullptr;
  Site site;

 protected:
  template <class Own>
  static void runAs(Step& step, Context& context) {
    static_cast<Own&>(step).run(context);
  }
};

/// Asking a barrier can only be waiting, so each time counts so many times over toward a deadlock.
inline constexpr uint64_t barrierPollWeight = 64;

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
/// `parts` are the steps of the product's operations.
std::unique_ptr<Step> makeDotProductStep(const passes::DotProduct& product, std::vector<std::unique_ptr<Step>> parts);
/// For a collective in which all 32 lanes of every active warp meet.
std::unique_ptr<Step> makeWholeWarpStep(const isa::Collective& collective, const StepPlace& place);
std::unique_ptr<Step> makeAtomicStep(const isa::Atomic& atomic, const StepPlace& place);
std::unique_ptr<Step> makeAsyncCopyStep(const isa::AsyncCopy& copy, const StepPlace& place);
std::unique_ptr<Step> makeBulkCopyStep(const isa::BulkCopy& copy);
std::unique_ptr<Step> makeWarpgroupProductStep(const isa::WarpgroupProduct& product, const StepPlace& place);

/// Throws InputError under the stale schedule.
void refuseIfStale(const Context& context, Site site, std::string_view what);

}  // namespace wc::exec
