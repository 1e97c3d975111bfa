// Graphs by capture and by hand, their updates and their memory, and pools.
#include <cstdint>

#include "check.cuh"

__global__ void step(int* value, int times, int plus) { *value = *value * times + plus; }

cudaStream_t stream, other;
int* value;

cudaGraph_t capturedSteps(int plus, int steps) {
  cudaGraph_t graph;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK(cudaMemsetAsync(value, 0, sizeof(int), stream));
  for (int i = 0; i < steps; ++i) step<<<1, 1, 0, stream>>>(value, 10, plus + i);
  CHECK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

int valueAfter(cudaGraphExec_t exec) {
  CHECK(cudaGraphLaunch(exec, stream));
  return fromDevice(value);
}

void captureAndUpdate() {
  CHECK(cudaMemset(value, 1, sizeof(int)));
  cudaGraph_t graph = capturedSteps(1, 2);
  EXPECT(fromDevice(value), 0x01010101);
  cudaGraphExec_t exec;
  CHECK(cudaGraphInstantiate(&exec, graph));
  EXPECT(valueAfter(exec), 12);
  cudaGraphExecUpdateResultInfo outcome;
  CHECK(cudaGraphExecUpdate(exec, capturedSteps(4, 2), &outcome));
  EXPECT(valueAfter(exec), 45);
  EXPECT(cudaGraphExecUpdate(exec, capturedSteps(4, 3), &outcome), cudaErrorGraphExecUpdateFailure);
  EXPECT(outcome.result, cudaGraphExecUpdateErrorTopologyChanged);

  cudaGraphNode_t nodes[4];
  size_t count = 4;
  CHECK(cudaGraphGetNodes(graph, nodes, &count));
  EXPECT(count, 3);
  cudaKernelNodeParams kernel;
  CHECK(cudaGraphKernelNodeGetParams(nodes[2], &kernel));
  int plus = 9;
  void* arguments[] = {kernel.kernelParams[0], kernel.kernelParams[1], &plus};
  kernel.kernelParams = arguments;
  CHECK(cudaGraphExecKernelNodeSetParams(exec, nodes[2], &kernel));
  EXPECT(valueAfter(exec), 49);
  CHECK(cudaGraphNodeSetEnabled(exec, nodes[1], 0));
  CHECK(cudaGraphDestroy(graph));
  EXPECT(valueAfter(exec), 9);
}

/// The edges run against the order in which the nodes are made.
void buildByHand() {
  cudaGraph_t graph, clone;
  cudaGraphNode_t host, copy, child, inClone;
  int *pinned, seen[2] = {};
  CHECK(cudaMallocHost(&pinned, sizeof(int)));
  int* places[] = {pinned, seen};
  const cudaHostNodeParams note{[](void* data) { *static_cast<int**>(data)[1] += *static_cast<int**>(data)[0]; },
                                places};
  CHECK(cudaGraphCreate(&graph, 0));
  CHECK(cudaGraphAddHostNode(&host, graph, nullptr, 0, &note));
  CHECK(cudaGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, pinned, value, sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(cudaGraphAddChildGraphNode(&child, graph, nullptr, 0, capturedSteps(3, 2)));
  const cudaGraphNode_t from[] = {child, copy}, to[] = {copy, host};
  CHECK(cudaGraphAddDependencies(graph, from, to, nullptr, 2));
  CHECK(cudaGraphClone(&clone, graph));
  CHECK(cudaGraphNodeFindInClone(&inClone, copy, clone));
  cudaGraphNodeType type;
  CHECK(cudaGraphNodeGetType(inClone, &type));
  EXPECT(type, cudaGraphNodeTypeMemcpy);
  cudaGraphExec_t exec;
  CHECK(cudaGraphInstantiate(&exec, clone));
  for (cudaStream_t each : {stream, other}) CHECK(cudaGraphLaunch(exec, each));
  CHECK(cudaDeviceSynchronize());
  EXPECT(seen[0], 2 * 34);
  CHECK(cudaGraphAddDependencies(graph, &host, &child, nullptr, 1));
  EXPECT(cudaGraphInstantiate(&exec, graph), cudaErrorInvalidValue);
}

void allocateInGraph() {
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  int* scratch;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK(cudaMallocAsync(&scratch, sizeof(int), stream));
  CHECK(cudaMemcpyAsync(scratch, value, sizeof(int), cudaMemcpyDeviceToDevice, stream));
  step<<<1, 1, 0, stream>>>(scratch, 2, 1);
  CHECK(cudaMemcpyAsync(value, scratch, sizeof(int), cudaMemcpyDeviceToDevice, stream));
  CHECK(cudaFreeAsync(scratch, stream));
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&exec, graph));
  CHECK(cudaMemset(value, 0, sizeof(int)));
  for (const int expected : {1, 3, 7}) EXPECT(valueAfter(exec), expected);
}

