// The executors of Compute: by a pattern rule if the sources are regular, else by a vector loop, else lane by lane.
// An instruction mostly meets the same kind of values as last time, so its step keeps the handler for that kind.
#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "emulator/exec/steps/call_sites.hpp"
#include "emulator/exec/steps/pattern_rules.hpp"
#include "emulator/exec/steps/relative_addresses.hpp"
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

/// For a meaning without a vector loop, on numbers alone. It reads only the bits of its types, so each source can be
/// read as 8 bytes. Rows are padded for that.
template <class Lane>
void computeNumbers(Context& context, const isa::Compute& compute) {
  std::array<const std::byte*, isa::maxSources> rows{};
  std::array<size_t, isa::maxSources> strides{};
  for (size_t index = 0; index < isa::maxSources; ++index) {
    rows[index] = static_cast<const std::byte*>(context.row(compute.sources[index]));
    strides[index] = context.registers[compute.sources[index]].width == isa::Width::bits64 ? 8 : 4;
  }
  auto* results = reinterpret_cast<Lane*>(context.scratchRow.data());
  context.lanes.forEach([&](size_t lane) {
    const auto source = [&](size_t index) {
      uint64_t bits = 0;
      std::memcpy(&bits, rows[index] + lane * strides[index], sizeof bits);
      return bits;
    };
    const auto bits = static_cast<Lane>(compute.function(source(0), source(1), source(2), source(3), compute.mode));
    std::memcpy(results + lane, &bits, sizeof bits);
  });
  context.merge(context.registers[compute.result], results, context.lanes);
}

class ComputeStep final : public Step {
 public:
  /// The handlers that call through a pointer. Each meaning has its own copy of them, whose calls then always go the
  /// same way: see call_sites.hpp.
  struct Copy {
    Handler uniform, dense, anyRows;
  };

  /// `rule` is null if the meaning has none. Its sources may still recur, as a swizzle's do, but that is rare enough
  /// to try only briefly.
  ComputeStep(const isa::Compute& compute, const StepPlace& place, const NumberedLoop& loop, const Copy& copy,
              Handler rule)
      : result_(placeOf(compute.result)),
        compute_(compute),
        loop_(loop.loop),
        scalar_(loop.scalar),
        resultBits_(maskOf(place.function.slots[compute.result].width)),
        memo_(compute, place.function.slots[compute.result].width, rule != nullptr ? TokenBucket() : TokenBucket(8)),
        copy_(copy),
        ofRegular_(rule != nullptr                          ? rule
                   : compute.sources[3] == passes::zeroSlot ? copy.uniform
                                                            : onFourSources) {
    std::transform(compute.sources.begin(), compute.sources.end(), sources_.begin(), placeOf);
    handler = ofRegular_;
    if (loop.withUniformSecond != nullptr &&
        place.function.slots[compute.sources[1]].origin == isa::RegisterInfo::Origin::constant) {
      loop_ = loop.withUniformSecond;
    }
  }

  void run(Context& context) override { handler(*this, context); }

  template <auto meaning, auto rule>
  [[gnu::flatten]] static void byRule(Step& step, Context& context) {
    auto& self = static_cast<ComputeStep&>(step);
    // Member by member, as they were written: one wider load would have to wait for both stores to finish.
    const auto regular = [&](size_t index) {
      const Value& value = self.source(context, index);
      return Regular{value.regular.base, value.regular.pattern};
    };
    [&]<size_t... index>(std::index_sequence<index...>) {
      if ((self.source(context, index).isDense() || ...)) return self.meetDense(context);
      const Regular result = rule(context, self.memo_, regular(index)...);
      if (result.pattern == nullptr) return self.retryRule(context);
      context.assign(self.result(context), result);
    }
    (std::make_index_sequence<isa::Signature<decltype(meaning)>::sources>());
  }

  template <size_t copy>
  static constexpr Copy copyOfHandlers() {
    return {onUniform<copy>, onDense<copy>, onAnyRows<copy>};
  }

