// The figures that an animation of tiling draws, all from accesses that the emulator observed.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <optional>

#include "counts/tally.hpp"
#include "lessons/tiling/tiling.hpp"

namespace wc::lessons {
namespace {

constexpr uint32_t filmSize = 64, filmTile = 16;
constexpr Dim3 filmedWorkgroup = {1, 2, 0};
constexpr uint64_t filmedIndex = filmedWorkgroup.y * (filmSize / filmTile) + filmedWorkgroup.x;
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

/// The filmed workgroup step by step under the stale schedule.
Json replayedSteps(Session& session, Problem& problem, const Variant& variant) {
  Replay replay(problem.inputs());
  engine::RunOptions options = replay.watching({filmedIndex, 1});
  options.emulation.schedule.kind = exec::Schedule::Kind::stale;
  const Emulation emulated = session.emulate(problem.experiment(variant), options);
  session.expect(replay.sumsAreIn(emulated.launch.buffer("c").as<float>()), "failure.film");
  return replay.steps();
}

/// The first and the last of the rows and of the columns that were loaded from a matrix.
struct TileExtent {
  std::array<uint64_t, 2> rows = {UINT64_MAX, 0}, columns = rows;

  void include(uint64_t row, uint64_t column) {
    rows = {std::min(rows[0], row), std::max(rows[1], row)};
    columns = {std::min(columns[0], column), std::max(columns[1], column)};
  }
  Json json() const { return {{"rows", rows}, {"cols", columns}}; }
};

/// It begins with the first global load after a barrier.
struct Phase {
  std::map<std::string, TileExtent> tiles;  ///< By the name of the buffer.
  counts::Counts counts;
};

/// Follows a single workgroup through its phases.
class PhaseRecorder final : public SerialAnalysis {
 public:
  PhaseRecorder()
      : SerialAnalysis({.totals = true, .totalsPerPhase = true, .globalAccesses = true, .synchronization = true}) {}

  const std::vector<Phase>& phases() const { return phases_; }

 private:
  void beginLaunch(const exec::LaunchView& launch) override { instructions_ = launch.instructions; }
  void executed(exec::Site site, const exec::Executions& totals) override {
    counts().fma += totals.threads * instructions_[site.instruction].work.fma;
  }
  void accessedAlike(const exec::Access& access, uint64_t times) override {
    counts::countAccess(counts(), access, times);
  }
  void synchronized(const exec::Synchronization& event) override {
    if (event.kind == exec::Synchronization::Kind::barrier) ++counts().barriers;
  }

  void accessed(const exec::Access& access) override {
    if (access.kind != exec::Access::Kind::load) return;
    if (counts().barriers != 0) phases_.emplace_back();
    TileExtent& tile = phases_.back().tiles[access.region->name];
    access.lanes->forEach([&](uint32_t lane) {
      const uint64_t element = (access.base + access.offsets[lane] - access.region->address) / sizeof(float);
      tile.include(element / filmSize, element % filmSize);
    });
  }

  counts::Counts& counts() { return phases_.back().counts; }

  std::span<const exec::InstructionInfo> instructions_;
  std::vector<Phase> phases_{1};
};

Json filmSchedule(Session& session, Problem& problem) {
  PhaseRecorder recorder;
  session.emulate(problem.experiment(tiledVariant(filmTile)), recorder.watching({filmedIndex, 1}));
  Json schedule;
  for (const Phase& phase : recorder.phases()) {
    const Json tiles = {
        {"phase", schedule.size()}, {"aTile", phase.tiles.at("a").json()}, {"bTile", phase.tiles.at("b").json()}};
    schedule.push_back(
        merged(tiles, picked(report::toJson(phase.counts), "globalLoads sharedStores sharedLoads fma barriers")));
  }
  return schedule;
}

}  // namespace

Json filmSection(Session& session, const TilingResults& results) {
  Json trips, perElement, ratios;
  bool everyElementAlike = true;
  for (const SizeResults& size : results.sizes) {
    for (Json* table : {&trips, &perElement, &ratios}) table->push_back(Json{{"n", size.n}});
    for (const VariantRun& run : size.correct()) {
      const std::string key = run.variant->key();
      const uint64_t loads = run.counts().globalLoads;
      trips.back()[key] = ratio(loads, run.counts().globalStores);
      perElement.back()[key] = run.loads.most;
      if (!run.variant->isNaive()) ratios.back()[key] = ratio(loads, size.naive().counts().globalLoads);
      everyElementAlike = everyElementAlike && run.loads.fewest == run.loads.most;
    }
  }

  Problem problem(filmSize, session.settings().seed);
  Json grid = {{"n", filmSize}, {"T", filmTile}}, intensity, limits;
  for (const Variant& variant : tilingVariants()) {
    if (variant.stale) continue;
    const engine::LaunchResult result = session.emulate(problem.experiment(variant)).result;
    intensity[variant.key()] = intensityOf(result.counts);
    limits[variant.key()] = ratio(result.counts.flops, result.counts.globalLoads * sizeof(float));
    if (variant.isNaive() || variant.tile() != filmTile) continue;
    grid.update(
        {{"workgroups", result.counts.workgroups}, {"invocationsPerWorkgroup", result.geometry.block.volume()}});
  }
  return {{"about", tilingProse("film.about", {{"x", filmedWorkgroup.x}, {"y", filmedWorkgroup.y}, {"n", filmSize}})},
          {"trips", trips},
          {"perElement", perElement},
          {"everyElementAlike", everyElementAlike},
          {"grid", grid},
          {"schedule", filmSchedule(session, problem)},
          {"ratios", ratios},
          {"intensity", merged(intensity, {{"limits", limits}})},
          {"bytesPerFloat", bytesOf(problem.inputs().a.type)},
          {"replay",
           {{"about", tilingProse("film.replay.about")},
            {"tiled", replayedSteps(session, problem, tiledVariant(filmTile))},
            {"stale", replayedSteps(session, problem, staleVariant(filmTile))}}}};
}

}  // namespace wc::lessons
