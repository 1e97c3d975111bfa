#include "emulator/exec/program/spare_lanes.hpp"

#include <numeric>
#include <optional>

#include "emulator/exec/registers/value.hpp"
#include "emulator/isa/effects.hpp"

namespace wc::exec {
namespace {

/// Works out what follows from a thread's index alone, as the masks of spare threads do, and then goes back from each
/// store, address and branch to the lanes whose values reach it.
class LaneLiveness {
 public:
  LaneLiveness(const isa::LoweredFunction& kernel, Dim3 block)
      : kernel_(kernel),
        block_(block),
        all_(LaneMask::firstLanes(block.volume())),
        definitions_(kernel.registers.size()),
        known_(kernel.registers.size()),
        needed_(kernel.registers.size()) {
    for (const isa::Operation& operation : kernel.operations)
      isa::forEachOperand(
          operation, [](isa::Register) {}, [&](isa::Register result) { ++definitions_[result]; });
    const isa::Branch* guard = nullptr;
    for (const isa::Operation& operation : kernel.operations) {
      const auto* label = std::get_if<isa::Label>(&operation.action);
      if (label != nullptr && guard != nullptr && label->id == guard->label) guard = nullptr;
      steps_.push_back({&operation, guard != nullptr ? lanesPassing(*guard) : all_});
      if (guard == nullptr) evaluate(steps_.back());
      if (guard == nullptr && startsGuard(operation)) guard = &std::get<isa::Branch>(operation.action);
    }
    do {
      changed_ = false;
      for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) propagate(*step);
    } while (changed_);
  }

  std::map<uint32_t, LaneMask> loadUsers() const {
    std::map<uint32_t, LaneMask> loads;
    for (const Step& step : steps_) {
      const auto* load = std::get_if<isa::Transfer>(&step.operation->action);
      if (load == nullptr || load->order != isa::Order::weak || !effectsOf(*step.operation).mayRead(Space::global))
        continue;
      LaneMask users, spare = step.lanes;
      for (const isa::Register value : load->values) {
        if (value != isa::none) users |= needed_[value];
      }
      spare -= users;
      if (!users.empty() && !spare.empty()) loads[step.operation->instruction] = users;
    }
    return loads;
  }

 private:
  struct Step {
    const isa::Operation* operation;
    LaneMask lanes;                  ///< Those for which its guard may hold.
    std::vector<uint32_t> shuffled;  ///< The lane that each one reads, for a shuffle in which that is fixed.
  };

  struct Known {
    LaneMask lanes;
    std::vector<uint64_t> values;
  };

  /// A guard is a branch to the end of its own instruction.
  bool startsGuard(const isa::Operation& operation) const {
    const auto* branch = std::get_if<isa::Branch>(&operation.action);
    if (branch == nullptr || branch->counted || branch->condition == isa::none) return false;
    for (const isa::Operation* next = &operation + 1; next->instruction == operation.instruction; ++next) {
      const auto* label = std::get_if<isa::Label>(&next->action);
      if (label != nullptr && label->id == branch->label) return true;
      if (next == &kernel_.operations.back()) break;
    }
    return false;
  }

  std::optional<uint64_t> valueAt(isa::Register index, uint32_t lane) const {
    using Origin = isa::RegisterInfo::Origin;
    if (index == isa::none) return 0;
    const isa::RegisterInfo& info = kernel_.registers[index];
    if (info.origin == Origin::constant) return info.value;
    if (info.origin != Origin::special)
      return known_[index].lanes.has(lane) ? std::optional(known_[index].values[lane]) : std::nullopt;
    switch (static_cast<isa::Special>(info.value)) {
      case isa::Special::tidX: return block_.point(lane).x;
      case isa::Special::tidY: return block_.point(lane).y;
      case isa::Special::tidZ: return block_.point(lane).z;
      case isa::Special::laneId: return lane % lanesPerWarp;
      default: return std::nullopt;
    }
  }

  LaneMask lanesPassing(const isa::Branch& skip) const {
    LaneMask passing;
    all_.forEach([&](uint32_t lane) {
      const std::optional<uint64_t> condition = valueAt(skip.condition, lane);
      if (!condition || (*condition != 0) == skip.negated) passing.add(lane);
    });
    return passing;
  }

