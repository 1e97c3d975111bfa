// The nodes of graphs. Each kind can be added, changed, and changed in an instantiated graph, all from one description.
#include <algorithm>

#include "base/overloaded.hpp"
#include "frontends/cudart/api/graphs.hpp"

namespace wc::cudart {
namespace {

namespace command = engine::command;
using Node = engine::Graph::Node;
using MakeNode = std::function<Node(Runtime&)>;

constexpr const char *copyNodeName = "a memcpy node", *fillNodeName = "a memset node";

template <class Parameters>
MakeNode kernelNode(const Parameters* given) {
  return [=](Runtime& runtime) {
    const Parameters& kernel = output(given);
    runtime.registry.function(kernel.func);
    const Geometry geometry = geometryOf(kernel.gridDim, kernel.blockDim, kernel.sharedMemBytes);
    const command::Launch launch = launchCommand(runtime, kernel.func, geometry, kernel.kernelParams, kernel.extra);
    runtime.device.admit(engine::StreamHandle::legacyDefault, launch);
    return Node{launch};
  };
}

MakeNode copyNode(const cudaMemcpy3DParms* copy) {
  return [=](Runtime& runtime) { return Node{copyCommand(runtime, copyNodeName, copy)}; };
}

MakeNode copyNode(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return [=](Runtime&) { return Node{copyCommand(copyNodeName, {addressOf(to)}, {addressOf(from)}, {bytes}, kind)}; };
}

MakeNode toSymbolNode(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return [=](Runtime& runtime) {
    return Node{symbolCopyCommand(runtime, copyNodeName, cudaMemcpyHostToDevice, symbol, from, bytes, offset, kind)};
  };
}

MakeNode fromSymbolNode(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return [=](Runtime& runtime) {
    return Node{symbolCopyCommand(runtime, copyNodeName, cudaMemcpyDeviceToHost, symbol, to, bytes, offset, kind)};
  };
}

template <class Parameters>
MakeNode fillNode(const Parameters* given) {
  return [=](Runtime&) {
    const Parameters& fill = output(given);
    return Node{
        fillCommand(fillNodeName, {fill.dst, fill.pitch, fill.value, fill.elementSize, fill.width, fill.height})};
  };
}

template <class Parameters>
MakeNode hostNode(const Parameters* host) {
  return [=](Runtime&) {
    require(output(host).fn != nullptr);
    return Node{command::Callback{HostFunction{{host->fn, host->userData}}}};
  };
}

template <class RecordOrWait>
MakeNode eventNode(cudaEvent_t event) {
  return [=](Runtime& runtime) {
    require(runtime.device.streams().contains(handleOf(event)));
    return Node{RecordOrWait{handleOf(event), true}};
  };
}

MakeNode childNode(cudaGraph_t child) {
  return [=](Runtime& runtime) {
    return Node{.bodies = {std::make_shared<engine::Graph>(runtime.objects->graphs[child]->clone())}};
  };
}

template <class Parameters>
MakeNode allocationNode(Parameters* allocation) {
  return [=](Runtime& runtime) {
    require(output(allocation).bytesize != 0);
    const command::Allocate allocate = leaseCommand(runtime, "an allocation node", allocation->bytesize);
    allocation->dptr = reinterpret_cast<void*>(allocate.address);
    return Node{allocate};
  };
}

MakeNode freeNode(void* pointer) {
  return [=](Runtime& runtime) {
    require(runtime.device.allocations().isLeased(addressOf(pointer)));
    return Node{command::Free{"a free node", addressOf(pointer)}};
  };
}

MakeNode conditionalNode(cudaConditionalNodeParams* given) {
  return [=](Runtime& runtime) {
    const unsigned most = given->type == cudaGraphCondTypeIf      ? 2
                          : given->type == cudaGraphCondTypeWhile ? 1
                                                                  : UINT16_MAX;
    require(given->type <= cudaGraphCondTypeSwitch && given->size >= 1 && given->size <= most &&
            runtime.device.allocations().live().contains(given->handle));
    Node node{.branching = static_cast<engine::Graph::Branching>(given->type + 1), .condition = given->handle};
    std::vector<void*>& handles = runtime.objects->argumentLists[reinterpret_cast<cudaGraphNode_t>(given->handle)];
    handles.clear();
    while (node.bodies.size() < given->size)
      handles.push_back(runtime.objects->graphs.add(node.bodies.emplace_back(std::make_shared<engine::Graph>())));
    given->phGraph_out = reinterpret_cast<cudaGraph_t*>(handles.data());
    return node;
  };
}

MakeNode emptyNode() {
  return [](Runtime&) { return Node{}; };
}

MakeNode anyNode(cudaGraphNodeParams* given) {
  switch (given != nullptr ? given->type : cudaGraphNodeTypeCount) {
    case cudaGraphNodeTypeKernel: return kernelNode(&given->kernel);
    case cudaGraphNodeTypeMemcpy: return copyNode(&given->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return fillNode(&given->memset);
    case cudaGraphNodeTypeHost: return hostNode(&given->host);
    case cudaGraphNodeTypeGraph: return childNode(given->graph.graph);
    case cudaGraphNodeTypeEmpty: return emptyNode();
    case cudaGraphNodeTypeWaitEvent: return eventNode<command::Wait>(given->eventWait.event);
    case cudaGraphNodeTypeEventRecord: return eventNode<command::Record>(given->eventRecord.event);
    case cudaGraphNodeTypeMemAlloc: return allocationNode(&given->alloc);
    case cudaGraphNodeTypeMemFree: return freeNode(given->free.dptr);
    case cudaGraphNodeTypeConditional: return conditionalNode(&given->conditional);
    default: return [](Runtime&) -> Node { throw engine::Failure{engine::Status::invalidValue}; };
  }
}

/// A GPU refuses a copy or a fill when its node is made, not when the graph runs.
Node checkedNode(Runtime& runtime, const MakeNode& make) {
  Node node = make(runtime);
  const auto check = [&](std::string_view call, const engine::Rows& rows, const engine::Box& box, bool writes) {
    require(box.width != 0 && box.height != 0 && box.depth != 0);
    engine::Allocations& allocations = runtime.device.allocations();
    allocations.countCall(call);
    allocations.reach(call, engine::extentOf(rows, box, writes));
  };
  if (const auto* fill = std::get_if<command::Fill>(&node.command)) check(fill->call, fill->to, fill->box, true);
  if (const auto* copy = std::get_if<command::Copy>(&node.command)) {
    check(copy->call, copy->from, copy->box, false);
    check(copy->call, copy->to, copy->box, true);
  }
  return node;
}

cudaError_t addNode(cudaGraphNode_t* added, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                    const MakeNode& make) {
  return serve(Needs::device, [&](Runtime& runtime) {
    engine::Graph& target = *runtime.objects->graphs[graph];
    require(added != nullptr);
    Node node = checkedNode(runtime, make);
    node.after = handlesOf(after, count);
    *added = nodeFor(target.add(std::move(node)));
  });
}

/// In the node's own graph, if there is no `exec`.
cudaError_t changeNode(std::optional<cudaGraphExec_t> exec, cudaGraphNode_t handle, const MakeNode& make) {
  return serve(Needs::device, [&](Runtime& runtime) {
    Node& node = exec ? runtime.objects->execs[*exec]->graph[handleOf(handle)] : nodeBehind(runtime, handle);
    Node changed = checkedNode(runtime, make);
    require(typeOf(changed) == typeOf(node) && node.branching == engine::Graph::Branching::once);
    if (auto* launch = std::get_if<command::Launch>(&node.command))
      std::get<command::Launch>(changed.command).cooperative = launch->cooperative;
    node.command = std::move(changed.command);
    if (!exec) node.bodies = changed.bodies;
    if (exec && !node.bodies.empty()) require(!node.bodies.front()->update(*changed.bodies.front()));
  });
}

template <class Work>
cudaError_t readNode(cudaGraphNode_t handle, const std::function<void(Work&, Runtime&)>& read) {
  return serve(Needs::device, [&](Runtime& runtime) {
    read(output(std::get_if<Work>(&nodeBehind(runtime, handle).command)), runtime);
  });
}

cudaPitchedPtr volumeOf(const engine::Rows& rows, const engine::Box& box) {
  const size_t pitch = std::max(rows.pitch, box.width);
  return {reinterpret_cast<void*>(rows.address), pitch, box.width,
          std::max(box.height, pitch != 0 ? rows.slicePitch / pitch : 0)};
}

}  // namespace

cudaGraphNodeType typeOf(const Node& node) {
  if (!node.bodies.empty())
    return node.branching == engine::Graph::Branching::once ? cudaGraphNodeTypeGraph : cudaGraphNodeTypeConditional;
  return std::visit(Overloaded{[](const command::Marker&) { return cudaGraphNodeTypeEmpty; },
                               [](const command::Launch&) { return cudaGraphNodeTypeKernel; },
                               [](const command::Routine&) { return cudaGraphNodeTypeKernel; },
                               [](const command::Copy&) { return cudaGraphNodeTypeMemcpy; },
                               [](const command::Fill&) { return cudaGraphNodeTypeMemset; },
                               [](const command::Allocate&) { return cudaGraphNodeTypeMemAlloc; },
                               [](const command::Free&) { return cudaGraphNodeTypeMemFree; },
                               [](const command::Record&) { return cudaGraphNodeTypeEventRecord; },
                               [](const command::Wait&) { return cudaGraphNodeTypeWaitEvent; },
                               [](const command::Callback&) { return cudaGraphNodeTypeHost; }},
                    node.command);
}

#define ADD_NODE(Kind, make, ...)                                                                                      \
  cudaError_t cudaGraphAdd##Kind(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count, \
                                 __VA_ARGS__) {                                                                        \
    return addNode(node, graph, after, count, make);                                                                   \
  }
#define CHANGE_NODE(Setter, make, ...)                                                                              \
  cudaError_t cudaGraph##Setter(cudaGraphNode_t node, __VA_ARGS__) { return changeNode(std::nullopt, node, make); } \
  cudaError_t cudaGraphExec##Setter(cudaGraphExec_t exec, cudaGraphNode_t node, __VA_ARGS__) {                      \
    return changeNode(exec, node, make);                                                                            \
  }
