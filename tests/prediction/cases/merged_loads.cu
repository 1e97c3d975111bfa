// Each lane sums four neighbouring floats. ptxas makes sum4<true> one conflict-free LDS.128.
// sum4<false> has no conflict in the PTX either, but stays four LDS.32.
template <bool byRow>
__global__ void sum4(float* out) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  for (int i = 0; i < 4; ++i) s[t + 32 * i] = t + i;
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 4; ++i) sum += byRow ? s[4 * t + i] : s[t + 32 * i];
  out[t] = sum;
}
template __global__ void sum4<true>(float*);
template __global__ void sum4<false>(float*);
