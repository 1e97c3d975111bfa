#include "emulator/exec/steps/step.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "emulator/exec/workgroup/cluster.hpp"
#include "emulator/isa/effects.hpp"

namespace wc::exec {
namespace {

class WatchDivisorStep final : public Step {
 public:
  explicit WatchDivisorStep(const isa::WatchDivisor& watch)
      : divisor_(watch.divisor), bits_(~uint64_t{0} >> (64 - watch.bits)) {}

  void run(Context& context) override {
    const Value& divisor = context.registers[divisor_];
    if (divisor.regular.isUniform() && (divisor.regular.base & bits_) != 0) return;
    if (divisor.width == isa::Width::bits32 && !mayHaveZero(context)) return;
    uint32_t first = maxLanes, zeros = 0;
    context.lanes.forEach([&](uint32_t lane) {
      if ((divisor.at(lane) & bits_) != 0) return;
      first = std::min(first, lane);
      ++zeros;
    });
    if (zeros != 0)
      context.report(FindingKind::divisionByZero, Severity::warning, site, first, cause::DivisionByZero{}, zeros);
  }

 private:
  bool mayHaveZero(Context& context) const {
    const uint32_t* divisors = context.words(divisor_);
    const auto bits = static_cast<uint32_t>(bits_);
    uint32_t zeros = 0;
    for (const size_t warp : SetBits(context.lanes.warps())) {
      const uint32_t active = context.lanes.warp(warp);
      for (size_t lane = 0; lane < lanesPerWarp; ++lane)
        zeros |= active & bitOfLane[lane] & ((divisors[warp * lanesPerWarp + lane] & bits) == 0 ? wholeWarp : 0);
    }
    return zeros != 0;
  }

  passes::Slot divisor_;
  uint64_t bits_;
};

class QueryStep final : public Step {
 public:
  explicit QueryStep(const isa::Query& query) : query_(query) {}

  void run(Context& context) override {
    if (query_.what == isa::Query::What::clock) {
      // Fast enough that a kernel which spins for a million cycles is soon done.
      constexpr uint64_t ticksPerBasicBlock = 256;
      const uint64_t ticks = (context.basicBlocksRun - context.basicBlocksAtStart) * ticksPerBasicBlock;
      return context.assign(query_.result, uniform(ticks & maskOf(context.registers[query_.result].width)));
    }
    if (query_.what == isa::Query::What::clusterHasMet) return askCluster(context);
    context.write(query_.result, [&](void* row) {
      for (const uint32_t warp : SetBits(context.lanes.warps())) {
        std::fill_n(static_cast<uint32_t*>(row) + warp * lanesPerWarp, lanesPerWarp, context.lanes.warp(warp));
      }
    });
  }

 private:
  void askCluster(Context& context) const {
    const LaneMask& waiting = context.cluster->stillWaiting(context, site);
    context.write(query_.result, [&](void* row) {
      for (const uint32_t warp : SetBits(context.lanes.warps()))
        static_cast<uint32_t*>(row)[warp] = ~waiting.warp(warp);
    });
    if ((waiting.warps() & context.lanes.warps()) == 0) return;
    context.notePoll(site, true);
    context.polling.sinceChange += barrierPollWeight;
  }

  isa::Query query_;
};

/// Every access takes effect at once here, so a fence matters to observers alone, the cluster's barrier aside.
class FenceStep final : public Step {
 public:
  explicit FenceStep(const isa::Fence& fence)
      : event_{.kind = Synchronization::Kind(uint8_t(Synchronization::Kind::fence) + uint8_t(fence.kind)),
               .order = fence.order,
               .scope = fence.scope,
               .pendingGroups = fence.pendingGroups} {}

  void run(Context& context) override {
    event_.site = site;
    event_.lanes = &context.lanes;
    context.observers.synchronized(event_);
    if (event_.kind == Synchronization::Kind::clusterArrive) context.cluster->arrive(context, site);
  }

 private:
  Synchronization event_;
};

}  // namespace

[[gnu::noinline]] void Step::announce(Context& context) const {
  if (operation != nullptr) context.observers.values->willRun(*operation, site, context);
}

void refuseIfStale(const Context& context, Site site, std::string_view what) {
  if (context.plan.options.schedule.kind != Schedule::Kind::stale) return;
  const SourceLine& source = context.plan.program.instructions[site.blame].source;
  throw InputError(source.file + ":" + std::to_string(source.line) + ": the stale schedule cannot run " +
                   std::string(what) + ", because it delays every shared store until the next barrier");
}

std::unique_ptr<Step> makeStep(const isa::Operation& operation, const StepPlace& place) {
  using Made = std::unique_ptr<Step>;
  Made step = std::visit(
      Overloaded{[&](const isa::Compute& compute) { return makeComputeStep(compute, place); },
                 [&](const isa::Transfer& transfer) { return makeTransferStep(transfer, place); },
                 [&](const isa::Atomic& atomic) { return makeAtomicStep(atomic, place); },
                 [&](const isa::AsyncCopy& copy) { return makeAsyncCopyStep(copy, place); },
                 [&](const isa::BulkCopy& copy) { return makeBulkCopyStep(copy); },
                 [&](const isa::WarpgroupProduct& product) { return makeWarpgroupProductStep(product, place); },
                 [&](const isa::WatchDivisor& watch) -> Made { return std::make_unique<WatchDivisorStep>(watch); },
                 [&](const isa::Query& query) -> Made { return std::make_unique<QueryStep>(query); },
                 [&](const isa::Fence& fence) -> Made { return std::make_unique<FenceStep>(fence); },
                 [](const auto&) -> Made { throw std::logic_error("this operation can only end a block"); }},
      operation.action);
  step->operation = &operation;
  step->site = place.site;
  return step;
}

}  // namespace wc::exec
