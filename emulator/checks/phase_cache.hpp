// The verdicts on what workgroups have done in shared memory, so that one which does the same again is not checked
// again.
//
// It is a trie. A root stands for a full barrier and for which bytes have values, and an edge for an access, named by
// its footprint, its place and the synchronization before it. A tiled product walks the same few dozen edges all day.
#pragma once

#include <utility>

#include "base/hash.hpp"
#include "emulator/checks/race_reports.hpp"
#include "emulator/checks/shadow.hpp"
#include "emulator/checks/word_map.hpp"

namespace wc::checks {

class PhaseCache {
 public:
  using NodeId = uint32_t;
  static constexpr NodeId none = UINT32_MAX;

  /// The bytes of shared memory that have values.
  struct Bitmap {
    std::vector<uint64_t> words;
    uint32_t missing = 0;  ///< How many have none.
  };

  struct Node {
    uint64_t likelyKey = 0;  ///< Of the edge that was last taken from here.
    NodeId likely = none;
    bool branches = false;   ///< It has several edges. Only then are they in `edges_`.
    bool asksValue = false;  ///< The verdict is one edge further, by the lanes in which the store changes the value.
    std::unique_ptr<Charges> charges;
    ShadowAccess access;                      ///< That leads here.
    std::unique_ptr<exec::LaneMask> changed;  ///< Likewise, after a node that asks. Null for all its lanes.
    std::unique_ptr<Bitmap> defined;          ///< Of a root.
  };

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  Node& operator[](NodeId id) { return nodes_[id]; }

  /// `none` if that edge has not been added.
  NodeId follow(NodeId from, uint64_t key) {
    Node& node = nodes_[from];
    if (node.likelyKey == key) return node.likely;
    if (!node.branches) return none;
    const NodeId* found = edges_.find(edgeKey(from, key));
    if (found == nullptr) return none;
    node.likelyKey = key;
    return node.likely = *found;
  }

  /// These three give or take `none` once the cache is full.
  NodeId add(NodeId from, uint64_t key) {
    if (from == none || isFull()) return none;
    connect(from, key, addNode(0));
    return nodes_.size() - 1;
  }

  void connect(NodeId from, uint64_t key, NodeId to) {
    if (from == none || to == none) return;
    Node& node = nodes_[from];
    if (node.likely != none) {
      if (!std::exchange(node.branches, true)) edges_.add(edgeKey(from, node.likelyKey), node.likely);
      edges_.add(edgeKey(from, key), to);
    }
    node.likelyKey = key;
    node.likely = to;
  }

  NodeId rootFor(const Bitmap& defined) {
    uint64_t hash = 0;
    for (const uint64_t word : defined.words) hash = mixHash(hash, word);
    if (const NodeId* found = roots_.find(hash)) return *found;
    if (isFull()) return none;
    const NodeId root = roots_.add(hash, addNode(defined.words.size() * sizeof(uint64_t)));
    nodes_[root].defined = std::make_unique<Bitmap>(defined);
    return root;
  }

  bool isFull() const { return bytes_ > budget_; }
  /// No workgroup may be part way through it.
  void clear() { *this = PhaseCache(budget_); }

  explicit PhaseCache(size_t budget) : budget_(budget) {}

  NodeId start = none;  ///< The root of every workgroup's first phase.

 private:
  static uint64_t edgeKey(NodeId from, uint64_t key) { return key + from * 0xA0761D6478BD642F; }

  NodeId addNode(size_t extraBytes) {
    bytes_ += 2 * sizeof(Node) + extraBytes;
    nodes_.emplace_back();
    return nodes_.size() - 1;
  }

  size_t budget_, bytes_ = 0;
  std::vector<Node> nodes_;
  WordMap<NodeId> edges_, roots_;
};

}  // namespace wc::checks
