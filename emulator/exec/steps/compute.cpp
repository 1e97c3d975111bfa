// The executors of Compute: by a pattern rule if the sources are regular, else by a vector loop, else lane by lane.
#include <unordered_map>

#include "emulator/exec/steps/call_sites.hpp"
#include "emulator/exec/steps/pattern_rules.hpp"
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
  [[gnu::noinline]] TunedComputeStep(const isa::Compute& compute, const StepPlace& place,
                                     TokenBucket budget = TokenBucket())
      : compute_(compute),

        resultBits_(maskOf(place.function.slots[compute.result].width)),
        memo_(compute, place.function.slots[compute.result].width, budget) {
    const NumberedLoop found = place.plan.loops.computeLoopFor(compute.function);
    loop_ = found.loop;
    scalar_ = found.scalar;
  }

 protected:
  /// Each kind of step has its own copy of these two, whose calls then always go the same way: see call_sites.hpp.
  [[gnu::always_inline]] void runScalar(Context& context, uint64_t a, uint64_t b, uint64_t c, uint64_t d) const {
    context.assign(compute_.result, uniform(scalar_(a, b, c, d, compute_.mode) & resultBits_));
  }

  [[gnu::always_inline]] void runDense(Context& context) const {
    Value& result = context.registers[compute_.result];
    const Value &a = source(context, 0), &b = source(context, 1), &c = source(context, 2);
    const uint32_t warps = context.lanes.warps();
    if (context.threadCount == 1) {
      // A lone lane's result is uniform, which keeps all that follows from it out of the rows.
      const std::array<uint64_t, isa::maxSources> bits = readOneLane(context);
      return runScalar(context, bits[0], bits[1], bits[2], bits[3]);
    }
    if (loop_ == nullptr) return computeLaneByLane(context, compute_);
    if ((warps & ~(a.warpsInRow & b.warpsInRow & c.warpsInRow)) != 0) expandSources(context);
    const bool spares = context.spares(result);
    loop_(spares ? context.scratchRow.data() : context.rowToFill(result), a.row, b.row, c.row, warps, compute_.mode);
    if (spares) [[unlikely]]
      context.merge(result, context.scratchRow.data(), context.lanes);
  }

  const Value& source(const Context& context, size_t index) const { return context.registers[compute_.sources[index]]; }

  [[gnu::noinline]] void expandSources(Context& context) const {
    for (size_t index = 0; index < 3; ++index) context.row(compute_.sources[index]);
  }

  [[gnu::noinline]] std::array<uint64_t, isa::maxSources> readOneLane(const Context& context) const {
    const auto read = [&](size_t index) {
      const Value& value = source(context, index);
      return value.regular.isUniform() ? value.regular.base : value.at(context.lanes.first());
    };
    return {read(0), read(1), read(2), read(3)};
  }

  /// False if a source is dense.
  template <size_t count>
  bool readRegular(const Context& context, Sources<count>& sources) const {
    for (size_t index = 0; index < count; ++index) {
      const Regular& regular = source(context, index).regular;
      if (regular.pattern == nullptr) return false;
      // Member by member, as they were written: one wider load would have to wait for both stores to finish.
      sources[index] = {regular.base, regular.pattern};
    }
    return true;
  }

  isa::Compute compute_;
  ComputeLoop loop_;
  isa::Scalar scalar_;
  uint64_t resultBits_;
  Memo memo_;
};

/// For a meaning without a rule. Its sources may still recur, as a swizzle's do, but that is rare enough to try only
/// briefly.
class PlainComputeStep : public TunedComputeStep {
 public:
  PlainComputeStep(const isa::Compute& compute, const StepPlace& place)
      : TunedComputeStep(compute, place, TokenBucket(8)) {}

 protected:
  /// False if the sources' patterns do not give the result.
  [[gnu::noinline]] bool runRegular(Context& context) {
    Sources<isa::maxSources> in;
    const Regular result = readRegular(context, in) ? memo_.of(context, in) : Regular{};
    if (result.pattern != nullptr) context.assign(compute_.result, result);
    return result.pattern != nullptr;
  }
};

