// What two published sources say. These are the only figures in the lesson that no run gives.
#include "lessons/tiling/sections.hpp"

namespace wc::lessons {

report::Json sourcesSection() {
  const report::Json guide = {
      {"version", "12.6, section 3.2.4"},
      {"withoutShared",
       "Global memory serves all of A once for each column of B, and all of B once for each row of A."},
      {"withShared", "With tiles in shared memory, both of those numbers are divided by the block size."},
      {"blockSize", 16},
      {"assumesMultiples", true},
      {"barriers", 2}};
  const report::Json measured = {
      {"peakGflops", 230},
      {"cublas11Gflops", 128},
      {"estimatedGflops", 202},
      {"observedGflops", 206},
      {"note",
       "From their table 2, for C := C + AB on square matrices of up to 4096 rows. The peak is what they measured for "
       "multiply-adds that take one operand from shared memory."}};
  const report::Json volkovDemmel = {
      {"report", "SC 2008; also UC Berkeley report EECS-2008-49"},
      {"bandwidthWords",
       "Computing C in blocks of bm x bn reads m n k (1/bm + 1/bn) words, whatever the depth bk of a step. That "
       "divides "
       "the unblocked traffic by 2 / (1/bm + 1/bn)."},
      {"flopToWord",
       "At 75 GB/s a GeForce 8800 GTX must do 18 flops for each word to reach 346 Gflop/s, and 12 to reach 230. Square "
       "blocks therefore need a side of at least 18, or 12."},
      {"blocking", "Registers hold a 64 x 16 block of C, only B passes through shared memory, and bk is 4."},
      {"measured8800GTX", measured},
      {"abstract", "They report a matrix product near the hardware's peak, at 1.6 times the speed of CUBLAS 1.1."}};
  return {
      {"about",
       "Claims from two publications, restated. cudaGuide is the Shared Memory section of NVIDIA's CUDA C++ "
       "Programming Guide, https://docs.nvidia.com/cuda/archive/12.6.0/cuda-c-programming-guide/. It multiplies "
       "matrices with and without tiles, only at multiples of the block size, and waits twice in each phase: for the "
       "tiles to be filled, and for them to be used up. Our naive and tiled kernels follow that scheme, at any size. "
       "volkovDemmel is Volkov and Demmel, Benchmarking GPUs to tune dense linear algebra, section 4.1. Their scheme "
       "is a rung of `ladder`."},
      {"cudaGuide", guide},
      {"volkovDemmel", volkovDemmel}};
}

}  // namespace wc::lessons
