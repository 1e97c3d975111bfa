// Pointers inside a parameter structure, as libraries of templates pass them.
struct Params {
  float* x;
  int n;
  const float* y;
};

__global__ void add(Params p) {
  if (threadIdx.x < p.n) p.x[threadIdx.x] += p.y[threadIdx.x];
}
