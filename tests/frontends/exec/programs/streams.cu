// A pipeline over several streams, joined by events, with host functions and stream-ordered memory.
#include "check.cuh"

constexpr int streamCount = 4, chunk = 2048;

__global__ void offset(int* data, int by) { data[blockIdx.x * blockDim.x + threadIdx.x] += by; }

__global__ void total(const int* data, int* sum) { atomicAdd(sum, data[blockIdx.x * blockDim.x + threadIdx.x]); }

int main() {
  int *host, *hostSum, *data, *sum;
  CHECK(cudaMallocHost(&host, streamCount * chunk * sizeof(int)));
  CHECK(cudaMallocHost(&hostSum, sizeof(int)));
  CHECK(cudaMalloc(&data, streamCount * chunk * sizeof(int)));
  for (int i = 0; i < streamCount * chunk; ++i) host[i] = i % 10;

  int least, greatest, priority;
  unsigned flags;
  cudaStream_t streams[streamCount], last;
  CHECK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  CHECK(cudaStreamCreateWithPriority(&last, cudaStreamNonBlocking, -100));
  CHECK(cudaStreamGetPriority(last, &priority));
  CHECK(cudaStreamGetFlags(last, &flags));
  std::printf("priorities from %d to %d; priority %d, flags %u\n", least, greatest, priority, flags);

  for (int s = 0; s < streamCount; ++s) {
    cudaEvent_t done;
    CHECK(s % 2 == 0 ? cudaStreamCreate(&streams[s]) : cudaStreamCreateWithFlags(&streams[s], cudaStreamNonBlocking));
    CHECK(cudaEventCreateWithFlags(&done, cudaEventDisableTiming));
    CHECK(cudaMemcpyAsync(data + s * chunk, host + s * chunk, chunk * sizeof(int), cudaMemcpyHostToDevice, streams[s]));
    offset<<<chunk / 256, 256, 0, streams[s]>>>(data + s * chunk, s);
    CHECK(cudaEventRecord(done, streams[s]));
    CHECK(cudaStreamWaitEvent(last, done));
    CHECK(cudaEventDestroy(done));
  }
  CHECK(cudaMallocAsync(&sum, sizeof(int), last));
  CHECK(cudaMemsetAsync(sum, 0, sizeof(int), last));
  total<<<streamCount * chunk / 256, 256, 0, last>>>(data, sum);
  CHECK(cudaMemcpyAsync(hostSum, sum, sizeof(int), cudaMemcpyDeviceToHost, last));
  CHECK(cudaFreeAsync(sum, last));
  CHECK(cudaLaunchHostFunc(
      last, [](void* value) { std::printf("the host function sees %d\n", *static_cast<int*>(value)); }, hostSum));
  CHECK(cudaStreamAddCallback(
      last, [](cudaStream_t, cudaError_t status, void*) { std::printf("the callback sees status %d\n", status); },
      nullptr, 0));

  cudaEvent_t finished;
  CHECK(cudaEventCreate(&finished));
  CHECK(cudaEventRecord(finished, last));
  while (cudaEventQuery(finished) == cudaErrorNotReady) continue;
  CHECK(cudaStreamSynchronize(last));
  CHECK(cudaStreamQuery(last));
  for (cudaStream_t stream : streams) CHECK(cudaStreamDestroy(stream));
  int expected = 0;
  for (int i = 0; i < streamCount * chunk; ++i) expected += i % 10 + i / chunk;
  return verdict(*hostSum == expected);
}
