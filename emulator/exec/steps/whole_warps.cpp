// Collectives in which all 32 lanes of every active warp meet, as nearly all do. Nobody waits and no lane is absent, so
// they run on the workgroup's rows like any other step. workgroup/collectives.cpp has the general case.
#include <algorithm>
#include <array>
#include <numeric>

#include "emulator/exec/steps/step.hpp"
#include "emulator/isa/matrix_product.hpp"
#include "emulator/isa/warp.hpp"

namespace wc::exec {
namespace {

using isa::maxCollectiveOperands;
using isa::WarpWords;

class WarpBarrierStep final : public Step {
 public:
  explicit WarpBarrierStep(Site where) : event_{.site = where, .kind = Synchronization::Kind::warpBarrier} {
    handler = runAs<WarpBarrierStep>;
  }

  void run(Context& context) override {
    event_.lanes = &context.lanes;
    context.observers.synchronized(event_);
  }

 private:
  Synchronization event_;
};

/// Calls the collective's own function for each warp.
class EachWarpStep : public Step {
 public:
  EachWarpStep(const isa::Collective& collective, const StepPlace& place) : collective_(collective) {
    const auto isPredicate = [&](passes::Slot slot) {
      return place.function.slots[slot].width == isa::Width::predicate;
    };
    for (size_t index = 0; index < collective.sources.size(); ++index)
      predicateSources_ |= uint32_t{isPredicate(collective.sources[index])} << index;
    for (size_t index = 0; index < collective.results.size(); ++index) {
      const passes::Slot slot = collective.results[index];
      const bool isSource =
          std::find(collective.sources.begin(), collective.sources.end(), slot) != collective.sources.end();
      stagedResults_ |= uint32_t{slot == isa::none || isSource || isPredicate(slot)} << index;
    }
  }

  void run(Context& context) override {
    Rows rows;
    findRows(context, rows);
    const size_t sourceCount = collective_.sources.size(), resultCount = collective_.results.size();
    Rows inWarp;
    alignas(64) std::array<WarpWords, maxCollectiveOperands> sourceWords, resultWords;
    for (const size_t warp : SetBits(context.lanes.warps())) {
      for (size_t index = 0; index < sourceCount; ++index) {
        const bool isPredicate = (predicateSources_ >> index & 1) != 0;
        if (isPredicate) sourceWords[index] = isa::wordsOfBits(rows.sources[index][warp]);
        inWarp.sources[index] = isPredicate ? sourceWords[index].data() : rows.sources[index] + warp * lanesPerWarp;
      }
      for (size_t index = 0; index < resultCount; ++index) {
        inWarp.results[index] =
            (stagedResults_ >> index & 1) != 0 ? resultWords[index].data() : rows.results[index] + warp * lanesPerWarp;
      }
      collective_.function(
          {wholeWarp, {inWarp.sources.data(), sourceCount}, {inWarp.results.data(), resultCount}, collective_.mode});
      for (const uint32_t index : SetBits(stagedResults_)) {
        if (rows.results[index] == nullptr) continue;
        if (context.registers[collective_.results[index]].width == isa::Width::predicate) {
          rows.results[index][warp] = isa::bitsOfWords(resultWords[index]);
        } else {
          std::copy(resultWords[index].begin(), resultWords[index].end(), rows.results[index] + warp * lanesPerWarp);
        }
      }
    }
  }

 protected:
  struct Rows {
    std::array<const uint32_t*, maxCollectiveOperands> sources;
    std::array<uint32_t*, maxCollectiveOperands> results;
  };

  void findRows(Context& context, Rows& rows) const {
    std::transform(collective_.sources.begin(), collective_.sources.end(), rows.sources.begin(),
                   [&](passes::Slot slot) { return context.words(slot); });
    std::transform(
        collective_.results.begin(), collective_.results.end(), rows.results.begin(), [&](passes::Slot slot) {
          return slot != isa::none ? static_cast<uint32_t*>(context.rowToFill(context.registers[slot])) : nullptr;
        });
  }

  const isa::Collective& collective_;

 private:
  uint32_t predicateSources_ = 0;
  uint32_t stagedResults_ = 0;  ///< Those that the function cannot write in place.
};

/// With the same offset and segments in every lane, a shuffle is one permutation, which a trial on lane numbers shows.
class ShuffleStep final : public EachWarpStep {
 public:
  ShuffleStep(const isa::Collective& collective, const StepPlace& place)
      : EachWarpStep(collective, place),
        value_(collective.sources[0]),
        offset_(collective.sources[1]),
        segments_(collective.sources[2]),
        result_(collective.results[0]) {
    handler = runAs<ShuffleStep>;
  }

  void run(Context& context) override {
    const Regular &offset = context.registers[offset_].regular, &segments = context.registers[segments_].regular;
    if (!offset.isUniform() || !segments.isUniform()) return EachWarpStep::run(context);
    std::unique_ptr<Known>& known = known_[offset.base % lanesPerWarp];
    if (!known || known->segments != segments.base) [[unlikely]]
      learn(known, offset.base, segments.base);
    const uint32_t* source = context.words(value_);
    auto* result = static_cast<uint32_t*>(context.rowToFill(context.registers[result_]));
    context.loops.permute(result, source, known->permutation, context.lanes.warps());
  }

 private:
  struct Known {
    uint64_t segments;
    Permutation permutation;
  };

  [[gnu::noinline]] void learn(std::unique_ptr<Known>& known, uint32_t offset, uint32_t segments) const {
    WarpWords lanes, offsets, segmentsOfLanes, from;
    std::iota(lanes.begin(), lanes.end(), 0);
    offsets.fill(offset);
    segmentsOfLanes.fill(segments);
    const std::array<const uint32_t*, 3> sources = {lanes.data(), offsets.data(), segmentsOfLanes.data()};
    const std::array results = {from.data()};
    collective_.function({wholeWarp, sources, results, collective_.mode});
    known = std::make_unique<Known>(Known{segments, Permutation(from)});
  }

  passes::Slot value_, offset_, segments_, result_;
  std::array<std::unique_ptr<Known>, lanesPerWarp> known_;  ///< By offset, of which a shuffle reads five bits.
};

class TiledProductStep final : public EachWarpStep {
 public:
  TiledProductStep(const isa::Collective& collective, const StepPlace& place, isa::TiledProduct product)
      : EachWarpStep(collective, place), product_(std::move(product)) {
    handler = runAs<TiledProductStep>;
  }

  void run(Context& context) override {
    Rows rows;
    findRows(context, rows);
    context.loops.multiplyTiles(product_, rows.sources.data(), rows.results.data(), context.lanes.warps());
  }

 private:
  isa::TiledProduct product_;
};

}  // namespace

std::unique_ptr<Step> makeWholeWarpStep(const isa::Collective& collective, const StepPlace& place) {
  if (collective.function == nullptr) return std::make_unique<WarpBarrierStep>(place.site);
  if (collective.isShuffle && (collective.results.size() == 1 || collective.results[1] == isa::none)) {
    return std::make_unique<ShuffleStep>(collective, place);
  }
  std::optional<isa::TiledProduct> product = isa::asTiledProduct(collective);
  if (product && place.plan.loops.multiplyTiles != nullptr)
    return std::make_unique<TiledProductStep>(collective, place, std::move(*product));
  return std::make_unique<EachWarpStep>(collective, place);
}

}  // namespace wc::exec
