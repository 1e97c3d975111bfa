// Loads and stores.
#include <cstring>

#include "emulator/exec/program/layout.hpp"
#include "emulator/exec/steps/addressing.hpp"
#include "emulator/exec/steps/step.hpp"

namespace wc::exec {
namespace {

uint64_t loadElement(const std::byte* memory, uint32_t bytes) {
  uint64_t bits = 0;
  withElementType(bytes, [&](auto element) {
    std::memcpy(&element, memory, sizeof element);
    bits = element;
  });
  return bits;
}

void loadLaneByLane(void* row, const AccessPart& part, const std::byte* memory, uint32_t bytes) {
  withElementType(bytes, [&](auto element) {
    part.lanes->forEach([&](uint32_t lane) {
      std::memcpy(&element, memory + part.offsets[lane], sizeof element);
      static_cast<LaneOf<decltype(element)>*>(row)[lane] = element;
    });
  });
}

void storeLaneByLane(std::byte* memory, const AccessPart& part, const void* row, uint32_t bytes) {
  withElementType(bytes, [&](auto element) {
    part.lanes->forEach([&](uint32_t lane) {
      element = static_cast<decltype(element)>(static_cast<const LaneOf<decltype(element)>*>(row)[lane]);
      std::memcpy(memory + part.offsets[lane], &element, sizeof element);
    });
  });
}

class TransferStep : public Step {
 public:
  TransferStep(const isa::Transfer& transfer, const StepPlace& place)
      : values_(transfer.values),
        elementBytes_(transfer.elementBytes),
        elements_(transfer.elements),
        addressing_(transfer.address,
                    {.site = place.site,
                     .kind = transfer.isStore ? Access::Kind::store : Access::Kind::load,
                     .bytes = static_cast<uint8_t>(transfer.elementBytes * transfer.elements),
                     .elements = transfer.elements,
                     .order = transfer.order,
                     .scope = transfer.scope,
                     .cache = transfer.cache,
                     .valueSlots = transfer.values},
                    transfer.elementBytes * transfer.elements, place.function.slots[transfer.address.base].width,
                    transfer.passesArgument) {
    const isa::Address& address = transfer.address;
    if (address.local != isa::none)
      addressing_.confineTo({place.function.locals[address.local].offset + address.arrayOffset, address.arrayBytes});
  }

  void flush(Context& context) override { addressing_.flush(context); }
  Addressing& addressing() { return addressing_; }

 protected:
  std::array<passes::Slot, 4> values_;
  uint32_t elementBytes_, elements_;
  LoadLoop loadLoop_ = nullptr;  ///< For the remembered footprint.
  Addressing addressing_;
};

class LoadStep : public TransferStep {
 public:
  LoadStep(const isa::Transfer& transfer, const StepPlace& place)
      : TransferStep(transfer, place), polls_(transfer.order != isa::Order::weak) {}

  [[gnu::noinline]] void run(Context& context) override {
    const std::span<const AccessPart> parts = addressing_.locate(context);
    const Footprint* footprint = addressing_.footprint();
    loadLoop_ = footprint != nullptr && footprint->span != 0 ? context.loops.loadLoopFor(*footprint) : nullptr;
    for (const AccessPart& part : parts) {
      for (uint32_t index = 0; index < elements_; ++index) {
        if (values_[index] != isa::none) load(context, values_[index], part, part.memory + index * elementBytes_);
      }
    }
    if (polls_) poll_.note(context, addressing_.site(), parts.front());
  }

 private:
  void load(Context& context, passes::Slot slot, const AccessPart& part, const std::byte* memory) const {
    if (!part.isWhole) {
      loadLaneByLane(context.scratchRow.data(), part, memory, elementBytes_);
      return context.merge(context.registers[slot], context.scratchRow.data(), *part.lanes);
    }
    if (part.footprint != nullptr && part.footprint->span == 0) {
      return context.assign(slot, uniform(loadElement(memory, elementBytes_)));
    }
    context.write(slot, [&](void* row) {
      if (elementBytes_ != 4) return loadLaneByLane(row, part, memory, elementBytes_);
      auto* words = static_cast<uint32_t*>(row);
      if (part.footprint != nullptr) return loadLoop_(words, memory, *part.footprint);
      context.loops.gather(words, memory, part.offsets, *part.lanes);
    });
  }

  bool polls_;
  Poll poll_;
};

/// The commonest instruction of all: a plain load of one word.
class LoadWordStep final : public LoadStep {
 public:
  using LoadStep::LoadStep;

