// Classes of kernel that users bring. Their launches are in classes.tsv.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

__device__ __forceinline__ unsigned threadId() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ __forceinline__ unsigned mix(unsigned x) {
  x ^= x >> 16;
  x *= 0x7feb352du;
  x ^= x >> 15;
  x *= 0x846ca68bu;
  return x ^ (x >> 16);
}

extern "C" __global__ void saxpy(int n, const float* x, float* y) {
  int i = threadId();
  if (i < n) y[i] = 2 * x[i] + y[i];
}

// Long loops with no barrier in them.
extern "C" __global__ void gridstride(int n, const float* x, float* y) {
  for (int i = threadId(); i < n; i += gridDim.x * blockDim.x) y[i] = 2 * x[i] + y[i];
}

extern "C" __global__ void rowinplace(int w, float* a) {
  float* r = a + (size_t)threadId() * w;
  for (int j = 1; j < w; ++j) r[j] = r[j] * 0.5f + r[j - 1];
}

extern "C" __global__ void accumglobal(int n, const float* a, const float* b,
                                       float* c) {  // the beginner's product: sums into c[]
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  for (int k = 0; k < n; ++k) c[y * n + x] += a[y * n + k] * b[k * n + x];
}

extern "C" __global__ void sharedloop(int it, float* o) {  // private slice of shared memory, data-dependent index
  __shared__ float s[16 * 256];
  for (int j = 0; j < 16; ++j) s[j * 256 + threadIdx.x] = 0;
  for (int k = 0; k < it; ++k) s[(mix(k * 977 + threadId()) & 15) * 256 + threadIdx.x] += 1;
  o[threadId()] = s[threadIdx.x];
}

extern "C" __global__ void sharedlut(int it, float* o) {  // read-only table in shared memory, as in AES or CRC
  __shared__ unsigned s[256];
  s[threadIdx.x] = mix(threadIdx.x);
  __syncthreads();
  unsigned v = threadId();
  for (int k = 0; k < it; ++k) v = s[v & 255] ^ (v >> 8) ^ k;
  o[threadId()] = v;
}

