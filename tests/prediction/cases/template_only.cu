template <int tile>
__global__ void scale(float* x) {
  x[threadIdx.x] *= tile;
}
