// A softmax weight is exp2(score * scale - max * scale). A normal build fuses one product, so for a huge top score the
// exponent is not 0. With -DFIXED it is cured.
__global__ void weight(float score, float largest, float scale, float* out) {
#ifdef FIXED
  *out = exp2f(__fmul_rn(score, scale) - __fmul_rn(largest, scale));
#else
  *out = exp2f(score * scale - largest * scale);
#endif
}
