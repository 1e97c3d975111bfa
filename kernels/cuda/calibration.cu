// The microbenchmarks of `warpcount calibrate`. Each strains one part of a GPU and leaves the rest idle.
// `zero` is 0 at run time: a result that is masked with it must still be computed, and steers nothing.

__device__ __forceinline__ unsigned threadId() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ __forceinline__ void keep(unsigned value, unsigned zero, unsigned* out) {
  if ((value & zero) != 0) *out = value;
}

extern "C" __global__ void nothing() {}

// Arithmetic. Eight independent chains in many warps give a pipe's rate, and one chain in one warp its latency.

struct Float32 {
  float x;
  __device__ void step() { asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(x)); }
  __device__ unsigned bits() const { return __float_as_uint(x); }
};

struct Float64 {
  double x;
  __device__ void step() { asm volatile("fma.rn.f64 %0, %0, %0, %0;" : "+d"(x)); }
  __device__ unsigned bits() const { return __double2hiint(x); }
};

struct Special {
  float x;
  __device__ void step() { asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(x)); }
  __device__ unsigned bits() const { return __float_as_uint(x); }
};

struct Tensor {
  float x, y = 0, z = 0, w = 0;
  __device__ void step() {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};"
                 : "+f"(x), "+f"(y), "+f"(z), "+f"(w)
                 : "r"(threadIdx.x));
  }
  __device__ unsigned bits() const { return __float_as_uint(x + y + z + w); }
};

#define WORD_STEP(NAME, INSTRUCTION)                                \
  struct NAME {                                                     \
    unsigned x;                                                     \
    __device__ void step() { asm volatile(INSTRUCTION : "+r"(x)); } \
    __device__ unsigned bits() const { return x; }                  \
  };

WORD_STEP(Float16, "fma.rn.f16x2 %0, %0, %0, %0;")
WORD_STEP(Multiply, "mad.lo.u32 %0, %0, %0, %0;")
WORD_STEP(Integer, "shf.l.wrap.b32 %0, %0, %0, %0;")
WORD_STEP(Shuffle, "shfl.sync.bfly.b32 %0, %0, 1, 31, -1;")

template <class Chain, int count>
__device__ __forceinline__ void runChains(unsigned rounds, unsigned zero, unsigned* out) {
  Chain chains[count];
  for (int i = 0; i < count; ++i) chains[i].x = threadIdx.x + i;
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (int step = 0; step < 64; ++step) chains[step % count].step();
  }
  for (int i = 0; i < count; ++i) keep(chains[i].bits(), zero, out);
}

#define CHAINS(NAME, CHAIN, COUNT)                                                 \
  extern "C" __global__ void NAME(unsigned rounds, unsigned zero, unsigned* out) { \
    runChains<CHAIN, COUNT>(rounds, zero, out);                                    \
  }

CHAINS(float32Rate, Float32, 8)
CHAINS(float64Rate, Float64, 8)
CHAINS(float16Rate, Float16, 8)
CHAINS(multiplyRate, Multiply, 8)
CHAINS(integerRate, Integer, 8)
CHAINS(specialRate, Special, 8)
CHAINS(shuffleRate, Shuffle, 8)
CHAINS(tensorRate, Tensor, 4)
CHAINS(float32Latency, Float32, 1)
CHAINS(float64Latency, Float64, 1)
CHAINS(specialLatency, Special, 1)
CHAINS(shuffleLatency, Shuffle, 1)
CHAINS(tensorLatency, Tensor, 1)

// Control: a round is one taken branch, or sixteen barriers.

extern "C" __global__ void branches(unsigned rounds, unsigned zero, unsigned* out) {
  Float32 chain{float(threadIdx.x)};
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) chain.step();
  keep(chain.bits(), zero, out);
}

extern "C" __global__ void barriers(unsigned rounds) {
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (int step = 0; step < 16; ++step) __syncthreads();
  }
}

// An SM's own memories. A round is sixteen accesses, in which neighbouring lanes are `stride` words apart.

template <int spacing = 32, class Access>
__device__ __forceinline__ void repeat(unsigned rounds, unsigned zero, unsigned* out, Access access) {
  unsigned sum = 0;
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (int step = 0; step < 16; ++step) sum ^= access(size_t{round & zero} + step * spacing, sum);
  }
  keep(sum, zero, out);
}

