// More kernels that the model was developed on. Those in one family do the same work.
#include <cstdint>
#include <initializer_list>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#define KERNEL extern "C" __global__ void

__device__ __forceinline__ int place() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ __forceinline__ int placeY() { return blockIdx.y * blockDim.y + threadIdx.y; }

__device__ __forceinline__ unsigned scrambled(unsigned v) {
  v = v * 747796405u + 2891336453u;
  v = (v >> ((v >> 28) + 4) ^ v) * 277803737u;
  return v >> 22 ^ v;
}

__device__ __forceinline__ float acrossWarp(float value) {
  for (int lanes = 1; lanes < 32; lanes *= 2) value += __shfl_xor_sync(~0u, value, lanes);
  return value;
}

__device__ __forceinline__ float acrossBlock(float value) {
  __shared__ float ofWarp[32];
  value = acrossWarp(value);
  __syncthreads();
  if (threadIdx.x % 32 == 0) ofWarp[threadIdx.x / 32] = value;
  __syncthreads();
  return acrossWarp(threadIdx.x % 32 < blockDim.x / 32 ? ofWarp[threadIdx.x % 32] : 0);
}

// Layers of a neural network.

template <class Sum>
__device__ void normalize(const float* row, float* out, int n, int first, int step, Sum sum) {
  float total = 0, squares = 0;
  for (int i = first; i < n; i += step) total += row[i];
  const float mean = sum(total) / n;
  for (int i = first; i < n; i += step) squares += (row[i] - mean) * (row[i] - mean);
  const float scale = rsqrtf(sum(squares) / n + 1e-5f);
  for (int i = first; i < n; i += step) out[i] = (row[i] - mean) * scale;
}
KERNEL normByThread(const float* x, float* y, int n) {
  normalize(x + place() * n, y + place() * n, n, 0, 1, [](float own) { return own; });
}
KERNEL normByWarp(const float* x, float* y, int n) {
  normalize(x + place() / 32 * n, y + place() / 32 * n, n, threadIdx.x % 32, 32, acrossWarp);
}
KERNEL normByBlock(const float* x, float* y, int n) {
  normalize(x + blockIdx.x * n, y + blockIdx.x * n, n, threadIdx.x, blockDim.x, acrossBlock);
}

KERNEL rootMeanSquare(const __nv_bfloat16* x, const __nv_bfloat16* weights, __nv_bfloat16* y, int n) {
  float squares = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    squares += float(x[blockIdx.x * n + i]) * float(x[blockIdx.x * n + i]);
  const float scale = rsqrtf(acrossBlock(squares) / n + 1e-5f);
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[blockIdx.x * n + i] = float(x[blockIdx.x * n + i]) * scale * float(weights[i]);
}

struct alignas(16) Eight {
  __nv_bfloat16 values[8];
};

KERNEL rootMeanSquarePacked(const Eight* x, const Eight* weights, Eight* y) {
  Eight own = x[place()];
  const Eight factors = weights[threadIdx.x];
  float squares = 0;
  for (const float value : own.values) squares += value * value;
  const float scale = rsqrtf(acrossBlock(squares) / (8 * blockDim.x) + 1e-5f);
  for (int i = 0; i < 8; ++i) own.values[i] = float(own.values[i]) * scale * float(factors.values[i]);
  y[place()] = own;
}

__device__ __forceinline__ float gelu(float x) { return 0.5f * x * (1 + erff(0.70710678f * x)); }
KERNEL geluHalf(const half* x, half* y) { y[place()] = gelu(x[place()]); }
KERNEL geluPairs(const half2* x, half2* y) {
  const float2 pair = __half22float2(x[place()]);
  y[place()] = __floats2half2_rn(gelu(pair.x), gelu(pair.y));
}

KERNEL gate(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ y, int n) {
  for (int i = place(); i < n; i += gridDim.x * blockDim.x) y[i] = a[i] / (1 + expf(-a[i])) * b[i];
}