  void run(Context& context) override {
    uint64_t into = 0;
    if (!addressing_.repeats(context, into)) return LoadStep::run(context);
    const std::byte* memory = addressing_.repeat(context, into);
    if (loadLoop_ == nullptr) return context.assign(values_[0], uniform(loadElement(memory, 4)));
    context.write(values_[0],
                  [&](void* row) { loadLoop_(static_cast<uint32_t*>(row), memory, *addressing_.footprint()); });
  }
};

/// Two loads and the multiply-add that alone uses them, as in every dot product, convolution and stencil. While both
/// loads repeat, the factors go from memory straight into the arithmetic, as in a CPU's own instructions.
class LoadedProductStep final : public Step {
 public:
  LoadedProductStep(std::span<const isa::Operation, 3> operations, std::span<const StepPlace, 3> places)
      : product_(std::get<isa::Compute>(operations[2].action)),
        first_(std::get<isa::Transfer>(operations[0].action), places[0]),
        second_(std::get<isa::Transfer>(operations[1].action), places[1]),
        compute_(makeComputeStep(product_, places[2])) {
    const std::array<Step*, 3> parts = {&first_, &second_, compute_.get()};
    for (size_t index = 0; index < parts.size(); ++index) {
      parts[index]->operation = &operations[index];
      parts[index]->site = places[index].site;
    }
  }

  void run(Context& context) override {
    Addressing &a = first_.addressing(), &b = second_.addressing();
    uint64_t intoA = 0, intoB = 0;
    if (loop_ == nullptr || context.tracing || !a.repeats(context, intoA) || !b.repeats(context, intoB))
      return runApart(context);
    const std::byte* memoryA = a.repeat(context, intoA);
    const std::byte* memoryB = b.repeat(context, intoB);
    compute_->announce(context);  // Either load may have begun the tracing.
    const uint32_t* addend = context.words(product_.sources[2]);
    context.write(product_.result, [&](void* row) {
      loop_(static_cast<uint32_t*>(row), addend, memoryA, *a.footprint(), memoryB, *b.footprint());
    });
  }

  void flush(Context& context) override {
    first_.flush(context);
    second_.flush(context);
  }

 private:
  [[gnu::noinline]] void runApart(Context& context) {
    first_.announceAndRun(context);
    second_.announceAndRun(context);
    compute_->announceAndRun(context);
    const Footprint *a = first_.addressing().footprint(), *b = second_.addressing().footprint();
    loop_ = a != nullptr && b != nullptr ? context.loops.productLoopFor(product_.function, *a, *b) : nullptr;
  }

  ProductLoop loop_ = nullptr;
  isa::Compute product_;
  LoadWordStep first_, second_;
  std::unique_ptr<Step> compute_;
};

class StoreStep final : public TransferStep {
 public:
  using TransferStep::TransferStep;

  void run(Context& context) override {
    if (uint64_t into = 0; elementBytes_ == 4 && elements_ == 1 && addressing_.repeats(context, into)) {
      ++context.polling.changes;
      std::byte* memory = addressing_.repeat(context, into);
      return context.loops.store(memory, context.words(values_[0]), *addressing_.footprint());
    }
    for (const AccessPart& part : addressing_.locate(context)) store(context, part);
  }

 private:
  void store(Context& context, const AccessPart& part) const {
    if (part.space != isa::Space::local) ++context.polling.changes;
    for (uint32_t index = 0; index < elements_; ++index) {
      if (values_[index] == isa::none) continue;
      std::byte* memory = part.memory + index * elementBytes_;
      if (part.footprint != nullptr && elementBytes_ == 4) {
        context.loops.store(memory, context.words(values_[index]), *part.footprint);
      } else {
        storeLaneByLane(memory, part, context.row(values_[index]), elementBytes_);
      }
    }
  }
};

/// A kernel's parameter is known before the first workgroup starts.
class ParameterStep final : public Step {
 public:
  ParameterStep(passes::Slot slot, uint64_t bits) : slot_(slot), bits_(bits) {}
  void run(Context& context) override { context.assign(slot_, uniform(bits_)); }

 private:
  passes::Slot slot_;
  uint64_t bits_;
};

const std::byte* knownParameter(const isa::Transfer& load, const StepPlace& place) {
  const isa::RegisterInfo& base = place.function.slots[load.address.base];
  if (load.address.space != isa::Space::param || base.origin != isa::RegisterInfo::Origin::kernelParameter)
    return nullptr;
  const uint64_t offset = place.plan.program.parameterOffsets[base.value] + load.address.offset;
  const bool sound =
      offset % load.elementBytes == 0 && place.plan.parameters.holds(firstParameterAddress + offset, load.elementBytes);
  return sound ? &place.plan.parameterBytes[offset] : nullptr;
}

}  // namespace

std::unique_ptr<Step> makeLoadedProductStep(std::span<const isa::Operation, 3> operations,
                                            std::span<const StepPlace, 3> places) {
  return std::make_unique<LoadedProductStep>(operations, places);
}

std::unique_ptr<Step> makeTransferStep(const isa::Transfer& transfer, const StepPlace& place) {
  if (transfer.isStore) return std::make_unique<StoreStep>(transfer, place);
  if (transfer.elements == 1 && transfer.values[0] != isa::none && transfer.order == isa::Order::weak &&
      !place.plan.options.referencePath) {
    if (const std::byte* parameter = knownParameter(transfer, place)) {
      return std::make_unique<ParameterStep>(transfer.values[0], loadElement(parameter, transfer.elementBytes));
    }
    if (transfer.elementBytes == 4) return std::make_unique<LoadWordStep>(transfer, place);
  }
  return std::make_unique<LoadStep>(transfer, place);
}

}  // namespace wc::exec