#define NODE_CALLS(Kind, Setter, ...) ADD_NODE(Kind, __VA_ARGS__) CHANGE_NODE(Setter, __VA_ARGS__)

extern "C" {

NODE_CALLS(KernelNode, KernelNodeSetParams, kernelNode(kernel), const cudaKernelNodeParams* kernel)
NODE_CALLS(MemcpyNode, MemcpyNodeSetParams, copyNode(copy), const cudaMemcpy3DParms* copy)
NODE_CALLS(MemcpyNode1D, MemcpyNodeSetParams1D, copyNode(to, from, bytes, kind), void* to, const void* from,
           size_t bytes, cudaMemcpyKind kind)
NODE_CALLS(MemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol, toSymbolNode(symbol, from, bytes, offset, kind),
           const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind)
NODE_CALLS(MemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol, fromSymbolNode(to, symbol, bytes, offset, kind),
           void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind)
NODE_CALLS(MemsetNode, MemsetNodeSetParams, fillNode(fill), const cudaMemsetParams* fill)
NODE_CALLS(HostNode, HostNodeSetParams, hostNode(host), const cudaHostNodeParams* host)
NODE_CALLS(EventRecordNode, EventRecordNodeSetEvent, eventNode<command::Record>(event), cudaEvent_t event)
NODE_CALLS(EventWaitNode, EventWaitNodeSetEvent, eventNode<command::Wait>(event), cudaEvent_t event)
ADD_NODE(ChildGraphNode, childNode(child), cudaGraph_t child)
ADD_NODE(MemAllocNode, allocationNode(allocation), cudaMemAllocNodeParams* allocation)
ADD_NODE(MemFreeNode, freeNode(pointer), void* pointer)
CHANGE_NODE(NodeSetParams, anyNode(parameters), cudaGraphNodeParams* parameters)

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  size_t count) {
  return addNode(node, graph, after, count, emptyNode());
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData* /*edgeData*/, size_t count, cudaGraphNodeParams* parameters) {
  return addNode(node, graph, after, count, anyNode(parameters));
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node, cudaGraph_t child) {
  return changeNode(exec, node, childNode(child));
}