template <size_t copy>
class PlainComputeStepCopy final : public PlainComputeStep {
 public:
  using PlainComputeStep::PlainComputeStep;

  void run(Context& context) override {
    const Regular &a = source(context, 0).regular, &b = source(context, 1).regular, &c = source(context, 2).regular,
                  &d = source(context, 3).regular;
    if (!a.isUniform() || !b.isUniform() || !c.isUniform() || !d.isUniform()) return runVarying(context);
    keepApart<copy>();
    runScalar(context, a.base, b.base, c.base, d.base);
  }

 private:
  [[gnu::noinline]] void runVarying(Context& context) {
    keepApart<copy>();
    const bool isDense = source(context, 0).isDense() || source(context, 1).isDense() || source(context, 2).isDense();
    if (isDense || !runRegular(context)) runDense(context);
  }
};

template <auto a, auto b>
constexpr bool isSameMeaning = false;
template <auto a>
constexpr bool isSameMeaning<a, a> = true;

template <auto meaning, auto rule>
class RuleComputeStep final : public TunedComputeStep {
 public:
  using TunedComputeStep::TunedComputeStep;

  /// The commonest cases come first, and need no stack frame.
  void run(Context& context) override {
    const Regular &a = source(context, 0).regular, &b = source(context, sourceCount > 1 ? 1 : 0).regular,
                  &c = source(context, sourceCount - 1).regular;
    Value& result = context.registers[compute_.result];
    if (a.pattern == nullptr || b.pattern == nullptr || c.pattern == nullptr) return fallBack(context);
    if (result.held || !b.isUniform() || !c.isUniform() || (!isSum && !a.isUniform())) return runRule(context);
    result.set({isa::scalar<meaning>(a.base, b.base, c.base, 0, {}) & resultBits_, a.pattern});
  }

 private:
  static constexpr size_t sourceCount = isa::Signature<decltype(meaning)>::sources;
  /// Adding a uniform value leaves a pattern as it is.
  static constexpr bool isSum =
      isSameMeaning<meaning, isa::add<uint32_t>> || isSameMeaning<meaning, isa::add<uint64_t>>;

  [[gnu::flatten, gnu::noinline]] void runRule(Context& context) {
    Sources<sourceCount> in;
    readRegular(context, in);
    const Regular result = rule(context, memo_, in);
    if (result.pattern == nullptr) return fallBack(context);
    context.assign(compute_.result, result);
  }

  [[gnu::noinline]] void fallBack(Context& context) const {
    asm volatile("" : : "X"(rule));  // As keepApart.
    runDense(context);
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
    serve<multiplyAddWide<uint32_t>, rules::multiplyAddWide<multiplyAddWide<uint32_t>>>();
    serve<multiplyAddWide<int32_t>, rules::multiplyAddWide<multiplyAddWide<int32_t>>>();
  }

  Maker find(isa::Scalar meaning, uint32_t loopNumber) const {
    static constexpr auto plain = []<size_t... copy>(std::index_sequence<copy...>) {
      return std::array<Maker, sizeof...(copy)>{make<PlainComputeStepCopy<copy>>...};
    }
    (std::make_index_sequence<61>());
    const auto found = makers_.find(meaning);
    return found == makers_.end() ? plain[loopNumber % plain.size()] : found->second;
  }

 private:
  template <class Made>
  static std::unique_ptr<Step> make(const isa::Compute& compute, const StepPlace& place) {
    return std::make_unique<Made>(compute, place);
  }

  template <auto meaning, auto rule>
  void serve() {
    insert(isa::scalar<meaning>, make<RuleComputeStep<meaning, rule>>);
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
  return table.find(compute.function, place.plan.loops.computeLoopFor(compute.function).number)(compute, place);
}

}  // namespace wc::exec