KERNEL adam(float* weights, const float* gradients, float* first, float* second) {
  const int i = place();
  const float g = gradients[i], m = 0.9f * first[i] + 0.1f * g, v = 0.999f * second[i] + 0.001f * g * g;
  first[i] = m;
  second[i] = v;
  weights[i] -= 1e-3f * m / (sqrtf(v) + 1e-8f);
}

KERNEL rotate(const float2* x, float2* y, int pairs) {
  float sine, cosine;
  sincosf(place() / pairs % 2048 * powf(1e4f, -float(place() % pairs) / pairs), &sine, &cosine);
  const float2 own = x[place()];
  y[place()] = {own.x * cosine - own.y * sine, own.x * sine + own.y * cosine};
}

KERNEL rotateByTable(const float2* x, float2* y, const float2* turns, int pairs) {
  const float2 own = x[place()], turn = turns[place() % (2048 * pairs)];
  y[place()] = {own.x * turn.x - own.y * turn.y, own.x * turn.y + own.y * turn.x};
}

KERNEL embedByThread(const float* table, float* out, int rows, int width) {
  const float* row = table + scrambled(place()) % rows * width;
  for (int i = 0; i < width; ++i) out[place() * width + i] = row[i];
}

KERNEL embedByBlock(const float* table, float* out, int rows, int width) {
  const float* row = table + scrambled(blockIdx.x) % rows * width;
  for (int i = threadIdx.x; i < width; i += blockDim.x) out[blockIdx.x * width + i] = row[i];
}

KERNEL quantize(const float4* x, char4* y, float scale) {
  const float4 own = x[place()];
  const auto byte = [&](float value) {
    return static_cast<signed char>(max(-127, min(127, __float2int_rn(value * scale))));
  };
  y[place()] = {byte(own.x), byte(own.y), byte(own.z), byte(own.w)};
}

KERNEL productOfBytes(const int* a, const int* x, int* y, int words) {
  int sum = 0;
  for (int k = threadIdx.x % 32; k < words; k += 32) sum = __dp4a(a[place() / 32 * words + k], x[k], sum);
  sum = __reduce_add_sync(~0u, sum);
  if (threadIdx.x % 32 == 0) y[place() / 32] = sum;
}

KERNEL pool(const float* x, float* y, int width) {
  const float* corner = x + 2 * placeY() * 2 * width + 2 * place();
  y[placeY() * width + place()] = fmaxf(fmaxf(corner[0], corner[1]), fmaxf(corner[2 * width], corner[2 * width + 1]));
}

KERNEL convolveChannels(const float* x, const float* weights, float* y, int side, int channels) {
  float sum = 0;
  for (int channel = 0; channel < channels; ++channel) {
    for (int tap = 0; tap < 9; ++tap) {
      sum += x[(channel * (side + 2) + placeY() + tap / 3) * (side + 2) + place() + tap % 3] *
             weights[(blockIdx.z * channels + channel) * 9 + tap];
    }
  }
  y[(blockIdx.z * side + placeY()) * side + place()] = sum;
}

KERNEL unfold(const float* x, float* y, int side) {
  for (int tap = 0; tap < 9; ++tap)
    y[(tap * side + placeY()) * side + place()] = x[(placeY() + tap / 3) * (side + 2) + place() + tap % 3];
}

// One query for each thread, against all keys, in 32 dimensions.
template <bool staged>
__device__ void attend(const float* queries, const float* keys, const float* values, float* out, int n) {
  __shared__ float keyTile[32 * 32], valueTile[32 * 32];
  float query[32], sums[32] = {}, total = 0;
  for (int d = 0; d < 32; ++d) query[d] = queries[place() * 32 + d];
  for (int start = 0; start < n; start += 32) {
    if (staged) {
      __syncthreads();
      for (int i = threadIdx.x; i < 32 * 32; i += blockDim.x)
        keyTile[i] = keys[start * 32 + i], valueTile[i] = values[start * 32 + i];
      __syncthreads();
    }
#pragma unroll 1
    for (int j = 0; j < 32; ++j) {
      float score = 0;
#pragma unroll
      for (int d = 0; d < 32; ++d) score += query[d] * (staged ? keyTile[j * 32 + d] : keys[(start + j) * 32 + d]);
      const float weight = __expf(0.01f * score);
      total += weight;
#pragma unroll
      for (int d = 0; d < 32; ++d) sums[d] += weight * (staged ? valueTile[j * 32 + d] : values[(start + j) * 32 + d]);
    }
  }
  for (int d = 0; d < 32; ++d) out[place() * 32 + d] = sums[d] / total;
}
KERNEL attendDirect(const float* q, const float* k, const float* v, float* out, int n) {
  attend<false>(q, k, v, out, n);
}
KERNEL attendStaged(const float* q, const float* k, const float* v, float* out, int n) {
  attend<true>(q, k, v, out, n);
}

