#include "emulator/exec/steps/transfer.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/exec/program/layout.hpp"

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

class StoreStep final : public TransferStep {
 public:
  using TransferStep::TransferStep;

  void run(Context& context) override {
    uint64_t into = 0;
    if (elements_ != 1 || !addressing_.repeats(context, into)) return runAnyWay(context);
    ++context.polling.changes;
    std::byte* memory = addressing_.repeat(context, into);
    const Footprint& footprint = *addressing_.footprint();
    if (footprint.span == 0) return storeLastLane(context, memory, values_[0]);
    loops_.store(memory, context.row(values_[0]), footprint);
  }

 private:
  [[gnu::noinline]] void runAnyWay(Context& context) {
    for (const AccessPart& part : addressing_.locate(context)) store(context, part);
  }

  void storeLastLane(const Context& context, std::byte* memory, passes::Slot slot) const {
    const Value& value = context.registers[slot];
    const uint64_t bits = value.regular.isUniform() ? value.regular.base : value.at(context.lanes.last());
    withElementType(elementBytes_, [&](auto element) {
      element = static_cast<decltype(element)>(bits);
      std::memcpy(memory, &element, sizeof element);
    });
  }

  void store(Context& context, const AccessPart& part) const {
    if (part.space != isa::Space::local) ++context.polling.changes;
    if (part.isWhole && movesQuads()) {
      return context.loops.scatterQuads(
          part.memory,
          {context.words(values_[0]), context.words(values_[1]), context.words(values_[2]), context.words(values_[3])},
          part.offsets, *part.lanes);
    }
    for (uint32_t index = 0; index < elements_; ++index) {
      std::byte* memory = part.memory + index * elementBytes_;
      if (part.oneAddress) {
        storeLastLane(context, memory, values_[index]);
      } else if (!part.isWhole) {
        storeLaneByLane(memory, part, context.row(values_[index]), elementBytes_);
      } else if (part.footprint != nullptr && elements_ == 1) {
        loops_.store(memory, context.row(values_[index]), *part.footprint);
      } else {
        loops_.scatter(memory, context.row(values_[index]), part.offsets, *part.lanes);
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

TransferStep::TransferStep(const isa::Transfer& transfer, const StepPlace& place)
    : addressing_(transfer.address,
                  {.site = place.site,
                   .kind = transfer.isStore ? Access::Kind::store : Access::Kind::load,
                   .bytes = static_cast<uint8_t>(transfer.elementBytes * transfer.elements),
                   .elements = transfer.elements,
                   .order = transfer.order,
                   .scope = transfer.scope,
                   .cache = transfer.cache,
                   .testsMbarrier = transfer.testsMbarrier,
                   .valueSlots = transfer.values},
                  transfer.elementBytes * transfer.elements, place.function.slots[transfer.address.base].width,
                  transfer.passesArgument),
      values_(transfer.values),
      elementBytes_(transfer.elementBytes),
      elements_(transfer.elements),
      loops_(place.plan.loops.ofElement(transfer.elementBytes)) {
  const isa::Address& address = transfer.address;
  if (address.local != isa::none)
    addressing_.confineTo({place.function.locals[address.local].offset + address.arrayOffset, address.arrayBytes});
}

[[gnu::noinline]] void LoadStep::run(Context& context) {
  const std::span<const AccessPart> parts = addressing_.locate(context);
  if (const Footprint* footprint = addressing_.footprint(); footprint != nullptr && elements_ == 1) {
    loadLoop_ = footprint->span != 0 ? loops_.loadLoopFor(*footprint) : nullptr;
  }
  for (const AccessPart& part : parts) {
    if (movesQuads() && loadQuads(context, part)) continue;
    for (uint32_t index = 0; index < elements_; ++index)
      load(context, values_[index], part, part.memory + index * elementBytes_);
  }
  if (!polls_) return;
  poll_.note(context, addressing_.site(), parts.front());
  if (testsMbarrier_) context.polling.sinceChange += barrierPollWeight;
}

bool LoadStep::loadQuads(Context& context, const AccessPart& part) const {
  const auto isSpared = [&](passes::Slot slot) { return context.spares(context.registers[slot]); };
  if (!part.isWhole || part.oneAddress || std::any_of(values_.begin(), values_.end(), isSpared)) return false;
  const auto row = [&](size_t index) {
    return static_cast<uint32_t*>(context.rowToFill(context.registers[values_[index]]));
  };
  context.loops.gatherQuads({row(0), row(1), row(2), row(3)}, part.memory, part.offsets, *part.lanes);
  return true;
}

void LoadStep::load(Context& context, passes::Slot slot, const AccessPart& part, const std::byte* memory) const {
  if (!part.isWhole) {
    loadLaneByLane(context.scratchRow.data(), part, memory, elementBytes_);
    return context.merge(context.registers[slot], context.scratchRow.data(), *part.lanes);
  }
  if (part.oneAddress || context.threadCount == 1) {
    return context.assign(slot, uniform(loadElement(memory + part.offsets[context.lanes.first()], elementBytes_)));
  }
  context.write(slot, [&](void* row) {
    if (part.footprint != nullptr && elements_ == 1) return loadLoop_(row, memory, *part.footprint);
    loops_.gather(row, memory, part.offsets, *part.lanes);
  });
}

void LoadElementStep::run(Context& context) {
  uint64_t into = 0;
  if (!addressing_.repeats(context, into)) return LoadStep::run(context);
  take(context, addressing_.repeat(context, into));
}

void LoadElementStep::take(Context& context, const std::byte* memory) {
  if (loadLoop_ == nullptr) return context.assign(values_[0], uniform(loadElement(memory, elementBytes_)));
  context.write(values_[0], [&](void* row) { loadLoop_(row, memory, *addressing_.footprint()); });
}

std::unique_ptr<Step> makeTransferStep(const isa::Transfer& transfer, const StepPlace& place) {
  if (transfer.isStore) return std::make_unique<StoreStep>(transfer, place);
  if (transfer.elements != 1 || transfer.order != isa::Order::weak || place.plan.options.referencePath) {
    return std::make_unique<LoadStep>(transfer, place);
  }
  if (const std::byte* parameter = knownParameter(transfer, place)) {
    return std::make_unique<ParameterStep>(transfer.values[0], loadElement(parameter, transfer.elementBytes));
  }
  return std::make_unique<LoadElementStep>(transfer, place);
}

}  // namespace wc::exec