  /// One predicate that is not known may make no difference, as in `isOwner && i < n`.
  std::optional<uint64_t> resultAt(const isa::Compute& compute, uint32_t lane) const {
    std::array<uint64_t, isa::maxSources> bits{};
    uint64_t* open = nullptr;
    for (size_t index = 0; index < bits.size(); ++index) {
      if (const std::optional<uint64_t> value = valueAt(compute.sources[index], lane)) {
        bits[index] = *value;
      } else if (open == nullptr && kernel_.registers[compute.sources[index]].width == isa::Width::predicate) {
        open = &bits[index];
      } else {
        return std::nullopt;
      }
    }
    const auto result = [&] {
      return compute.function(bits[0], bits[1], bits[2], bits[3], compute.mode) &
             maskOf(kernel_.registers[compute.result].width);
    };
    const uint64_t first = result();
    if (open == nullptr) return first;
    *open = 1;
    return result() == first ? std::optional(first) : std::nullopt;
  }

  std::vector<uint32_t> lanesReadBy(const isa::Collective& shuffle) const {
    if (block_.volume() % lanesPerWarp != 0) return {};
    std::vector<uint32_t> read(block_.volume());
    for (uint32_t first = 0; first < read.size(); first += lanesPerWarp) {
      std::array<std::array<uint32_t, lanesPerWarp>, 3> rows{};
      std::iota(rows[0].begin(), rows[0].end(), first);
      for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) {
        const auto b = valueAt(shuffle.sources[1], first + lane), c = valueAt(shuffle.sources[2], first + lane);
        if (!b || !c) return {};
        rows[1][lane] = *b;
        rows[2][lane] = *c;
      }
      const std::array<const uint32_t*, 3> sources = {rows[0].data(), rows[1].data(), rows[2].data()};
      const std::array<uint32_t*, 1> results = {&read[first]};
      shuffle.function({wholeWarp, sources, results, shuffle.mode});
    }
    return read;
  }

  template <class ValueOfLane>
  void learn(isa::Register result, ValueOfLane valueOfLane) {
    if (result == isa::none || definitions_[result] != 1) return;
    Known& known = known_[result];
    all_.forEach([&](uint32_t lane) {
      const std::optional<uint64_t> value = valueOfLane(lane);
      if (!value) return;
      known.values.resize(block_.volume());
      known.values[lane] = *value;
      known.lanes.add(lane);
    });
  }

  void evaluate(Step& step) {
    if (const auto* compute = std::get_if<isa::Compute>(&step.operation->action))
      return learn(compute->result, [&](uint32_t lane) { return resultAt(*compute, lane); });
    const auto* shuffle = std::get_if<isa::Collective>(&step.operation->action);
    if (shuffle == nullptr || !shuffle->isShuffle || shuffle->results[0] == isa::none) return;
    step.shuffled = lanesReadBy(*shuffle);
    if (!step.shuffled.empty())
      learn(shuffle->results[0], [&](uint32_t lane) { return valueAt(shuffle->sources[0], step.shuffled[lane]); });
  }

  void need(isa::Register index, LaneMask lanes) {
    lanes -= known_[index].lanes;
    lanes -= needed_[index];
    changed_ |= !lanes.empty();
    needed_[index] |= lanes;
  }

  void propagate(const Step& step) {
    const auto& action = step.operation->action;
    if (std::holds_alternative<isa::WatchDivisor>(action)) return;
    LaneMask lanes = step.lanes;
    if (const auto* compute = std::get_if<isa::Compute>(&action)) lanes &= needed_[compute->result];
    if (!step.shuffled.empty()) {
      lanes = {};
      needed_[std::get<isa::Collective>(action).results[0]].forEach(
          [&](uint32_t lane) { lanes.add(step.shuffled[lane]); });
    } else if (const auto* collective = std::get_if<isa::Collective>(&action);
               collective != nullptr && !collective->results.empty()) {
      LaneMask users;
      for (const isa::Register result : collective->results) {
        if (result != isa::none) users |= needed_[result];
      }
      lanes = lanes.filtered([&](uint32_t warp) { return users.warp(warp) != 0 ? wholeWarp : 0U; });
    }
    isa::forEachOperand(
        *step.operation, [&](isa::Register source) { need(source, lanes); }, [](isa::Register) {});
  }

  const isa::LoweredFunction& kernel_;
  Dim3 block_;
  LaneMask all_;
  std::vector<uint32_t> definitions_;
  std::vector<Known> known_;
  std::vector<LaneMask> needed_;
  std::vector<Step> steps_;
  bool changed_ = false;
};

}  // namespace

std::map<uint32_t, LaneMask> findLoadUsers(const isa::LoweredFunction& kernel, Dim3 block) {
  const auto fits = [](uint32_t extent) { return extent != 0 && extent <= maxLanes; };
  if (!fits(block.x) || !fits(block.y) || !fits(block.z) || block.volume() > maxLanes) return {};
  return LaneLiveness(kernel, block).loadUsers();
}

}  // namespace wc::exec
