#include "kernels/probes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/built_in.hpp"

namespace wc::kernels {
namespace {

constexpr Geometry oneWarp{{}, {lanesPerWarp}};

/// The input counts up from 0, so that each output names the element that it came from.
Probe countingProbe(const char* entry, const Geometry& geometry, uint64_t inputs, std::vector<float> expected) {
  Buffer in = zeroedInput("in", ElementType::f32, {inputs});
  const std::span<float> values = in.as<float>();
  std::iota(values.begin(), values.end(), 0.0F);
  Launch launch{entry, geometry, {std::move(in), Buffer::unwritten("out", ElementType::f32, {expected.size()})}};
  return {std::move(launch), std::move(expected)};
}

/// A warp whose lane i must give element i * `step`.
Probe readProbe(const char* entry, uint64_t inputs, uint32_t step, uint32_t parameter) {
  std::vector<float> expected(lanesPerWarp);
  for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) expected[lane] = static_cast<float>(lane * step);
  Probe probe = countingProbe(entry, oneWarp, inputs, std::move(expected));
  probe.launch.arguments.emplace_back(Scalar::of(parameter));
  return probe;
}

float afterPath(uint32_t key) {
  struct Path {
    int steps;
    float factor, addend;
  };
  constexpr std::array<Path, 3> paths = {{{10, 0.5F, 1}, {20, 0.75F, 2}, {5, 0.25F, 3}}};
  const Path& path = paths.at(std::min(key % 4, 2U));
  auto value = static_cast<float>(key);
  for (int step = 0; step < path.steps; ++step) value = std::fma(value, path.factor, path.addend);
  return value;
}

}  // namespace

Ptx Probe::ptx() { return builtInPtx("probes"); }

Agreement Probe::check(std::span<const float> out) const {
  Agreement agreement;
  for (size_t index = 0; index < expected.size(); ++index) agreement.add(out[index], expected[index], 0);
  return agreement;
}

Probe globalReadProbe(uint32_t stride) {
  return readProbe("readGlobal", (lanesPerWarp - 1) * stride + 1, stride, stride);
}

Probe sharedReadProbe(uint32_t stride) { return readProbe("readShared", 64, stride, stride); }

Probe tileReadProbe(TileLine line, bool padded) {
  const bool column = line == TileLine::column;
  return readProbe(padded ? "readPaddedTile" : "readPlainTile", 32 * 32, column ? 32 : 1, column ? 1 : 0);
}

Probe branchProbe(std::span<const uint32_t> keys) {
  std::vector<float> expected(keys.size());
  std::ranges::transform(keys, expected.begin(), afterPath);
  Probe probe = countingProbe("branchByKey", oneWarp, keys.size(), std::move(expected));
  std::ranges::copy(keys, probe.launch.buffer("in").as<float>().begin());
  return probe;
}

Probe transposeProbe(Transpose method, uint32_t n) {
  struct Cut {
    const char* entry;
    uint32_t columns, rows;  ///< Of the input, for a block.
  };
  constexpr std::array<Cut, 3> cuts = {
      {{"transposePlain", 32, 8}, {"transposeStaged", 32, 32}, {"transposeQuads", 128, 32}}};
  const Cut& cut = cuts.at(static_cast<size_t>(method));

  std::vector<float> expected(size_t{n} * n);
  for (size_t index = 0; index < expected.size(); ++index) {
    const size_t origin = index % n * n + index / n;
    expected[index] = static_cast<float>(origin);
  }
  const Geometry geometry{{blocksFor(n, cut.columns), blocksFor(n, cut.rows)}, {32, 8}};
  Probe probe = countingProbe(cut.entry, geometry, size_t{n} * n, std::move(expected));
  probe.launch.arguments.emplace_back(Scalar::of(n));
  return probe;
}

}  // namespace wc::kernels