extern "C" __global__ void sharedhist(int n, const unsigned* in, unsigned* h) {
  __shared__ unsigned s[256];
  s[threadIdx.x] = 0;
  __syncthreads();
  for (int i = threadId(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&s[in[i] & 255], 1);
  __syncthreads();
  atomicAdd(&h[threadIdx.x], s[threadIdx.x]);
}

// Scatter, gather, hash tables. n is a power of two.
extern "C" __global__ void gather(unsigned n, const float* x, float* y) {
  unsigned i = threadId();
  y[i] = x[mix(i) & (n - 1)];
}
__device__ __forceinline__ unsigned perm(unsigned i, unsigned m) {
  i = (i * 2654435761u) & m;
  i ^= i >> 7;
  return (i * 40503u) & m;
}

extern "C" __global__ void scatter(unsigned n, const float* x, float* y) {
  unsigned i = threadId();
  y[perm(i, n - 1)] = x[i];
}

extern "C" __global__ void scatterbytes(unsigned n, unsigned char* y) {
  unsigned i = threadId();
  y[perm(i, n - 1)] = i;
}

extern "C" __global__ void scatterinplace(unsigned n, float* y) { y[perm(threadId(), n - 1)] += 1; }

extern "C" __global__ void scatteradd(unsigned n, const float* x, float* y) {
  unsigned i = threadId();
  atomicAdd(&y[mix(i) & (n - 1)], x[i]);
}

extern "C" __global__ void hashinsert(unsigned cap, unsigned* keys, unsigned* vals) {
  unsigned key = threadId() + 1, s = mix(key) & (cap - 1);
  while (true) {
    unsigned p = atomicCAS(&keys[s], 0, key);
    if (p == 0 || p == key) {
      vals[s] = key * 3;
      return;
    }
    s = (s + 1) & (cap - 1);
  }
}

// Atomics whose result is used.
extern "C" __global__ void compact(const float* x, float* y, unsigned* count) {
  float v = x[threadId()];
  if (v > 0) y[atomicAdd(count, 1)] = v;
}

extern "C" __global__ void bucket(const unsigned* x, unsigned* y, unsigned* count, unsigned cap) {
  unsigned v = x[threadId()], b = v & 1023;
  y[b * cap + atomicAdd(count + b, 1)] = v;
}

extern "C" __global__ void casmax(const float* x, int* m) {  // atomicAdd on float by compare-and-swap
  float v = x[threadId()];
  int old = *m, seen;
  do {
    seen = old;
    old = atomicCAS(m, seen, __float_as_int(v + __int_as_float(seen)));
  } while (old != seen);
}

extern "C" __global__ void spinlock(int* lock, int* sum) {
  if (threadIdx.x == 0) {
    while (atomicCAS(lock, 0, 1)) {
    }
    __threadfence();
    *sum += 1;
    __threadfence();
    atomicExch(lock, 0);
  }
}

extern "C" __global__ void lockeach(int* lock, int* sum) {
  unsigned b = mix(threadId()) & 1023;
  while (atomicCAS(lock + b, 0, 1)) {
  }
  __threadfence();
  sum[b] += 1;
  __threadfence();
  atomicExch(lock + b, 0);
}

extern "C" __global__ void lastblock(const float* x, float* part, unsigned* ticket, float* out) {
  __shared__ float s[256];
  __shared__ bool last;
  s[threadIdx.x] = x[threadId()];
  __syncthreads();
  for (int d = 128; d; d >>= 1) {
    if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
    __syncthreads();
  }
  if (threadIdx.x == 0) {
    part[blockIdx.x] = s[0];
    __threadfence();
    last = atomicAdd(ticket, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (last) {
    __threadfence();
    float t = 0;
    for (int i = threadIdx.x; i < gridDim.x; i += 256) t += part[i];
    atomicAdd(out, t);
  }
}

// Divergence.
extern "C" __global__ void collatz(unsigned* o) {
  unsigned long long v = threadId() + 1;
  unsigned n = 0;
  while (v != 1) {
    v = v & 1 ? 3 * v + 1 : v / 2;
    ++n;
  }
  o[threadId()] = n;
}

extern "C" __global__ void longtail(int it, float* o) {
  int n = threadIdx.x == (blockIdx.x * 7) % blockDim.x ? it : 1;
  float v = threadId();
  for (int k = 0; k < n; ++k) v = v * 0.999f + k;
  o[threadId()] = v;
}

extern "C" __global__ void binarysearch(unsigned n, const unsigned* a, unsigned* o) {
  unsigned key = mix(threadId()) % n, lo = 0, hi = n;
  while (lo < hi) {
    unsigned m = (lo + hi) / 2;
    if (a[m] == key) {
      lo = m;
      break;
    }
    if (a[m] < key)
      lo = m + 1;
    else
      hi = m;
  }
  o[threadId()] = lo;
}

extern "C" __global__ void tree(unsigned n, const unsigned* node,
                                unsigned* o) {  // BVH-like walk with a stack in local memory
  unsigned st[64], top = 0, hits = 0, ray = mix(threadId());
  st[top++] = 1;
  while (top) {
    unsigned i = st[--top], h = mix(node[i] ^ ray);
    if (2 * i + 1 >= n) {
      ++hits;
      continue;
    }
    if (i < 8 || (h & 255) < 150) st[top++] = 2 * i;
    if (i < 8 || (h >> 8 & 255) < 150) st[top++] = 2 * i + 1;
  }
  o[threadId()] = hits;
}

__device__ __noinline__ unsigned walk(unsigned h, int d) {
  if (!d) return h & 1;
  unsigned r = 0;
  if (h & 3) r += walk(mix(h), d - 1);
  if (h & 12) r ^= walk(mix(h + 1), d - 1);
  return r + 1;
}

extern "C" __global__ void recurse(int d, unsigned* o) { o[threadId()] = walk(mix(threadId()), d); }

extern "C" __global__ void localsort(const float* x, float* o) {
  float a[32];
  for (int j = 0; j < 32; ++j) a[j] = x[j * gridDim.x * blockDim.x + threadId()];
  for (int j = 1; j < 32; ++j) {
    float v = a[j];
    int k = j;
    while (k && a[k - 1] > v) {
      a[k] = a[k - 1];
      --k;
    }
    a[k] = v;
  }
  o[threadId()] = a[16];
}

extern "C" __global__ void serial(int n, const float* x, float* y) {
  if (threadId() == 0) {
    float s = 0;
    for (int i = 0; i < n; ++i) y[i] = s += x[i];
  }
}

// Warp operations and mathematics.
extern "C" __global__ void warpsum(int it, const float* x, float* o) {
  float v = x[threadId()];
  for (int k = 0; k < it; ++k) {
    for (int d = 16; d; d >>= 1) v += __shfl_xor_sync(~0u, v, d);
    v *= 0.03f;
  }
  o[threadId()] = v;
}

extern "C" __global__ void syncwarploop(int it, float* o) {
  __shared__ float s[256];
  float v = threadId();
  for (int k = 0; k < it; ++k) {
    s[threadIdx.x] = v;
    __syncwarp();
    v = v * .5f + s[threadIdx.x ^ 1] * .5f;
    __syncwarp();
  }
  o[threadId()] = v;
}

extern "C" __global__ void trig(int it, const float* x, float* o) {
  float v = x[threadId()];
  for (int k = 0; k < it; ++k) v = sinf(v) + logf(2 + v * v) + tanhf(v);
  o[threadId()] = v;
}

extern "C" __global__ void trig64(int it, const float* x, double* o) {
  double v = x[threadId()];
  for (int k = 0; k < it; ++k) v = sin(v) + exp(-v * v) + sqrt(2 + v * v);
  o[threadId()] = v;
}

// 16-bit floats and tensor cores.
template <class T>
__device__ __forceinline__ void tiledProduct(int n, const T* a, const T* b, T* c) {
  __shared__ T A[16][16], B[16][16];
  int x = threadIdx.x, y = threadIdx.y, X = blockIdx.x * 16 + x, Y = blockIdx.y * 16 + y;
  T s = 0.f;
  for (int t = 0; t < n; t += 16) {
    A[y][x] = a[Y * n + t + x];
    B[y][x] = b[(t + y) * n + X];
    __syncthreads();
    for (int k = 0; k < 16; ++k) {
      if constexpr (sizeof(T) == 4) {
        s = fmaf(A[y][k], B[k][x], s);
      } else {
        s = __hfma(A[y][k], B[k][x], s);
      }
    }
    __syncthreads();
  }
  c[Y * n + X] = s;
}

extern "C" __global__ void tiled32(int n, const float* a, const float* b, float* c) { tiledProduct(n, a, b, c); }

extern "C" __global__ void tiled16(int n, const __half* a, const __half* b, __half* c) { tiledProduct(n, a, b, c); }

extern "C" __global__ void tiledbf(int n, const __nv_bfloat16* a, const __nv_bfloat16* b, __nv_bfloat16* c) {
  tiledProduct(n, a, b, c);
}

extern "C" __global__ void half2fma(int it, __half2* x) {
  __half2 v = x[threadId()], c = __floats2half2_rn(.5f, .25f);
  for (int k = 0; k < it; ++k) v = __hfma2(v, c, c);
  x[threadId()] = v;
}

extern "C" __global__ void halfcvt(int n, const __half* a, const __half* b, float* c) {
  int X = blockIdx.x * 16 + threadIdx.x, Y = blockIdx.y * 16 + threadIdx.y;
  float s = 0;
  for (int k = 0; k < n; ++k) s += __half2float(a[Y * n + k]) * __half2float(b[k * n + X]);
  c[Y * n + X] = s;
}

extern "C" __global__ void wmma16(int n, const __half* a, const __half* b, float* c) {
  using namespace nvcuda::wmma;
  int X = blockIdx.x * 16, Y = (blockIdx.y * blockDim.y + threadIdx.y) * 16;
  fragment<matrix_a, 16, 16, 16, __half, row_major> A;
  fragment<matrix_b, 16, 16, 16, __half, row_major> B;
  fragment<accumulator, 16, 16, 16, float> C;
  fill_fragment(C, 0.f);
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(A, a + Y * n + k, n);
    load_matrix_sync(B, b + k * n + X, n);
    mma_sync(C, A, B, C);
  }
  store_matrix_sync(c + Y * n + X, C, n, mem_row_major);
}

extern "C" __global__ void mmasync(int it, const unsigned* a, float* o) {
  unsigned r = a[threadId()] & 0x3bff3bff;
  float c0 = 0, c1 = 0, c2 = 0, c3 = 0;
  for (int k = 0; k < it; ++k)
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3},{%4,%4,%4,%4},{%4,%4},{%0,%1,%2,%3};"
                 : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)
                 : "r"(r));
  o[threadId()] = c0 + c1 + c2 + c3;
}

// Faulty kernels, as a learner writes them.
extern "C" __global__ void racyhist(const unsigned* x, unsigned* h) { h[x[threadId()] & 255] += 1; }

extern "C" __global__ void racysum(const float* x, float* s) { *s += x[threadId()]; }

extern "C" __global__ void inplacestencil(int n, float* a) {
  int i = threadId();
  if (i > 0 && i < n - 1) a[i] = (a[i - 1] + a[i + 1]) / 2;
}

// Many threads store the same value, as in a BFS's visited[] or a sieve. n is a power of two.
extern "C" __global__ void mark(unsigned n, int* visited) { visited[mix(threadId()) & (n - 1)] = 1; }

// Every thread takes one lock.
extern "C" __global__ void lockone(int* lock, int* sum) {
  while (atomicCAS(lock, 0, 1)) {
  }
  __threadfence();
  *sum += 1;
  __threadfence();
  atomicExch(lock, 0);
}
