// Two callers of one helper. Only the second is strided.
__device__ __forceinline__ float fetch(const float* p) { return *p; }
__global__ void two(const float* in, float* out) {
  const float good = fetch(in + threadIdx.x);
  const float bad = fetch(in + 32 * threadIdx.x + 32);
  out[threadIdx.x] = good + bad;
}
