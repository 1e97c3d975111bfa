// Sums each row of an n x n matrix, with one block of 256 threads for a row.
__global__ void rowSums(const float* matrix, float* sums, int n) {
  __shared__ float partial[256];
  const float* row = matrix + blockIdx.x * n;
  const int t = threadIdx.x;

  float sum = 0;
  for (int i = t; i < n; i += 256) sum += row[i];
  partial[t] = sum;

  for (int step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) partial[t] += partial[t + step];
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}
