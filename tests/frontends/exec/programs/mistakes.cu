// One mistake or habit of host code at a time, chosen by the first argument.
#include <csignal>
#include <string>

#include <sys/resource.h>
#include <unistd.h>

#include "check.cuh"

__global__ void fill(int* data) { data[threadIdx.x] = 1; }
__global__ void fillAgain(int* data) { data[threadIdx.x] += 1; }
__global__ void race(int* data) {
  __shared__ int last;
  last = threadIdx.x;
  data[threadIdx.x] = *const_cast<volatile int*>(&last);
}
__global__ void spin(int* data) {
  for (int i = 0; data[0] != 7; ++i) const_cast<volatile int*>(data)[1] = i;
}
__global__ void sample(float* out, cudaTextureObject_t texture) { *out = tex1Dfetch<float>(texture, 0); }
__global__ void query(int* out, cudaTextureObject_t texture) {
  asm("txq.width.b32 %0, [%1];" : "=r"(*out) : "l"(texture));
}

__global__ void take(int* stock) {
  if (*stock > 0) atomicSub(stock, 1);
}

__global__ void countInByte(int* word) {
  int seen = *const_cast<volatile int*>(word), expected;
  do expected = seen;
  while ((seen = atomicCAS(word, expected, (expected & ~255) | ((expected + 1) & 255))) != expected);
}

int echo(int count, char** words) {
  for (int i = 0; i < count; ++i) std::printf("[%s]", words[i]);
  for (int letter; (letter = std::getchar()) != EOF;) std::putchar(letter);
  return 42;
}

void launchMany(int* data, int count) {
  for (int i = 0; i < count; ++i) fillAgain<<<1, 32>>>(data);
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%ld\n", usage.ru_maxrss);
}

/// Launches, copies and frees on two streams, and never waits. Prints the peak of real and of virtual memory.
void churn(int count) {
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) CHECK(cudaStreamCreate(&stream));
  for (int i = 0, zeros[32] = {}, *data; i < count; ++i) {
    CHECK(cudaMallocAsync(&data, sizeof zeros, streams[i % 2]));
    CHECK(cudaMemcpyAsync(data, zeros, sizeof zeros, cudaMemcpyHostToDevice, streams[i % 2]));
    fillAgain<<<1, 1 + i % 32, 0, streams[i % 2]>>>(data);
    CHECK(cudaFreeAsync(data, streams[i % 2]));
  }
  long pages = 0;
  if (FILE* sizes = std::fopen("/proc/self/statm", "r"); std::fscanf(sizes, "%ld", &pages) == 1) launchMany(nullptr, 0);
  std::printf("%ld\n", pages);
}

/// A second allocation, of which the host fills only the first `ints`.
int* partlyFilled(int ints) {
  int* data;
  CHECK(cudaMalloc(&data, 32 * sizeof(int)));
  CHECK(cudaMemset(data, 0, ints * sizeof(int)));
  return data;
}

/// Copies the far corner of a small volume out again.
int cornerOfVolume() {
  char host[2][3][4], corner = 0;
  for (int i = 0; i < 24; ++i) host[i / 12][i / 4 % 3][i % 4] = i;
  cudaMemcpy3DParms in{}, out{};
  in.extent = {4, 3, 2};
  in.srcPtr = {host, 4, 4, 3};
  CHECK(cudaMalloc3D(&in.dstPtr, in.extent));
  CHECK(cudaMemset3D(in.dstPtr, 99, in.extent));
  in.kind = out.kind = cudaMemcpyDefault;
  CHECK(cudaMemcpy3D(&in));
  out.extent = {1, 1, 1};
  out.srcPtr = in.dstPtr;
  out.srcPos = {3, 2, 1};
  out.dstPtr = {&corner, 1, 1, 1};
  CHECK(cudaMemcpy3D(&out));
  return corner;
}

/// Its destructor runs after main, and after whatever the runtime made during main.
struct LastWord {
  int* data = nullptr;
  ~LastWord() {
    if (data != nullptr) race<<<1, 1>>>(data), cudaFree(data);
  }
} lastWord;

int main(int argc, char** argv) {
  const std::string what = argv[1];
  int *data, host[64] = {};
  CHECK(cudaMalloc(&data, 32 * sizeof(int)));
  fill<<<1, 32>>>(data);
  if (what == "echo") return echo(argc - 2, argv + 2);
  if (what == "many") launchMany(data, std::atoi(argv[2]));
  if (what == "churn") churn(std::atoi(argv[2]));
  if (what == "vanish") launchMany(data, 7), _exit(0);
  if (what == "host-pointer") fillAgain<<<1, 32>>>(host);
  if (what == "long-copy") cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  if (what == "long-node") {
    cudaGraph_t graph;
    cudaGraphNode_t node;
    CHECK(cudaGraphCreate(&graph, 0));
    cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, data, host, sizeof host, cudaMemcpyHostToDevice);
  }
  if (what == "double-free") cudaFree(data), cudaFree(data);
  if (what == "launch-after-free") cudaFree(data), fillAgain<<<1, 32>>>(data);
  if (what == "copy-after-free") cudaFree(data), cudaMemcpy(host, data, 4, cudaMemcpyDeviceToHost);
  if (what == "unchecked-launch") fillAgain<<<1, 2048>>>(data);
  if (what == "checked-launch") fillAgain<<<1, 2048>>>(data), cudaGetLastError();
  if (what == "device-pointer") std::printf("%d\n", data[3]);
  if (what == "race") race<<<1, 32>>>(data);
  if (what == "take") take<<<1, 32>>>(data);
  if (what == "filled") {
    int* partly = partlyFilled(std::atoi(argv[2]));
    fillAgain<<<1, 32>>>(partly);
    cudaMemcpy(host, partly, 128, cudaMemcpyDeviceToHost);
  }
  if (what == "half-filled") {
    int* partly = partlyFilled(0);
    fill<<<1, std::atoi(argv[2])>>>(partly);
    fillAgain<<<1, 32>>>(partly);
    cudaMemcpy(host, partly, 128, cudaMemcpyDeviceToHost);
  }
  if (what == "copy-back") cudaMemcpy(host, partlyFilled(std::atoi(argv[2])), 128, cudaMemcpyDeviceToHost);
  if (what == "copy-on") {
    cudaMemcpy(data, partlyFilled(std::atoi(argv[2])), 128, cudaMemcpyDeviceToDevice);
    cudaMemcpy(host, data, 128, cudaMemcpyDeviceToHost);
  }
  if (what == "managed") {
    int* managed;
    CHECK(cudaMallocManaged(&managed, 128));
    if (argc > 2) managed[0] = 1;
    fillAgain<<<1, 1>>>(managed);
  }
  if (what == "bytes") {
    int* bins;
    CHECK(cudaMalloc(&bins, 4));
    CHECK(cudaMemset(bins, 0, 1));
    countInByte<<<1, 32>>>(bins);
  }
  if (what == "leak") {
    for (int i = 0; i < 4; ++i) partlyFilled(0);
    cudaFree(data);
    if (argc > 2) cudaDeviceReset();
  }
  if (what == "volume") return cornerOfVolume();
  if (what == "destructor") lastWord.data = data;
  if (what == "spin") spin<<<1, 1>>>(data);
  if (what == "texture") sample<<<1, 1>>>(reinterpret_cast<float*>(data), 0);
  if (what == "query") query<<<1, 1>>>(data, 0);
  if (what == "graphics") SHOW(cudaGraphicsUnregisterResource(nullptr));
  if (what == "abort") std::abort();
  if (what == "terminate-parent") kill(getppid(), SIGTERM), pause();
  return 0;
}
