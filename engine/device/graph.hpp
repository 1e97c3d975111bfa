// A stored set of commands, and the order between them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/device/commands.hpp"

namespace wc::engine {

class Device;
enum class NodeHandle : uintptr_t {};

/// Members fail with Status::invalidValue for a node that is not the graph's.
class Graph {
 public:
  /// How often each body of a node runs.
  enum class Branching : uint8_t { once, ifElse, whileLoop, switchCase };

  struct Node {
    Command command = command::Marker{};
    std::vector<std::shared_ptr<Graph>> bodies;  ///< They run in the place of the command.
    Branching branching = Branching::once;
    uint64_t condition = 0;  ///< The address of the word that it branches on.
    std::vector<NodeHandle> after;
    bool enabled = true;
    NodeHandle original{};  ///< In the graph that this one was cloned from.
  };

  /// Why a graph cannot take another's commands.
  struct Mismatch {
    enum class Kind : uint8_t { topology, nodeType } kind{};
    NodeHandle node{};
  };

  /// Run at the start of each launch: they give conditions their first values.
  std::vector<command::Fill> defaults;

  NodeHandle add(Node node);
  void remove(NodeHandle handle);
  void connect(NodeHandle from, NodeHandle to);
  void disconnect(NodeHandle from, NodeHandle to);

  /// In the order in which they were added.
  const std::map<NodeHandle, Node>& nodes() const { return nodes_; }
  Node& operator[](NodeHandle handle);
  /// Whether each of `nodes` is one of `ends`, or comes before one.
  bool leadTo(std::span<const NodeHandle> nodes, std::vector<NodeHandle> ends) const;

  /// A deep copy with new handles.
  Graph clone() const;
  /// A deep copy with the same handles, which is ready to launch. Fails if there is a cycle.
  Graph instantiate() const;
  /// For an instantiated graph: takes the commands of one with the same shape, or else changes nothing.
  std::optional<Mismatch> update(const Graph& source);
  /// For an instantiated graph. Nodes that nothing orders go to different streams, so that their races are found.
  /// Gives the point at which all have ended.
  VectorClock launch(Device& device, StreamHandle stream, const VectorClock& awaited = {}) const;

 private:
  std::optional<Mismatch> mismatchWith(const Graph& source) const;
  VectorClock submitNodes(Device& device, StreamHandle stream, StreamHandle branch, VectorClock start) const;
  static VectorClock submitBodies(const Node& node, Device& device, StreamHandle stream, StreamHandle branch,
                                  VectorClock clock);

  std::map<NodeHandle, Node> nodes_;
  std::vector<NodeHandle> order_;  ///< Topological, once instantiated.
  bool hasBranches_ = false;
};

}  // namespace wc::engine
