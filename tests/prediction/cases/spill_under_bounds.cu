// Launch bounds that ask for two blocks of 1,024 threads force most of 96 live values out to local memory.
// With -DFIXED it is cured.
#ifdef FIXED
#define BOUNDS __launch_bounds__(256)
#else
#define BOUNDS __launch_bounds__(1024, 2)
#endif
__global__ void BOUNDS mix(float* data, int rounds) {
  float v[96];
#pragma unroll
  for (int i = 0; i < 96; ++i) v[i] = data[i * 256 + threadIdx.x];
#pragma unroll 1
  for (int r = 0; r < rounds; ++r)
#pragma unroll
    for (int i = 0; i < 96; ++i) v[i] = v[i] * v[(i + 37) % 96] + 1;
#pragma unroll
  for (int i = 0; i < 96; ++i) data[i * 256 + threadIdx.x] = v[i];
}
