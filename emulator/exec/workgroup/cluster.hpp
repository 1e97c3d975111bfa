// The workgroups of one cluster, which take turns on one worker: their shared memory, their barrier and their
// mbarriers. A workgroup outside any cluster is one by itself.
#pragma once

#include <map>
#include <vector>

#include "emulator/exec/context.hpp"

namespace wc::exec {

class Cluster {
 public:
  /// Of an mbarrier's present phase. Its own bits hold only their difference.
  struct Transactions {
    uint64_t expected = 0, delivered = 0;
  };

  explicit Cluster(uint32_t blocks) : members_(blocks) {}

  void join(uint32_t rank, std::byte* shared, const LaneMask& living);
  /// Its memory stays, so that an access that comes too late is a finding and the others still get their results.
  void leave(uint32_t rank, const Bytes& shared);
  /// One of them was stopped, so the others would wait for it in vain.
  bool hasFailed() const { return hasFailed_; }

  /// The image that a store of the running workgroup goes to. `peer` is as in Access.
  std::byte* sharedOf(const Context& context, uint32_t peer) const {
    return peer == isa::none ? context.sharedForStores : members_[peer].shared;
  }

  /// The running strand arrives at the cluster's barrier.
  void arrive(Context& context, Site site);
  /// The running workgroup's lanes whose arrival the barrier has not answered yet.
  const LaneMask& stillWaiting(Context& context, Site site);

  /// Returns the mbarrier's bits before `update(bits, arrivals, bytes)`.
  uint64_t updateMbarrier(Context& context, Site site, uint32_t peer, uint32_t offset, isa::Scalar update,
                          uint64_t arrivals, int64_t bytes);
  Transactions transactionsAt(uint32_t rank, uint32_t offset) const;

 private:
  struct Member {
    std::byte* shared = nullptr;
    const LaneMask* living = nullptr;  ///< Null once it has left.
    LaneMask arrived;
    std::map<uint32_t, Transactions> transactions;
    Bytes leftovers;
  };

  void completeIfMet(Context& context, Site site);

  std::vector<Member> members_;
  bool hasFailed_ = false;
};

/// The peer that a shared address leads to, as in Access. Throws Fault if the cluster has no such rank.
uint32_t peerOf(const Context& context, uint32_t namedRank, Site site, uint32_t lane);

}  // namespace wc::exec
