// One worker's patterns and footprints, and what it has learnt about them. Equal patterns are one object, so they
// compare by address. The store is bounded: once it is full, values that would need more stay dense.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <unordered_map>

#include "emulator/exec/registers/footprint.hpp"

namespace wc::exec {

/// Decides whether an instruction may study one more pattern. That costs as much as a hundred dense runs, so an
/// instruction whose inputs never repeat must soon give up, and only try again once in a long while.
class TokenBucket {
 public:
  explicit TokenBucket(int32_t studies = 32) : balance_(studies * price) {}

  /// Even a search costs as much as a dense run, so after many in vain only a few are made.
  bool maySearch() { return ++searchesInVain_ < 32 || searchesInVain_ % 16 == 0; }
  void found() { searchesInVain_ = 0; }
  void reward() {
    balance_ = std::min(balance_ + price / 16, 256 * price);
    found();
  }
  bool spend() {
    const bool affordable = balance_ >= price;
    balance_ += affordable ? -price : 16;
    if (affordable) found();
    return affordable;
  }

 private:
  static constexpr int32_t price = 4096;
  int32_t balance_;
  uint32_t searchesInVain_ = 0;
};

/// A function of regular values.
struct Derivation {
  isa::Scalar function = nullptr;
  isa::Mode mode{};
  isa::Width resultWidth{};
  std::array<Regular, isa::maxSources> sources;

  bool operator==(const Derivation&) const = default;
};

class PatternStore {
 public:
  explicit PatternStore(uint32_t laneCount) : laneCount_(laneCount) {}

  /// 0, 1, 2 and so on.
  Regular laneNumbers();

  /// The regular form of the result, if it has one and it is known already or `budget` pays for finding it.
  Regular derive(const Derivation& derivation, TokenBucket& budget);
  const Footprint* footprint(const Pattern& pattern, const LaneMask& lanes, uint32_t bytes, TokenBucket& budget);

  size_t bytes() const { return bytes_; }
  bool isFull() const { return bytes_ > budgetBytes; }
  /// Nothing may point into the store any more.
  void clear();

 private:
  static constexpr size_t budgetBytes = size_t{8} << 20;

  struct DerivationHash {
    size_t operator()(const Derivation& derivation) const noexcept;
  };

  /// The regular form of one value for each lane, if they lie close enough together.
  Regular describe(std::span<const uint64_t> values, isa::Width width);
  Regular study(const Derivation& derivation, TokenBucket& budget);
  const Pattern* intern(Pattern pattern);

  uint32_t laneCount_;
  size_t bytes_ = 0;
  uint64_t nextFootprintId_ = 1;
  Regular laneNumbers_;
  std::unordered_multimap<uint64_t, Pattern> patterns_;
  std::unordered_multimap<uint64_t, Footprint> footprints_;
  std::unordered_map<Derivation, Regular, DerivationHash> derivations_;
  /// By hash, in front of `derivations_`, whose search divides and chases pointers.
  std::array<const std::pair<const Derivation, Regular>*, 256> recent_{};
};

/// A device's stores. They outlive a launch, since working out its patterns is most of what a small one costs.
class PatternStores {
 public:
  PatternStore& of(uint32_t worker, uint32_t laneCount) {
    return stores_.try_emplace({worker, laneCount}, laneCount).first->second;
  }
  /// Between launches: drops them all if they have grown large.
  void trim();

 private:
  std::map<std::pair<uint32_t, uint32_t>, PatternStore> stores_;
};

}  // namespace wc::exec
