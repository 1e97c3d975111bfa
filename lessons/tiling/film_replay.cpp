// One workgroup step by step under the stale schedule, with and without its first barrier.
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>

#include "lessons/serial_analysis.hpp"
#include "lessons/tiling/sections.hpp"

namespace wc::lessons {
namespace {

size_t filmedRow(size_t thread) { return filmedWorkgroup.y * filmTile + thread / filmTile; }
size_t filmedColumn(size_t thread) { return filmedWorkgroup.x * filmTile + thread % filmTile; }

/// Follows the workgroup's shared accesses and barriers, and works out each thread's sum from the tiles that it sees.
/// A store lands at the next barrier, as the schedule has it.
class Replay final : public SerialAnalysis {
 public:
  explicit Replay(const kernels::ProductInputs& inputs)
      : SerialAnalysis({.sharedAccesses = true, .synchronization = true}), inputs_(inputs) {}

  const Json& steps() const { return steps_; }

  bool sumsAreIn(std::span<const float> product) const {
    for (size_t thread = 0; thread < sums_.size(); ++thread) {
      if (product[filmedRow(thread) * filmSize + filmedColumn(thread)] != sums_[thread]) return false;
    }
    return true;
  }

 private:
  enum class Action : uint8_t { fetch, barrier, multiply };
  using Sums = std::array<float, size_t{filmTile} * filmTile>;

  void accessed(const exec::Access& access) override {
    const Action action = access.kind == exec::Access::Kind::store ? Action::fetch : Action::multiply;
    if (action == last_) return;
    if (action == Action::fetch) {
      stored_ = stored_ ? *stored_ + 1 : 0;
    } else {
      if (visible_) addTiles(*visible_, sums_);
      addTiles(stored_.value_or(0), rightSums_);
    }
    addStep(action);
  }

  void synchronized(const exec::Synchronization& event) override {
    if (event.kind != exec::Synchronization::Kind::barrier) return;
    visible_ = stored_;
    addStep(Action::barrier);
  }

  void addTiles(size_t phase, Sums& sums) const {
    const auto a = inputs_.a.as<float>(), b = inputs_.b.as<float>();
    for (size_t thread = 0; thread < sums.size(); ++thread) {
      for (size_t k = phase * filmTile; k < (phase + 1) * filmTile; ++k) {
        sums[thread] =
            std::fma(a[filmedRow(thread) * filmSize + k], b[k * filmSize + filmedColumn(thread)], sums[thread]);
      }
    }
  }

  void addStep(Action action) {
    constexpr std::array<const char*, 3> names = {"fetch", "barrier", "multiply"};
    const int wrong =
        std::inner_product(sums_.begin(), sums_.end(), rightSums_.begin(), 0, std::plus(), std::not_equal_to());
    steps_.push_back({{"phase", stored_.value_or(0)},
                      {"action", names.at(static_cast<size_t>(action))},
                      {"visible", orNull(visible_)},
                      {"sum", sums_.front()},
                      {"wrong", wrong}});
    last_ = action;
  }

  const kernels::ProductInputs& inputs_;
  std::optional<Action> last_;
  std::optional<uint32_t> stored_, visible_;  ///< The phase of the tiles that were last stored, and that a load sees.
  Sums sums_{}, rightSums_{};
  Json steps_;
};

}  // namespace

Json replayedSteps(Session& session, Problem& problem, const Variant& variant) {
  Replay replay(problem.inputs());
  engine::RunOptions options = replay.watching({filmedIndex, 1});
  options.emulation.schedule.kind = exec::Schedule::Kind::stale;
  const Emulation emulated = session.emulate(problem.experiment(variant), options);
  session.expect(replay.sumsAreIn(emulated.launch.buffer("c").as<float>()), "failure.film");
  return replay.steps();
}

}  // namespace wc::lessons