__shared__ unsigned words[2048];
__constant__ unsigned constants[2048];

extern "C" __global__ void sharedLoads(unsigned rounds, unsigned zero, unsigned* out, unsigned stride) {
  const volatile unsigned* mine = words + threadIdx.x % 32 * stride;
  repeat(rounds, zero, out, [&](size_t at, unsigned) { return mine[at]; });
}

extern "C" __global__ void sharedChase(unsigned rounds, unsigned zero, unsigned* out, unsigned stride) {
  const volatile unsigned* mine = words + threadIdx.x % 32 * stride;
  repeat(rounds, zero, out, [&](size_t, unsigned sum) { return mine[sum & zero]; });
}

extern "C" __global__ void sharedFloatAtomics(unsigned rounds, unsigned zero, unsigned* out, unsigned stride) {
  float* mine = reinterpret_cast<float*>(words) + threadIdx.x % 32 * stride + threadIdx.x / 32 * 32;
  repeat(rounds, zero, out, [&](size_t at, unsigned) { return atomicAdd(mine + at, 1.5f), 0; });
}

extern "C" __global__ void constantLoads(unsigned rounds, unsigned zero, unsigned* out, unsigned stride) {
  const unsigned* mine = constants + threadIdx.x % 32 * stride;
  repeat<8>(rounds, zero, out, [&](size_t at, unsigned) { return mine[at]; });
}

extern "C" __global__ void cachedLoads(unsigned rounds, unsigned zero, unsigned* out, unsigned stride) {
  const unsigned* mine = out + threadIdx.x % 32 * stride;
  repeat(rounds, zero, out, [&](size_t at, unsigned) { return __ldca(mine + at); });
}

// Each load waits for the last. The walk goes `stride` words a step through `mask` + 1 words, and on from where the
// last launch stopped, so that a long one never meets what is still cached.
extern "C" __global__ void globalChase(unsigned rounds, unsigned zero, unsigned* out, unsigned stride, unsigned mask) {
  unsigned at = out[mask + 1];
  repeat(rounds, zero, out, [&](size_t, unsigned sum) {
    at = (at + stride) & mask;
    return __ldca(out + (at | (sum & zero)));
  });
  out[mask + 1] = at;
}

// L2 and DRAM. Each block takes one of `chunks` runs of four elements a thread, which are `stride` elements apart, or
// with a stride of 0 at scattered places among as many elements, which must then be a power of two.

template <class Access>
__device__ __forceinline__ void sweep(unsigned chunks, unsigned stride, Access access) {
#pragma unroll
  for (unsigned step = 0; step < 4; ++step) {
    const unsigned index = (blockIdx.x % chunks * 4 + step) * blockDim.x + threadIdx.x;
    unsigned scattered = (threadId() * 4 + step) * 0x9E3779B1u;
    scattered = (scattered ^ scattered >> 15) * 0x85EBCA6Bu;
    access(stride != 0 ? index * stride : (scattered ^ scattered >> 13) & (chunks * 4 * blockDim.x - 1));
  }
}

#define SWEEP(NAME, TYPE, ACCESS)                                                                \
  extern "C" __global__ void NAME(unsigned chunks, unsigned zero, TYPE* data, unsigned stride) { \
    unsigned sum = 0;                                                                            \
    sweep(chunks, stride, [&](unsigned at) { ACCESS; });                                         \
    keep(sum, zero, reinterpret_cast<unsigned*>(data));                                          \
  }

SWEEP(readQuads, uint4, const uint4 quad = __ldcg(data + at); sum ^= quad.x ^ quad.y ^ quad.z ^ quad.w)
SWEEP(readWords, unsigned, sum ^= __ldcg(data + at))
SWEEP(writeQuads, uint4, data[at] = make_uint4(at, at, at, at))
SWEEP(addWords, float, atomicAdd(data + at, 1.0f))

// Every warp adds to the same words, which are `stride` apart.
extern "C" __global__ void addTogether(float* data, unsigned stride) {
  atomicAdd(data + threadIdx.x % 32 * stride, 1.0f);
}

extern "C" __global__ void countTogether(unsigned* data, unsigned stride) {
  atomicAdd(data + threadIdx.x % 32 * stride, threadIdx.x);
}

extern "C" __global__ void copyQuads(const uint4* from, uint4* to) { to[threadId()] = from[threadId()]; }
