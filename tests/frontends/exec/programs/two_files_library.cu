// The other half of two_files.cu. Its `bias` is not that file's.
__device__ int calls;
__constant__ int coefficients[3] = {1, 2, 3};
static __device__ int bias = 7;

__device__ int polynomial(int x) {
  atomicAdd(&calls, 1);
  return (coefficients[2] * x + coefficients[1]) * x + coefficients[0] + bias;
}

static __global__ void negateEach(int* values) { values[threadIdx.x] = -values[threadIdx.x]; }

void negate(int* values, int n) { negateEach<<<1, n>>>(values); }
