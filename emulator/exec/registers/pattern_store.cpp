#include "emulator/exec/registers/pattern_store.hpp"

#include <bit>
#include <numeric>
#include <vector>

#include "emulator/exec/program/layout.hpp"

namespace wc::exec {

size_t PatternStore::DerivationHash::operator()(const Derivation& derivation) const noexcept {
  auto hash = reinterpret_cast<uint64_t>(derivation.function);
  for (const Regular& source : derivation.sources) {
    hash = std::rotl(hash, 17) + source.base + reinterpret_cast<uint64_t>(source.pattern) * 0x9E3779B1;
  }
  return mixHash(0, hash);
}

Regular PatternStore::laneNumbers() {
  if (laneNumbers_.pattern != nullptr) return laneNumbers_;
  std::vector<uint64_t> numbers(laneCount_);
  std::iota(numbers.begin(), numbers.end(), 0);
  return laneNumbers_ = describe(numbers, isa::Width::bits32);
}

Regular PatternStore::describe(std::span<const uint64_t> values, isa::Width width) {
  // Distances from lane 0 are signed, so that a run of values may cross zero or the sign bit.
  const auto distance = [&](uint64_t value) {
    const uint64_t difference = value - values[0];
    return width == isa::Width::bits64 ? static_cast<int64_t>(difference) : static_cast<int32_t>(difference);
  };
  int64_t least = 0, greatest = 0;
  for (const uint64_t value : values) {
    least = std::min(least, distance(value));
    greatest = std::max(greatest, distance(value));
  }
  if (greatest > least + Pattern::maxSpan) return {};
  if (greatest == least) return uniform(values[0]);

  Pattern pattern{AlignedVector<uint32_t>(alignUp(laneCount_, lanesPerWarp)), static_cast<uint32_t>(greatest - least)};
  for (uint32_t lane = 0; lane < laneCount_; ++lane) {
    const auto offset = static_cast<uint32_t>(distance(values[lane]) - least);
    pattern.offsets[lane] = offset;
    pattern.offsetBits |= offset;
    pattern.oddLanes[lane / lanesPerWarp] |= (offset & 1) << lane % lanesPerWarp;
  }
  return {(values[0] + least) & maskOf(width), intern(std::move(pattern))};
}

const Pattern* PatternStore::intern(Pattern pattern) {
  uint64_t hash = 0;
  for (const uint32_t offset : pattern.offsets) hash = std::rotl(hash, 23) * 3 + offset;
  for (auto [known, end] = patterns_.equal_range(hash); known != end; ++known) {
    if (known->second.offsets == pattern.offsets) return &known->second;
  }
  bytes_ += sizeof pattern + pattern.offsets.size() * sizeof(uint32_t);
  return &patterns_.emplace(hash, std::move(pattern))->second;
}

[[gnu::noinline]] Regular PatternStore::derive(const Derivation& derivation, TokenBucket& budget) {
  if (!budget.maySearch()) return {};
  auto& recent = recent_[DerivationHash()(derivation) >> 56];
  if (recent == nullptr || recent->first != derivation) {
    const auto known = derivations_.find(derivation);
    if (known == derivations_.end()) return study(derivation, budget);
    recent = &*known;
  }
  budget.reward();
  return recent->second;
}

[[gnu::noinline]] Regular PatternStore::study(const Derivation& derivation, TokenBucket& budget) {
  if (isFull() || !budget.spend()) return {};

  // A sum may carry past its source's width, which is harmless: a meaning reads only the bits of its type.
  std::array<uint64_t, maxLanes> values;
  for (uint32_t lane = 0; lane < laneCount_; ++lane) {
    const auto source = [&](size_t i) {
      return derivation.sources[i].base + derivation.sources[i].pattern->offsets[lane];
    };
    values[lane] = derivation.function(source(0), source(1), source(2), source(3), derivation.mode) &
                   maskOf(derivation.resultWidth);
  }
  bytes_ += 2 * sizeof derivation;
  return derivations_[derivation] = describe({values.data(), laneCount_}, derivation.resultWidth);
}

const Footprint* PatternStore::footprint(const Pattern& pattern, const LaneMask& lanes, uint32_t bytes,
                                         TokenBucket& budget) {
  const uint64_t hash = lanes.mixedInto(reinterpret_cast<uint64_t>(&pattern));
  for (auto [known, end] = footprints_.equal_range(hash); known != end; ++known) {
    if (known->second.pattern != &pattern || known->second.bytes != bytes || !(known->second.lanes == lanes)) continue;
    budget.reward();
    return &known->second;
  }
  if (isFull() || !budget.spend()) return nullptr;

  const Footprint& made = footprints_.emplace(hash, Footprint(nextFootprintId_++, pattern, lanes, bytes))->second;
  bytes_ +=
      sizeof made + (made.offsets.size() + 2 * made.groupOffsets.size() + made.lines.capacity()) * sizeof(uint32_t);
  return &made;
}

void PatternStore::clear() {
  recent_ = {};
  laneNumbers_ = {};
  derivations_.clear();
  footprints_.clear();
  patterns_.clear();
  bytes_ = 0;
}

void PatternStores::trim() {
  constexpr size_t mostKeptBytes = size_t{2} << 20;
  size_t bytes = 0;
  for (const auto& [key, store] : stores_) bytes += sizeof store + store.bytes();
  if (bytes > mostKeptBytes) stores_.clear();
}

}  // namespace wc::exec
