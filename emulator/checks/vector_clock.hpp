// A vector clock over all the threads of a launch: for each, the time before which its accesses are known to be done.
//
// It is an immutable Patricia trie, in which a node's time holds for every thread below it. So a thread, a warp or a
// workgroup costs one node, and clocks that grew from each other share what they have in common: passing a lock through
// n threads takes n log n steps and not n squared. A clock and its copies belong to one worker.
//
// Sharing fails where an old clock, such as a rarely taken lock's, meets a new one that has since changed all over. So
// one growing clock, the busiest flag's, is the trunk, and its versions are numbered. A node remembers the first
// version that held all of it, and a clock the last that it holds itself. A join then skips what the other side must
// know.
//
// Where each thread takes several of many locks, every join does bring much news, and no exact clock is quick. Most of
// it is never asked for. So once joins have grown long, a long one keeps only the newer clock. Knowing less can make a
// race appear but cannot hide one, and whoever then sees one must start over with exact clocks.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <utility>

namespace wc::checks {

/// A thread's number is its workgroup's times 1024, plus its lane.
inline constexpr uint32_t workgroupBits = 10, warpBits = 5;

/// Holds the nodes of one worker's clocks. A kernel with locks leaves millions, which go all at once.
class ClockArena {
 public:
  explicit ClockArena(bool mayCut = false) : mayCut_(mayCut) {}

  /// Until another's turn, all clocks that this thread makes or drops must be this arena's.
  void use();
  /// Likewise, when they are all about to be dropped.
  void close() {
    use();
    isClosing_ = true;
  }
  bool isClosing() const { return isClosing_; }

  /// All nodes have one size.
  void* take(size_t bytes);
  void give(void* node);

  /// The next clock that joins the trunk is its first version, and need not include the earlier ones.
  static void restartTrunk();
  /// No join is cut short from now on. Returns whether none has been.
  static bool stayExact();

 private:
  friend class VectorClock;
  struct Spare {
    Spare* next;
  };

  std::pmr::monotonic_buffer_resource memory_;
  Spare* spare_ = nullptr;
  bool isClosing_ = false;
  uint32_t firstVersion_ = 1, lastVersion_ = 0;  ///< Of the trunk.
  int64_t stepsLeft_ = 1 << 20;                  ///< Each join adds its share, and takes what it needs.
  bool mayCut_, isCutting_ = false, hasCut_ = false;
};

class VectorClock {
 public:
  VectorClock() = default;
  VectorClock(const VectorClock& other) : root_(other.root_) {
    if (root_ != nullptr) ++root_->owners;
  }
  VectorClock(VectorClock&& other) noexcept : root_(std::exchange(other.root_, nullptr)) {}
  VectorClock& operator=(VectorClock other) noexcept {
    std::swap(root_, other.root_);
    return *this;
  }
  ~VectorClock() {
    if (root_ != nullptr && --root_->owners == 0) destroy();
  }

  /// The 2^`bits` threads from `first`, all at one time.
  static VectorClock ofRange(uint64_t first, uint32_t bits, uint32_t time);
  /// Some lanes of the warp that starts at `first`.
  static VectorClock ofLanes(uint64_t first, uint32_t lanes, uint32_t time);

  bool empty() const { return root_ == nullptr; }
  /// The wider two hold for all the threads around this one, and may be earlier than the best such times.
  struct Times {
    uint32_t ofWorkgroup = 0, ofWarp = 0, ofThread = 0;
  };
  /// It may stop looking once the thread's time is later than `enough`.
  Times timesOf(uint64_t thread, uint32_t enough = UINT32_MAX) const;
  /// None of the 2^`bits` threads around this one has a later time.
  uint32_t latestAround(uint64_t thread, uint32_t bits) const;
  uint32_t timeOf(uint64_t thread) const { return timesOf(thread).ofThread; }

  /// The later time for each thread. It is a copy of one of the two if the other adds nothing, and `other` if the join
  /// is cut short.
  VectorClock joined(const VectorClock& other) const {
    return other.empty() || other == *this ? *this : empty() ? other : merged(other);
  }

  /// The same, never cut short, for a clock of a few threads.
  VectorClock joinedExactly(const VectorClock& other) const;

  /// The same, for a clock of a few threads that are new to this one. Several such joins are put off and done at once,
  /// so that a lock's next holder finds the last at the top of its clock, and copies no path.
  VectorClock extended(const VectorClock& few) const;

  /// Makes this the trunk's next version. It must include the last one, and `added`.
  void advanceTrunk(const VectorClock& added) const;

  /// Whether the two are copies. Clocks that were built apart differ, even if they hold the same times.
  bool operator==(const VectorClock&) const = default;

 private:
  struct Counted {
    uint32_t owners = 1;
  };
  struct Node;
  /// A range of the trunk's versions.
  struct Versions {
    uint32_t first = 0, count = 0;

    uint32_t last() const { return count != 0 ? first + count - 1 : 0; }
  };

  VectorClock(uint64_t first, uint32_t bits, uint32_t time, VectorClock lower, VectorClock upper);
  /// Joins two that are not empty.
  VectorClock merged(const VectorClock& other) const;
  /// Leaves out those nodes of each that the trunk held at the versions given for it.
  static VectorClock merge(const VectorClock& x, Versions knownOfX, const VectorClock& y, Versions knownOfY);
  static VectorClock mergeNodes(const VectorClock& x, Versions knownOfX, const VectorClock& y, Versions knownOfY);
  void noteInTrunk() const;
  /// Does the joins that were put off, and returns the trie.
  const VectorClock& settled() const;
  const Node& node() const;
  void destroy();

  Counted* root_ = nullptr;
};

}  // namespace wc::checks
