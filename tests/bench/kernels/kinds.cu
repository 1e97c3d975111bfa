// Eight kinds of kernel for the speed benchmark. kinds.tsv has their launches, and peers/ their OpenCL twins.

// Spreads an index over all 32 bits, so that irregular accesses need no prepared input.
__device__ inline unsigned mix(unsigned v) {
  v *= 0x9E3779B1u;
  v ^= v >> 15;
  v *= 0x85EBCA6Bu;
  return v ^ (v >> 13);
}

extern "C" __global__ void elementwise(const float* a, const float* b, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = fmaf(2.0f, a[i], b[i]);
}

// n x n, n a multiple of 16, through a padded tile.
extern "C" __global__ void transpose(const float* a, float* out, int n) {
  __shared__ float tile[16][17];
  int tx = threadIdx.x, ty = threadIdx.y, left = blockIdx.x * 16, top = blockIdx.y * 16;
  tile[ty][tx] = a[(top + ty) * n + left + tx];
  __syncthreads();
  out[(left + ty) * n + top + tx] = tile[tx][ty];
}

// Five points on n x n; the border is copied.
extern "C" __global__ void stencil(const float* a, float* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  int i = y * n + x;
  float v = a[i];
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) v = 0.2f * (v + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
  out[i] = v;
}

// One sum for each block of 256.
extern "C" __global__ void reduce(const float* a, float* out, int n) {
  __shared__ float part[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  part[t] = i < n ? a[i] : 0.0f;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) part[t] += part[t + step];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

// One warp for each row of n.
extern "C" __global__ void softmax(const float* a, float* out, int n) {
  int lane = threadIdx.x % 32, start = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * n;
  float top = -INFINITY, sum = 0.0f;
  for (int k = lane; k < n; k += 32) top = fmaxf(top, a[start + k]);
  for (int step = 16; step > 0; step /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, step));
  for (int k = lane; k < n; k += 32) sum += expf(a[start + k] - top);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  for (int k = lane; k < n; k += 32) out[start + k] = expf(a[start + k] - top) / sum;
}

// 256 bins, kept in shared memory by each block of 256 and then added to the total.
extern "C" __global__ void histogram(const float* a, unsigned* out, int n) {
  __shared__ unsigned bins[256];
  int t = threadIdx.x;
  bins[t] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&bins[int(fabsf(a[i]) * 256.0f) & 255], 1u);
  __syncthreads();
  atomicAdd(&out[t], bins[t]);
}

// n rows, n a power of two. A row has 1 to 16 entries, at hashed columns, in its 16 slots of `values`.
extern "C" __global__ void sparse(const float* values, const float* x, float* out, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  int begin = row * 16, end = begin + 1 + (mix(row) & 15);
  float sum = 0.0f;
  for (int k = begin; k < end; ++k) sum = fmaf(values[k], x[mix(k) & (n - 1)], sum);
  out[row] = sum;
}

// The Mandelbrot set on n x n points, at most 256 steps each.
extern "C" __global__ void escape(unsigned* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  float cx = 3.0f * x / n - 2.0f, cy = 3.0f * y / n - 1.5f, re = 0.0f, im = 0.0f;
  unsigned steps = 0;
  for (; steps < 256 && fmaf(re, re, im * im) <= 4.0f; ++steps) {
    float next = fmaf(re, re, fmaf(-im, im, cx));
    im = fmaf(2.0f * re, im, cy);
    re = next;
  }
  out[y * n + x] = steps;
}
