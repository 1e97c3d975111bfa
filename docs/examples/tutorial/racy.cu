// Sums each row of an n x n matrix, with one block of 256 threads for a row. n is a multiple of 256.
__global__ void rowSums(const float* matrix, float* sums, int n) {
  __shared__ float partial[256];
  const float* row = matrix + blockIdx.x * n;
  const int t = threadIdx.x, share = n / 256;

  float sum = 0;
  for (int i = t * share; i < (t + 1) * share; ++i) sum += row[i];
  partial[t] = sum;

  for (int step = 1; step < 256; step *= 2) {
    const int i = 2 * step * t;
    if (i < 256) partial[i] += partial[i + step];
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}
