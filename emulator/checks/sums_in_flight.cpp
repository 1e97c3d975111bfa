#include "emulator/checks/sums_in_flight.hpp"

#include <algorithm>

#include "emulator/isa/convert.hpp"
#include "emulator/isa/effects.hpp"
#include "emulator/isa/logic.hpp"

namespace wc::checks {
namespace {

/// Whether it is what a `mov` is lowered to, packing and unpacking included.
bool onlyMoves(const isa::Operation& operation) {
  using namespace isa;
  constexpr isa::Scalar moves[] = {scalar<copy<uint32_t>>,      scalar<copy<uint64_t>>,
                                   scalar<join<uint16_t>>,      scalar<join<uint32_t>>,
                                   scalar<upperWord>,           scalar<convert<uint32_t, uint64_t>>,
                                   scalar<shiftRight<uint32_t>>};
  const auto* compute = std::get_if<Compute>(&operation.action);
  return compute != nullptr && std::ranges::find(moves, compute->function) != std::end(moves);
}

bool storesToStack(const isa::Operation& operation, const exec::Context& context) {
  const auto* store = std::get_if<isa::Transfer>(&operation.action);
  if (store == nullptr || !store->isStore) return false;
  const uint64_t address = context.registers[store->address.base].at(context.lanes.first());
  return context.plan.targetOf(store->address.space, address).space == Space::local;
}

}  // namespace

void SumsInFlight::noteProduct(const exec::BulkAccess& access, uint32_t time) {
  for (const isa::Register slot : access.product->results) {
    Marks& marks = marks_[&access.context->registers[slot]];
    for (const uint32_t warp : exec::SetBits(access.lanes->warps())) marks[warp] = {time, access.site.blame};
  }
}

void SumsInFlight::willRun(const isa::Operation& operation, exec::Site site, const exec::Context& context,
                           const AsyncCopies& products) {
  if (const auto* product = std::get_if<isa::WarpgroupProduct>(&operation.action)) {
    for (const isa::Register slot : product->a) read(slot, site, context, products);
    return;
  }
  if (storesToStack(operation, context)) return;
  const bool moves = onlyMoves(operation);
  const Marks* moved = nullptr;
  forEachOperand(
      operation,
      [&](isa::Register slot) {
        if (!moves) return read(slot, site, context, products);
        const auto found = marks_.find(&context.registers[slot]);
        if (found != marks_.end() && moved == nullptr) moved = &found->second;
      },
      [&](isa::Register slot) {
        if (moved == nullptr && !marks_.contains(&context.registers[slot])) return;
        Marks& marks = marks_[&context.registers[slot]];
        for (const uint32_t warp : exec::SetBits(context.lanes.warps()))
          marks[warp] = moved != nullptr ? (*moved)[warp] : Mark{};
      });
}

void SumsInFlight::read(isa::Register slot, exec::Site site, const exec::Context& context,
                        const AsyncCopies& products) {
  const auto found = marks_.find(&context.registers[slot]);
  if (found == marks_.end()) return;
  for (const uint32_t warp : exec::SetBits(context.lanes.warps())) {
    const auto [issuedAt, blame] = found->second[warp];
    const uint32_t lanes = context.lanes.warp(warp), lane = warp * lanesPerWarp + *exec::SetBits(lanes);
    const AsyncCopies::Part* part = issuedAt != 0 ? products.partOf(issuedAt, lane) : nullptr;
    if (part == nullptr || part->landedAt != AsyncCopies::notYet) continue;
    const auto& instructions = context.plan.program.instructions;
    const auto [entry, isNew] = findings_.try_emplace({instructions[blame].line, instructions[site.blame].line});
    if (isNew) {
      entry->second = {FindingKind::registerRace,
                       Severity::error,
                       cause::SumsInFlight{},
                       {context.siteOf({blame, blame}, lane), context.siteOf(site, lane)},
                       0};
    }
    entry->second.count += std::popcount(lanes);
  }
}

void SumsInFlight::finishWorkgroup(FindingSet& findings) {
  marks_.clear();
  for (auto& [lines, finding] : std::exchange(findings_, {})) findings.add(std::move(finding));
}

}  // namespace wc::checks
