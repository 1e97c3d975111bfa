// A program with a healthy kernel, a strided one that runs twice, and a pointer that it frees twice.
__global__ void fill(float* out) { out[threadIdx.x] = threadIdx.x; }

template <int stride>
__global__ void twice(float* out) {
  out[threadIdx.x * stride] *= 2;
}

int main() {
  float* out;
  cudaMalloc(&out, 1024 * sizeof(float));
  fill<<<1, 1024>>>(out);
  for (int i = 0; i < 2; ++i) twice<16><<<1, 64>>>(out);
  cudaFree(out);
  cudaFree(out);
}
