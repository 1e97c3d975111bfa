#include "emulator/exec/steps/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "emulator/exec/program/layout.hpp"
#include "emulator/exec/steps/stack_words.hpp"

namespace wc::exec {
namespace {

constexpr uint32_t quadBytes = 16;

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
  StoreStep(const isa::Transfer& transfer, const StepPlace& place) : TransferStep(transfer, place) {
    handler = runAs<StoreStep>;
  }

  void run(Context& context) override {
    uint64_t into = 0;
    if (elements_ != 1 || !addressing_.repeats(context, into) || context.polling.comparesStores())
      return runAnyWay(context);
    ++context.polling.changes;
    if (!addressing_.isQuiet(into)) return repeatAloud(context, into);
    put(context, addressing_.repeatQuietly(context, into));
  }

 private:
  [[gnu::noinline]] void runAnyWay(Context& context) {
    for (const AccessPart& part : addressing_.locate(context)) {
      if (part.space != isa::Space::local) tellPolling(context, part);
      store(context, part);
    }
  }

  void tellPolling(Context& context, const AccessPart& part) {
    if (!context.polling.comparesStores()) {
      ++context.polling.changes;
    } else if (makesProgress(context, part)) {
      context.polling.noteChange();
    }
  }

  /// A loop that moves on is working, even where memory already holds what it stores.
  bool makesProgress(const Context& context, const AccessPart& part) {
    const std::byte* first = part.memory + (part.oneAddress ? 0 : part.offsets[part.lanes->first()]);
    if (part.space == isa::Space::global && std::exchange(lastCompared_, first) != first) return true;
    bool changes = false;
    part.lanes->forEach([&](uint32_t lane) {
      for (uint32_t index = 0; index < elements_; ++index) {
        const uint64_t bits = context.registers[values_[index]].at(lane);
        const std::byte* place = placeOf(context, part, index) + (part.oneAddress ? 0 : part.offsets[lane]);
        changes |= std::memcmp(place, &bits, elementBytes_) != 0;
      }
    });
    return changes;
  }

  [[gnu::noinline]] void repeatAloud(Context& context, uint64_t into) {
    put(context, addressing_.repeat(context, into));
  }

  [[gnu::always_inline]] void put(Context& context, std::byte* memory) const {
    const Footprint& footprint = *addressing_.footprint();
    const Value& value = context.registers[values_[0]];
    if (footprint.span == 0) return storeLastLane(context, memory, values_[0]);
    if ((context.lanes.warps() & ~value.warpsInRow) != 0) return expandAndPut(context, memory);
    loops_.store(memory, value.row, footprint);
  }

  [[gnu::noinline]] void expandAndPut(Context& context, std::byte* memory) const {
    loops_.store(memory, context.row(values_[0]), *addressing_.footprint());
  }

  void storeLastLane(const Context& context, std::byte* memory, passes::Slot slot) const {
    const Value& value = context.registers[slot];
    const uint64_t bits = value.regular.isUniform() ? value.regular.base : value.at(context.lanes.last());
    withElementType(elementBytes_, [&](auto element) {
      element = static_cast<decltype(element)>(bits);
      std::memcpy(memory, &element, sizeof element);
    });
  }

  static void storeRow(const ElementLoops& loops, std::byte* memory, const void* row, const AccessPart& part) {
    if (part.footprint != nullptr) return loops.store(memory, row, *part.footprint);
    (part.missesCache ? loops.scatterFar : loops.scatter)(memory, row, part.offsets, *part.lanes);
  }

  void storeVectors(Context& context, const AccessPart& part) const {
    if (bytes_ == quadBytes) {
      std::array<const void*, 4> rows{};
      for (uint32_t index = 0; index < elements_; ++index) rows[index] = context.row(values_[index]);
      return quadLoops(context).scatter(part.memory, rows, part.offsets, *part.lanes);
    }
    uint64_t* vectors = context.scratchVectors.data();
    const uint32_t bits = 8 * elementBytes_, mask = ~0U >> (32 - bits), warps = context.lanes.warps();
    for (uint32_t index = 0; index < elements_; ++index) {
      const uint32_t* elements = context.words(values_[index]);
      bytes_ == sizeof(uint64_t)
          ? context.loops.wide.insert(vectors, elements, index * bits, mask, warps)
          : context.loops.narrow.insert(reinterpret_cast<uint32_t*>(vectors), elements, index * bits, mask, warps);
    }
    storeRow(context.loops.ofElement(bytes_), part.memory, vectors, part);
  }

  void store(Context& context, const AccessPart& part) const {
    if (movesVectors(part)) return storeVectors(context, part);
    for (uint32_t index = 0; index < elements_; ++index) {
      std::byte* memory = placeOf(context, part, index);
      if (part.oneAddress) {
        storeLastLane(context, memory, values_[index]);
      } else if (movesStackWords(part, elementBytes_)) {
        storeStackWords(context, part, memory, context.row(values_[index]), elementBytes_);
      } else if (!part.isWhole) {
        storeLaneByLane(memory, part, context.row(values_[index]), elementBytes_);
      } else {
        storeRow(loops_, memory, context.row(values_[index]), part);
      }
    }
  }

