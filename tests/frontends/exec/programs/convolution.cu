// In the style of homework: a 2D convolution on pitched memory, with its mask in constant memory.
#include <vector>

#include "check.cuh"

constexpr int radius = 2, tile = 16, width = 70, height = 45;

__constant__ int mask[2 * radius + 1][2 * radius + 1];
__device__ unsigned long long checksum = 1000;

__global__ void convolve(const int* in, int* out, size_t stride) {
  __shared__ int halo[tile + 2 * radius][tile + 2 * radius];
  const int x = blockIdx.x * tile + threadIdx.x - radius, y = blockIdx.y * tile + threadIdx.y - radius;
  const bool inside = x >= 0 && x < width && y >= 0 && y < height;
  halo[threadIdx.y][threadIdx.x] = inside ? in[y * stride + x] : 0;
  __syncthreads();
  if (!inside || threadIdx.x - radius >= tile || threadIdx.y - radius >= tile) return;
  int sum = 0;
  for (int j = 0; j <= 2 * radius; ++j) {
    for (int i = 0; i <= 2 * radius; ++i) sum += mask[j][i] * halo[threadIdx.y - radius + j][threadIdx.x - radius + i];
  }
  out[y * stride + x] = sum;
  atomicAdd(&checksum, sum);
}

int main() {
  int weights[5][5];
  for (int i = 0; i < 25; ++i) weights[i / 5][i % 5] = i % 7;
  CHECK(cudaMemcpyToSymbol(mask, weights, sizeof weights[0]));
  CHECK(cudaMemcpyToSymbol(mask, weights[1], 4 * sizeof weights[0], sizeof weights[0]));
  std::vector<int> image(width * height), result(width * height);
  for (int i = 0; i < width * height; ++i) image[i] = i * 37 % 256;

  int *in, *out;
  size_t pitch;
  const size_t row = width * sizeof(int);
  CHECK(cudaMallocPitch(&in, &pitch, row, height));
  CHECK(cudaMallocPitch(&out, &pitch, row, height));
  CHECK(cudaMemset2D(out, pitch, 0xff, row, height));
  CHECK(cudaMemcpy2D(in, pitch, image.data(), row, row, height, cudaMemcpyHostToDevice));
  convolve<<<dim3(5, 3), dim3(tile + 2 * radius, tile + 2 * radius)>>>(in, out, pitch / sizeof(int));
  CHECK(cudaMemcpy2D(result.data(), row, out, pitch, row, height, cudaMemcpyDeviceToHost));

  int wrong = 0;
  for (int at = 0; at < width * height; ++at) {
    int sum = 0;
    for (int tap = 0; tap < 25; ++tap) {
      const int x = at % width + tap % 5 - radius, y = at / width + tap / 5 - radius;
      if (x >= 0 && x < width && y >= 0 && y < height) sum += weights[tap / 5][tap % 5] * image[y * width + x];
    }
    wrong += sum != result[at];
  }
  unsigned long long total = 0, byAddress = 0;
  void* address;
  size_t maskBytes;
  CHECK(cudaMemcpyFromSymbol(&total, checksum, sizeof total));
  CHECK(cudaGetSymbolAddress(&address, checksum));
  CHECK(cudaGetSymbolSize(&maskBytes, mask));
  CHECK(cudaMemcpy(&byAddress, address, sizeof byAddress, cudaMemcpyDefault));
  std::printf("pitch %zu, mask of %zu bytes, checksum %llu\n", pitch, maskBytes, total);
  return verdict(wrong == 0 && total == byAddress);
}
