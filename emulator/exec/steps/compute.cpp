// The executors of Compute: by a pattern rule if the sources are regular, else by a vector loop, else lane by lane.
#include <unordered_map>

#include "emulator/exec/steps/pattern_rules.hpp"
#include "emulator/exec/steps/step.hpp"
#include "emulator/isa/compare.hpp"
#include "emulator/isa/convert.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"

namespace wc::exec {
namespace {

/// Always right, and all that the reference path uses.
[[gnu::noinline]] void computeLaneByLane(Context& context, const isa::Compute& compute) {
  std::array<const void*, isa::maxSources> rows{};
  std::array<isa::Width, isa::maxSources> widths{};
  for (size_t index = 0; index < isa::maxSources; ++index) {
    rows[index] = context.row(compute.sources[index]);
    widths[index] = context.registers[compute.sources[index]].width;
  }
  const isa::Width resultWidth = context.registers[compute.result].width;
  context.write(compute.result, [&](void* result) {
    context.lanes.forEach([&](uint32_t lane) {
      const auto source = [&](size_t index) { return Value::readRow(rows[index], widths[index], lane); };
      Value::writeRow(result, resultWidth, lane,
                      compute.function(source(0), source(1), source(2), source(3), compute.mode));
    });
  });
}

class ReferenceComputeStep final : public Step {
 public:
  explicit ReferenceComputeStep(const isa::Compute& compute) : compute_(compute) {}
  void run(Context& context) override { computeLaneByLane(context, compute_); }

 private:
  isa::Compute compute_;
};

class TunedComputeStep : public Step {
 public:
  TunedComputeStep(const isa::Compute& compute, const StepPlace& place)
      : compute_(compute),
        loop_(place.plan.loops.computeLoopFor(compute.function)),
        memo_(compute, place.function.slots[compute.result].width) {}

 protected:
  [[gnu::always_inline]] void runDense(Context& context) const {
    if (loop_ == nullptr) return computeLaneByLane(context, compute_);
    const void* a = context.row(compute_.sources[0]);
    const void* b = context.row(compute_.sources[1]);
    const void* c = context.row(compute_.sources[2]);
    context.write(compute_.result, [&](void* result) { loop_(result, a, b, c, context.lanes.warps()); });
  }

  [[gnu::noinline]] void fallBack(Context& context) const { runDense(context); }

  /// False if a source is dense.
  template <size_t count>
  bool readRegular(const Context& context, Sources<count>& sources) const {
    for (size_t index = 0; index < count; ++index) {
      const Regular& source = context.registers[compute_.sources[index]].regular;
      if (source.pattern == nullptr) return false;
      sources[index] = source;
    }
    return true;
  }

  isa::Compute compute_;
  ComputeLoop loop_;
  Memo memo_;
};

/// For a meaning without a rule. It may still depend on thread ids alone, and so be the same in every workgroup.
class PlainComputeStep final : public TunedComputeStep {
 public:
  using TunedComputeStep::TunedComputeStep;

  void run(Context& context) override {
    Sources<isa::maxSources> in;
    if (!readRegular(context, in) || !runRegular(context, in)) runDense(context);
  }

 private:
  [[gnu::noinline]] bool runRegular(Context& context, const Sources<isa::maxSources>& in) {
    const bool allUniform = std::all_of(in.begin(), in.end(), [](Regular source) { return source.isUniform(); });
    const uint64_t bits = maskOf(context.registers[compute_.result].width);
    const Regular result =
        allUniform ? uniform(compute_.function(in[0].base, in[1].base, in[2].base, in[3].base, compute_.mode) & bits)
                   : memo_.of(context, in);
    if (result.pattern != nullptr) context.assign(compute_.result, result);
    return result.pattern != nullptr;
  }
};

template <size_t sourceCount, Regular (*rule)(Context&, Memo&, Sources<sourceCount>)>
class RuleComputeStep final : public TunedComputeStep {
 public:
  using TunedComputeStep::TunedComputeStep;