  const std::byte* lastCompared_ = nullptr;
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
      bytes_(elementBytes_ * elements_),
      loops_(place.plan.loops.ofElement(transfer.elementBytes)) {
  const isa::Address& address = transfer.address;
  if (address.local != isa::none)
    addressing_.confineTo({place.function.locals[address.local].offset + address.arrayOffset, address.arrayBytes});
}

[[gnu::noinline]] void LoadStep::run(Context& context) {
  const std::span<const AccessPart> parts = addressing_.locate(context);
  if (const Footprint* footprint = addressing_.footprint(); footprint != nullptr) {
    loadLoop_ =
        footprint->span != 0 && bytes_ != quadBytes ? context.loops.ofElement(bytes_).loadLoopFor(*footprint) : nullptr;
  }
  for (const AccessPart& part : parts) {
    if (movesVectors(part) && loadVectors(context, part)) continue;
    for (uint32_t index = 0; index < elements_; ++index)
      load(context, values_[index], part, placeOf(context, part, index));
  }
  if (!polls_) return;
  poll_.note(context, addressing_.site(), parts.front());
  if (testsMbarrier_) context.polling.sinceChange += barrierPollWeight;
}

bool LoadStep::loadVectors(Context& context, const AccessPart& part) const {
  if (context.threadCount == 1) return false;
  if (bytes_ == quadBytes) {
    const auto isSpared = [&](passes::Slot slot) { return context.spares(context.registers[slot]); };
    if (std::any_of(values_.begin(), values_.begin() + elements_, isSpared)) return false;
    std::array<void*, 4> rows{};
    for (uint32_t index = 0; index < elements_; ++index)
      rows[index] = context.rowToFill(context.registers[values_[index]]);
    quadLoops(context).gather(rows, part.memory, part.offsets, *part.lanes);
    return true;
  }
  uint64_t* vectors = context.scratchVectors.data();
  part.footprint != nullptr ? loadLoop_(vectors, part.memory, *part.footprint)
                            : context.loops.ofElement(bytes_).gather(vectors, part.memory, part.offsets, *part.lanes);
  const uint32_t bits = 8 * elementBytes_, mask = ~0U >> (32 - bits), warps = context.lanes.warps();
  for (uint32_t index = 0; index < elements_; ++index) {
    context.write(values_[index], [&](void* row) {
      auto* elements = static_cast<uint32_t*>(row);
      bytes_ == sizeof(uint64_t)
          ? context.loops.wide.extract(elements, vectors, index * bits, mask, warps)
          : context.loops.narrow.extract(elements, reinterpret_cast<uint32_t*>(vectors), index * bits, mask, warps);
    });
  }
  return true;
}

void LoadStep::load(Context& context, passes::Slot slot, const AccessPart& part, const std::byte* memory) const {
  const bool movesWords = movesStackWords(part, elementBytes_);
  if (!part.isWhole) {
    movesWords ? loadStackWords(context, part, memory, context.scratchRow.data(), elementBytes_)
               : loadLaneByLane(context.scratchRow.data(), part, memory, elementBytes_);
    return context.merge(context.registers[slot], context.scratchRow.data(), *part.lanes);
  }
  if (part.oneAddress || context.threadCount == 1) {
    const std::byte* own = memory + part.offsets[context.lanes.first()];
    return context.assign(slot,
                          uniform(movesWords && elementBytes_ == sizeof(uint64_t) ? loadStackPair(context, own)
                                                                                  : loadElement(own, elementBytes_)));
  }
  context.write(slot, [&](void* row) {
    if (movesWords) return loadStackWords(context, part, memory, row, elementBytes_);
    if (part.footprint != nullptr && elements_ == 1) return loadLoop_(row, memory, *part.footprint);
    loops_.gather(row, memory, part.offsets, *part.lanes);
  });
}

LoadElementStep::LoadElementStep(const isa::Transfer& transfer, const StepPlace& place) : LoadStep(transfer, place) {
  handler = runAs<LoadElementStep>;
}

[[gnu::flatten]] void LoadElementStep::run(Context& context) {
  uint64_t into = 0;
  if (!addressing_.repeats(context, into)) return LoadStep::run(context);
  if (!addressing_.isQuiet(into)) return repeatAloud(context, into);
  take(context, addressing_.repeatQuietly(context, into));
}

[[gnu::noinline, gnu::flatten]] void LoadElementStep::repeatAloud(Context& context, uint64_t into) {
  take(context, addressing_.repeat(context, into));
}

void LoadElementStep::take(Context& context, const std::byte* memory) {
  if (loadLoop_ == nullptr) return context.assign(values_[0], uniform(loadElement(memory, elementBytes_)));
  Value& value = context.registers[values_[0]];
  if (value.held) return takeHeld(context, memory);
  value.setDense();
  loadLoop_(value.row, memory, *addressing_.footprint());
}

[[gnu::noinline]] void LoadElementStep::takeHeld(Context& context, const std::byte* memory) {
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
