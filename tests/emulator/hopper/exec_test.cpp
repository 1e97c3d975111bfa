// A whole program that encodes a tensor map and launches a cluster.
#include "base/files.hpp"
#include "cuda_backend/toolkit.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {

TEST_CASE("a program encodes tensor maps and launches clusters") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const TemporaryDirectory folder;
  writeFile(folder / "rows.cu", R"(#include <cstdio>
#include <cuda.h>
__global__ void fill(const __grid_constant__ CUtensorMap map) {
  __shared__ alignas(128) int row[4];
  for (int& element : row) element = 10 * __clusterSizeInBlocks() + __clusterRelativeBlockRank();
  asm volatile("wgmma.fence.sync.aligned;");  // Only sm_90a has it.
  asm volatile("fence.proxy.async; cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {0, %1}], [%2];"
               "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
               :: "l"(&map), "r"(blockIdx.x), "l"(__cvta_generic_to_shared(row)) : "memory");
}
int main() {
  int *rows, host[16];
  cudaMalloc(&rows, sizeof host);
  CUtensorMap map;
  const auto encode = [&](cuuint64_t stride) {
    const cuuint64_t extents[] = {4, 4};
    const cuuint32_t box[] = {4, 1}, steps[] = {1, 1};
    return cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, rows, extents, &stride, box, steps,
                                  {}, {}, {}, {});
  };
  const auto launch = [&](unsigned blocks) {
    cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {blocks, 1, 1};
    const cudaLaunchConfig_t config{4, 1, 0, nullptr, &cluster, 1};
    return cudaLaunchKernelEx(&config, fill, map) == cudaSuccess;
  };
  printf("encoded %d", encode(20));
  printf(" %d", encode(16));
  printf(", launched %d", launch(3));
  printf(" %d", launch(2));
  cudaMemcpy(host, rows, sizeof host, cudaMemcpyDeviceToHost);
  printf(", rows %d %d\n", host[8], host[15]);
})");
  const ProgramOutput output = runWarpcount({"exec", "--arch", "sm_90a", folder / "rows.cu"});
  INFO(output.err);
  CHECK(output.out == "encoded 1 0, launched 0 1, rows 20 21\n");
  CHECK_THAT(output.err, mentions("cuTensorMapEncodeTiled is refused, since the stride of dimension 1 is 20 bytes"));
  CHECK_THAT(output.err, mentions("does not divide into clusters of 3,1,1"));
}

}  // namespace wc::test