// Dense algebra.

KERNEL productDownRows(const float* a, const float* b, float* c, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[place() * n + k] * b[k * n + placeY()];
  c[place() * n + placeY()] = sum;
}

template <int each>
__device__ void productByTiles(const float* a, const float* b, float* c, int n) {
  __shared__ float left[32][32], right[32][32];
  const int x = threadIdx.x, y = threadIdx.y * each, top = blockIdx.y * 32;
  float sums[each] = {};
  for (int start = 0; start < n; start += 32) {
    for (int i = 0; i < each; ++i) {
      left[y + i][x] = a[(top + y + i) * n + start + x];
      right[y + i][x] = b[(start + y + i) * n + place()];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; ++k) {
      for (int i = 0; i < each; ++i) sums[i] += left[y + i][k] * right[k][x];
    }
    __syncthreads();
  }
  for (int i = 0; i < each; ++i) c[(top + y + i) * n + place()] = sums[i];
}
KERNEL productOneEach(const float* a, const float* b, float* c, int n) { productByTiles<1>(a, b, c, n); }
KERNEL productEightEach(const float* a, const float* b, float* c, int n) { productByTiles<8>(a, b, c, n); }

KERNEL productPipelined(const float* a, const float* b, float* c, int n) {
  __shared__ alignas(16) float left[2][64][16], right[2][16][64];
  const int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4;
  const auto fetch = [&](int stage, int start) {
    __pipeline_memcpy_async(&left[stage][t / 4][t % 4 * 4], a + (blockIdx.y * 64 + t / 4) * n + start + t % 4 * 4, 16);
    __pipeline_memcpy_async(&right[stage][t / 16][x], b + (start + t / 16) * n + blockIdx.x * 64 + x, 16);
    __pipeline_commit();
  };
  float sums[4][4] = {};
  fetch(0, 0);
  for (int start = 0, stage = 0; start < n; start += 16, stage ^= 1) {
    fetch(stage ^ 1, (start + 16) % n);
    __pipeline_wait_prior(1);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; ++k) {
#pragma unroll
      for (int i = 0; i < 16; ++i) sums[i / 4][i % 4] += left[stage][y + i / 4][k] * right[stage][k][x + i % 4];
    }
    __syncthreads();
  }
  __pipeline_wait_prior(0);
#pragma unroll
  for (int i = 0; i < 16; ++i) c[(blockIdx.y * 64 + y + i / 4) * n + blockIdx.x * 64 + x + i % 4] = sums[i / 4][i % 4];
}

template <int side>
__device__ void productOnTensorCores(const half* a, const half* b, float* c, int n) {
  using namespace nvcuda::wmma;
  const int top = placeY() * 16 * side, left = blockIdx.x * 16 * side;
  fragment<accumulator, 16, 16, 16, float> sums[side * side];
  for (auto& sum : sums) fill_fragment(sum, 0);
  for (int k = 0; k < n; k += 16) {
    fragment<matrix_a, 16, 16, 16, half, row_major> rows[side];
    fragment<matrix_b, 16, 16, 16, half, col_major> columns[side];
    for (int i = 0; i < side; ++i) {
      load_matrix_sync(rows[i], a + (top + 16 * i) * n + k, n);
      load_matrix_sync(columns[i], b + (left + 16 * i) * n + k, n);
    }
#pragma unroll
    for (int i = 0; i < side * side; ++i) mma_sync(sums[i], rows[i / side], columns[i % side], sums[i]);
  }
#pragma unroll
  for (int i = 0; i < side * side; ++i)
    store_matrix_sync(c + (top + i / side * 16) * n + left + i % side * 16, sums[i], n, mem_row_major);
}
KERNEL fragmentsOne(const half* a, const half* b, float* c, int n) { productOnTensorCores<1>(a, b, c, n); }
KERNEL fragmentsSixteen(const half* a, const half* b, float* c, int n) { productOnTensorCores<4>(a, b, c, n); }

