// One missing wait at a time, chosen by the first argument. A second argument adds the wait.
#include <algorithm>
#include <string>
#include <thread>

#include "check.cuh"

__global__ void produce(int* table) { table[threadIdx.x] = threadIdx.x + 1; }
__global__ void consume(const int* table, int* out) { out[threadIdx.x] = 2 * table[threadIdx.x]; }
__global__ void fillAlternate(int* table, int first) { table[2 * threadIdx.x + first] = first; }
__global__ void count(int* total) { atomicAdd(total, 1); }

/// Answers each number from 1 to `rounds` in one word with the same in the next.
__global__ void answer(volatile int* words, int rounds) {
  for (int round = 1; round <= rounds; ++round) {
    while (words[0] != round) continue;
    words[1] = round;
    __threadfence_system();
  }
}

__global__ void publish(int* table, volatile int* flag) {
  table[0] = 7;
  __threadfence();
  *flag = 1;
}

__global__ void awaitAndCopy(const int* table, volatile int* flag, int* out) {
  while (*flag == 0) continue;
  __threadfence();
  *out = *table;
}

int main(int argc, char** argv) {
  const std::string what = argv[1];
  const bool fixed = argc > 2;
  constexpr int n = 64, bytes = n * sizeof(int);
  int *table, *out, *pinned, *managed;
  cudaStream_t first, second, apart;
  cudaEvent_t ready;
  CHECK(cudaMalloc(&table, bytes));
  CHECK(cudaMalloc(&out, bytes));
  CHECK(cudaMemset(table, 0, bytes));
  CHECK(cudaMemset(out, 0, bytes));
  CHECK(cudaMallocHost(&pinned, bytes));
  CHECK(cudaMallocManaged(&managed, bytes));
  std::fill_n(pinned, n, 0);
  CHECK(cudaStreamCreate(&first));
  CHECK(cudaStreamCreate(&second));
  CHECK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
  CHECK(cudaEventCreate(&ready));
  CHECK(cudaDeviceSynchronize());
  const auto secondFollowsFirst = [&] {
    if (fixed) CHECK(cudaEventRecord(ready, first));
    CHECK(cudaStreamWaitEvent(second, ready));
  };

  if (what == "kernels") {
    produce<<<1, n, 0, first>>>(table);
    secondFollowsFirst();
    consume<<<1, n, 0, second>>>(table, out);
  } else if (what == "overwrite") {
    consume<<<1, n, 0, first>>>(table, out);
    if (fixed) CHECK(cudaStreamSynchronize(first));
    CHECK(cudaMemcpyAsync(table + 3, pinned, 4, cudaMemcpyHostToDevice, second));
  } else if (what == "default") {
    CHECK(cudaMemset(table, 0, bytes));
    consume<<<1, n, 0, fixed ? first : apart>>>(table, out);
  } else if (what == "interleaved") {
    fillAlternate<<<1, n / 2, 0, first>>>(table, 0);
    fillAlternate<<<1, n / 2, 0, second>>>(table, fixed);
  } else if (what == "atomics") {
    count<<<1, n, 0, first>>>(table);
    fixed ? count<<<1, n, 0, second>>>(table) : produce<<<1, n, 0, second>>>(table);
  } else if (what == "free") {
    int* scratch;
    CHECK(cudaMallocAsync(&scratch, bytes, first));
    produce<<<1, n, 0, first>>>(scratch);
    secondFollowsFirst();
    CHECK(cudaFreeAsync(scratch, second));
  } else if (what == "refill") {
    CHECK(cudaMemcpyAsync(table, pinned, bytes, cudaMemcpyHostToDevice, first));
    EXPECT(*const_cast<volatile int*>(pinned), 0);
    if (fixed) CHECK(cudaStreamSynchronize(first));
    *const_cast<volatile int*>(pinned) = 5;
  } else if (what == "managed") {
    produce<<<1, n>>>(managed);
    while (fixed && cudaStreamQuery(nullptr) != cudaSuccess) continue;
    EXPECT(managed[5], 6);
  } else if (what == "graph") {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    CHECK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    CHECK(cudaEventRecord(ready, first));
    produce<<<1, n, 0, first>>>(table);
    secondFollowsFirst();
    consume<<<1, n, 0, second>>>(table, out);
    CHECK(cudaEventRecord(ready, second));
    CHECK(cudaStreamWaitEvent(first, ready));
    CHECK(cudaStreamEndCapture(first, &graph));
    CHECK(cudaGraphInstantiate(&exec, graph));
    CHECK(cudaGraphLaunch(exec, first));
  } else if (what == "talk") {
    volatile int* words = pinned;
    answer<<<1, 1, 0, first>>>(words, 3);
    produce<<<1, n, 0, first>>>(table);
    EXPECT(cudaStreamQuery(first), cudaErrorNotReady);
    for (int round = 1; round <= 3; ++round) {
      words[0] = round;
      while (words[1] != round) std::this_thread::yield();
    }
    EXPECT(fromDevice(table + 4), 5);
  } else if (what == "signal") {
    awaitAndCopy<<<1, 1, 0, first>>>(table, table + 1, out);
    if (argc == 2) publish<<<1, 1, 0, apart>>>(table, table + 1);
    EXPECT(fromDevice(out), 7);
  }
  cudaDeviceSynchronize();
  count<<<1, 1>>>(out);
  return verdict(allAsExpected);
}
