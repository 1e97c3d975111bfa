// The driver's interface beside the runtime's, with code that is loaded, linked or compiled as the program runs.
#include <string>

#include <cuda.h>
#ifdef WITH_COMPILERS
#include <nvJitLink.h>
#include <nvrtc.h>
#endif

#include "check.cuh"

#define OK(call) EXPECT(call, 0)

std::string caller = R"(.version 8.0 .target sm_80 .address_size 64
.extern .func (.param .b32 twice) doubled(.param .b32 once);
.visible .global .u32 last;
.visible .entry scale(.param .u8 plus, .param .u64 data) {
  .reg .b32 %r<2>; .reg .b64 %data; .param .b32 once; .param .b32 twice;
  ld.param.u64 %data, [data]; ld.param.u8 %r1, [plus]; ld.u32 %r0, [%data];
  st.param.b32 [once], %r0; call (twice), doubled, (once); ld.param.b32 %r0, [twice];
  add.u32 %r0, %r0, %r1; st.u32 [%data], %r0; st.global.u32 [last], %r0;
})";

std::string callee = R"(.version 8.0 .target sm_80 .address_size 64
.visible .func (.param .b32 twice) doubled(.param .b32 once) {
  .reg .b32 %r; ld.param.b32 %r, [once]; add.u32 %r, %r, %r; st.param.b32 [twice], %r; ret;
})";

CUdeviceptr data;

/// Runs `scale` twice, with its arguments one by one and then packed.
int scaledByImage(const void* image) {
  CUmodule module;
  CUfunction scale;
  struct {
    char plus;
    CUdeviceptr data;
  } packed = {1, data};
  size_t bytes = sizeof packed;
  void* arguments[] = {&packed.plus, &data};
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  OK(cuMemsetD32(data, 1000, 1));
  OK(cuModuleLoadData(&module, image));
  EXPECT(cuModuleGetFunction(&scale, module, "absent"), CUDA_ERROR_NOT_FOUND);
  OK(cuModuleGetFunction(&scale, module, "scale"));
  OK(cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  OK(cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  CUdeviceptr last;
  OK(cuModuleGetGlobal(&last, &bytes, module, "last"));
  return fromDevice(reinterpret_cast<int*>(last));
}

#ifdef WITH_COMPILERS
void compileAndLink() {
  nvrtcProgram program;
  const char* source =
      "__device__ int last;\nextern \"C\" __global__ void scale(char plus, int* x) { last = *x = 3 * *x + plus; }";
  const char* options[] = {"-arch=sm_90"};
  size_t bytes = 0;
  OK(nvrtcCreateProgram(&program, source, "scale.cu", 0, nullptr, nullptr));
  OK(nvrtcCompileProgram(program, 1, options));
  OK(nvrtcGetCUBINSize(program, &bytes));
  std::string image(bytes, '\0');
  OK(nvrtcGetCUBIN(program, image.data()));
  EXPECT(scaledByImage(image.data()), 9004);

  nvJitLinkHandle link;
  OK(nvJitLinkCreate(&link, 1, options));
  for (std::string* ptx : {&caller, &callee})
    OK(nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, ptx->data(), ptx->size(), ""));
  OK(nvJitLinkComplete(link));
  OK(nvJitLinkGetLinkedCubinSize(link, &bytes));
  image.resize(bytes);
  OK(nvJitLinkGetLinkedCubin(link, image.data()));
  EXPECT(scaledByImage(image.data()), 4003);
}
#endif

int main(int argc, char**) {
  // These four statuses are an H200's, with driver 580.
  int count = 0;
  CUcontext context;
  CUmodule module;
  EXPECT(cuDeviceGetCount(&count), CUDA_ERROR_NOT_INITIALIZED);
  OK(cuInit(0));
  EXPECT(cuMemAlloc(&data, 4), CUDA_ERROR_INVALID_CONTEXT);
  OK(cuDevicePrimaryCtxRetain(&context, 0));
  OK(cuCtxSetCurrent(context));
  EXPECT(cuModuleLoadData(&module, "junk"), CUDA_ERROR_INVALID_IMAGE);
  EXPECT(cuModuleLoadData(&module, ".version 8.0\n.target sm_80\n?"), CUDA_ERROR_INVALID_PTX);
  EXPECT(cudaGetLastError(), cudaSuccess);

  void *byDriver, *byRuntime, *absent;
  OK(cuGetProcAddress("cuMemAlloc", &byDriver, 12000, 0, nullptr));
  OK(cudaGetDriverEntryPointByVersion("cuMemAlloc", &byRuntime, 12000, cudaEnableDefault));
  OK(cuGetProcAddress("cuAbsent", &absent, 12000, 0, nullptr));
  EXPECT(byDriver == byRuntime && absent == nullptr, true);
  OK(reinterpret_cast<decltype(&cuMemAlloc)>(byDriver)(&data, 4));
  if (argc > 1) return cuMemcpyHtoD(data, &context, 8) == CUDA_SUCCESS;

  CUlinkState link;
  void* image;
  size_t bytes;
  OK(cuLinkCreate(0, nullptr, nullptr, &link));
  for (std::string* ptx : {&caller, &callee})
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, ptx->data(), ptx->size() + 1, "", 0, nullptr, nullptr));
  OK(cuLinkComplete(link, &image, &bytes));
  EXPECT(scaledByImage(image), 4003);
#ifdef WITH_COMPILERS
  compileAndLink();
#endif
  return verdict(allAsExpected);
}
