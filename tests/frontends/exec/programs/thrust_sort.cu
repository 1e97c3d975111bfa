// Thrust's sort and reduce, large enough to need many workgroups and several passes.
#include <algorithm>
#include <numeric>
#include <vector>

#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include "check.cuh"

int main() {
  std::vector<int> keys(60000);
  unsigned state = 1;
  for (int& key : keys) key = static_cast<int>((state = state * 1664525 + 1013904223) >> 16) - 30000;
  thrust::device_vector<int> onDevice(keys.begin(), keys.end());
  thrust::sort(onDevice.begin(), onDevice.end());
  const int sum = thrust::reduce(onDevice.begin(), onDevice.end());

  std::vector<int> sorted(keys.size());
  thrust::copy(onDevice.begin(), onDevice.end(), sorted.begin());
  std::sort(keys.begin(), keys.end());
  std::printf("from %d to %d, sum %d\n", sorted.front(), sorted.back(), sum);
  return verdict(sorted == keys && sum == std::accumulate(keys.begin(), keys.end(), 0));
}
