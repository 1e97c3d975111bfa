#include "engine/device/graph.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "engine/device/device.hpp"

namespace wc::engine {
namespace {

/// For each node, the places of those that it comes after.
std::vector<std::set<size_t>> shapeOf(const Graph& graph) {
  std::map<NodeHandle, size_t> places;
  for (const auto& [handle, node] : graph.nodes()) places.emplace(handle, places.size());
  std::vector<std::set<size_t>> shape;
  for (const auto& [handle, node] : graph.nodes()) {
    shape.emplace_back();
    for (const NodeHandle before : node.after) shape.back().insert(places[before]);
  }
  return shape;
}

}  // namespace

NodeHandle Graph::add(Node node) {
  const std::set<NodeHandle> distinct(node.after.begin(), node.after.end());
  ensure(distinct.size() == node.after.size());
  for (const NodeHandle before : distinct) ensure(nodes_.contains(before));
  return nodes_.emplace(NodeHandle{newHandle()}, std::move(node)).first->first;
}

void Graph::remove(NodeHandle handle) {
  ensure(nodes_.erase(handle) == 1);
  for (auto& [other, node] : nodes_) std::erase(node.after, handle);
}

void Graph::connect(NodeHandle from, NodeHandle to) {
  std::vector<NodeHandle>& after = (*this)[to].after;
  ensure(from != to && nodes_.contains(from) && std::ranges::count(after, from) == 0);
  after.push_back(from);
}

void Graph::disconnect(NodeHandle from, NodeHandle to) { ensure(std::erase((*this)[to].after, from) == 1); }

Graph::Node& Graph::operator[](NodeHandle handle) {
  ensure(nodes_.contains(handle));
  return nodes_[handle];
}

bool Graph::leadTo(std::span<const NodeHandle> nodes, std::vector<NodeHandle> ends) const {
  std::set<NodeHandle> reached;
  while (!ends.empty()) {
    const auto node = nodes_.find(ends.back());
    ends.pop_back();
    if (node != nodes_.end() && reached.insert(node->first).second)
      ends.insert(ends.end(), node->second.after.begin(), node->second.after.end());
  }
  return std::ranges::all_of(nodes, [&](NodeHandle node) { return reached.contains(node); });
}

Graph Graph::clone() const {
  std::map<NodeHandle, NodeHandle> renamed;
  for (const auto& [handle, node] : nodes_) renamed[handle] = NodeHandle{newHandle()};
  Graph copy;
  copy.defaults = defaults;
  for (const auto& [handle, source] : nodes_) {
    Node& node = copy.nodes_[renamed[handle]] = source;
    node.original = handle;
    for (NodeHandle& before : node.after) before = renamed[before];
    for (auto& body : node.bodies) body = std::make_shared<Graph>(body->clone());
  }
  return copy;
}

Graph Graph::instantiate() const {
  Graph copy = *this;
  copy.order_.clear();
  std::map<NodeHandle, size_t> unmet;
  std::multimap<NodeHandle, NodeHandle> followers;
  std::set<NodeHandle> ready;
  for (auto& [handle, node] : copy.nodes_) {
    for (auto& body : node.bodies) body = std::make_shared<Graph>(body->instantiate());
    if ((unmet[handle] = node.after.size()) == 0) ready.insert(handle);
    for (const NodeHandle before : node.after) followers.emplace(before, handle);
  }
  while (!ready.empty()) {
    copy.hasBranches_ |= ready.size() > 1;
    copy.order_.push_back(ready.extract(ready.begin()).value());
    for (auto [edge, end] = followers.equal_range(copy.order_.back()); edge != end; ++edge) {
      if (--unmet[edge->second] == 0) ready.insert(edge->second);
    }
  }
  ensure(copy.order_.size() == nodes_.size());
  return copy;
}

std::optional<Graph::Mismatch> Graph::mismatchWith(const Graph& source) const {
  if (source.nodes_.size() != nodes_.size()) return Mismatch{Mismatch::Kind::topology};
  const auto ourShape = shapeOf(*this), theirShape = shapeOf(source);
  auto ours = nodes_.begin();
  size_t place = 0;
  for (const auto& [handle, theirs] : source.nodes_) {
    const Node& node = ours++->second;
    if (ourShape[place] != theirShape[place]) return Mismatch{Mismatch::Kind::topology, handle};
    if (node.command.index() != theirs.command.index() || node.bodies.size() != theirs.bodies.size() ||
        node.branching != theirs.branching)
      return Mismatch{Mismatch::Kind::nodeType, handle};
    for (size_t index = 0; index < node.bodies.size(); ++index) {
      if (const auto inner = node.bodies[index]->mismatchWith(*theirs.bodies[index])) return inner;
    }
    ++place;
  }
  return std::nullopt;
}

std::optional<Graph::Mismatch> Graph::update(const Graph& source) {
  if (const auto mismatch = mismatchWith(source)) return mismatch;
  defaults = source.defaults;
  auto theirs = source.nodes_.begin();
  for (auto& [handle, node] : nodes_) {
    node.command = theirs->second.command;
    node.condition = theirs->second.condition;
    for (size_t index = 0; index < node.bodies.size(); ++index)
      node.bodies[index]->update(*theirs->second.bodies[index]);
    ++theirs;
  }
  return std::nullopt;
}

VectorClock Graph::launch(Device& device, StreamHandle stream, const VectorClock& awaited) const {
  ensure(device.captures().of(stream) == nullptr, Status::captureUnsupported);
  VectorClock start = device.submit(stream, command::Marker{});
  start.join(awaited);
  const VectorClock end = submitNodes(device, stream, stream, start);
  return device.submitNode(stream, stream, command::Marker{}, end);
}

VectorClock Graph::submitNodes(Device& device, StreamHandle stream, StreamHandle branch, VectorClock start) const {
  for (const command::Fill& fill : defaults) start = device.submitNode(stream, branch, fill, start);
  struct Submitted {
    VectorClock clock;
    std::optional<StreamHandle> freeBranch;  ///< Its own, until a follower takes that.
  };
  std::map<NodeHandle, Submitted> submitted;
  std::optional<StreamHandle> firstBranch = branch;
  VectorClock end = start;
  if (hasBranches_) device.streams().nextBranch();  // Earlier nodes must be watched too.
  for (const NodeHandle handle : order_) {
    const Node& node = nodes_.at(handle);
    VectorClock awaited = start;
    std::optional<StreamHandle> chosen = std::exchange(firstBranch, std::nullopt);
    for (const NodeHandle before : node.after) {
      awaited.join(submitted[before].clock);
      if (!chosen) chosen = std::exchange(submitted[before].freeBranch, std::nullopt);
    }
    if (!chosen) chosen = device.streams().nextBranch();
    const VectorClock clock = !node.bodies.empty() ? submitBodies(node, device, stream, *chosen, awaited)
                              : node.enabled       ? device.submitNode(stream, *chosen, node.command, awaited)
                                                   : awaited;
    end.join(clock);
    submitted[handle] = {clock, chosen};
  }
  return end;
}

VectorClock Graph::submitBodies(const Node& node, Device& device, StreamHandle stream, StreamHandle branch,
                                VectorClock clock) {
  do {
    size_t chosen = 0;
    if (node.branching != Branching::once) {
      const std::optional<uint32_t> value = device.wordAt(node.condition, clock);
      chosen = !value ? SIZE_MAX : node.branching == Branching::switchCase ? *value : size_t{*value == 0};
    }
    if (chosen >= node.bodies.size()) break;
    clock = node.bodies[chosen]->submitNodes(device, stream, branch, clock);
  } while (node.branching == Branching::whileLoop);
  return clock;
}

}  // namespace wc::engine
