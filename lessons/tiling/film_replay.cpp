// One workgroup step by step under the stale schedule, with and without its first barrier.
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "lessons/tiling/sections.hpp"

namespace wc::lessons {
namespace {

struct FilmStep {
  enum class Action : uint8_t { fetch, barrier, multiply };

  Action action;
  uint32_t phase;
  std::optional<uint32_t> visible;  ///< The phase whose tiles a shared load sees after this step.
};

/// Follows a single workgroup's shared accesses and barriers. A store lands at the next barrier, as the schedule has
/// it.
class StepRecorder final : public exec::Analysis, private exec::Observer {
 public:
  exec::Interests interests() const override { return {.sharedAccesses = true, .synchronization = true}; }
  exec::Observer& addObserver() override { return *this; }

  const std::vector<FilmStep>& steps() const { return steps_; }

 private:
  void accessed(const exec::Access& access) override {
    const auto action = access.kind == exec::Access::Kind::store ? FilmStep::Action::fetch : FilmStep::Action::multiply;
    if (!steps_.empty() && steps_.back().action == action) return;
    if (action == FilmStep::Action::fetch) stored_ = stored_ ? *stored_ + 1 : 0;
    steps_.push_back({action, stored_.value_or(0), landed_});
  }
  void synchronized(const exec::Synchronization& event) override {
    if (event.kind != exec::Synchronization::Kind::barrier) return;
    landed_ = stored_;
    steps_.push_back({FilmStep::Action::barrier, stored_.value_or(0), landed_});
  }

  std::vector<FilmStep> steps_;
  std::optional<uint32_t> stored_, landed_;
};

/// The workgroup's sums, one for each thread, as the tiles that it saw make them.
class BlockSums {
 public:
  BlockSums(const kernels::ProductInputs& inputs, uint32_t tile, Dim3 workgroup)
      : inputs_(&inputs), tile_(tile), workgroup_(workgroup), sums_(size_t{tile} * tile) {}

  void multiply(uint32_t phase) {
    const auto a = inputs_->a.as<float>(), b = inputs_->b.as<float>();
    for (size_t thread = 0; thread < sums_.size(); ++thread) {
      for (size_t k = size_t{phase} * tile_; k < size_t{phase + 1} * tile_; ++k) {
        sums_[thread] = std::fma(a[rowAt(thread) * side() + k], b[k * side() + columnAt(thread)], sums_[thread]);
      }
    }
  }

  float first() const { return sums_.front(); }

  size_t differencesFrom(const BlockSums& other) const {
    size_t different = 0;
    for (size_t thread = 0; thread < sums_.size(); ++thread) different += sums_[thread] != other.sums_[thread] ? 1 : 0;
    return different;
  }

  bool areIn(std::span<const float> product) const {
    for (size_t thread = 0; thread < sums_.size(); ++thread) {
      if (product[rowAt(thread) * side() + columnAt(thread)] != sums_[thread]) return false;
    }
    return true;
  }

 private:
  size_t side() const { return inputs_->a.shape.back(); }
  size_t rowAt(size_t thread) const { return size_t{workgroup_.y} * tile_ + thread / tile_; }
  size_t columnAt(size_t thread) const { return size_t{workgroup_.x} * tile_ + thread % tile_; }

  const kernels::ProductInputs* inputs_;
  uint32_t tile_;
  Dim3 workgroup_;
  std::vector<float> sums_;
};

report::Json replayedSteps(Workshop& workshop, ProductBench& bench, const kernels::ProductKernel& kernel,
                           Dim3 workgroup) {
  StepRecorder recorder;
  engine::RunOptions options{.analyses = {&recorder}};
  options.emulation.threads = 1;
  options.emulation.schedule.kind = exec::Schedule::Kind::stale;
  const Dim3 grid = kernel.geometry(bench.inputs().a.shape.back()).grid;
  options.emulation.workgroups = {uint64_t{workgroup.y} * grid.x + workgroup.x, 1};
  const EmulatedProduct emulated = bench.emulate(kernel, options);

  constexpr std::array<const char*, 3> actions = {"fetch", "barrier", "multiply"};
  BlockSums sums(bench.inputs(), kernel.block.x, workgroup), right = sums;
  report::Json steps = report::Json::array();
  for (const FilmStep& step : recorder.steps()) {
    if (step.action == FilmStep::Action::multiply) {
      if (step.visible) sums.multiply(*step.visible);
      right.multiply(step.phase);
    }
    steps.push_back({{"phase", step.phase},
                     {"action", actions.at(static_cast<size_t>(step.action))},
                     {"visible", step.visible ? report::Json(*step.visible) : report::Json()},
                     {"sum", figure(double{sums.first()})},
                     {"wrong", sums.differencesFrom(right)}});
  }
  workshop.expect(sums.areIn(emulated.product()), "the film's sums are not those that the emulated kernel stored");
  return steps;
}

}  // namespace

report::Json filmReplay(Workshop& workshop, ProductBench& bench, uint32_t tile, Dim3 workgroup) {
  return {{"about",
           "The workgroup of `schedule` when a shared store lands only at the next barrier, with both barriers (tiled) "
           "and without the first (stale). The steps are its shared stores (fetch), barriers and shared loads "
           "(multiply) in the order that the emulator observed. visible is the phase whose tiles shared memory then "
           "shows, or null for its first zeros. sum is the first thread's so far, and wrong counts the threads whose "
           "sum is not the right one. The sums are worked out from the visible tiles, and the last are required to "
           "equal what the emulated kernel stored."},
          {"tiled", replayedSteps(workshop, bench, kernels::tiledKernel(tile), workgroup)},
          {"stale", replayedSteps(workshop, bench, kernels::staleKernel(tile), workgroup)}};
}

}  // namespace wc::lessons
