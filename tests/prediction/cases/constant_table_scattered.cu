// Every lane looks up a different entry of a __constant__ table, which a GPU serves one address at a time.
// With -DFIXED it is cured.
#ifdef FIXED
__device__ float table[256];
#else
__constant__ float table[256];
#endif
__global__ void lookUp(float* out, int rounds) {
  float sum = 0;
#pragma unroll 1
  for (int r = 0; r < rounds; ++r) sum += table[(threadIdx.x + 32 * r) & 255];
  out[threadIdx.x] = sum;
}
