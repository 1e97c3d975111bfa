// Memory that both sides reach: a managed linked list, a __managed__ variable, mapped and registered host memory.
#include "check.cuh"

struct Node {
  int value;
  Node* next;
};

__managed__ int visited = 100;

__global__ void doubleList(Node* head) {
  for (Node* node = head; node != nullptr; node = node->next) node->value *= 2, ++visited;
}

__global__ void square(int* out, const int* in) { out[threadIdx.x] = in[threadIdx.x] * in[threadIdx.x]; }

void describe(const char* name, const void* pointer) {
  cudaPointerAttributes attributes;
  CHECK(cudaPointerGetAttributes(&attributes, pointer));
  std::printf("%s: type %d, device %d, on the device %d, on the host %d\n", name, attributes.type, attributes.device,
              attributes.devicePointer != nullptr, attributes.hostPointer != nullptr);
}

alignas(4096) int registered[1024];

int main() {
  visited += 1;
  Node* head = nullptr;
  for (int value = 1; value <= 5; ++value) {
    Node* node;
    CHECK(cudaMallocManaged(&node, sizeof *node));
    *node = {value, head};
    head = node;
  }
  CHECK(cudaMemPrefetchAsync(head, sizeof *head, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0));
  doubleList<<<1, 1>>>(head);
  CHECK(cudaDeviceSynchronize());
  int sum = 0;
  for (Node* node = head; node != nullptr; node = node->next) sum += node->value;
  std::printf("sum %d, visited %d\n", sum, visited);

  int *mapped, *mappedOnDevice, *registeredOnDevice, *plain;
  CHECK(cudaSetDeviceFlags(cudaDeviceMapHost));
  CHECK(cudaHostAlloc(&mapped, 32 * sizeof(int), cudaHostAllocMapped));
  CHECK(cudaHostRegister(registered, sizeof registered, cudaHostRegisterMapped));
  CHECK(cudaHostGetDevicePointer(&mappedOnDevice, mapped, 0));
  CHECK(cudaHostGetDevicePointer(&registeredOnDevice, registered, 0));
  CHECK(cudaMalloc(&plain, 8));
  for (int i = 0; i < 32; ++i) mapped[i] = i;
  square<<<1, 32>>>(registeredOnDevice, mappedOnDevice);
  CHECK(cudaDeviceSynchronize());
  describe("managed", head);
  describe("mapped", mapped + 1);
  describe("registered", registered);
  describe("plain", plain + 1);
  describe("stack", &sum);
  CHECK(cudaHostUnregister(registered));
  CHECK(cudaFreeHost(mapped));
  CHECK(cudaFree(head));
  return verdict(sum == 30 && visited == 106 && registered[31] == 961);
}
