// threadIdx.x already runs along the only axis. The cure is an array for each field.
struct State {
  float field[12];
};
__global__ void first(const State* s, float* out) { out[threadIdx.x] = s[threadIdx.x].field[0]; }
