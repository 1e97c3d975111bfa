// Whole graphs: capturing them, their edges, and instantiating, updating and launching them.
#include "frontends/cudart/api/graphs.hpp"

#include <algorithm>

namespace wc::cudart {
namespace {

using engine::Graph;
using engine::NodeHandle;

cudaError_t serveGraph(cudaGraph_t graph, const std::function<void(Graph&)>& work) {
  return serve(Needs::device, [&](Runtime& runtime) { work(*runtime.objects->graphs[graph]); });
}

/// Gives the count alone if there is no list to fill. Edges have no data, since they all wait for completion.
void listNodes(const std::vector<NodeHandle>& nodes, cudaGraphNode_t* list, size_t& count,
               cudaGraphEdgeData* edgeData = nullptr) {
  for (size_t index = 0; list != nullptr && index < count; ++index) {
    list[index] = index < nodes.size() ? nodeFor(nodes[index]) : nullptr;
    if (edgeData != nullptr) edgeData[index] = {};
  }
  count = list != nullptr ? std::min(count, nodes.size()) : nodes.size();
}

std::vector<NodeHandle> nodesWhere(const Graph& graph, const std::function<bool(const Graph::Node&)>& holds) {
  std::vector<NodeHandle> nodes;
  for (const auto& [handle, node] : graph.nodes()) {
    if (holds(node)) nodes.push_back(handle);
  }
  return nodes;
}

cudaError_t serveEdges(cudaGraph_t handle, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t count,
                       void (Graph::*change)(NodeHandle, NodeHandle)) {
  return serveGraph(handle, [&](Graph& graph) {
    const std::vector<NodeHandle> starts = handlesOf(from, count), ends = handlesOf(to, count);
    for (size_t index = 0; index < count; ++index) (graph.*change)(starts[index], ends[index]);
  });
}

engine::CaptureMode modeOf(cudaStreamCaptureMode mode) {
  require(mode <= cudaStreamCaptureModeRelaxed);
  return static_cast<engine::CaptureMode>(mode);
}

}  // namespace

std::vector<NodeHandle> handlesOf(const cudaGraphNode_t* nodes, size_t count) {
  require(nodes != nullptr || count == 0);
  std::vector<NodeHandle> handles(count);
  std::transform(nodes, nodes + count, handles.begin(), [](cudaGraphNode_t node) { return handleOf(node); });
  return handles;
}

Graph& graphWith(Runtime& runtime, cudaGraphNode_t node) {
  for (const auto& [handle, graph] : runtime.objects->graphs.all()) {
    if (graph->nodes().contains(handleOf(node))) return *graph;
  }
  throw engine::Failure{engine::Status::invalidValue};
}

Graph::Node& nodeBehind(Runtime& runtime, cudaGraphNode_t node) { return graphWith(runtime, node)[handleOf(node)]; }

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    runtime.device.captures().begin(handleOf(stream), modeOf(mode), std::make_shared<Graph>());
  });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* /*edgeData*/, size_t count,
                                          cudaStreamCaptureMode mode) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    runtime.device.captures().begin(handleOf(stream), modeOf(mode), runtime.objects->graphs[graph],
                                    handlesOf(after, count));
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    if (graph != nullptr) *graph = nullptr;
    const std::shared_ptr<Graph> captured = runtime.device.captures().end(handleOf(stream));
    if (graph != nullptr) *graph = runtime.objects->handleFor(captured);
  });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** after,
                                     const cudaGraphEdgeData** edgeData, size_t* count) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    require(handleOf(stream) != engine::StreamHandle::legacyDefault ||
                runtime.device.captures().holdingUpDefaultStream() == nullptr,
            cudaErrorStreamCaptureImplicit);
    engine::Capture* capture = runtime.device.captures().of(handleOf(stream));
    output(status) = capture == nullptr  ? cudaStreamCaptureStatusNone
                     : capture->isBroken ? cudaStreamCaptureStatusInvalidated
                                         : cudaStreamCaptureStatusActive;
    if (capture == nullptr || capture->isBroken) return;
    const std::vector<NodeHandle>& tail = capture->tails[handleOf(stream)];
    if (id != nullptr) *id = capture->id;
    if (graph != nullptr || after != nullptr) {
      cudaGraph_t handle = runtime.objects->handleFor(capture->graph);
      if (graph != nullptr) *graph = handle;
    }
    if (after != nullptr) *after = reinterpret_cast<const cudaGraphNode_t*>(tail.data());
    if (edgeData != nullptr) *edgeData = nullptr;
    if (count != nullptr) *count = tail.size();
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(stream, status, nullptr, nullptr, nullptr, nullptr, nullptr);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                const cudaGraphEdgeData* /*edgeData*/, size_t count, unsigned flags) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    engine::Capture* capture = runtime.device.captures().of(handleOf(stream));
    require(capture != nullptr, cudaErrorIllegalState);
    const std::vector<NodeHandle> added = handlesOf(nodes, count);
    std::vector<NodeHandle>& tail = capture->tails[handleOf(stream)];
    std::erase_if(tail, [&](NodeHandle node) {
      return flags == cudaStreamSetCaptureDependencies || std::ranges::count(added, node) != 0;
    });
    tail.insert(tail.end(), added.begin(), added.end());
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return serve(Needs::nothing, [&](Runtime&) {
    *mode = static_cast<cudaStreamCaptureMode>(std::exchange(threadState().captureMode, modeOf(output(mode))));
  });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(flags == 0 && graph != nullptr);
    *graph = runtime.objects->graphs.add(std::make_shared<Graph>());
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t original) {
  return serve(Needs::device, [&](Runtime& runtime) {
    output(clone) = runtime.objects->graphs.add(std::make_shared<Graph>(runtime.objects->graphs[original]->clone()));
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return serve(Needs::device, [&](Runtime& runtime) {
    for (const auto& [handle, node] : runtime.objects->graphs[graph]->nodes()) {
      runtime.objects->argumentLists.erase(nodeFor(handle));
      for (const auto& body : node.bodies) runtime.objects->graphs.remove(runtime.objects->handleFor(body));
    }
    runtime.objects->graphs.remove(graph);
  });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original, cudaGraph_t clone) {
  return serveGraph(clone, [&](Graph& graph) {
    const auto copies = nodesWhere(graph, [&](const Graph::Node& node) { return node.original == handleOf(original); });
    require(original != nullptr && !copies.empty());
    output(found) = nodeFor(copies.front());
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t handle, cudaGraphNode_t* nodes, size_t* count) {
  return serveGraph(handle, [&](Graph& graph) {
    listNodes(nodesWhere(graph, [](const Graph::Node&) { return true; }), nodes, output(count));
  });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t handle, cudaGraphNode_t* nodes, size_t* count) {
  return serveGraph(handle, [&](Graph& graph) {
    listNodes(nodesWhere(graph, [](const Graph::Node& node) { return node.after.empty(); }), nodes, output(count));
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t handle, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData* edgeData, size_t* count) {
  return serveGraph(handle, [&](Graph& graph) {
    require((from == nullptr) == (to == nullptr));
    std::vector<NodeHandle> starts, ends;
    for (const auto& [end, node] : graph.nodes()) {
      starts.insert(starts.end(), node.after.begin(), node.after.end());
      ends.resize(starts.size(), end);
    }
    size_t room = output(count);
    listNodes(starts, from, room);
    listNodes(ends, to, *count, edgeData);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edgeData,
                                         size_t* count) {
  return serve(Needs::device,
               [&](Runtime& runtime) { listNodes(nodeBehind(runtime, node).after, nodes, output(count), edgeData); });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edgeData,
                                           size_t* count) {
  return serve(Needs::device, [&](Runtime& runtime) {
    const auto follows = [&](const Graph::Node& other) { return std::ranges::count(other.after, handleOf(node)) != 0; };
    listNodes(nodesWhere(graphWith(runtime, node), follows), nodes, output(count), edgeData);
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* /*edgeData*/, size_t count) {
  return serveEdges(graph, from, to, count, &Graph::connect);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* /*edgeData*/, size_t count) {
  return serveEdges(graph, from, to, count, &Graph::disconnect);
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return serve(Needs::device, [&](Runtime& runtime) { graphWith(runtime, node).remove(handleOf(node)); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long flags) {
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0)
    return failMissingCall("cudaGraphInstantiate for launches from the device");
  return serve(Needs::device, [&](Runtime& runtime) {
    require(flags < 2 * cudaGraphInstantiateFlagUseNodePriority);
    output(exec) = runtime.objects->execs.add(
        std::make_shared<GraphExec>(GraphExec{runtime.objects->graphs[graph]->instantiate(), flags}));
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(exec, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* exec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  if (parameters == nullptr) return failWith(cudaErrorInvalidValue);
  const cudaError_t status = cudaGraphInstantiateWithFlags(exec, graph, parameters->flags);
  parameters->errNode_out = nullptr;
  parameters->result_out = status == cudaSuccess ? cudaGraphInstantiateSuccess : cudaGraphInstantiateError;
  return status;
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t exec, unsigned long long* flags) {
  return serve(Needs::device, [&](Runtime& runtime) { output(flags) = runtime.objects->execs[exec]->flags; });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* outcome) {
  return serve(Needs::device, [&](Runtime& runtime) {
    output(outcome) = {cudaGraphExecUpdateError};
    const auto mismatch = runtime.objects->execs[exec]->graph.update(*runtime.objects->graphs[graph]);
    *outcome = {cudaGraphExecUpdateSuccess};
    if (!mismatch) return;
    *outcome = {mismatch->kind == Graph::Mismatch::Kind::topology ? cudaGraphExecUpdateErrorTopologyChanged
                                                                  : cudaGraphExecUpdateErrorNodeTypeChanged,
                nodeFor(mismatch->node)};
    require(false, cudaErrorGraphExecUpdateFailure);
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
  return serve(Needs::device, stream, [&](Runtime& runtime) { runtime.objects->execs[exec]; });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    const std::shared_ptr<GraphExec> held = runtime.objects->execs[exec];  // Other threads run during a host node.
    engine::Device& device = runtime.device;
    device.captures().forbidWaitFor(handleOf(stream));
    // Launches of one graph never overlap, whatever their streams.
    held->lastEnd = held->graph.launch(device, handleOf(stream), held->lastEnd);
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
  return serve(Needs::device, [&](Runtime& runtime) { runtime.objects->execs.remove(exec); });
}

}  // extern "C"

}  // namespace wc::cudart