  [[gnu::flatten]] void run(Context& context) override {
    if (Sources<sourceCount> in; readRegular(context, in)) {
      const Regular result = rule(context, memo_, in);
      if (result.pattern != nullptr) return context.assign(compute_.result, result);
    }
    fallBack(context);
  }
};

/// Which rule serves which meaning.
class RuleTable {
 public:
  using Maker = std::unique_ptr<Step> (*)(const isa::Compute&, const StepPlace&);

  RuleTable() {
    using namespace isa;
    addModular<uint32_t>();
    addModular<uint64_t>();
    addOrdered<uint32_t>();
    addOrdered<int32_t>();
    addOrdered<uint64_t>();
    addOrdered<int64_t>();
    serve<copy<bool>, rules::copy<copy<bool>>>();
    serve<bitAnd<bool>, rules::connect<bitAnd<bool>>>();
    serve<bitOr<bool>, rules::connect<bitOr<bool>>>();
    serve<convert<uint32_t, uint64_t>, rules::copy<convert<uint32_t, uint64_t>>>();
    serve<convert<uint64_t, uint32_t>, rules::widen<convert<uint64_t, uint32_t>>>();
    serve<convert<uint64_t, int32_t>, rules::widen<convert<uint64_t, int32_t>>>();
    serve<multiplyWide<uint32_t>, rules::multiplyWide<multiplyWide<uint32_t>>>();
    serve<multiplyWide<int32_t>, rules::multiplyWide<multiplyWide<int32_t>>>();
  }

  Maker find(isa::Scalar meaning) const {
    const auto found = makers_.find(meaning);
    return found == makers_.end() ? make<PlainComputeStep> : found->second;
  }

 private:
  template <class Made>
  static std::unique_ptr<Step> make(const isa::Compute& compute, const StepPlace& place) {
    return std::make_unique<Made>(compute, place);
  }

  template <auto meaning, auto rule>
  void serve() {
    insert(isa::scalar<meaning>, make<RuleComputeStep<isa::Signature<decltype(meaning)>::sources, rule>>);
  }

  [[gnu::noinline]] void insert(isa::Scalar meaning, Maker maker) { makers_[meaning] = maker; }

  template <class T>
  void addModular() {
    using namespace isa;
    serve<copy<T>, rules::copy<copy<T>>>();
    serve<isa::select<T>, rules::select<isa::select<T>>>();
    serve<add<T>, rules::add<add<T>>>();
    serve<subtract<T>, rules::subtract<subtract<T>>>();
    serve<negate<T>, rules::mirror<negate<T>>>();
    serve<bitNot<T>, rules::mirror<bitNot<T>>>();
    serve<shiftLeft<T>, rules::scale<shiftLeft<T>>>();
    serve<multiplyLow<T>, rules::multiply<multiplyLow<T>>>();
    serve<multiplyAddLow<T>, rules::multiplyAdd<multiplyAddLow<T>>>();
    serve<bitAnd<T>, rules::bitwise<bitAnd<T>>>();
    serve<bitOr<T>, rules::bitwise<bitOr<T>>>();
    serve<bitXor<T>, rules::bitwise<bitXor<T>>>();
    serve<equal<T>, rules::compare<equal<T>>>();
    serve<notEqual<T>, rules::compare<notEqual<T>>>();
  }

  template <class T>
  void addOrdered() {
    using namespace isa;
    serve<less<T>, rules::compare<less<T>>>();
    serve<lessOrEqual<T>, rules::compare<lessOrEqual<T>>>();
    serve<minimum<T>, rules::extreme<minimum<T>>>();
    serve<maximum<T>, rules::extreme<maximum<T>>>();
    serve<shiftRight<T>, rules::shiftRight<shiftRight<T>>>();
    serve<divide<T>, rules::division<divide<T>, false>>();
    serve<isa::remainder<T>, rules::division<isa::remainder<T>, true>>();
  }

  std::unordered_map<isa::Scalar, Maker> makers_;
};

}  // namespace

std::unique_ptr<Step> makeComputeStep(const isa::Compute& compute, const StepPlace& place) {
  if (place.plan.options.referencePath) return std::make_unique<ReferenceComputeStep>(compute);
  static const RuleTable table;
  return table.find(compute.function)(compute, place);
}

}  // namespace wc::exec
