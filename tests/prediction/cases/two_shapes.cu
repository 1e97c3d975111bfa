// One kernel, tried with two launch shapes, as every tuning loop does.
__global__ void fill(float* out) { out[threadIdx.y * 32 + threadIdx.x] = 1; }
int main() {
  float* out;
  cudaMalloc(&out, 4096);
  fill<<<1, dim3(1, 32)>>>(out);
  fill<<<1, dim3(32, 32)>>>(out);
  return cudaDeviceSynchronize();
}
