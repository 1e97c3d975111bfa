// A cooperative launch: every step of a stencil waits for the whole grid.
#include <vector>

#include <cooperative_groups.h>

#include "check.cuh"

constexpr int n = 5000, steps = 4, block = 128;

__global__ void smooth(unsigned* from, unsigned* to) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (int step = 0; step < steps; ++step) {
    for (int i = grid.thread_rank(); i < n; i += grid.size()) to[i] = from[(i + n - 1) % n] + from[(i + 700) % n];
    grid.sync();
    unsigned* const written = to;
    to = from;
    from = written;
  }
}

int main() {
  int supported, multiprocessors, blocksPerSm;
  CHECK(cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0));
  CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocksPerSm, smooth, block, 40000));
  std::printf("supported %d, %d blocks on each multiprocessor\n", supported, blocksPerSm);

  std::vector<unsigned> expected(n), next(n), result(n);
  for (int i = 0; i < n; ++i) expected[i] = i * i;
  unsigned *from, *to;
  CHECK(cudaMalloc(&from, n * sizeof(unsigned)));
  CHECK(cudaMalloc(&to, n * sizeof(unsigned)));
  CHECK(cudaMemcpy(from, expected.data(), n * sizeof(unsigned), cudaMemcpyHostToDevice));
  void* arguments[] = {&from, &to};
  SHOW(cudaLaunchCooperativeKernel(smooth, multiprocessors * blocksPerSm + 1, block, arguments, 40000));
  SHOW(cudaGetLastError());
  CHECK(cudaLaunchCooperativeKernel(smooth, multiprocessors, block, arguments));

  cudaLaunchAttribute cooperative{cudaLaunchAttributeCooperative};
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t configuration{dim3(7), dim3(block), 0, nullptr, &cooperative, 1};
  CHECK(cudaLaunchKernelEx(&configuration, smooth, from, to));
  CHECK(cudaMemcpy(result.data(), from, n * sizeof(unsigned), cudaMemcpyDeviceToHost));

  for (int step = 0; step < 2 * steps; ++step, expected.swap(next)) {
    for (int i = 0; i < n; ++i) next[i] = expected[(i + n - 1) % n] + expected[(i + 700) % n];
  }
  return verdict(result == expected);
}
