// wgmma. It multiplies at once; whether anyone touches an operand before the wait is for an observer to judge.
#include "emulator/isa/warpgroup_product.hpp"

#include <algorithm>

#include "emulator/exec/steps/access_faults.hpp"
#include "emulator/exec/steps/step.hpp"
#include "emulator/isa/tensor_box.hpp"

namespace wc::exec {
namespace {

using isa::FactorLine;
using isa::WarpgroupForm;

class WarpgroupProductStep final : public Step {
 public:
  WarpgroupProductStep(const isa::WarpgroupProduct& product, const StepPlace& place)
      : product_(product),
        form_(isa::unpackMode<WarpgroupForm>(product.form)),
        multiplier_(form_, place.plan.options.referencePath ? nullptr : place.plan.loops.multiplyRows),
        b_(form_.columns) {}

  void run(Context& context) override {
    sums_.clear();
    for (const passes::Slot slot : product_.results) {
      context.row(slot);
      sums_.push_back(static_cast<uint32_t*>(context.rowToFill(context.registers[slot])));
    }
    for (LaneMask left = context.lanes; !left.empty();) {
      const uint32_t warpgroup = left.first() / isa::Barrier::warpgroupThreads;
      const LaneMask lanes =
          left.filtered([&](uint32_t warp) { return warp / warpsInGroup == warpgroup ? wholeWarp : 0; });
      left -= lanes;
      runWarpgroup(context, lanes);
    }
  }

 private:
  static constexpr uint32_t warpsInGroup = isa::Barrier::warpgroupThreads / lanesPerWarp;
  static constexpr uint32_t rows = WarpgroupForm::rowsPerWarp;

  void runWarpgroup(Context& context, const LaneMask& lanes) {
    const auto inWarp = [&](passes::Slot slot, uint32_t warp) {
      return context.registers[slot].at(warp * lanesPerWarp + *SetBits(lanes.warp(warp)));
    };
    chunks_.clear();
    isa::findFactorChunks(inWarp(product_.bDescriptor, *SetBits(lanes.warps())), form_.bIsTransposed, 0, form_.columns,
                          chunks_);
    for (const uint32_t warp : SetBits(product_.a.empty() ? lanes.warps() : 0)) {
      const uint32_t first = warp % warpsInGroup * rows;
      isa::findFactorChunks(inWarp(product_.aDescriptor, warp), form_.aIsTransposed, first, first + rows, chunks_);
    }
    announceChunks(context, lanes);

    std::span<const uint32_t> chunks = chunks_;
    const auto load = [&](std::span<FactorLine> lines, bool isTransposed) {
      isa::loadFactorLines(context.sharedForLoads, chunks.first(2 * lines.size()), isTransposed, lines.data());
      chunks = chunks.subspan(2 * lines.size());
    };
    load(b_, form_.bIsTransposed);
    multiplier_.setB(b_);
    for (const uint32_t warp : SetBits(lanes.warps())) {
      product_.a.empty() ? load(a_, form_.aIsTransposed) : gatherA(context, warp);
      multiplier_.multiply(a_, sums_, warp * lanesPerWarp, inWarp(product_.accumulates, warp) != 0);
    }
  }

  /// The registers are the four tiles of 8 rows by 16 bytes, down and then across.
  void gatherA(Context& context, uint32_t warp) {
    for (size_t tile = 0; tile < product_.a.size(); ++tile) {
      const uint32_t* words = context.words(product_.a[tile]) + warp * lanesPerWarp;
      for (size_t row = 0; row < 8; ++row) std::copy_n(words + 4 * row, 4, &a_[tile % 2 * 8 + row][tile / 2 * 4]);
    }
  }

  /// A descriptor holds only an offset into the image, so that is all that it can be held to.
  void announceChunks(Context& context, const LaneMask& lanes) {
    ranges_.clear();
    for (const uint32_t chunk : chunks_) {
      if (chunk + isa::chunkBytes > context.plan.sharedBytes) faultBeyondImage(context, chunk, lanes.first());
      ranges_.push_back({chunk, isa::chunkBytes});
    }
    const BulkAccess access{.site = site,
                            .lanes = &lanes,
                            .ranges = ranges_,
                            .elementBytes = std::max(isa::bitsOf(isa::Element(form_.b)) / 8, 1U),
                            .product = &product_,
                            .context = &context};
    for (Observer* observer : context.observers.everyone) observer->accessedInBulk(access);
  }

  [[noreturn]] void faultBeyondImage(const Context& context, uint32_t offset, uint32_t lane) const {
    const std::vector<Region>& variables = context.plan.sharedVariables;
    const Region& last = variables.back().bytes != 0 || variables.size() == 1 ? variables.back() : variables.end()[-2];
    faultOutOfBounds(context, {.site = site, .bytes = isa::chunkBytes, .elements = isa::chunkBytes}, lane,
                     {Space::shared, last.address - last.storage + offset});
  }

  const isa::WarpgroupProduct& product_;
  WarpgroupForm form_;
  isa::WarpgroupMultiplier multiplier_;
  std::array<FactorLine, rows> a_{};
  std::vector<FactorLine> b_;
  std::vector<uint32_t*> sums_;
  std::vector<uint32_t> chunks_;  ///< Those of B, and then those of each warp's A.
  std::vector<BulkAccess::Range> ranges_;
};

}  // namespace

std::unique_ptr<Step> makeWarpgroupProductStep(const isa::WarpgroupProduct& product, const StepPlace& place) {
  return std::make_unique<WarpgroupProductStep>(product, place);
}

}  // namespace wc::exec
