#include "emulator/checks/undefined_values.hpp"

#include <algorithm>

#include "emulator/exec/program/source_lines.hpp"
#include "emulator/isa/effects.hpp"

namespace wc::checks {
namespace {

using exec::LaneMask;
using exec::SetBits;
using exec::Value;

/// As integers these are zero, -1 and two large numbers; as floats zero, a NaN and two large numbers.
constexpr std::array<uint64_t, 4> probes = {0, ~uint64_t{0}, 0x5555555555555555, 0xEAAAEAAAEAAAEAAA};

/// Sources get different probes, so that two undefined ones do not cancel. Bitwise logic needs the first two alike.
uint64_t probed(uint64_t bits, uint64_t undefined, size_t round, size_t source) {
  return (bits & ~undefined) | (probes[round < 2 ? round : 2 + (round + source) % 2] & undefined);
}

/// Arithmetic on a pair of 16-bit numbers keeps the two apart.
uint64_t halvesWith(uint64_t bits) { return ((bits & 0xFFFF) != 0 ? 0xFFFF : 0) | (bits >> 16 != 0 ? 0xFFFF0000 : 0); }

uint64_t bitsOfBytes(uint32_t bytes) {
  uint64_t bits = 0;
  for (const uint32_t byte : SetBits(bytes)) bits |= uint64_t{0xFF} << 8 * byte;
  return bits;
}

/// Memory has one bit of shadow for each byte. Setting a bit field of a fresh variable leaves a byte that is partly
/// undefined, so only an output takes that for undefined.
uint32_t bytesOfBits(uint64_t bits, uint32_t count, bool isOutput) {
  uint32_t bytes = 0;
  for (uint32_t byte = 0; byte < count; ++byte) {
    const uint64_t undefined = bits >> 8 * byte & 0xFF;
    bytes |= static_cast<uint32_t>(isOutput ? undefined != 0 : undefined == 0xFF) << byte;
  }
  return bytes;
}

}  // namespace

void UndefinedValues::Taint::set(uint32_t lane, uint64_t undefined, isa::Width width) {
  if ((undefined &= exec::maskOf(width)) == 0) return;
  lanes.add(lane);
  if (undefined == exec::maskOf(width)) return;
  partial.add(lane);
  bits.resize(exec::maxLanes);
  bits[lane] = undefined;
}

void UndefinedValues::finishWorkgroup() {
  if (origins_.empty()) return;
  for (auto& [value, taint] : taints_) const_cast<Value*>(value)->isTainted = false;
  for (auto& [key, finding] : uses_) {
    if (!finding.sites.empty()) findings_.add(std::move(finding));
  }
  taints_.clear();
  origins_.clear();
  originIds_.clear();
  uses_.clear();
}

void UndefinedValues::assign(Value& value, const LaneMask& lanes) {
  if (!value.isTainted && scratch_.lanes.empty()) return;
  Taint& taint = taints_[&value];
  taint.lanes -= lanes;
  taint.partial -= lanes;
  taint.lanes |= scratch_.lanes;
  taint.partial |= scratch_.partial;
  if (!scratch_.partial.empty()) taint.bits.resize(exec::maxLanes);
  scratch_.partial.forEach([&](uint32_t lane) { taint.bits[lane] = scratch_.bits[lane]; });
  for (const uint32_t warp : SetBits(scratch_.lanes.warps())) taint.origins[warp] = scratch_.origins[warp];
  value.isTainted = !taint.lanes.empty();
  scratch_.lanes = scratch_.partial = {};
}

void UndefinedValues::load(const exec::Access& access, const UndefinedBytes& read) {
  const uint32_t bytes = access.bytes / access.elements, all = (1U << bytes) - 1;
  for (uint32_t element = 0; element < access.elements; ++element) {
    if (access.valueSlots[element] == isa::none) continue;
    Value& value = access.context->registers[access.valueSlots[element]];
    read.lanes.forEach([&](uint32_t lane) {
      const uint32_t undefined = read.masks[lane] >> element * bytes & all;
      // Nothing reads the upper bits of a narrow value but an extension, so a wholly undefined one may taint them too.
      scratch_.set(lane, undefined == all && bytes > 1 ? ~uint64_t{0} : bitsOfBytes(undefined), value.width);
    });
    scratch_.origins = read.origins;
    assign(value, *access.lanes);
  }
}

void UndefinedValues::findStored(const exec::Access& access, UndefinedBytes& stored) const {
  const bool isAtomic = access.kind == AccessKind::atomic, isOutput = access.space == Space::global;
  const uint32_t bytes = access.bytes / access.elements;
  // An atomic's first slots are its result.
  for (uint32_t index = isAtomic ? access.elements : 0; index < access.valueSlots.size(); ++index) {
    const Taint* taint =
        access.valueSlots[index] != isa::none ? find(access.context->registers[access.valueSlots[index]]) : nullptr;
    if (taint == nullptr) continue;
    LaneMask lanes = taint->lanes;
    lanes &= *access.lanes;
    for (const uint32_t warp : SetBits(lanes.warps() & ~stored.lanes.warps()))
      stored.origins[warp] = taint->origins[warp];
    lanes.forEach([&](uint32_t lane) {
      stored.add(lane, bytesOfBits(taint->at(lane), bytes, isOutput) << index % access.elements * bytes);
    });
  }
}

void UndefinedValues::compute(const isa::Compute& compute, const exec::InstructionInfo& instruction,
                              exec::Context& context) {
  const bool isArithmetic = instruction.work.flops != 0 && instruction.operations.size() <= 3;
  const bool isPacked = isArithmetic && instruction.work.flops == (instruction.work.fma != 0 ? 4 : 2);
  std::array<const Taint*, isa::maxSources> taints{};
  LaneMask affected, partial;
  bool comparesNumbers = false, chooses = false;
  Value& result = context.registers[compute.result];
  for (size_t index = taints.size(); index-- > 0;) {
    const Value& source = context.registers[compute.sources[index]];
    if ((taints[index] = find(source)) == nullptr) continue;
    affected |= taints[index]->lanes;
    partial |= taints[index]->partial;
    chooses |= source.width == isa::Width::predicate;
    comparesNumbers |= result.width == isa::Width::predicate && source.width != isa::Width::predicate;
    for (const uint32_t warp : SetBits(taints[index]->lanes.warps())) {
      if ((taints[index]->lanes.warp(warp) & context.lanes.warp(warp)) != 0)
        scratch_.origins[warp] = taints[index]->origins[warp];
    }
  }
  affected &= context.lanes;
  // No probe would hit the one number that an equality looks for, and a NaN spoils any float arithmetic.
  if (isArithmetic || comparesNumbers) {
    scratch_.lanes = affected;
    scratch_.lanes -= partial;
    affected &= partial;
  }
  affected.forEach([&](uint32_t lane) {
    std::array<uint64_t, isa::maxSources> bits{}, undefined{};
    for (size_t index = 0; index < taints.size(); ++index) {
      bits[index] = context.registers[compute.sources[index]].at(lane);
      if (taints[index] != nullptr) undefined[index] = taints[index]->at(lane);
    }
    if (isPacked) return scratch_.set(lane, halvesWith(undefined[0] | undefined[1] | undefined[2]), result.width);
    const uint64_t actual = compute.function(bits[0], bits[1], bits[2], bits[3], compute.mode);
    uint64_t differences = comparesNumbers && ((undefined[0] | undefined[1]) & 0xFFFF) != 0 ? 1 : 0;
    std::array<uint64_t, probes.size()> results{};
    for (size_t round = 0; round < probes.size(); ++round) {
      const auto source = [&](size_t index) { return probed(bits[index], undefined[index], round, index); };
      results[round] = compute.function(source(0), source(1), source(2), source(3), compute.mode);
      differences |= actual ^ results[round];
    }
    // Logic and shifts show all their undefined bits between zeros and ones. What shows more is arithmetic.
    const bool spreads =
        (differences & exec::maskOf(result.width) & ~(results[0] ^ results[1])) != 0 || (chooses && differences != 0);
    scratch_.set(lane, spreads ? ~uint64_t{0} : differences, result.width);
  });
  assign(result, context.lanes);
}

void UndefinedValues::require(Use use, isa::Register slot, exec::Site site, exec::Context& context) {
  const Taint* taint = slot != isa::none ? find(context.registers[slot]) : nullptr;
  if (taint == nullptr) return;
  LaneMask lanes = taint->lanes;
  lanes &= context.lanes;
  for (const uint32_t warp : SetBits(lanes.warps())) {
    report(use, taint->origins[warp], site, context, warp * lanesPerWarp + *SetBits(lanes.warp(warp)),
           std::popcount(lanes.warp(warp)));
  }
  assign(context.registers[slot], context.lanes);
}

void UndefinedValues::willRun(const isa::Operation& operation, exec::Site site, exec::Context& context) {
  bool touchesTaint = false;
  const auto note = [&](isa::Register slot) { touchesTaint |= context.registers[slot].isTainted; };
  forEachOperand(operation, note, note);
  if (!touchesTaint) return;

  if (const auto* computation = std::get_if<isa::Compute>(&operation.action)) {
    return compute(*computation, launch_.instructions[site.instruction], context);
  }
  const isa::Effects effects = effectsOf(operation);
  for (const std::optional<isa::Address>& address : {effects.reads, effects.writes}) {
    if (address) require(Use::address, address->base, site, context);
  }
  if (const auto* collective = std::get_if<isa::Collective>(&operation.action)) {
    return require(Use::branch, collective->memberMask, site, context);
  }
  // An atomic's event gives it its result, since that may share a slot with a source.
  if (std::holds_alternative<isa::Atomic>(operation.action)) return;
  forEachOperand(
      operation,
      [&](isa::Register slot) {
        if (effects.endsBlock) require(Use::branch, slot, site, context);
      },
      [&](isa::Register slot) { assign(context.registers[slot], context.lanes); });
}

void UndefinedValues::willExchange(const exec::WarpExchange& exchange) {
  using Words = std::array<uint32_t, lanesPerWarp>;
  const isa::WarpOperands& operands = exchange.operands;
  const isa::Collective& collective = *exchange.participants.front().collective;
  const uint32_t first = exchange.warp * lanesPerWarp;
  const uint32_t outside = collective.isShuffle ? ~exchange.mask : 0;
  std::vector<Words> undefined(operands.sources.size()), differences(operands.results.size());
  std::optional<OriginId> origin;
  for (const exec::Participants& group : exchange.participants) {
    for (size_t index = 0; index < undefined.size(); ++index) {
      const Value& source = group.registers[group.collective->sources[index]];
      const Taint* taint = find(source);
      for (const uint32_t lane : SetBits(taint != nullptr ? taint->lanes.warp(exchange.warp) & group.lanes : 0)) {
        undefined[index][lane] = taint->at(first + lane) & exec::maskOf(source.width);
        origin = taint->origins[exchange.warp];
      }
    }
  }
  if (exchange.readsOutsideMask != 0) {
    for (const uint32_t lane : SetBits(outside)) undefined[0][lane] = ~uint32_t{0};
    origin = originFor(uint64_t{1} << 32 | exchange.site.blame, [&] {
      return UndefinedOrigin{
          {.source = cause::Undefined::Source::laneOutsideMask, .geometry = launch_.geometry, .mask = exchange.mask},
          exchange.context->siteOf(exchange.site, first + *SetBits(exchange.readsOutsideMask))};
    });
    exchange.context->tracing = true;
  }

  std::vector<Words> sources(undefined.size()), results(differences.size()), firstResults;
  std::vector<const uint32_t*> sourceRows(sources.size());
  std::vector<uint32_t*> resultRows(results.size());
  std::transform(sources.begin(), sources.end(), sourceRows.begin(), [](Words& words) { return words.data(); });
  std::transform(results.begin(), results.end(), resultRows.begin(), [](Words& words) { return words.data(); });
  for (size_t round = 0; origin && round < 3; ++round) {
    for (size_t index = 0; index < sources.size(); ++index) {
      for (uint32_t lane = 0; lane < lanesPerWarp; ++lane)
        sources[index][lane] = probed(operands.sources[index][lane], undefined[index][lane], round, index);
    }
    collective.function({operands.members | outside, sourceRows, resultRows, operands.mode});
    if (round == 0) firstResults = results;
    for (size_t index = 0; index < results.size(); ++index) {
      for (uint32_t lane = 0; lane < lanesPerWarp; ++lane)
        differences[index][lane] |= results[index][lane] ^ firstResults[index][lane];
    }
  }

  for (const exec::Participants& group : exchange.participants) {
    LaneMask lanes;
    lanes.setWarp(exchange.warp, group.lanes);
    for (size_t index = 0; index < differences.size(); ++index) {
      if (group.collective->results[index] == isa::none) continue;
      Value& result = group.registers[group.collective->results[index]];
      for (const uint32_t lane : SetBits(group.lanes))
        scratch_.set(first + lane, differences[index][lane], result.width);
      scratch_.origins[exchange.warp] = origin.value_or(0);
      assign(result, lanes);
    }
  }
}

void UndefinedValues::report(Use use, OriginId origin, exec::Site site, const exec::Context& context, uint32_t lane,
                             uint32_t count, const std::string& output) {
  const uint32_t line = launch_.instructions[site.blame].line;
  const auto [entry, isNew] =
      uses_.try_emplace({line, origin, use}, Finding{FindingKind::uninitialized, Severity::warning, {}, {}, 0});
  Finding& finding = entry->second;
  finding.count += count;
  if (!isNew) return;
  const UndefinedOrigin& from = origins_[origin];
  // What the toolkit does with its own scratch space no user can change. An allocation is the user's to fill.
  const bool isUsersMemory =
      from.what.source == cause::Undefined::Source::unwrittenMemory && from.what.space == Space::global;
  if (launch_.lines[line].inToolkit && !isUsersMemory && exec::isToolkitHeader(from.site.source.file)) return;
  finding.cause = cause::UndefinedValue{use, from.what, output};
  if (launch_.lines[line].source != from.site.source) finding.sites.push_back(context.siteOf(site, lane));
  finding.sites.push_back(from.site);
}

}  // namespace wc::checks