KERNEL dotByBlocks(const double* a, const double* b, double* out, int n) {
  __shared__ double sums[512];
  double sum = 0;
  for (int i = place(); i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
  sums[threadIdx.x] = sum;
  for (int half = blockDim.x / 2; half > 0; half >>= 1) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(out, sums[0]);
}

KERNEL columnSums(const float* x, float* sums, int width, int rows) {
  float sum = 0;
  for (int row = blockIdx.y * rows; row < (blockIdx.y + 1) * rows; ++row) sum += x[row * width + place()];
  atomicAdd(sums + place(), sum);
}

KERNEL outerProduct(const float* u, const float* v, float* a, int n) {
  a[placeY() * n + place()] += u[placeY()] * v[place()];
}
KERNEL outerProductDown(const float* u, const float* v, float* a, int n) {
  a[place() * n + placeY()] += u[place()] * v[placeY()];
}

KERNEL smallProducts(const float* a, const float* b, float* c) {
  float left[16], right[16];
  for (int i = 0; i < 16; ++i) left[i] = a[place() * 16 + i], right[i] = b[place() * 16 + i];
  for (int i = 0; i < 16; ++i) {
    float sum = 0;
    for (int k = 0; k < 4; ++k) sum += left[i / 4 * 4 + k] * right[k * 4 + i % 4];
    c[place() * 16 + i] = sum;
  }
}

KERNEL smallProductsShared(const float* a, const float* b, float* c) {
  __shared__ float left[256], right[256];
  const int t = threadIdx.x;
  left[t] = a[place()], right[t] = b[place()];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 4; ++k) sum += left[t / 4 * 4 + k] * right[t / 16 * 16 + k * 4 + t % 4];
  c[place()] = sum;
}

// Sparse rows of `each` entries, within a band around the diagonal.
__device__ __forceinline__ int columnOf(int row, int entry, int n) {
  return (row + scrambled(row * 64 + entry) % 2048) & (n - 1);
}

KERNEL bandByRows(const float* entries, const float* x, float* y, int n, int each) {
  float sum = 0;
  for (int k = 0; k < each; ++k) sum += entries[place() * each + k] * x[columnOf(place(), k, n)];
  y[place()] = sum;
}

KERNEL bandByColumns(const float* entries, const float* x, float* y, int n, int each) {
  float sum = 0;
  for (int k = 0; k < each; ++k) sum += entries[k * n + place()] * x[columnOf(place(), k, n)];
  y[place()] = sum;
}

// Images and grids.

KERNEL grey(const uint8_t* colours, uint8_t* out) {
  const uint8_t* pixel = colours + 3 * place();
  out[place()] = 0.21f * pixel[0] + 0.72f * pixel[1] + 0.07f * pixel[2];
}

KERNEL greyFromWords(const uchar4* colours, uint8_t* out) {
  const uchar4 pixel = colours[place()];
  out[place()] = 0.21f * pixel.x + 0.72f * pixel.y + 0.07f * pixel.z;
}

KERNEL boxDirect(const float* in, float* out, int n) {
  float sum = 0;
  for (int dy = -3; dy <= 3; ++dy) {
    for (int dx = -3; dx <= 3; ++dx) {
      const int x = place() + dx, y = placeY() + dy;
      if (x >= 0 && x < n && y >= 0 && y < n) sum += in[y * n + x];
    }
  }
  out[placeY() * n + place()] = sum / 49;
}

