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
  bool movesQuads() const { return elements_ == 4 && elementBytes_ == 4; }

  Addressing addressing_;
  std::array<passes::Slot, 4> values_;
  uint32_t elementBytes_, elements_;
  const ElementLoops& loops_;
};

class LoadStep : public TransferStep {
 public:
  LoadStep(const isa::Transfer& transfer, const StepPlace& place)
      : TransferStep(transfer, place),
        polls_(transfer.order != isa::Order::weak),
        testsMbarrier_(transfer.testsMbarrier) {}

  void run(Context& context) override;

 protected:
  LoadLoop loadLoop_ = nullptr;  ///< For the remembered footprint, unless all its lanes have one address.

 private:
  bool loadQuads(Context& context, const AccessPart& part) const;
  void load(Context& context, passes::Slot slot, const AccessPart& part, const std::byte* memory) const;

  bool polls_, testsMbarrier_;
  Poll poll_;
};

/// The commonest instruction of all: a plain load of one element.
class LoadElementStep final : public LoadStep {
 public:
  using LoadStep::LoadStep;

  void run(Context& context) override;
  /// The rest of a load whose access has been repeated.
  void take(Context& context, const std::byte* memory);
};

}  // namespace wc::exec
