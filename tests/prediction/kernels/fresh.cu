// Kernels of the fresh half, written after the model was frozen. Those in one family do the same work.
#include <cstdint>

#include <cuda_fp16.h>

#define KERNEL extern "C" __global__ void
#define X int(blockIdx.x * blockDim.x + threadIdx.x)
#define Y int(blockIdx.y * blockDim.y + threadIdx.y)
#define ALL int(gridDim.x * blockDim.x)

__device__ __forceinline__ unsigned noise(unsigned v) {
  v = (v ^ 61 ^ v >> 16) * 9;
  v = (v ^ v >> 4) * 0x27d4eb2d;
  return v ^ v >> 15;
}

template <class Combine>
__device__ __forceinline__ float overLanes(float value, Combine combine) {
#pragma unroll
  for (int mask = 16; mask != 0; mask >>= 1) value = combine(value, __shfl_xor_sync(~0u, value, mask));
  return value;
}

template <class Combine>
__device__ __forceinline__ float overBlock(float value, Combine combine) {
  __shared__ float cells[256];
  __syncthreads();
  cells[threadIdx.x] = value;
  for (int width = 128; width != 0; width >>= 1) {
    __syncthreads();
    if (threadIdx.x < width) cells[threadIdx.x] = combine(cells[threadIdx.x], cells[threadIdx.x + width]);
  }
  __syncthreads();
  return cells[0];
}