KERNEL boxTiled(const float* in, float* out, int n) {
  __shared__ float tile[22][22];
  for (int i = threadIdx.y * 16 + threadIdx.x; i < 22 * 22; i += 256) {
    const int x = blockIdx.x * 16 + i % 22 - 3, y = blockIdx.y * 16 + i / 22 - 3;
    tile[i / 22][i % 22] = x >= 0 && x < n && y >= 0 && y < n ? in[y * n + x] : 0;
  }
  __syncthreads();
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 49; ++i) sum += tile[threadIdx.y + i / 7][threadIdx.x + i % 7];
  out[placeY() * n + place()] = sum / 49;
}

KERNEL life(const uint8_t* in, uint8_t* out, int n) {
  int near = 0;
  for (int i = 0; i < 9; ++i) near += in[((placeY() + i / 3 - 1) & (n - 1)) * n + ((place() + i % 3 - 1) & (n - 1))];
  out[placeY() * n + place()] = near == 3 || near - in[placeY() * n + place()] == 3;
}

KERNEL resample(const float* in, float* out, int n, float cosine, float sine) {
  const float u = cosine * place() - sine * placeY() + n, v = sine * place() + cosine * placeY() + n;
  const auto at = [&](int dx, int dy) { return in[((int(v) + dy) & (n - 1)) * n + ((int(u) + dx) & (n - 1))]; };
  const float s = u - floorf(u), t = v - floorf(v);
  out[placeY() * n + place()] = (1 - t) * ((1 - s) * at(0, 0) + s * at(1, 0)) + t * ((1 - s) * at(0, 1) + s * at(1, 1));
}

KERNEL heatByColumns(const double* in, double* out, int n, int planes) {
  const int plane = (n + 2) * (n + 2);
  int i = (blockIdx.z * planes + 1) * plane + (placeY() + 1) * (n + 2) + place() + 1;
  double below = in[i - plane], here = in[i];
  for (int z = 0; z < planes; ++z, i += plane) {
    const double above = in[i + plane];
    out[i] = 0.4 * here + 0.1 * (below + above + in[i - 1] + in[i + 1] + in[i - n - 2] + in[i + n + 2]);
    below = here, here = above;
  }
}

KERNEL toPlanes(const float* in, float* out, int pixels, int channels) {
  out[place() % channels * pixels + place() / channels] = in[place()];
}
KERNEL fromPixels(const float* in, float* out, int pixels, int channels) {
  out[place()] = in[place() % pixels * channels + place() / pixels];
}

// Arithmetic.

template <class T>
__device__ void price(const T* spots, T* calls) {
  const T spot = 1 + spots[place()] * spots[place()], years = T(0.5) + spot / 8, spread = T(0.3) * sqrt(years);
  const T d = (log(spot / T(1.5)) + T(0.065) * years) / spread;
  calls[place()] =
      spot * erfc(-d * T(0.70710678)) / 2 - T(0.75) * exp(T(-0.02) * years) * erfc((spread - d) * T(0.70710678));
}
KERNEL priceSingle(const float* spots, float* calls) { price(spots, calls); }
KERNEL priceDouble(const double* spots, double* calls) { price(spots, calls); }

template <class T>
__device__ void horner(const T* x, T* y, int degree) {
  const T at = x[place()] / 4;
  T sum = 0;
  for (int k = 0; k < degree; ++k) sum = sum * at + T(0.125);
  y[place()] = sum;
}
KERNEL hornerSingle(const float* x, float* y, int degree) { horner(x, y, degree); }
KERNEL hornerDouble(const double* x, double* y, int degree) { horner(x, y, degree); }

KERNEL darts(unsigned long long* hits, int throws) {
  unsigned long long state = place() * 0x9E3779B97F4A7C15ull;
  unsigned inside = 0;
  for (int i = 0; i < throws; ++i) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    const float x = unsigned(state >> 48) / 65536.0f, y = (unsigned(state >> 32) & 65535) / 65536.0f;
    inside += x * x + y * y < 1;
  }
  atomicAdd(hits, inside);
}

