// Textures of each shape and surfaces. With an argument, a store falls outside its surface.
#include <numeric>

#include "check.cuh"

/// Two texels a side. Texel i is 1 in channel i and otherwise 0, so that a fetch shows the weights; but `bytes` has the
/// bytes 5, 42, 79 and so on.
enum Kind { plane, volume, bytes, wrapped, mirrored, bordered };

struct Fetch {
  Kind kind;
  float3 at;
  float4 result;
};

/// As an H200 filtered them, with driver 580.
const Fetch recorded[] = {
    {plane, {0.50390625f, 1}, {0.5f, 0, 0.49609375f, 0.00390625f}},
    {plane, {0.53125f, 0.5625f}, {0.91015625f, 0.02734375f, 0.05859375f, 0.00390625f}},
    {plane, {1.28515625f, 0.64453125f}, {0.18359375f, 0.671875f, 0.03125f, 0.11328125f}},
    {plane, {1.37997437f, 0.50189209f}, {0.12109375f, 0.87890625f, 0, 0}},
    {plane, {0.532531738f, 0.65612793f}, {0.81640625f, 0.02734375f, 0.15234375f, 0.00390625f}},
    {volume, {1.33203125f, 0.82421875f, 1.234375f}, {0.02734375f, 0.15234375f, 0.015625f, 0.0703125f}},
    {volume, {0.90234375f, 0.92578125f, 1.203125f}, {0.1015625f, 0.0703125f, 0.07421875f, 0.05078125f}},
    {volume, {0.8671875f, 0.82421875f, 0.7109375f}, {0.33984375f, 0.1953125f, 0.16015625f, 0.09375f}},
    {bytes, {0.5625f, 1.1640625f}, {0.160051882f, 0.305149913f, 0.407110691f, 0.53260088f}},
    {bytes, {0.89453125f, 1.01171875f}, {0.328862429f, 0.473960489f, 0.415136963f, 0.368078113f}},
    {bytes, {0.9609375f, 0.98828125f}, {0.363729298f, 0.508827329f, 0.426474392f, 0.336278319f}},
    {wrapped, {0.393371582f, -0.780517578f}, {0.671875f, 0.265625f, 0.04296875f, 0.01953125f}},
    {wrapped, {1.84973145f, -1.94244385f}, {0.12109375f, 0.4921875f, 0.078125f, 0.30859375f}},
    {mirrored, {-1.98809814f, 1.69006348f}, {0.87890625f, 0, 0.12109375f, 0}},
    {mirrored, {-0.121276855f, -1.19073486f}, {0, 0, 1, 0}},
    {bordered, {0.744934082f, 0.91204834f}, {0, 0, 0.0078125f, 0.66796875f}},
    {bordered, {0.83013916f, 0.683837891f}, {0, 0.11328125f, 0, 0.7265625f}},
};

__global__ void filter(float4* out, cudaTextureObject_t texture, Fetch fetch) {
  const float3 at = fetch.at;
  *out = fetch.kind == volume ? tex3D<float4>(texture, at.x, at.y, at.z) : tex2D<float4>(texture, at.x, at.y);
}

__global__ void pick(float4* out, cudaTextureObject_t line, cudaTextureObject_t layers, cudaTextureObject_t cube) {
  out[0] = {tex1Dfetch<float>(line, 5), tex1Dfetch<float>(line, 24), tex2DLayered<float>(layers, 1.5f, 9, 4),
            texCubemap<float>(cube, 0.5f, -1, 0.5f)};
}

__global__ void useSurface(float4* out, cudaSurfaceObject_t surface, int row) {
  surf2DLayeredwrite(99.0f, surface, 4, row, 0);
  surf2DLayeredwrite(77.0f, surface, 8, 0, 0, cudaBoundaryModeZero);
  out[0] = {surf2DLayeredread<float>(surface, 400, 1, 0, cudaBoundaryModeClamp),
            surf2DLayeredread<float>(surface, 0, 2, 0, cudaBoundaryModeZero),
            surf2DLayeredread<float>(surface, 0, 1, 0)};
}

template <class Texel>
cudaResourceDesc arrayOf(Texel* texels, size_t depth, unsigned flags = 0) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>();
  cudaMemcpy3DParms copy{};
  CHECK(cudaMalloc3DArray(&copy.dstArray, &format, {2, 2, depth}, flags));
  copy.srcPtr = {texels, 2 * sizeof(Texel), 2, 2};
  copy.extent = {2, 2, depth != 0 ? depth : 1};
  copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
  return {cudaResourceTypeArray, {{copy.dstArray}}};
}

cudaTextureObject_t textureOf(const cudaResourceDesc& resource, const cudaTextureDesc& reading = {}) {
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &reading, nullptr));
  return texture;
}

cudaTextureObject_t textureOf(Kind kind) {
  float4 basis[8] = {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}};
  uchar4 narrow[4];
  for (int i = 0; i < 16; ++i) reinterpret_cast<unsigned char*>(narrow)[i] = i * 37 + 5;
  const cudaTextureAddressMode edge = kind == wrapped    ? cudaAddressModeWrap
                                      : kind == mirrored ? cudaAddressModeMirror
                                      : kind == bordered ? cudaAddressModeBorder
                                                         : cudaAddressModeClamp;
  cudaTextureDesc reading{
      {edge, edge, edge}, cudaFilterModeLinear, kind == bytes ? cudaReadModeNormalizedFloat : cudaReadModeElementType};
  reading.normalizedCoords = kind >= wrapped;
  return textureOf(kind == bytes ? arrayOf(narrow, 0) : arrayOf(basis, kind == volume ? 2 : 0), reading);
}

void expectTexel(const float4* out, float4 expected) {
  const float4 found = fromDevice(out);
  for (const auto channel : {&float4::x, &float4::y, &float4::z, &float4::w}) EXPECT(found.*channel, expected.*channel);
}

int main(int argc, char**) {
  float4* out;
  CHECK(cudaMalloc(&out, sizeof *out));
  for (const Fetch& fetch : recorded) {
    filter<<<1, 1>>>(out, textureOf(fetch.kind), fetch);
    expectTexel(out, fetch.result);
  }

  float counting[24];
  std::iota(counting, counting + 24, 0.0f);
  cudaResourceDesc line{cudaResourceTypeLinear};
  line.res.linear = {nullptr, cudaCreateChannelDesc<float>(), sizeof counting};
  CHECK(cudaMalloc(&line.res.linear.devPtr, sizeof counting));
  CHECK(cudaMemcpy(line.res.linear.devPtr, counting, sizeof counting, cudaMemcpyHostToDevice));
  const cudaResourceDesc layers = arrayOf(counting, 6, cudaArrayLayered | cudaArraySurfaceLoadStore);
  cudaTextureDesc normalized{};
  normalized.normalizedCoords = 1;
  pick<<<1, 1>>>(out, textureOf(line), textureOf(layers),
                 textureOf(arrayOf(counting, 6, cudaArrayCubemap), normalized));
  expectTexel(out, {5, 0, 4 * 4 + 3, 3 * 4 + 1});

  cudaSurfaceObject_t surface;
  CHECK(cudaCreateSurfaceObject(&surface, &layers));
  useSurface<<<1, 1>>>(out, surface, argc);
  expectTexel(out, {99, 0, 2, 0});
  return verdict(allAsExpected);
}
