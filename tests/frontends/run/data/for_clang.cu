// The source of from_clang.ptx:
//   clang++ -x cuda --cuda-device-only --cuda-gpu-arch=sm_75 -nocudainc -nocudalib -O2 -S for_clang.cu -o
//   from_clang.ptx
__attribute__((device, noinline)) int square(int x) { return x * x; }

__attribute__((global)) void reverseSquares(int* values) {
  __attribute__((shared)) int tile[32];
  const int thread = __nvvm_read_ptx_sreg_tid_x();
  tile[thread] = square(values[thread]);
  __syncthreads();
  values[thread] = tile[__nvvm_read_ptx_sreg_ntid_x() - 1 - thread];
}