KERNEL stirWords(unsigned* out, int rounds) {
  unsigned a = place(), b = a * 3, c = ~a, d = 0x61707865;
  for (int i = 0; i < rounds; ++i) {
    a += b, d = __funnelshift_l(d ^ a, d ^ a, 16), c += d, b = __funnelshift_l(b ^ c, b ^ c, 12);
    a += b, d = __funnelshift_l(d ^ a, d ^ a, 8), c += d, b = __funnelshift_l(b ^ c, b ^ c, 7);
  }
  out[place()] = a ^ b ^ c ^ d;
}

KERNEL commonDivisors(unsigned* out) {
  unsigned a = scrambled(place()), b = scrambled(a) | 1;
  while (b != 0) {
    const unsigned rest = a % b;
    a = b, b = rest;
  }
  out[place()] = a;
}

KERNEL fourWays(const float* x, float* y, int together) {
  float v = x[place()];
  switch (place() / together % 4) {
    case 0:
      for (int i = 0; i < 64; ++i) v = v * 0.9f + 0.1f;
      break;
    case 1:
      for (int i = 0; i < 64; ++i) v = fmaxf(v * 0.5f, v - 0.2f);
      break;
    case 2:
      for (int i = 0; i < 64; ++i) v = fabsf(v - 0.3f) * 0.7f;
      break;
    default:
      for (int i = 0; i < 64; ++i) v = v * v * 0.1f + 0.2f;
  }
  y[place()] = v;
}

__constant__ float centresInConstant[64 * 8];

__device__ __forceinline__ void assign(const float* points, const float* centres, int* labels) {
  float own[8], least = 1e30f;
  for (int d = 0; d < 8; ++d) own[d] = points[d * gridDim.x * blockDim.x + place()];
  int label = 0;
  for (int centre = 0; centre < 64; ++centre) {
    float distance = 0;
    for (int d = 0; d < 8; ++d) distance += (own[d] - centres[centre * 8 + d]) * (own[d] - centres[centre * 8 + d]);
    if (distance < least) least = distance, label = centre;
  }
  labels[place()] = label;
}
KERNEL nearestGlobal(const float* points, const float* centres, int* labels) { assign(points, centres, labels); }
KERNEL nearestConstant(const float* points, int* labels) { assign(points, centresInConstant, labels); }
KERNEL nearestShared(const float* points, const float* centres, int* labels) {
  __shared__ float near[64 * 8];
  for (int i = threadIdx.x; i < 64 * 8; i += blockDim.x) near[i] = centres[i];
  __syncthreads();
  assign(points, near, labels);
}

KERNEL bitDistances(const unsigned long long* codes, int* least, int n) {
  const unsigned long long own = codes[place() % n] + place();
  int best = 64;
  for (int j = 0; j < n; ++j) best = min(best, __popcll(own ^ codes[j]));
  least[place()] = best;
}

// Sorting, scanning and counting.

KERNEL sortInShared(const int* in, int* out) {
  __shared__ int keys[512];
  const int t = threadIdx.x;
  for (const int i : {t, t + 256}) keys[i] = in[blockIdx.x * 512 + i];
  for (int size = 2; size <= 512; size *= 2) {
    for (int gap = size / 2; gap > 0; gap /= 2) {
      __syncthreads();
      const int i = 2 * t - (t & (gap - 1)), a = keys[i], b = keys[i + gap];
      keys[i] = (i & size) == 0 ? min(a, b) : max(a, b);
      keys[i + gap] = (i & size) == 0 ? max(a, b) : min(a, b);
    }
  }
  __syncthreads();
  for (const int i : {t, t + 256}) out[blockIdx.x * 512 + i] = keys[i];
}

KERNEL sortStep(int* keys, int gap) {
  const int i = 2 * place() - (place() & (gap - 1)), a = keys[i], b = keys[i + gap];
  keys[i] = min(a, b), keys[i + gap] = max(a, b);
}

