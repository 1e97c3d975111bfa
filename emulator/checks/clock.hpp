// A vector clock over all the threads of a launch: for each, the time before which its accesses are known to be done.
//
// It is an immutable binary trie, in which a node's time holds for every thread below it. So a warp or a workgroup
// costs one node, and clocks that grew from each other share what they have in common: passing a ticket through n
// workgroups takes n log n steps and not n squared.
#pragma once

#include <cstdint>
#include <memory>

namespace wc::checks {

/// A thread's number is its workgroup's times 1024, plus its lane.
inline constexpr uint32_t laneBits = 10;

/// A whole workgroup, or some lanes of one warp.
struct ThreadSet {
  uint32_t numberBits = laneBits;  ///< How many bits a thread's number has in this launch.
  uint64_t first = 0;              ///< The number of its lane 0.
  bool isWorkgroup = false;
  uint32_t lanes = ~uint32_t{0};
};

class Clock {
 public:
  Clock() = default;

  bool empty() const { return root_ == nullptr; }
  uint32_t timeOf(uint64_t thread) const { return timeDownTo(0, thread); }
  /// A time that holds for all the threads of this one's workgroup.
  uint32_t timeOfWorkgroup(uint64_t thread) const { return timeDownTo(laneBits, thread); }

  /// Both return an identical clock if they add nothing.
  Clock raised(const ThreadSet& threads, uint32_t time) const;
  Clock joined(const Clock& other) const;

  /// Whether the two are copies. Clocks that were built apart differ, even if they hold the same times.
  bool operator==(const Clock&) const = default;

  struct Node;

 private:
  explicit Clock(std::shared_ptr<const Node> root) : root_(std::move(root)) {}
  uint32_t timeDownTo(uint32_t height, uint64_t thread) const;

  std::shared_ptr<const Node> root_;
};

}  // namespace wc::checks