 private:
  template <size_t copy>
  static void onUniform(Step& step, Context& context) {
    auto& self = static_cast<ComputeStep&>(step);
    const Regular &a = self.source(context, 0).regular, &b = self.source(context, 1).regular,
                  &c = self.source(context, 2).regular;
    if (!a.isUniform() || !b.isUniform() || !c.isUniform()) return self.meetVarying(context);
    keepApart<copy>();
    Value& result = self.result(context);
    context.assign(result, uniform(self.scalar_(a.base, b.base, c.base, 0, self.compute_.mode) & self.resultBits_));
  }

  static void onFourSources(Step& step, Context& context) { static_cast<ComputeStep&>(step).meetVarying(context); }

  template <size_t copy>
  static void onDense(Step& step, Context& context) {
    auto& self = static_cast<ComputeStep&>(step);
    if (!self.isStillDense(context)) return self.leaveDense(context);
    Value& result = self.result(context);
    const Value &a = self.source(context, 0), &b = self.source(context, 1), &c = self.source(context, 2);
    const uint32_t warps = context.lanes.warps();
    if (result.held || (warps & ~(a.warpsInRow & b.warpsInRow & c.warpsInRow)) != 0)
      return onAnyRows<copy>(step, context);
    keepApart<copy>();
    result.setDense();
    self.loop_(result.row, a.row, b.row, c.row, warps, self.compute_.mode);
  }

  template <size_t copy>
  [[gnu::noinline]] static void onAnyRows(Step& step, Context& context) {
    auto& self = static_cast<ComputeStep&>(step);
    keepApart<copy>();
    void* row = self.prepareRows(context);
    self.loop_(row, self.source(context, 0).row, self.source(context, 1).row, self.source(context, 2).row,
               context.lanes.warps(), self.compute_.mode);
    if (row == context.scratchRow.data()) context.merge(self.result(context), row, context.lanes);
  }

  static void onIndex(Step& step, Context& context) {
    auto& self = static_cast<ComputeStep&>(step);
    if (!self.isStillDense(context)) return self.leaveDense(context);
    if (!self.address_.compute(context, self.compute_)) self.copy_.dense(step, context);
  }

  /// A slot is kept as its distance from the first, which spares each use a multiplication.
  static uint32_t placeOf(passes::Slot slot) { return slot * sizeof(Value); }
  static Value& at(const Context& context, uint32_t place) {
    return *reinterpret_cast<Value*>(reinterpret_cast<std::byte*>(context.registers) + place);
  }
  const Value& source(const Context& context, size_t index) const { return at(context, sources_[index]); }
  Value& result(const Context& context) const { return at(context, result_); }

  bool isStillDense(const Context& context) const {
    return at(context, denseSource_).isDense() && context.threadCount != 1;
  }

  [[gnu::noinline]] void leaveDense(Context& context) {
    handler = ofRegular_;
    handler(*this, context);
  }

  [[gnu::noinline]] void meetDense(Context& context) {
    if (context.threadCount == 1 || loop_ == nullptr) return runLanes(context);
    for (const uint32_t place : sources_) {
      if (at(context, place).isDense()) denseSource_ = place;
    }
    if (ofDense_ == nullptr) {
      address_ = RelativeAddress(compute_);
      ofDense_ = address_.isPossible() ? onIndex : copy_.dense;
    }
    handler = ofDense_;
    handler(*this, context);
  }

  [[gnu::noinline]] void retryRule(Context& context) {
    if (memo_.learn(context)) return ofRegular_(*this, context);
    runLanes(context);
  }

