// Atomics, and the updates of an mbarrier.
#include <algorithm>
#include <cstring>
#include <mutex>

#include "emulator/exec/steps/addressing.hpp"
#include "emulator/exec/steps/atomic_loops.hpp"
#include "emulator/exec/steps/step.hpp"
#include "emulator/exec/workgroup/cluster.hpp"

namespace wc::exec {
namespace {

Addressing addressingOf(const isa::Atomic& atomic, const StepPlace& place) {
  Access access{.site = place.site,
                .kind = Access::Kind::atomic,
                .bytes = atomic.bytes,
                .order = atomic.order,
                .scope = atomic.scope,
                .atomic = atomic.kind,
                .resultIsUsed = atomic.result != isa::none || atomic.upperResult != isa::none,
                .valueSlots = {atomic.result, atomic.b, atomic.c, isa::none}};
  if (atomic.upperB != isa::none) {
    const bool swaps = atomic.c != isa::none;
    access.elements = 2;
    access.valueSlots = {atomic.result, atomic.upperResult, swaps ? atomic.c : atomic.b,
                         swaps ? atomic.upperC : atomic.upperB};
  }
  return {atomic.address, access, std::max(atomic.bytes, atomic.vectorBytes),
          place.function.slots[atomic.address.base].width, false};
}

class AtomicStep final : public Step {
 public:
  AtomicStep(const isa::Atomic& atomic, const StepPlace& place)
      : atomic_(atomic),
        addressing_(addressingOf(atomic, place)),
        inShared_(atomicLoopFor(atomic.update, atomic.bytes, place.plan.options.referencePath)),
        inGlobal_(atomicLoopFor(globalUpdate(), atomic.bytes, place.plan.options.referencePath)) {
    handler = runAs<AtomicStep>;
  }

  void run(Context& context) override {
    const std::span<const AccessPart> parts = addressing_.locate(context);
    const void* b = context.row(atomic_.b);
    const void* c = context.row(atomic_.c != isa::none ? atomic_.c : atomic_.b);
    const auto applyAll = [&](void* olds) {
      for (const AccessPart& part : parts) {
        if (part.space == isa::Space::shared) refuseIfStale(context, addressing_.site(), "a shared atomic");
        const bool global = part.space == isa::Space::global;
        const AtomicOperands operands{
            part, olds, b, c, global ? globalUpdate() : atomic_.update, global && context.plan.workers > 1};
        if ((global ? inGlobal_ : inShared_)(operands)) context.polling.noteChange();
      }
    };
    if (atomic_.result == isa::none) return applyAll(context.scratchRow.data());
    if (parts.front().isWhole && atomic_.result != atomic_.b && atomic_.result != atomic_.c) {
      context.write(atomic_.result, applyAll);
    } else {
      applyAll(context.scratchRow.data());
      context.merge(context.registers[atomic_.result], context.scratchRow.data(), context.lanes);
    }
    poll_.note(context, addressing_.site(), parts.front());
  }

  void flush(Context& context) override { addressing_.flush(context); }

 private:
  isa::Scalar globalUpdate() const { return atomic_.globalUpdate != nullptr ? atomic_.globalUpdate : atomic_.update; }

  isa::Atomic atomic_;
  Addressing addressing_;
  AtomicLoop inShared_, inGlobal_;
  Poll poll_;
};

/// An exchange or compare-and-swap of 16 bytes.
class WideAtomicStep final : public Step {
 public:
  WideAtomicStep(const isa::Atomic& atomic, const StepPlace& place)
      : atomic_(atomic), addressing_(addressingOf(atomic, place)) {}

  void run(Context& context) override {
    const std::span<const AccessPart> parts = addressing_.locate(context);
    for (std::vector<uint64_t>& row : olds_) row.resize(context.scratchRow.size());
    for (const AccessPart& part : parts) {
      if (part.space == isa::Space::shared) refuseIfStale(context, addressing_.site(), "a shared atomic");
      // Not every CPU has such an atomic.
      static std::mutex turn;
      const std::lock_guard lock(turn);
      part.lanes->forEach(
          [&](uint32_t lane) { update(context, lane, part.memory + (part.oneAddress ? 0 : part.offsets[lane])); });
    }
    const std::array results = {atomic_.result, atomic_.upperResult};
    for (size_t half = 0; half < results.size(); ++half) {
      if (results[half] != isa::none)
        context.merge(context.registers[results[half]], olds_[half].data(), context.lanes);
    }
    if (atomic_.result != isa::none || atomic_.upperResult != isa::none)
      poll_.note(context, addressing_.site(), parts.front());
  }

  void flush(Context& context) override { addressing_.flush(context); }

 private:
  using Halves = std::array<uint64_t, 2>;

  void update(Context& context, uint32_t lane, std::byte* cell) {
    const auto valueOf = [&](passes::Slot lower, passes::Slot upper) {
      return Halves{context.registers[lower].at(lane), context.registers[upper].at(lane)};
    };
    Halves old{}, value = valueOf(atomic_.b, atomic_.upperB);
    std::memcpy(old.data(), cell, sizeof old);
    if (atomic_.c != isa::none) value = old == value ? valueOf(atomic_.c, atomic_.upperC) : old;
    std::memcpy(cell, value.data(), sizeof value);
    if (value != old) context.polling.noteChange();
    olds_[0][lane] = old[0];
    olds_[1][lane] = old[1];
  }

  isa::Atomic atomic_;
  Addressing addressing_;
  std::array<std::vector<uint64_t>, 2> olds_;
  Poll poll_;
};

/// An atomic that the cluster carries out, since it tells observers of each phase that completes.
class MbarrierStep final : public Step {
 public:
  MbarrierStep(const isa::Atomic& atomic, const StepPlace& place)
      : atomic_(atomic), addressing_(addressingOf(atomic, place)) {}

  void run(Context& context) override {
    refuseIfStale(context, site, "a shared atomic");
    const Value &arrivals = context.registers[atomic_.b], &bytes = context.registers[atomic_.c];
    for (const AccessPart& part : addressing_.locate(context)) {
      if (part.space != isa::Space::shared) {
        const uint64_t address =
            context.registers[atomic_.address.base].at(part.lanes->first()) + atomic_.address.offset;
        context.fault(FindingKind::outOfBounds, site, part.lanes->first(),
                      cause::WildAddress{{AccessKind::atomic, Space::shared, atomic_.bytes}, address});
      }
      const auto start = static_cast<uint32_t>(part.memory - context.cluster->sharedOf(context, part.peer));
      part.lanes->forEach([&](uint32_t lane) {
        context.scratchRow[lane] =
            context.cluster->updateMbarrier(context, site, part.peer, start + part.offsets[lane], atomic_.update,
                                            arrivals.at(lane), static_cast<int64_t>(bytes.at(lane)));
      });
    }
    if (atomic_.result != isa::none)
      context.merge(context.registers[atomic_.result], context.scratchRow.data(), context.lanes);
  }

  void flush(Context& context) override { addressing_.flush(context); }

 private:
  isa::Atomic atomic_;
  Addressing addressing_;
};

}  // namespace

std::unique_ptr<Step> makeAtomicStep(const isa::Atomic& atomic, const StepPlace& place) {
  if (atomic.kind == isa::AtomicKind::arrive) return std::make_unique<MbarrierStep>(atomic, place);
  if (atomic.upperB != isa::none) return std::make_unique<WideAtomicStep>(atomic, place);
  return std::make_unique<AtomicStep>(atomic, place);
}

}  // namespace wc::exec
