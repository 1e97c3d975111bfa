// Prints the seconds that a launch of one block takes, as the program sees them: the best of several batches.
#include <algorithm>
#include <chrono>
#include <cstdio>

__global__ void increment(int* data) { data[threadIdx.x] += 1; }

int main() {
  constexpr int threads = 256, batches = 40, launches = 100;
  int *data = nullptr, last = 0;
  cudaMalloc(&data, threads * sizeof(int));
  cudaMemset(data, 0, threads * sizeof(int));
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int batch = 0; batch < batches; ++batch) {
    const auto start = std::chrono::steady_clock::now();
    for (int launch = 0; launch < launches; ++launch) increment<<<1, threads>>>(data);
    cudaDeviceSynchronize();
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  cudaMemcpy(&last, data + threads - 1, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("%.9f\n", best.count() / launches);
  return last == batches * launches ? 0 : 1;
}
