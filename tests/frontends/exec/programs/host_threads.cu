// Two host threads at work at once, each on its own default stream and with its own last error.
#include <thread>
#include <vector>

#include "check.cuh"

__global__ void step(unsigned* state, unsigned increment) { state[threadIdx.x] = state[threadIdx.x] * 3 + increment; }

struct Outcome {
  unsigned value;
  cudaError_t lastError;
};

void work(unsigned increment, Outcome* outcome) {
  unsigned* state;
  CHECK(cudaMalloc(&state, 64 * sizeof(unsigned)));
  CHECK(cudaMemset(state, 0, 64 * sizeof(unsigned)));
  if (increment == 1) cudaSetDevice(99);
  for (int i = 0; i < 200; ++i) step<<<1, 32 * increment>>>(state, increment);
  CHECK(cudaStreamSynchronize(cudaStreamPerThread));
  CHECK(cudaMemcpy(&outcome->value, state + 31, sizeof(unsigned), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(state));
  outcome->lastError = cudaGetLastError();
}

int main() {
  Outcome outcomes[2];
  std::thread first(work, 1, &outcomes[0]), second(work, 2, &outcomes[1]);
  first.join();
  second.join();
  for (const Outcome& outcome : outcomes) std::printf("%u, %s\n", outcome.value, cudaGetErrorName(outcome.lastError));
  unsigned expected = 0;
  for (int i = 0; i < 200; ++i) expected = expected * 3 + 1;
  return verdict(outcomes[0].value == expected && outcomes[1].value == 2 * expected &&
                 cudaGetLastError() == cudaSuccess);
}