struct Plus {
  __device__ float operator()(float a, float b) const { return a + b; }
};
struct Larger {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

// Streams.

KERNEL triad(const double* a, const double* b, double* c, int n) {
  if (X < n) c[X] = a[X] + 3 * b[X];
}
KERNEL triadInRuns(const double* a, const double* b, double* c, int n) {
  for (int i = X * 8; i < X * 8 + 8 && i < n; ++i) c[i] = a[i] + 3 * b[i];
}
KERNEL triadStriding(const double* __restrict__ a, const double* __restrict__ b, double* __restrict__ c, int n) {
#pragma unroll 4
  for (int i = X; i < n; i += ALL) c[i] = a[i] + 3 * b[i];
}

KERNEL clearWords(unsigned* out) { out[X] = 0; }
KERNEL clearQuads(uint4* out) { out[X] = {}; }

KERNEL biasAndClamp(const float* x, const float* bias, float* y, int width) { y[X] = fmaxf(x[X] + bias[X % width], 0); }
KERNEL biasAndClampQuads(const float4* x, const float4* bias, float4* y, int width) {
  const float4 a = x[X], b = bias[X % (width / 4)];
  y[X] = {fmaxf(a.x + b.x, 0), fmaxf(a.y + b.y, 0), fmaxf(a.z + b.z, 0), fmaxf(a.w + b.w, 0)};
}

KERNEL dropOut(const float* x, float* y, uint8_t* kept) {
  const bool keeps = noise(noise(X)) > 1u << 29;
  kept[X] = keeps;
  y[X] = keeps ? x[X] * 1.143f : 0;
}

KERNEL mirror(const float* x, float* y, int n) { y[X] = x[n - 1 - X]; }
KERNEL shiftByOne(const float* x, float* y, int n) { y[X] = x[min(X + 1, n - 1)]; }
KERNEL reverseBits(const float* x, float* y, int n) { y[X] = x[__brev(X) >> __clz(n - 1)]; }

struct Particle {
  float place[3], speed[3], mass, charge;
};
KERNEL energyOfRecords(const Particle* all, float* out) {
  const Particle& own = all[X];
  out[X] = own.mass * (own.speed[0] * own.speed[0] + own.speed[1] * own.speed[1] + own.speed[2] * own.speed[2]);
}
KERNEL energyOfFields(const float* all, float* out) {
  const float u = all[3 * ALL + X], v = all[4 * ALL + X], w = all[5 * ALL + X];
  out[X] = all[6 * ALL + X] * (u * u + v * v + w * w);
}

KERNEL widenNibbles(const unsigned* packed, const half* scales, half2* out) {
  const unsigned word = packed[X];
  const float scale = scales[X / 16];
  for (int i = 0; i < 4; ++i)
    out[X * 4 + i] = __floats2half2_rn(scale * (word >> 8 * i & 15), scale * (word >> (8 * i + 4) & 15));
}

KERNEL swapHeads(const float* in, float* out, int length, int heads, int depth) {
  const int d = X % depth, head = X / depth % heads, step = X / depth / heads % length,
            batch = X / depth / heads / length;
  out[((batch * heads + head) * length + step) * depth + d] = in[X];
}

KERNEL turnDirect(const double* in, double* out, int n) { out[Y * n + X] = in[X * n + Y]; }
template <int pitch>
__device__ void turnThroughShared(const double* in, double* out, int n) {
  __shared__ double cells[16][pitch];
  cells[threadIdx.y][threadIdx.x] = in[Y * n + X];
  __syncthreads();
  out[(blockIdx.x * 16 + threadIdx.y) * n + blockIdx.y * 16 + threadIdx.x] = cells[threadIdx.x][threadIdx.y];
}
KERNEL turnStaged(const double* in, double* out, int n) { turnThroughShared<16>(in, out, n); }
KERNEL turnPadded(const double* in, double* out, int n) { turnThroughShared<17>(in, out, n); }

// Rows.

KERNEL softmaxByBlock(const float* x, float* y, int n) {
  x += blockIdx.x * n, y += blockIdx.x * n;
  float most = -1e30f, sum = 0;
  for (int i = threadIdx.x; i < n; i += 256) most = fmaxf(most, x[i]);
  most = overBlock(most, Larger());
  for (int i = threadIdx.x; i < n; i += 256) sum += y[i] = __expf(x[i] - most);
  sum = overBlock(sum, Plus());
  for (int i = threadIdx.x; i < n; i += 256) y[i] /= sum;
}

KERNEL softmaxInRegisters(const float* x, float* y, int n) {
  const int first = X / 32 * n + threadIdx.x % 32;
  float own[32], most = -1e30f, sum = 0;
  for (int i = 0; i < 32; ++i) most = fmaxf(most, own[i] = x[first + 32 * i]);
  most = overLanes(most, Larger());
  for (float& value : own) sum += value = __expf(value - most);
  const float scale = 1 / overLanes(sum, Plus());
  for (int i = 0; i < 32; ++i) y[first + 32 * i] = own[i] * scale;
}

KERNEL softmaxOnline(const float* x, float* y, int n) {
  float most = -1e30f, sum = 0;
  for (int i = 0; i < n; ++i) {
    const float next = fmaxf(most, x[X * n + i]);
    sum = sum * __expf(most - next) + __expf(x[X * n + i] - next);
    most = next;
  }
  for (int i = 0; i < n; ++i) y[X * n + i] = __expf(x[X * n + i] - most) * (1 / sum);
}

KERNEL crossEntropy(const float* logits, float* losses, int n) {
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += 256) sum += expf(logits[blockIdx.x * n + i]);
  sum = overBlock(sum, Plus());
  if (threadIdx.x == 0) losses[blockIdx.x] = logf(sum) - logits[blockIdx.x * n + noise(blockIdx.x) % n];
}

KERNEL runningSumAlong(const float* x, float* y, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) y[X * n + i] = sum += x[X * n + i];
}
KERNEL runningSumDown(const float* __restrict__ x, float* __restrict__ y, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) y[i * ALL + X] = sum += x[i * ALL + X];
}

