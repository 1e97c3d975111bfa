// Kernels that use bulk copies or wgmma in other ways than the manual's product does. They need sm_90a.
#include "../../../docs/examples/hopper_product.cuh"

struct alignas(64) TensorMap {
  unsigned char bytes[128];
};

extern __shared__ __align__(1024) unsigned char memory[];

__device__ inline void prepare(uint64_t* barrier, unsigned arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async;" ::"r"(sharedAddress(barrier)), "r"(arrivals)
               : "memory");
}

__device__ inline void arrive(uint64_t* barrier, unsigned bytes = 0) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(sharedAddress(barrier)), "r"(bytes)
               : "memory");
}

__device__ inline void await(uint64_t* barrier, unsigned parity) {
  asm volatile("{ .reg .pred p; WAIT: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra WAIT; }" ::"r"(
                   sharedAddress(barrier)),
               "r"(parity)
               : "memory");
}

__device__ inline void loadBox(void* to, const TensorMap& map, int x, int y, uint64_t* barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
          sharedAddress(to)),
      "l"(&map), "r"(x), "r"(y), "r"(sharedAddress(barrier))
      : "memory");
}

__device__ inline void loadRange(void* to, const void* from, unsigned bytes, uint64_t* barrier) {
  arrive(barrier, bytes);
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                   sharedAddress(to)),
               "l"(from), "r"(bytes), "r"(sharedAddress(barrier))
               : "memory");
}

// c = a b^T. Each warpgroup but the first makes 64 x 256 of c. Blocks take tile after tile until none is left.
template <int pending>
__device__ inline void tiles(const TensorMap& a, const TensorMap& b, __nv_bfloat162* c, int n, int depth, int stages) {
  const int consumers = blockDim.x / 128 - 1, rows = 64 * consumers, stageBytes = (rows + 256) * 128;
  uint64_t *full = reinterpret_cast<uint64_t*>(memory + stages * stageBytes), *empty = full + stages;
  if (threadIdx.x < stages) {
    prepare(full + threadIdx.x, 1);
    prepare(empty + threadIdx.x, consumers);
  }
  __syncthreads();
  int stage = 0, parity = 0;
  const auto advance = [&] {
    if (++stage == stages) stage = 0, parity ^= 1;
  };
  if (threadIdx.x < 128) {
    if (threadIdx.x != 0) return;
    for (int tile = blockIdx.x; tile < n / rows * (n / 256); tile += gridDim.x) {
      for (int k = 0; k < depth; k += 64, advance()) {
        await(empty + stage, parity ^ 1);
        arrive(full + stage, stageBytes);
        loadBox(memory + stage * stageBytes, a, k, tile / (n / 256) * rows, full + stage);
        loadBox(memory + stage * stageBytes + rows * 128, b, k, tile % (n / 256) * 256, full + stage);
      }
    }
    return;
  }
  const int consumer = threadIdx.x / 128 - 1, thread = threadIdx.x % 128;
  for (int tile = blockIdx.x; tile < n / rows * (n / 256); tile += gridDim.x) {
    float sums[128] = {};
    int last = 0;
#pragma unroll 1
    for (int k = 0; k < depth; k += 64, last = stage, advance()) {
      const auto* factors = reinterpret_cast<const __nv_bfloat16*>(memory + stage * stageBytes);
      await(full + stage, parity);
      beginProducts();
#pragma unroll
      for (int at = 0; at < 64; at += 16) multiplyAsync(sums, factors + consumer * 4096 + at, factors + rows * 64 + at);
      commitProducts();
      waitForProducts<pending>(sums);
      if (thread == 0 && (pending == 0 || k > 0)) arrive(empty + (pending == 0 ? stage : last));
    }
    waitForProducts<0>(sums);
    if (thread == 0 && pending != 0) arrive(empty + last);
    const int row = tile / (n / 256) * rows + consumer * 64 + thread / 32 * 16 + thread % 32 / 4;
    __nv_bfloat162* out = c + row * (n / 2) + tile % (n / 256) * 128 + thread % 4;
#pragma unroll
    for (int pair = 0; pair < 64; ++pair)
      out[pair % 2 * 4 * n + pair / 2 * 4] = __floats2bfloat162_rn(sums[2 * pair], sums[2 * pair + 1]);
  }
}

#define TILES(NAME, PENDING)                                                                                   \
  extern "C" __global__ void __launch_bounds__(384)                                                            \
      NAME(const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b, __nv_bfloat162* c, int n, \
           int depth, int stages) {                                                                            \
    tiles<PENDING>(a, b, c, n, depth, stages);                                                                 \
  }

TILES(tilesInTurn, 0)
TILES(tilesAhead, 1)

// Each block sums `chunks` chunks of floats, which come through a ring of stages.
extern "C" __global__ void sumChunks(const float* in, float* out, int chunks, int floats, int stages) {
  auto* ring = reinterpret_cast<float*>(memory);
  auto* full = reinterpret_cast<uint64_t*>(ring + stages * floats);
  in += size_t{blockIdx.x} * chunks * floats;
  for (int stage = 0; threadIdx.x == 0 && stage < stages; ++stage) {
    prepare(full + stage, 1);
    loadRange(ring + stage * floats, in + stage * floats, 4 * floats, full + stage);
  }
  __syncthreads();
  float sum = 0;
  for (int chunk = 0, stage = 0, parity = 0; chunk < chunks; ++chunk) {
    await(full + stage, parity);
    for (int at = 4 * threadIdx.x; at < floats; at += 4 * blockDim.x) {
      const float4 four = *reinterpret_cast<float4*>(ring + stage * floats + at);
      sum += four.x + four.y + four.z + four.w;
    }
    __syncthreads();
    if (threadIdx.x == 0 && chunk + stages < chunks)
      loadRange(ring + stage * floats, in + (chunk + stages) * floats, 4 * floats, full + stage);
    if (++stage == stages) stage = 0, parity ^= 1;
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

// A block of one thread copies one box.
extern "C" __global__ void copyBox(const __grid_constant__ TensorMap in, const __grid_constant__ TensorMap out,
                                   int width, int height) {
  auto* full = reinterpret_cast<uint64_t*>(memory + 4 * width * height);
  const int x = blockIdx.x * width, y = blockIdx.y * height;
  prepare(full, 1);
  arrive(full, 4 * width * height);
  loadBox(memory, in, x, y, full);
  await(full, 0);
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::"l"(&out),
      "r"(x), "r"(y), "r"(sharedAddress(memory))
      : "memory");
}