/// The handle is the address of the condition, which kernels store to.
cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph, unsigned firstValue,
                                             unsigned flags) {
  return serve(Needs::device, [&](Runtime& runtime) {
    engine::Graph& owner = *runtime.objects->graphs[graph];
    require(handle != nullptr && flags <= cudaGraphCondAssignDefault);
    *handle = runtime.device.allocations().allocate("cudaGraphConditionalHandleCreate", MemoryKind::device,
                                                    sizeof firstValue);
    if (flags == cudaGraphCondAssignDefault)
      owner.defaults.push_back(fillCommand("a condition's default",
                                           {reinterpret_cast<void*>(*handle), 0, firstValue, sizeof firstValue, 1, 1}));
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return serve(Needs::device, [&](Runtime& runtime) { output(type) = typeOf(nodeBehind(runtime, node)); });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t handle, unsigned enabled) {
  return serve(Needs::device, [&](Runtime& runtime) {
    Node& node = runtime.objects->execs[exec]->graph[handleOf(handle)];
    require(typeOf(node) <= cudaGraphNodeTypeMemset);
    node.enabled = enabled != 0;
  });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned* enabled) {
  return serve(Needs::device, [&](Runtime& runtime) {
    output(enabled) = runtime.objects->execs[exec]->graph[handleOf(node)].enabled ? 1 : 0;
  });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t handle, cudaGraph_t* graph) {
  return serve(Needs::device, [&](Runtime& runtime) {
    const Node& node = nodeBehind(runtime, handle);
    require(typeOf(node) == cudaGraphNodeTypeGraph);
    output(graph) = runtime.objects->handleFor(node.bodies.front());
  });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
  return readNode<command::Launch>(node, [&](command::Launch& launch, Runtime& runtime) {
    std::vector<void*>& arguments = runtime.objects->argumentLists[node];
    arguments.clear();
    for (Scalar& argument : launch.arguments) arguments.push_back(argument.bytes.data());
    const auto function = std::ranges::find_if(runtime.registry.functions,
                                               [&](const auto& entry) { return entry.second == launch.kernel; });
    // Its library may have been unloaded.
    require(function != runtime.registry.functions.end(), cudaErrorSymbolNotFound);
    const auto& [grid, block, sharedBytes, cluster] = launch.geometry;
    output(parameters) = {const_cast<void*>(function->first),
                          {grid.x, grid.y, grid.z},
                          {block.x, block.y, block.z},
                          sharedBytes,
                          arguments.data()};
  });
}

/// The other attributes are hints.
cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            const cudaKernelNodeAttrValue* value) {
  return readNode<command::Launch>(node, [&](command::Launch& launch, Runtime&) {
    if (attribute == cudaLaunchAttributeCooperative) launch.cooperative = output(value).cooperative != 0;
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
  return readNode<command::Copy>(node, [&](const command::Copy& copy, Runtime&) {
    const int kind = int{copy.to.mustBeOnDevice} + 2 * int{copy.from.mustBeOnDevice};
    output(parameters) = {.srcPtr = volumeOf(copy.from, copy.box),
                          .dstPtr = volumeOf(copy.to, copy.box),
                          .extent = {copy.box.width, copy.box.height, copy.box.depth},
                          .kind = kind != 0 ? static_cast<cudaMemcpyKind>(kind) : cudaMemcpyDefault};
  });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
  return readNode<command::Fill>(node, [&](const command::Fill& fill, Runtime&) {
    output(parameters) = {reinterpret_cast<void*>(fill.to.address), fill.to.pitch,  fill.value, fill.valueBytes,
                          fill.box.width / fill.valueBytes,         fill.box.height};
  });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
  return readNode<command::Callback>(node, [&](const command::Callback& callback, Runtime&) {
    const HostFunction& host = output(callback.function.target<HostFunction>());
    output(parameters) = {host.fn, host.userData};
  });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return readNode<command::Record>(node, [&](const command::Record& record, Runtime&) {
    output(event) = reinterpret_cast<cudaEvent_t>(record.event);
  });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return readNode<command::Wait>(
      node, [&](const command::Wait& wait, Runtime&) { output(event) = reinterpret_cast<cudaEvent_t>(wait.event); });
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* parameters) {
  return readNode<command::Allocate>(node, [&](const command::Allocate& allocate, Runtime& runtime) {
    output(parameters) = {
        .poolProps = {.allocType = cudaMemAllocationTypePinned, .location = {cudaMemLocationTypeDevice}},
        .bytesize = output(runtime.device.allocations().regionAt(allocate.address)).bytes,
        .dptr = reinterpret_cast<void*>(allocate.address)};
  });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return readNode<command::Free>(
      node, [&](const command::Free& free, Runtime&) { output(static_cast<uint64_t*>(pointer)) = free.address; });
}

}  // extern "C"

#undef NODE_CALLS
#undef CHANGE_NODE
#undef ADD_NODE

}  // namespace wc::cudart
