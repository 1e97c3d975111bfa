// Nearly all the work is in the loop. Five one-off stores are uncoalesced.
__global__ void heavy(float* out, int rounds) {
  const int t = threadIdx.x;
  float x = t;
#pragma unroll 64
  for (int i = 0; i < rounds; ++i) x = x * 0.999f + 1;
  out[t * 64] = x;
  out[t * 64 + 8] = x + 1;
  out[t * 64 + 16] = x + 2;
  out[t * 64 + 24] = x + 3;
  out[t * 64 + 32] = x + 4;
}