template <bool padded>
__device__ void sweepUpAndDown(const int* in, int* out) {
  __shared__ int sums[512 + 16];
  const auto at = [&](int i) -> int& { return sums[padded ? i + i / 32 : i]; };
  const int t = threadIdx.x;
  for (const int i : {t, t + 256}) at(i) = in[blockIdx.x * 512 + i];
  for (int gap = 1; gap < 512; gap *= 2) {
    __syncthreads();
    if (const int i = (t + 1) * 2 * gap - 1; i < 512) at(i) += at(i - gap);
  }
  for (int gap = 128; gap > 0; gap /= 2) {
    __syncthreads();
    if (const int i = (t + 1) * 2 * gap - 1; i + gap < 512) at(i + gap) += at(i);
  }
  __syncthreads();
  for (const int i : {t, t + 256}) out[blockIdx.x * 512 + i] = at(i);
}
KERNEL prefixByTree(const int* in, int* out) { sweepUpAndDown<false>(in, out); }
KERNEL prefixByPaddedTree(const int* in, int* out) { sweepUpAndDown<true>(in, out); }

KERNEL prefixByShuffles(const int2* in, int2* out) {
  __shared__ int ofWarp[8];
  const int2 own = in[place()];
  int sum = own.x + own.y;
  for (int gap = 1; gap < 32; gap *= 2) {
    const int before = __shfl_up_sync(~0u, sum, gap);
    if (threadIdx.x % 32 >= gap) sum += before;
  }
  if (threadIdx.x % 32 == 31) ofWarp[threadIdx.x / 32] = sum;
  __syncthreads();
  for (int warp = 0; warp < threadIdx.x / 32; ++warp) sum += ofWarp[warp];
  out[place()] = {sum - own.y, sum};
}

KERNEL deposit(const float* masses, float* cells, unsigned mask) {
  atomicAdd(cells + (scrambled(place()) & mask), masses[place()]);
}

KERNEL largestByThreads(const int* x, int* largest) { atomicMax(largest + threadIdx.x % 2, x[place()]); }
KERNEL largestByWarps(const int* x, int* largest) {
  const int most = __reduce_max_sync(~0u, x[place()]);
  if (threadIdx.x % 32 == 0) atomicMax(largest, most);
}

KERNEL tallyPrivately(unsigned* out, int each) {
  unsigned bins[32] = {};
  for (int i = 0; i < each; ++i) ++bins[scrambled(place() * each + i) % 32];
  out[place()] = bins[place() % 32];
}

KERNEL tallyInColumns(unsigned* out, int each) {
  __shared__ unsigned bins[32][128];
  for (int bin = 0; bin < 32; ++bin) bins[bin][threadIdx.x] = 0;
  for (int i = 0; i < each; ++i) ++bins[scrambled(place() * each + i) % 32][threadIdx.x];
  out[place()] = bins[place() % 32][threadIdx.x];
}

KERNEL hop(const unsigned* links, unsigned* out, unsigned mask, int hops) {
  unsigned at = place(), sum = 0;
  for (int i = 0; i < hops; ++i) {
    at = scrambled(at + i + (sum == 1)) & mask;
    sum = links[at];
  }
  out[place()] = at + sum;
}

KERNEL butterflies(const float2* in, float2* out) {
  __shared__ float2 points[512];
  const int t = threadIdx.x;
  for (const int i : {t, t + 256}) points[__brev(i) >> 23] = in[blockIdx.x * 512 + i];
  for (int gap = 1; gap < 512; gap *= 2) {
    __syncthreads();
    const int k = t & (gap - 1), i = 2 * t - k;
    const float angle = -3.14159265f * k / gap, c = __cosf(angle), s = __sinf(angle);
    const float2 a = points[i], b = points[i + gap], turned = {b.x * c - b.y * s, b.x * s + b.y * c};
    points[i] = {a.x + turned.x, a.y + turned.y};
    points[i + gap] = {a.x - turned.x, a.y - turned.y};
  }
  __syncthreads();
  for (const int i : {t, t + 256}) out[blockIdx.x * 512 + i] = points[i];
}
