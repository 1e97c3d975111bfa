// Each thread adds to three 8-byte fields of its own 32-byte record, so every atomic request touches 32 sectors.
// With -DFIXED it is cured.
__global__ void accumulate(unsigned long long* sums) {
  for (int field = 0; field < 3; ++field)
#ifdef FIXED
    atomicAdd(sums + field * 256 + threadIdx.x, 1);
#else
    atomicAdd(sums + threadIdx.x * 4 + field, 1);
#endif
}