/// Each status here is one that an H200 gave, with driver 580.
void breakCaptures() {
  cudaGraph_t graph;
  cudaEvent_t event;
  int* more;
  CHECK(cudaEventCreate(&event));
  const auto begin = [] { return cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal); };
  const auto end = [&] { return cudaStreamEndCapture(stream, &graph); };
#define EXPECT_BREAK(call, status) \
  CHECK(begin());                  \
  EXPECT(call, status);            \
  EXPECT(end(), cudaErrorStreamCaptureInvalidated)
  EXPECT(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureUnsupported);
  EXPECT(end(), cudaErrorIllegalState);
  CHECK(begin());
  EXPECT(begin(), cudaErrorIllegalState);
  EXPECT(cudaMalloc(&more, 4), cudaErrorStreamCaptureUnsupported);
  EXPECT(cudaMemsetAsync(value, 0, 4, stream), cudaErrorStreamCaptureInvalidated);
  EXPECT(end(), cudaErrorStreamCaptureInvalidated);
  EXPECT_BREAK(cudaStreamSynchronize(stream), cudaErrorStreamCaptureUnsupported);
  EXPECT_BREAK(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported);
  EXPECT_BREAK(cudaMemset(value, 0, 4), cudaErrorStreamCaptureImplicit);
  EXPECT_BREAK((cudaEventRecord(event, stream), cudaEventQuery(event)), cudaErrorCapturedEvent);
  CHECK(begin());
  CHECK(cudaEventRecord(event, stream));
  CHECK(cudaStreamWaitEvent(other, event));
  CHECK(cudaMemsetAsync(value, 0, 4, other));
  EXPECT(end(), cudaErrorStreamCaptureUnjoined);
  CHECK(cudaEventRecord(event, other));
  EXPECT_BREAK(cudaStreamWaitEvent(stream, event), cudaErrorStreamCaptureIsolation);
}

uint64_t amountOf(cudaMemPool_t pool, cudaMemPoolAttr attribute) {
  uint64_t amount = 0;
  CHECK(cudaMemPoolGetAttribute(pool, attribute, &amount));
  return amount;
}

void usePools() {
  cudaMemPool_t usual, own;
  void* memory;
  CHECK(cudaDeviceGetDefaultMemPool(&usual, 0));
  CHECK(cudaMallocAsync(&memory, 1000, stream));
  EXPECT(amountOf(usual, cudaMemPoolAttrUsedMemCurrent), 1000);
  EXPECT(amountOf(usual, cudaMemPoolAttrReservedMemCurrent), 32 << 20);
  EXPECT(cudaMemPoolDestroy(usual), cudaErrorInvalidValue);
  CHECK(cudaFreeAsync(memory, stream));
  const cudaMemPoolProps properties{cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
  CHECK(cudaMemPoolCreate(&own, &properties));
  CHECK(cudaMallocFromPoolAsync(&memory, 4096, own, stream));
  CHECK(cudaStreamSynchronize(stream));
  EXPECT(amountOf(usual, cudaMemPoolAttrUsedMemCurrent), 0);
  EXPECT(amountOf(usual, cudaMemPoolAttrUsedMemHigh), 1000);
  EXPECT(amountOf(own, cudaMemPoolAttrUsedMemCurrent), 4096);
  CHECK(cudaMemPoolDestroy(own));
  CHECK(cudaFree(memory));
}

int main() {
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamCreate(&other));
  CHECK(cudaMalloc(&value, sizeof(int)));
  captureAndUpdate();
  buildByHand();
  allocateInGraph();
  breakCaptures();
  usePools();
  return verdict(allAsExpected);
}
