// Races between blocks, and order by fences, flags, tickets and locks.
#include <type_traits>

#include "twins.cuh"

// launch: 7 32 data=i32:224:0 out=i32:224
// finds: error global-race A B "do not reach across blocks"
KERNEL barrierAcrossBlocks(int* data, int* out) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  data[i] = i;  // A
  __syncthreads();
  out[i] = data[buggy ? (i + 32) % 224 : i ^ 1];  // B
}

// launch: 9 32 in=i32:9:iota total=i32:1:0
// finds: error global-race A A "use an atomic"
KERNEL sumWithoutAtomic(const int* in, int* total) {
  if (threadIdx.x == 0) buggy ? * total += in[blockIdx.x] : atomicAdd(total, in[blockIdx.x]);  // A
}

// launch: 40 32 out=i32:1281
// finds: error global-race A A "element 31 of 'out'"
KERNEL overlappingBlocks(int* out) {
  out[blockIdx.x * (buggy ? 31 : 32) + threadIdx.x] = threadIdx.x;  // A
}

// launch: 8 32 out=u8:2048
// finds: error global-race A A
KERNEL scatteredBytes(unsigned char* out) {
  const unsigned i = blockIdx.x * 32 + threadIdx.x;
  out[i * (buggy ? 40 : 37) % 256 * 8] = i;  // A
}

// launch: 6 32 data=f32:194:random out=f32:194
// finds: error global-race A B
KERNEL stencilInPlace(float* data, float* out) {
  const int i = blockIdx.x * 32 + threadIdx.x + 1;
  const float mean = (data[i - 1] + data[i + 1]) / 2;  // A
  __syncthreads();
  (buggy ? data : out)[i] = mean;  // B
}

// launch: 6 64 in=i32:384:7 found=i32:1:0
// finds: warning global-race A A "the same value"
KERNEL globalFlag(const int* in, int* found) {
  const int value = in[blockIdx.x * 64 + threadIdx.x];
  if (value != 0) buggy ? * found = value : atomicExch(found, value);  // A
}

// launch: 6 64 in=i32:384:iota table=i32:600
// finds: warning global-race A A "the same value"
KERNEL halosOfEqualValues(const int* in, int* table) {
  const int i = blockIdx.x * (buggy ? 48 : 64) + threadIdx.x;
  table[i] = 3 * in[i];  // A
}

// launch: 6 32 total=i32:1
// finds: error global-race A B
KERNEL zeroedByFirstBlock(int* total) {
  if (threadIdx.x != 0) return;
  if (blockIdx.x == 0) *total = 0;                    // A
  if (buggy || blockIdx.x == 0) atomicAdd(total, 1);  // B
}

// launch: 6 32 total=i32:1:0
// finds: error global-race A A "block scope"
KERNEL atomicOfBlockScope(int* total) {
  buggy ? atomicAdd_block(total, 1) : atomicAdd(total, 1);  // A
}

// launch: 5 64 total=u32:1:0
// finds: warning global-race A B "compare-and-swap loop"
KERNEL retryLoop(unsigned* total) {
  using Word = std::conditional_t<buggy, unsigned, volatile unsigned>;
  unsigned old = *static_cast<Word*>(total), assumed;  // A
  do {
    assumed = old;
    old = atomicCAS(total, assumed, assumed + 3);  // B
  } while (old != assumed);
}

// launch: 4 64 best=i32:1:0
// finds: warning global-race A B "spares an atomicMin or atomicMax"
KERNEL readBeforeMaximum(int* best) {
  using Word = std::conditional_t<buggy, int, volatile int>;
  const int value = (blockIdx.x * 64 + threadIdx.x) * 37 % 251;
  const int seen = *static_cast<Word*>(best);  // A
  if (value > seen) atomicMax(best, value);    // B
}

enum Fence { none, block, device };

__device__ void fence(Fence scope) {
  if (scope == block) __threadfence_block();
  if (scope == device) __threadfence();
}

template <Fence before, Fence after>
__device__ void lastBlockSums(int* parts, unsigned* tickets, int* total) {
  __shared__ bool isLast;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = blockIdx.x;  // storePart
    fence(before);
    isLast = atomicAdd(tickets, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!isLast) return;
  fence(after);
  if (threadIdx.x < gridDim.x) atomicAdd(total, parts[threadIdx.x]);  // readPart
  if (threadIdx.x == 0) *tickets = 0;
}

// launch: 40 64 parts=i32:40 tickets=u32:1:0 total=i32:1:0
// finds: warning global-race storePart readPart "add __threadfence() after"
KERNEL noFenceAfterTicket(int* parts, unsigned* tickets, int* total) {
  lastBlockSums<device, buggy ? none : device>(parts, tickets, total);
}

// launch: 40 64 parts=i32:40 tickets=u32:1:0 total=i32:1:0
// finds: error global-race storePart readPart
KERNEL noFenceBeforeTicket(int* parts, unsigned* tickets, int* total) {
  lastBlockSums<buggy ? none : device, device>(parts, tickets, total);
}

// launch: 40 64 parts=i32:40 tickets=u32:1:0 total=i32:1:0
// finds: error global-race storePart readPart
KERNEL narrowFenceBeforeTicket(int* parts, unsigned* tickets, int* total) {
  lastBlockSums<buggy ? block : device, device>(parts, tickets, total);
}

