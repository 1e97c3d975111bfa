// What all workgroups so far have done to global memory. It finds the races between workgroups, and unwritten reads.
//
// A page has a layer for each source line that touched it, with a bit for each byte. Bits alone clear nearly every
// access, and which lines race does not depend on the order of the workgroups. Only where bits collide are the layer's
// claims searched for the other thread, and for an order between the two.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "emulator/checks/observations.hpp"
#include "emulator/checks/reports.hpp"
#include "emulator/checks/statement.hpp"

namespace wc::checks {

class Ledger {
 public:
  Ledger(const exec::LaunchView& launch, const Allocations& allocations) : launch_(launch), allocations_(allocations) {}

  void enter(const Statement& statement);

  const Reports& reports() const { return reports_; }
  size_t memoryBytes() const { return bytes_; }
  /// False once something was not kept, for want of memory.
  bool isComplete() const { return isComplete_; }

 private:
  static constexpr uint32_t noClaim = UINT32_MAX, claimsPerChunk = 256;

  struct Claim {
    Piece piece;
    uint32_t workgroup = 0;  ///< Counted from the launch's first.
    uint32_t time = 0, digest = 0;
    uint32_t older = noClaim;  ///< In the same layer.
  };
  struct Layer {
    Accessor accessor;
    uint32_t newestClaim = noClaim;
    std::array<uint64_t, checkedPageBytes / 64> bits{};
  };
  using Page = std::vector<std::unique_ptr<Layer>>;
  /// One piece of the statement in hand.
  struct Visit {
    const Statement::Item& item;
    Accessor accessor;  ///< The item's, with the one instruction that stands for its line.
    uint64_t pageAddress;
    Piece piece;
    uint32_t digest;
  };
  struct Rival {
    const Claim* claim;
    bool storedAlike;
  };

  Claim& claimAt(uint32_t index) { return claims_[index / claimsPerChunk][index % claimsPerChunk]; }
  Accessor byLine(Accessor accessor);
  Page* pageAt(uint64_t number);
  void checkWritten(const Visit& visit);
  void confront(const Layer& layer, const Visit& visit);
  void findRivals(const Layer& layer, const Visit& visit);
  static bool storedAlike(const Layer& layer, const Claim& claim, const Visit& visit);
  void judgeLane(const Layer& layer, const Visit& visit, uint32_t index);
  Incident incidentAt(Hazard hazard, const Visit& visit, uint32_t index, uint32_t offset) const;
  void record(Page& page, const Visit& visit);
  void addClaim(Layer& layer, const Visit& visit, bool isNews);
  bool spend(size_t bytes, bool isNews = true);

  const exec::LaunchView& launch_;
  const Allocations& allocations_;
  Reports reports_;
  std::unordered_map<uint64_t, Page> pages_;
  std::array<std::pair<uint64_t, Page*>, 1024> recentPages_{};  ///< No allocation lies in page 0.
  std::vector<std::vector<Claim>> claims_;  ///< In the order of their making, so that adding one misses no cache.
  uint32_t claimCount_ = 0;
  std::vector<uint32_t> lineOfInstruction_;
  std::map<SourceLine, uint32_t> instructionOfLine_;
  std::map<uint32_t, Observations> unfinished_;  ///< Workgroups that have entered a statement, but not their last.
  size_t bytes_ = 0;
  bool isComplete_ = true;

  // Of the statement in hand.
  uint32_t workgroup_ = 0;
  bool hasOwnClaims_ = false;
  Observations observations_;
  std::vector<Page*> pageOfPlace_;
  std::vector<Rival> rivals_;
};

}  // namespace wc::checks
