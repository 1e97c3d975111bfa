#pragma once

__device__ inline float scaled(const float* in, int i) { return 2 * in[8 * i]; }
