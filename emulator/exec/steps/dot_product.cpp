// Runs a passes::DotProduct. While all its loads repeat, the factors go from memory straight into the arithmetic, as in
// a CPU's own instructions. Otherwise its operations run apart, which also teaches the loads their footprints.
// The inner product of a tile reads the same places every time, and then even its loads need not be looked at.
#include <algorithm>
#include <array>
#include <utility>

#include "emulator/exec/steps/transfer.hpp"

namespace wc::exec {
namespace {

class DotProductStep final : public Step {
 public:
  DotProductStep(const passes::DotProduct& product, std::vector<std::unique_ptr<Step>> parts)
      : product_(product),
        addend_(std::get<isa::Compute>(parts[product.firstSum - product.begin]->operation->action).sources[2]),
        result_(std::get<isa::Compute>(parts.back()->operation->action).result),
        terms_(product.terms.size()),
        parts_(std::move(parts)) {
    handler = runAs<DotProductStep>;
    for (const std::unique_ptr<Step>& part : parts_) {
      if (isLoad(*part)) loads_.push_back({static_cast<LoadElementStep*>(part.get())});
    }
  }

  void run(Context& context) override {
    if (!readsSamePlaces(context)) return runAnywhere(context);
    ++uncounted_;
    multiply(context);
  }

  void flush(Context& context) override {
    forgetPlaces();
    for (const Load& load : loads_) load.step->flush(context);
    loop_ = nullptr;
  }

 private:
  struct Load {
    LoadElementStep* step;
    const std::byte** factor = nullptr;  ///< Its place in `terms_`.
  };

  /// All that the loads' addresses follow from.
  struct Places {
    uint64_t lanesSerial = 0;  ///< 0 while they are not known.
    const std::byte* shared = nullptr;
    bool sharedLoadsAreSafe = false;
    std::vector<std::pair<passes::Slot, Regular>> bases;
  };

  bool readsSamePlaces(const Context& context) const {
    if (context.lanesSerial != places_.lanesSerial || context.sharedForLoads != places_.shared || context.tracing)
      return false;
    if (context.sharedLoadsAreSafe != places_.sharedLoadsAreSafe) return false;
    for (const auto& [slot, value] : places_.bases) {
      if (context.registers[slot].regular != value) return false;
    }
    return true;
  }

  [[gnu::noinline]] void rememberPlaces(const Context& context) {
    places_.bases.clear();
    for (const Load& load : loads_) {
      const Addressing& addressing = load.step->addressing();
      if (addressing.isWatched(context)) return;
      const std::pair base(addressing.base(), context.registers[addressing.base()].regular);
      if (std::find(places_.bases.begin(), places_.bases.end(), base) == places_.bases.end())
        places_.bases.push_back(base);
    }
    places_.lanesSerial = context.lanesSerial;
    places_.shared = context.sharedForLoads;
    places_.sharedLoadsAreSafe = context.sharedLoadsAreSafe;
  }

  void forgetPlaces() {
    if (std::exchange(places_.lanesSerial, 0) == 0) return;
    for (const Load& load : loads_) load.step->addressing().countAgain(uncounted_);
    uncounted_ = 0;
  }

  [[gnu::noinline]] void runAnywhere(Context& context) {
    forgetPlaces();
    if (loop_ == nullptr || context.tracing) return runApart(context);
    std::array<uint64_t, 2 * passes::DotProduct::mostTerms> intos;
    uint64_t* into = intos.data();
    for (const Load& load : loads_) {
      if (!load.step->addressing().repeats(context, *into++)) return runApart(context);
    }
    into = intos.data();
    const Factors before = terms_.front();
    for (const Load& load : loads_) {
      *load.factor = load.step->addressing().repeat(context, *into++);
      if (context.tracing) [[unlikely]]
        return finishApart(context, load);
    }
    if (terms_.front().a == before.a && terms_.front().b == before.b) rememberPlaces(context);
    multiply(context);
  }

  [[gnu::always_inline]] void multiply(Context& context) {
    const void* addend = context.row(addend_);
    context.write(result_, [&](void* row) { loop_(row, addend, terms_, *a_, *b_); });
  }

  static bool isLoad(const Step& part) { return std::holds_alternative<isa::Transfer>(part.operation->action); }

  [[gnu::noinline]] void runApart(Context& context) {
    for (const std::unique_ptr<Step>& part : parts_) part->announceAndRun(context);
    loop_ = nullptr;
    a_ = loadAt(product_.terms.front().first).addressing().footprint();
    b_ = loadAt(product_.terms.front().second).addressing().footprint();
    if (a_ == nullptr || b_ == nullptr) return;
    const ProductLoop loop = context.loops.productLoopFor(product_.kind, *a_, *b_);
    if (loop != nullptr && sortFactors()) loop_ = loop;
  }

  /// This load has read undefined bytes, so what comes after it must be announced.
  [[gnu::noinline]] void finishApart(Context& context, const Load& last) {
    auto part = parts_.begin();
    for (const Load* load = loads_.data(); load <= &last; ++part) {
      if (part->get() == load->step) {
        load->step->take(context, *load->factor);
        ++load;
      } else {
        (*part)->run(context);
      }
    }
    for (; part != parts_.end(); ++part) (*part)->announceAndRun(context);
  }

  LoadElementStep& loadAt(uint32_t place) const {
    return static_cast<LoadElementStep&>(*parts_[place - product_.begin]);
  }

  /// False unless each term has one factor with the footprint `a_` and one with `b_`.
  bool sortFactors() {
    for (size_t index = 0; index < terms_.size(); ++index) {
      LoadElementStep *first = &loadAt(product_.terms[index].first), *second = &loadAt(product_.terms[index].second);
      if (first->addressing().footprint() != a_) std::swap(first, second);
      if (first->addressing().footprint() != a_ || second->addressing().footprint() != b_) return false;
      for (Load& load : loads_) {
        if (load.step == first) load.factor = &terms_[index].a;
        if (load.step == second) load.factor = &terms_[index].b;
      }
    }
    return true;
  }

  Places places_;
  uint64_t uncounted_ = 0;  ///< Runs at those places of which the loads have not heard.
  ProductLoop loop_ = nullptr;
  const Footprint *a_ = nullptr, *b_ = nullptr;
  const passes::DotProduct& product_;
  passes::Slot addend_, result_;
  std::vector<Factors> terms_;
  std::vector<Load> loads_;  ///< In the order in which they run.
  std::vector<std::unique_ptr<Step>> parts_;
};

}  // namespace

std::unique_ptr<Step> makeDotProductStep(const passes::DotProduct& product, std::vector<std::unique_ptr<Step>> parts) {
  return std::make_unique<DotProductStep>(product, std::move(parts));
}

}  // namespace wc::exec