KERNEL squaresByTree(const float* x, float* out) {
  const float sum = overBlock(x[X] * x[X], Plus());
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}
KERNEL squaresByLanes(const float* x, float* out) {
  const float sum = overLanes(x[X] * x[X], Plus());
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}
KERNEL squaresByQuads(const float4* x, float* out) {
  float sum = 0;
  for (int i = 0; i < 4; ++i) {
    const float4 v = x[i * ALL + X];
    sum += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
  }
  sum = overBlock(sum, Plus());
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

KERNEL halvesTimesVector(const half* a, const half* x, float* y, int n) {
  float sum = 0;
  for (int k = threadIdx.x; k < n; k += 32) sum += float(a[Y * n + k]) * float(x[k]);
  sum = overLanes(sum, Plus());
  if (threadIdx.x == 0) y[Y] = sum;
}
KERNEL pairsTimesVector(const half2* a, const half2* x, float* y, int n) {
  half2 sums = {};
  for (int k = threadIdx.x; k < n / 2; k += 32) sums = __hfma2(a[Y * (n / 2) + k], x[k], sums);
  const float sum = overLanes(float(sums.x) + float(sums.y), Plus());
  if (threadIdx.x == 0) y[Y] = sum;
}

// All pairs.

KERNEL distancesDirect(const float* p, float* out, int depth) {
  float sum = 0;
  for (int d = 0; d < depth; ++d) sum += fabsf(p[Y * depth + d] - p[X * depth + d]);
  out[Y * ALL + X] = sum;
}
template <int pitch>
__device__ void distancesThroughShared(const float* p, float* out, int depth) {
  __shared__ float rows[16][pitch], columns[16][pitch];
  float sum = 0;
  for (int first = 0; first < depth; first += 16) {
    rows[threadIdx.y][threadIdx.x] = p[Y * depth + first + threadIdx.x];
    columns[threadIdx.y][threadIdx.x] = p[(blockIdx.x * 16 + threadIdx.y) * depth + first + threadIdx.x];
    __syncthreads();
    for (int d = 0; d < 16; ++d) sum += fabsf(rows[threadIdx.y][d] - columns[threadIdx.x][d]);
    __syncthreads();
  }
  out[Y * ALL + X] = sum;
}
KERNEL distancesStaged(const float* p, float* out, int depth) { distancesThroughShared<16>(p, out, depth); }
KERNEL distancesPadded(const float* p, float* out, int depth) { distancesThroughShared<17>(p, out, depth); }

template <class T, int side>
__device__ void multiplyInPatches(const T* a, const T* b, T* c, int n) {
  __shared__ T left[8][16 * side], right[8][16 * side];
  const int t = threadIdx.y * 16 + threadIdx.x, top = blockIdx.y * 16 * side, edge = blockIdx.x * 16 * side;
  T sums[side][side] = {};
  for (int first = 0; first < n; first += 8) {
    for (int i = t; i < 8 * 16 * side; i += 256) {
      left[i % 8][i / 8] = a[(top + i / 8) * n + first + i % 8];
      right[i / (16 * side)][i % (16 * side)] = b[(first + i / (16 * side)) * n + edge + i % (16 * side)];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 8; ++k) {
#pragma unroll
      for (int i = 0; i < side * side; ++i)
        sums[i / side][i % side] += left[k][threadIdx.y * side + i / side] * right[k][threadIdx.x * side + i % side];
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < side * side; ++i) c[(Y * side + i / side) * n + X * side + i % side] = sums[i / side][i % side];
}
KERNEL patchesOfTwo(const float* a, const float* b, float* c, int n) { multiplyInPatches<float, 2>(a, b, c, n); }
KERNEL patchesOfFour(const float* a, const float* b, float* c, int n) { multiplyInPatches<float, 4>(a, b, c, n); }
KERNEL patchesOfDoubles(const double* a, const double* b, double* c, int n) {
  multiplyInPatches<double, 4>(a, b, c, n);
}

KERNEL shortestPaths(const int* before, int* after, int n) {
  int best = before[Y * n + X];
  for (int k = 0; k < n; ++k) best = min(best, before[Y * n + k] + before[k * n + X]);
  after[Y * n + X] = best;
}

__constant__ float4 chargesInConstant[256];
__device__ __forceinline__ void sumPotential(const float4* charges, float* out) {
  float sum = 0;
  for (int i = 0; i < 256; ++i) {
    const float dx = X - charges[i].x, dy = Y - charges[i].y;
    sum += charges[i].w * rsqrtf(dx * dx + dy * dy + charges[i].z + 1);
  }
  out[Y * ALL + X] = sum;
}
KERNEL potentialFromGlobal(const float4* charges, float* out) { sumPotential(charges, out); }
KERNEL potentialFromConstant(float* out) { sumPotential(chargesInConstant, out); }

// Neighbours.

KERNEL edges(const uint8_t* in, uint8_t* out, int n) {
  if (X == 0 || Y == 0 || X == n - 1 || Y == n - 1) return;
  const auto at = [&](int dx, int dy) { return int{in[(Y + dy) * n + X + dx]}; };
  const int across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
  const int down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
  out[Y * n + X] = min(255, abs(across) + abs(down));
}

KERNEL smoothLine(const float* in, float* out, int stride) {
  float sum = 0;
  for (int tap = 0; tap < 17; ++tap) sum += in[Y * ALL + X + tap * stride] * (9 - abs(tap - 8));
  out[Y * ALL + X] = sum;
}

KERNEL smoothByValue(const float* in, float* out, int pitch) {
  const float centre = in[(Y + 2) * pitch + X + 2];
  float sum = 0, total = 0;
  for (int tap = 0; tap < 25; ++tap) {
    const float value = in[(Y + tap / 5) * pitch + X + tap % 5], weight = __expf(-(value - centre) * (value - centre));
    sum += weight * value, total += weight;
  }
  out[Y * ALL + X] = __fdividef(sum, total);
}

KERNEL relaxAlternate(float* grid, int n) {
  const int i = (Y + 1) * (n + 2) + 2 * X + 1 + Y % 2;
  grid[i] = 0.25f * (grid[i - 1] + grid[i + 1] + grid[i - n - 2] + grid[i + n + 2]);
}

KERNEL diffuseInShared(const float* in, float* out, int steps) {
  __shared__ float line[258];
  float own = in[X];
  if (threadIdx.x < 2) line[257 * threadIdx.x] = 0;
  for (int step = 0; step < steps; ++step) {
    line[threadIdx.x + 1] = own;
    __syncthreads();
    own = 0.5f * own + 0.25f * (line[threadIdx.x] + line[threadIdx.x + 2]);
    __syncthreads();
  }
  out[X] = own;
}
KERNEL diffuseInWarps(const float* in, float* out, int steps) {
  float own = in[X];
  for (int step = 0; step < steps; ++step)
    own = 0.5f * own + 0.25f * (__shfl_up_sync(~0u, own, 1) + __shfl_down_sync(~0u, own, 1));
  out[X] = own;
}

KERNEL streamAndCollide(const float* in, float* out, int n) {
  float own[9], density = 0;
  for (int q = 0; q < 9; ++q) density += own[q] = in[(q * n + (Y + n + q / 3 - 1) % n) * n + (X + n + q % 3 - 1) % n];
  for (int q = 0; q < 9; ++q) out[(q * n + Y) * n + X] = 0.4f * own[q] + density / 15;
}

KERNEL enlarge(const float* in, float* out) { out[Y * ALL + X] = in[Y / 2 * (ALL / 2) + X / 2]; }
KERNEL enlargeByScatter(const float* in, float* out) {
  const float value = in[Y * ALL + X];
  for (int i = 0; i < 4; ++i) out[(2 * Y + i / 2) * 2 * ALL + 2 * X + i % 2] = value;
}

// Arithmetic.

template <class T>
__device__ void attractor(T* out, int steps) {
  T x = T(1e-6) * X, y = 1, z = 20;
  for (int i = 0; i < steps; ++i) {
    const T dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - T(2.667) * z;
    x += T(0.005) * dx, y += T(0.005) * dy, z += T(0.005) * dz;
  }
  out[X] = x + y + z;
}
KERNEL attractorSingle(float* out, int steps) { attractor(out, steps); }
KERNEL attractorDouble(double* out, int steps) { attractor(out, steps); }

KERNEL newtonExact(float* out, int steps) {
  float x = 1;
  for (int i = 0; i < steps; ++i) x = (2 * x + (X + 2) / (x * x)) * 0.3333f;
  out[X] = x;
}
KERNEL newtonFast(float* out, int steps) {
  float x = 1;
  for (int i = 0; i < steps; ++i) x = (2 * x + __fdividef(X + 2, x * x)) * 0.3333f;
  out[X] = x;
}

KERNEL normalsExact(float* out, int each) {
  float sum = 0;
  for (int i = 0; i < each; ++i)
    sum += sqrtf(-2 * logf((noise(X * each + i) >> 8 | 1) / 16777216.0f)) * cosf(noise(X - i) * 1.4e-9f);
  out[X] = sum;
}
KERNEL normalsFast(float* out, int each) {
  float sum = 0;
  for (int i = 0; i < each; ++i)
    sum += rsqrtf(-2 * __logf((noise(X * each + i) >> 8 | 1) / 16777216.0f)) * __cosf(noise(X - i) * 1.4e-9f);
  out[X] = sum;
}

KERNEL powers(unsigned* out, unsigned modulus) {
  unsigned long long base = X + 2, result = 1;
  for (unsigned exponent = modulus - 2; exponent != 0; exponent >>= 1, base = base * base % modulus) {
    if (exponent & 1) result = result * base % modulus;
  }
  out[X] = result;
}

KERNEL checksumByBits(unsigned* out, int bytes) {
  unsigned sum = X;
  for (int i = 0; i < 8 * bytes; ++i) sum = sum >> 1 ^ (0xEDB88320u & -(sum & 1));
  out[X] = sum;
}
KERNEL checksumByTable(unsigned* out, int bytes) {
  __shared__ unsigned table[256];
  table[threadIdx.x] = noise(threadIdx.x);
  __syncthreads();
  unsigned sum = noise(X);
  for (int i = 0; i < bytes; ++i) sum = sum >> 8 ^ table[sum & 255];
  out[X] = sum;
}

KERNEL unevenWork(float* out, int together) {
  const int steps = noise(X / together) % 512;
  float x = X;
  for (int i = 0; i < steps; ++i) x = sqrtf(x + i);
  out[X] = x;
}

// Tables and counters.

KERNEL probe(const unsigned* table, unsigned* out, unsigned mask) {
  unsigned found = 0;
  for (int way = 0; way < 3; ++way) found += table[noise(3 * X + way) & mask];
  out[X] = found;
}

KERNEL setBits(unsigned* filter, unsigned mask) {
  for (int way = 0; way < 3; ++way) atomicOr(filter + (noise(3 * X + way) & mask), 1u << X % 32);
}

KERNEL addRows(const float* rows, float* sums, int count) {
  atomicAdd(sums + noise(Y) % count * ALL + X, rows[Y * ALL + X]);
}

KERNEL lettersGlobal(unsigned* counts, int each) {
  for (int i = 0; i < each; ++i) atomicAdd(counts + noise(i * ALL + X) % 1000, 2);
}
KERNEL lettersShared(unsigned* counts, int each) {
  __shared__ unsigned own[1000];
  for (int i = threadIdx.x; i < 1000; i += blockDim.x) own[i] = 0;
  __syncthreads();
  for (int i = 0; i < each; ++i) atomicAdd(own + noise(i * ALL + X) % 1000, 2);
  __syncthreads();
  for (int i = threadIdx.x; i < 1000; i += blockDim.x) atomicAdd(counts + i, own[i]);
}

KERNEL rankInBlock(const float* keys, int* ranks) {
  __shared__ float all[256];
  const float own = all[threadIdx.x] = keys[X];
  __syncthreads();
  int rank = 0;
#pragma unroll
  for (int i = 0; i < 256; ++i) rank += all[i] < own;
  ranks[X] = rank;
}

KERNEL editDistances(unsigned* out, int length) {
  unsigned short row[64];
  for (int j = 0; j < length; ++j) row[j] = j;
  for (int i = 1; i < length; ++i) {
    unsigned short diagonal = row[0]++;
    for (int j = 1; j < length; ++j) {
      const unsigned short next = min(min(row[j], row[j - 1]) + 1, diagonal + ((X >> i % 16 ^ j) & 1));
      diagonal = row[j], row[j] = next;
    }
  }
  out[X] = row[length - 1];
}