  [[gnu::noinline]] void meetVarying(Context& context) {
    const Regular a = source(context, 0).regular, b = source(context, 1).regular, c = source(context, 2).regular,
                  d = source(context, 3).regular;
    if (a.pattern == nullptr || b.pattern == nullptr || c.pattern == nullptr || d.pattern == nullptr)
      return meetDense(context);
    if (a.isUniform() && b.isUniform() && c.isUniform() && d.isUniform()) return runOneLane(context);
    Regular result = memo_.of(context, a, b, c, d);
    if (result.pattern == nullptr && memo_.learn(context)) result = memo_.of(context, a, b, c, d);
    if (result.pattern == nullptr) return runLanes(context);
    context.assign(compute_.result, result);
  }

  void runLanes(Context& context) {
    if (context.threadCount == 1) return runOneLane(context);
    if (loop_ != nullptr) return copy_.anyRows(*this, context);
    const auto isPredicate = [&](passes::Slot slot) { return context.registers[slot].width == isa::Width::predicate; };
    if (isPredicate(compute_.result) || std::any_of(compute_.sources.begin(), compute_.sources.end(), isPredicate))
      return computeLaneByLane(context, compute_);
    resultBits_ >> 32 != 0 ? computeNumbers<uint64_t>(context, compute_) : computeNumbers<uint32_t>(context, compute_);
  }

  /// A lone lane's result is uniform, which keeps all that follows from it out of the rows.
  [[gnu::noinline]] void runOneLane(Context& context) const {
    const auto read = [&, lane = context.lanes.first()](size_t index) {
      const Value& value = source(context, index);
      return value.regular.isUniform() ? value.regular.base : value.at(lane);
    };
    context.assign(compute_.result, uniform(scalar_(read(0), read(1), read(2), read(3), compute_.mode) & resultBits_));
  }

  /// Brings the sources' rows up to date, and returns the row for the result.
  [[gnu::noinline]] void* prepareRows(Context& context) const {
    for (size_t index = 0; index < 3; ++index) context.row(compute_.sources[index]);
    return context.spares(result(context)) ? context.scratchRow.data() : context.rowToFill(result(context));
  }

  std::array<uint32_t, isa::maxSources> sources_;
  uint32_t result_, denseSource_ = 0;
  isa::Compute compute_;
  ComputeLoop loop_;
  isa::Scalar scalar_;
  uint64_t resultBits_;
  Memo memo_;
  const Copy& copy_;
  Handler ofRegular_, ofDense_ = nullptr;
  RelativeAddress address_;
};

/// Which rule serves which meaning.
class RuleTable {
 public:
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
    inlineWhereUniform<floatAdd<float>, floatSubtract<float>, floatMultiply<float>, looseAdd, looseSubtract,
                       looseMultiply>();
  }

  /// Null if it has none.
  Step::Handler find(isa::Scalar meaning) const {
    const auto found = handlers_.find(meaning);
    return found == handlers_.end() ? nullptr : found->second;
  }

 private:
  template <auto meaning, auto rule>
  void serve() {
    insert(isa::scalar<meaning>, ComputeStep::byRule<meaning, rule>);
  }

  template <auto... meanings>
  void inlineWhereUniform() {
    (serve<meanings, rules::none<meanings>>(), ...);
  }

  [[gnu::noinline]] void insert(isa::Scalar meaning, Step::Handler handler) { handlers_[meaning] = handler; }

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

  std::unordered_map<isa::Scalar, Step::Handler> handlers_;
};

}  // namespace

std::unique_ptr<Step> makeComputeStep(const isa::Compute& compute, const StepPlace& place) {
  if (place.plan.options.referencePath) return std::make_unique<ReferenceComputeStep>(compute);
  static const RuleTable table;
  static constexpr auto copies = []<size_t... copy>(std::index_sequence<copy...>) {
    return std::array{ComputeStep::copyOfHandlers<copy>()...};
  }
  (std::make_index_sequence<97>());
  const NumberedLoop loop = place.plan.loops.computeLoopFor(compute.function);
  return std::make_unique<ComputeStep>(compute, place, loop, copies[loop.number % copies.size()],
                                       table.find(compute.function));
}

}  // namespace wc::exec
