// Loads and stores.
#pragma once

#include <array>

#include "emulator/exec/steps/addressing.hpp"
#include "emulator/exec/steps/step.hpp"

namespace wc::exec {

class TransferStep : public Step {
 public:
  TransferStep(const isa::Transfer& transfer, const StepPlace& place);

  void flush(Context& context) override { addressing_.flush(context); }
  Addressing& addressing() { return addressing_; }

 protected:
  /// Whether each lane's elements can move as one.
  bool movesVectors(const AccessPart& part) const {
    return elements_ != 1 && part.isWhole && !part.oneAddress && part.space != isa::Space::local;
  }
  const QuadLoops& quadLoops(const Context& context) const {
    return elements_ == 4 ? context.loops.ofFourWords : context.loops.ofTwoDoubleWords;
  }
  /// Where the part has its first lane's element.
  std::byte* placeOf(const Context& context, const AccessPart& part, uint32_t element) const {
    const uint32_t byte = element * elementBytes_;
    return part.memory + (part.space == isa::Space::local ? context.local->offsetOf(0, byte) : byte);
  }

  Addressing addressing_;
  std::array<passes::Slot, 4> values_;
  uint32_t elementBytes_, elements_, bytes_;
  const ElementLoops& loops_;
};

class LoadStep : public TransferStep {
 public:
  LoadStep(const isa::Transfer& transfer, const StepPlace& place)
      : TransferStep(transfer, place),
        polls_(transfer.order != isa::Order::weak),
        testsMbarrier_(transfer.testsMbarrier) {
    handler = [](Step& step, Context& context) { static_cast<LoadStep&>(step).LoadStep::run(context); };
  }

  void run(Context& context) override;

 protected:
  LoadLoop loadLoop_ = nullptr;  ///< For the remembered footprint, unless all its lanes have one address.

 private:
  bool loadVectors(Context& context, const AccessPart& part) const;
  void load(Context& context, passes::Slot slot, const AccessPart& part, const std::byte* memory) const;

  bool polls_, testsMbarrier_;
  Poll poll_;
};

/// The commonest instruction of all: a plain load of one element.
class LoadElementStep final : public LoadStep {
 public:
  LoadElementStep(const isa::Transfer& transfer, const StepPlace& place);

  void run(Context& context) override;
  /// The rest of a load whose access has been repeated.
  void take(Context& context, const std::byte* memory);

 private:
  void repeatAloud(Context& context, uint64_t into);
  void takeHeld(Context& context, const std::byte* memory);
};

}  // namespace wc::exec
