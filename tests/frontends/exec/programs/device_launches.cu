// Kernels that launch kernels, and kernels that steer a graph.
#include "check.cuh"

__global__ void append(long long* digits, char digit, double scale) { *digits = *digits * scale + digit; }

__global__ void parent(long long* digits) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(digits, 3, 10);
  append<<<1, 1>>>(digits, 1, 10);
  append<<<1, 1>>>(digits, 2, 10);
}

/// The copy and the fill take their turns among the children.
__global__ void copyBetween(long long* digits) {
  cudaMemsetAsync(digits, 0, sizeof *digits);
  append<<<1, 1>>>(digits, 4, 10);
  cudaMemcpyAsync(digits + 1, digits, sizeof *digits, cudaMemcpyDeviceToDevice);
  append<<<1, 1>>>(digits + 1, 5, 10);
}

__global__ void tree(int* leaves, int depth) {
  if (depth == 0) return void(atomicAdd(leaves, 1));
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  tree<<<2, 3, 0, stream>>>(leaves, depth - 1);
  cudaStreamDestroy(stream);
}

__global__ void halve(int* number, cudaGraphConditionalHandle goesOn) {
  ++number[1];
  cudaGraphSetConditional(goesOn, (number[0] /= 2) > 1);
}

int main() {
  long long* digits;
  int* numbers;
  CHECK(cudaMallocManaged(&digits, 3 * sizeof *digits));
  CHECK(cudaMallocManaged(&numbers, 3 * sizeof(int)));
  *digits = numbers[1] = numbers[2] = 0;
  numbers[0] = 64;
  parent<<<1, 1>>>(digits);
  copyBetween<<<1, 1>>>(digits + 1);
  tree<<<1, 1>>>(numbers + 2, 3);

  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t exec;
  cudaStream_t stream;
  cudaGraphNodeParams loop{cudaGraphNodeTypeConditional};
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaGraphCreate(&graph, 0));
  CHECK(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  CHECK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
  CHECK(cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                      cudaStreamCaptureModeGlobal));
  halve<<<1, 1, 0, stream>>>(numbers, loop.conditional.handle);
  CHECK(cudaStreamEndCapture(stream, nullptr));
  CHECK(cudaGraphInstantiate(&exec, graph));
  CHECK(cudaGraphLaunch(exec, stream));
  CHECK(cudaDeviceSynchronize());
  EXPECT(*digits, 123);
  EXPECT(digits[1], 4);
  EXPECT(digits[2], 45);
  EXPECT(numbers[1], 6);
  EXPECT(numbers[2], 6 * 6 * 6);
  return verdict(allAsExpected);
}
