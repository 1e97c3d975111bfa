// The shared memory of a cluster, for the races that a workgroup's own shadow cannot see: those of bulk copies, of
// wgmma and of other blocks. Only a launch that has one of these has this shadow, and then every shared access comes
// here too.
//
// A cell stands for 16 bytes, the unit of a bulk copy. It keeps the last store to each byte, and since then the latest
// read or atomic of each line and warp.
#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "emulator/checks/cluster_order.hpp"
#include "emulator/checks/shared_shadow.hpp"
#include "emulator/exec/workgroup/cluster.hpp"

namespace wc::checks {

class ClusterShadow {
 public:
  ClusterShadow(const exec::LaunchView& launch, uint32_t blocks) : launch_(launch), order_(blocks), blocks_(blocks) {}

  /// The three must stay until the block leaves.
  void join(uint32_t rank, HappensBefore& order, const AsyncCopies& threadCopies, SharedShadow& own);
  /// Hands over what has been found so far.
  void leave(uint32_t rank, FindingSet& findings);

  ClusterOrder& order() { return order_; }

  // Both are for shared memory, and the running block's.
  void accessed(const exec::Access& access);
  /// Returns when it was issued.
  uint32_t accessed(const exec::BulkAccess& access);

 private:
  struct Record : ClusterAccess {
    /// For each asynchronous line and issuer, the lanes that need no second look.
    std::vector<std::pair<uint64_t, exec::LaneMask>> judged;
  };

  struct Entry {
    std::shared_ptr<Record> record;
    uint32_t lanes = 0;
    uint16_t bytes = 0;
    uint8_t warp = 0;

    uint32_t firstLane() const { return warp * lanesPerWarp + *exec::SetBits(lanes); }
  };
  using Entries = std::vector<Entry>;

  struct Block {
    SharedShadow* own = nullptr;  ///< Null unless it is alive.
    bool hasExited = false;
    std::vector<Entries> cells;
    /// The latest access of each line, block and warp from outside, which must come before its exit.
    std::map<std::tuple<uint32_t, uint32_t, uint32_t>, Entry> visitors;
  };

  std::shared_ptr<Record> issue(const exec::Context& context, exec::Site site, const exec::LaneMask& lanes,
                                cause::AsyncRace::Party party, uint32_t mbarrierRank, uint32_t mbarrier);
  /// False if the block is not there to be checked.
  bool visit(uint32_t rank, const std::shared_ptr<Record>& record, const exec::LaneMask& lanes);
  void checkThread(uint32_t rank, const ClusterAccess& later, uint32_t lane, uint64_t offset, uint32_t bytes,
                   uint32_t elementBytes);
  void checkAsync(const Entry& entry, const ClusterAccess& later, const exec::BulkAccess& access, uint64_t offset);
  static void remember(Entries& cell, const std::shared_ptr<Record>& record, uint32_t lane, uint32_t bytes);

  FindingSite siteOf(const ClusterAccess& access, uint32_t lane) const;
  void reportRace(const ClusterAccess& earlier, uint32_t earlierLane, const ClusterAccess& later, uint32_t laterLane,
                  bool lacksFence, uint64_t offset, uint32_t elementBytes);
  void reportAbsent(const ClusterAccess& access, uint32_t lane, uint32_t rank, cause::AbsentBlock::Reason reason);

  const exec::LaunchView& launch_;
  ClusterOrder order_;
  std::vector<Block> blocks_;
  const exec::Cluster* cluster_ = nullptr;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, Finding> findings_;  ///< By their lines and their sort.
};

}  // namespace wc::checks