// launch: 4 64 data=i32:256:0 arrived=u32:1:0 out=i32:256
// finds: error global-race A B
KERNEL gridBarrier(int* data, unsigned* arrived, int* out) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  data[i] = i;  // A
  __threadfence();
  if (!buggy) __syncthreads();
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (*static_cast<volatile unsigned*>(arrived) < gridDim.x) {
    }
    __threadfence();
  }
  __syncthreads();
  out[i] = data[255 - i];  // B
}

// launch: 2 32 data=i32:1:0 flag=i32:1:0 out=i32:1
// finds: error global-race A B
KERNEL storeAfterFlag(int* data, volatile int* flag, int* out) {
  if (threadIdx.x != 0) return;
  if (blockIdx.x == 1) {
    if (!buggy) *data = 1;
    __threadfence();
    *flag = 1;
    if (buggy) *data = 2;  // A
  } else {
    while (*flag == 0) {
    }
    __threadfence();
    *out = *data;  // B
  }
}

// launch: 12 32 sums=i32:12 ready=i32:12:0
// finds: error global-race A B
KERNEL chainOfBlocks(int* sums, int* ready) {
  if (threadIdx.x != 0) return;
  const int b = blockIdx.x;
  for (int seen = b == 0; seen == 0;) {
    asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(seen) : "l"(ready + b - 1) : "memory");
  }
  const int before = b >= 2 ? sums[b - 2] : 0;  // B
  sums[b] = before + b;                         // A
  if (buggy) asm volatile("st.relaxed.gpu.b32 [%0], 1;" ::"l"(ready + b) : "memory");
  if (!buggy) asm volatile("st.release.gpu.b32 [%0], 1;" ::"l"(ready + b) : "memory");
}

// launch: 1 64 out=i32:1
// finds: error shared-race A B
KERNEL flagBetweenWarps(int* out) {
  __shared__ int data, flag;
  if (threadIdx.x == 0) data = flag = 0;
  __syncthreads();
  if (threadIdx.x == 32) {
    data = 5;  // A
    if (!buggy) __threadfence_block();
    atomicExch(&flag, 1);
  } else if (threadIdx.x == 0) {
    while (atomicAdd(&flag, 0) == 0) {
    }
    __threadfence_block();
    *out = data;  // B
  }
}

// launch: 3 32 lock=i32:1:0 total=i32:1:0
// finds: error global-race A A
KERNEL lockWithoutFences(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  if (!buggy) __threadfence();
  *total += 1;  // A
  if (!buggy) __threadfence();
  atomicExch(lock, 0);
}

// launch: 1 32 lock=i32:1:0 total=i32:1:0
// finds: error deadlock A "nobody will change"
KERNEL lockNeverReleased(int* lock, int* total) {
  bool mine = false;
  while (!mine) mine = atomicCAS(lock, 0, 1) == 0;  // A
  atomicAdd(total, 1);
  if (!buggy) atomicExch(lock, 0);
}

// launch: 2 64 lock=i32:1:0 total=i32:1:0
// finds: error deadlock A
KERNEL lockThatOneThreadTriesForAll(int* lock, int* total) {
  __shared__ int was;
  for (bool mine = false; !mine;) {
    if (threadIdx.x == 0) was = atomicCAS(lock, 0, 1);  // A
    __syncthreads();
    mine = was == 0;
    __syncthreads();
  }
  atomicAdd(total, 1);
  if (!buggy && threadIdx.x == 0) atomicExch(lock, 0);
}

// launch: 1 64 out=i32:64
// finds: error deadlock A B
KERNEL barriersOfTwoNames(int* out) {
  if (threadIdx.x < 32) {
    asm volatile("bar.sync 1, 64;" ::: "memory");  // A
  } else {
    asm volatile("bar.sync %0, 64; // the other warp" ::"n"(buggy ? 2 : 1) : "memory");  // B
  }
  out[threadIdx.x] = 1;
}

// launch: 1 64 out=i32:64
// finds: error shared-race A B
KERNEL memoryBarrier(int* out) {
  __shared__ int slots[64];
  __shared__ unsigned long long barrier;
  const unsigned t = threadIdx.x, address = __cvta_generic_to_shared(&barrier);
  slots[t] = 0;
  if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], 64;" ::"r"(address) : "memory");
  __syncthreads();
  unsigned long long state;
  if (!buggy) slots[t] = t;
  asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(address) : "memory");
  if (buggy) slots[t] = t + 1;  // A
  for (int done = 0; done == 0;) {
    asm volatile("{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(address), "l"(state)
                 : "memory");
  }
  out[t] = slots[63 - t];  // B
}

// launch: 6 32 data=i32:193:0
// finds: error global-race A B
KERNEL storeThroughLoadedPointer(int* data) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  int* volatile pointer = data;
  const int value = data[buggy ? i + 1 : i];  // A
  pointer[i] = value + 1;                     // B
}

__device__ int lastWriter[8];

// launch: 8 1
// finds: error global-race A A "'lastWriter'"
KERNEL deviceVariable() {
  lastWriter[buggy ? 0 : blockIdx.x] = blockIdx.x;  // A
}
