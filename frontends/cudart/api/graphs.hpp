// What the calls on graphs and those on their nodes share.
#pragma once

#include <vector>

#include "frontends/cudart/commands.hpp"

namespace wc::cudart {

inline engine::NodeHandle handleOf(cudaGraphNode_t node) { return engine::NodeHandle{addressOf(node)}; }
inline cudaGraphNode_t nodeFor(engine::NodeHandle handle) { return reinterpret_cast<cudaGraphNode_t>(handle); }

std::vector<engine::NodeHandle> handlesOf(const cudaGraphNode_t* nodes, size_t count);
/// Both fail if there is none.
engine::Graph& graphWith(Runtime& runtime, cudaGraphNode_t node);
engine::Graph::Node& nodeBehind(Runtime& runtime, cudaGraphNode_t node);
cudaGraphNodeType typeOf(const engine::Graph::Node& node);

}  // namespace wc::cudart
