// Bulk copies within one block: ranges, tiles and im2col boxes, reductions, and maps that a kernel makes.
#include <functional>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "emulator/isa/table.hpp"
#include "tests/emulator/warp/probes/probe.hpp"

namespace wc::test {
namespace {

using MapType = TensorMap::Type;
using Point = std::vector<int>;

/// Of a dense tensor whose rows are padded to 16 bytes.
TensorMap denseMap(MapType type, const Point& extents, const Point& box, uint8_t swizzle = 0) {
  TensorMap map{.type = type, .lastDimension = uint8_t(extents.size() - 1), .swizzle = swizzle};
  std::ranges::copy(extents, map.extents.begin());
  std::ranges::copy(box, map.box.begin());
  map.steps.fill(1);
  map.strides[0] = (map.extents[0] * map.elementBytes() + 15) / 16 * 16;
  for (size_t axis = 1; axis + 1 < extents.size(); ++axis) map.strides[axis] = map.strides[axis - 1] * extents[axis];
  return map;
}

TensorMap pixelMap(const Point& extents, int channels, int pixels, const Point& lower, const Point& upper,
                   uint8_t swizzle = 0) {
  TensorMap map = denseMap(MapType::u16, extents, {channels, pixels}, swizzle);
  map.isIm2col = 1;
  std::ranges::copy(lower, map.lowerCorner.begin());
  std::ranges::copy(upper, map.upperCorner.begin());
  return map;
}

TensorMap changed(TensorMap map, const std::function<void(TensorMap&)>& change) {
  change(map);
  return map;
}

Probe bulkProbe(std::string name, const std::string& body, const std::optional<TensorMap>& map = {}) {
  return {.name = std::move(name),
          .body = prepareBulk + body,
          .results = 1,
          .memory = countingHalves(0x8000, 1024),
          .place = Probe::Memory::shared,
          .architecture = "90a",
          .tensor = countingHalves(1, 2048),
          .map = map};
}

std::string loadingBody(uint32_t bytes, const std::string& copy) {
  return fmt::format("@%p3 mbarrier.arrive.expect_tx.shared.b64 _, [bar], {}; @%p3 {};{}", bytes, copy, awaitBulk);
}

std::string storingBody(const std::string& copy) {
  return fmt::format(
      "@%p3 {}; cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0; cp.async.bulk.wait_group 0;", copy);
}

Probe tensorLoad(const std::string& name, const TensorMap& map, const Point& at, const Point& offsets = {},
                 uint32_t start = 0) {
  uint32_t bytes = map.rowBytes();
  for (uint32_t axis = 1; axis < map.rank(); ++axis) bytes *= (map.box[axis] + map.steps[axis] - 1) / map.steps[axis];
  if (map.isIm2col != 0) bytes = map.rowBytes() * map.box[1];
  if (map.interleave != 0) {
    bytes = 16 * map.interleave * (map.isIm2col != 0 ? map.box[1] : 1);
    for (uint32_t axis = 0; axis < map.rank() && map.isIm2col == 0; ++axis)
      bytes *= axis + 2 == map.rank() ? 1 : (map.box[axis] + map.steps[axis] - 1) / map.steps[axis];
  }
  const char* mode = map.isIm2col != 0 ? "im2col" : "tile";
  const std::string tensor = fmt::format("[%tensor, {{{}}}]", fmt::join(at, ", "));
  const std::string rest = offsets.empty() ? "" : fmt::format(", {{{}}}", fmt::join(offsets, ", "));
  return bulkProbe(
      "tensor load, " + name,
      fmt::format("@%p3 prefetch.tensormap [%tensor]; @%p3 cp.async.bulk.prefetch.tensor.{}d.L2.global.{} {}{}; ",
                  at.size(), mode, tensor, rest) +
          loadingBody(bytes, fmt::format("cp.async.bulk.tensor.{}d.shared::cluster.global.{}.mbarrier::complete_tx::"
                                         "bytes [%m+{}], {}, [bar]{}",
                                         at.size(), mode, start, tensor, rest)),
      map);
}

Probe tensorStore(const std::string& name, const TensorMap& map, const Point& at, const std::string& reduction = "") {
  return bulkProbe(
      "tensor store, " + name,
      storingBody(fmt::format("cp{}.async.bulk.tensor.{}d.global.shared::cta{}.{}.bulk_group [%tensor, {{{}}}], [%m]",
                              reduction.empty() ? "" : ".reduce", at.size(), reduction,
                              map.isIm2col != 0 ? "im2col_no_offs" : "tile", fmt::join(at, ", "))),
      map);
}

void addTileProbes(std::vector<Probe>& probes) {
  const auto both = [&](const std::string& name, const TensorMap& map, const Point& at) {
    probes.push_back(tensorLoad(name, map, at));
    probes.push_back(tensorStore(name, map, at));
  };
  both("rank 1", denseMap(MapType::u8, {100}, {64}), {48});
  both("rank 2, past both ends", denseMap(MapType::u16, {37, 20}, {24, 7}), {24, 15});
  both("rank 3", denseMap(MapType::u32, {12, 5, 6}, {8, 3, 2}), {4, 3, 1});
  both("rank 4", denseMap(MapType::u64, {4, 3, 4, 5}, {2, 2, 3, 2}), {2, 1, 2, 3});
  both("rank 5", denseMap(MapType::bf16, {16, 3, 4, 3, 5}, {8, 2, 2, 2, 3}), {8, 1, 3, 0, 1});
  both("every second and third",
       changed(denseMap(MapType::u16, {16, 12, 12}, {8, 7, 7}),
               [](TensorMap& map) {
                 map.steps = {1, 2, 3, 1, 1};
               }),
       {0, 1, 2});
  for (const uint8_t swizzle : {1, 2, 3}) {
    const TensorMap map = denseMap(MapType::u16, {80, 30}, {8 << swizzle, 20}, swizzle);
    both(fmt::format("swizzle {}", swizzle), map, {8, 3});
    both(fmt::format("swizzle {} of short rows", swizzle),
         denseMap(MapType::u16, {80, 30}, {swizzle == 3 ? 24 : 8, 16}, swizzle), {8, 3});
    probes.push_back(tensorLoad(fmt::format("swizzle {} from line 3", swizzle), map, {8, 3}, {}, 384));
  }
  probes.push_back(tensorLoad("before both starts", denseMap(MapType::u16, {37, 20}, {24, 7}), {-8, -2}));
  probes.push_back(tensorLoad("wholly outside", denseMap(MapType::u16, {37, 20}, {24, 7}), {0, 400}));
  for (const MapType type : {MapType::f16, MapType::bf16, MapType::f32, MapType::f64, MapType::f32Flushed,
                             MapType::tf32, MapType::tf32Flushed}) {
    const TensorMap map = changed(denseMap(type, {14, 20}, {16, 8}), [](TensorMap& each) { each.fill = 1; });
    for (Probe probe : {tensorLoad("", map, {0, -1}), tensorStore("", map, {0, 0})}) {
      probe.name += fmt::format("type {} with NaN outside", int(type));
      probe.tensor = reducedWords(".f32", 2048, 1);
      // Ties, the largest number, infinity and NaNs.
      std::ranges::copy(std::vector<uint32_t>{0x3f801000, 0x3f803000, 0x7f7fffff, 0xff800000, 0x7f800001, 0xffc12345,
                                              0x1fff, 0x807fffff},
                        probe.tensor.begin());
      probes.push_back(std::move(probe));
    }
  }
}

void addIm2colProbes(std::vector<Probe>& probes) {
  probes.push_back(tensorLoad("im2col of rank 3", pixelMap({16, 9, 4}, 8, 40, {-2}, {-1}), {8, 3, 1}, {2}));
  probes.push_back(
      tensorLoad("im2col of rank 4", pixelMap({16, 6, 5, 3}, 16, 90, {-1, 0}, {-2, -1}, 1), {0, 2, 1, 0}, {1, 2}));
  probes.push_back(tensorLoad("im2col of rank 5", pixelMap({8, 4, 3, 4, 3}, 8, 100, {0, -1, 1}, {-1, 0, -1}),
                              {0, 1, 0, 2, 0}, {1, 0, 1}));
  probes.push_back(tensorLoad("im2col in steps",
                              changed(pixelMap({12, 7, 8, 3}, 16, 32, {-1, -1}, {-1, -1}),
                                      [](TensorMap& map) {
                                        map.steps = {1, 2, 3, 1, 1};
                                      }),
                              {0, 1, 2, 0}, {1, 1}));
  probes.push_back(tensorStore("im2col", pixelMap({16, 6, 5, 3}, 8, 50, {1, 0}, {-1, -1}), {8, 2, 1, 0}));
}

/// The first extent is in slices.
TensorMap interleavedMap(TensorMap map, uint8_t interleave) {
  map.interleave = interleave;
  map.strides[0] = map.extents[0] * 16 * interleave;
  for (size_t axis = 1; axis + 1 < map.rank(); ++axis) map.strides[axis] = map.strides[axis - 1] * map.extents[axis];
  return map;
}

void addInterleavedProbes(std::vector<Probe>& probes) {
  for (const uint8_t interleave : {1, 2}) {
    const auto load = [&](const char* name, const TensorMap& map, const Point& at, const Point& offsets = {}) {
      probes.push_back(
          tensorLoad(fmt::format("interleave {}, {}", interleave, name), interleavedMap(map, interleave), at, offsets));
    };
    const auto both = [&](const char* name, const TensorMap& map, const Point& at) {
      load(name, map, at);
      probes.push_back(
          tensorStore(fmt::format("interleave {}, {}", interleave, name), interleavedMap(map, interleave), at));
    };
    const TensorMap flat = denseMap(MapType::u16, {11, 4, 5}, {8, 2, 3});
    both("rank 3, past both ends", flat, {5, 2, 3});
    both("rank 4", denseMap(MapType::u32, {6, 4, 3, 3}, {4, 3, 2, 2}), {1, 1, 2, 0});
    both("rank 5", denseMap(MapType::u64, {3, 3, 3, 2, 3}, {2, 2, 2, 2, 2}), {1, 0, 1, 1, 1});
    both("in steps", changed(flat, [](TensorMap& map) { map.steps = {3, 1, 2, 1, 1}; }), {1, 1, 0});
    both("swizzle 1", denseMap(MapType::u16, {11, 4, 5}, {8, 1, 4}, 1), {2, 1, 0});
    load("swizzle 3 of short rows", denseMap(MapType::u64, {6, 8, 2, 2}, {2, 8, 1, 2}, 3), {1, 0, 1, 0});
    load("before the start", flat, {-2, 0, -1});
    load("past the last channels", flat, {0, 4, 0});
    load("NaN outside", changed(denseMap(MapType::f16, {11, 4, 5}, {8, 2, 3}), [](TensorMap& map) { map.fill = 1; }),
         {5, 2, 3});
    load("im2col", pixelMap({6, 5, 2, 3}, 8 * interleave, 48, {-1, 0}, {-2, -1}), {2, 1, 1, 0}, {1, 1});
  }
}

void addReductionProbes(std::vector<Probe>& probes) {
  const auto add = [&](Probe probe, const std::string& opcode) {
    probe.memory = reducedWords(opcode, 64, 1);
    probe.tensor = reducedWords(opcode, 128, 2);
    probes.push_back(std::move(probe));
  };
  for (const std::string& opcode : opcodesWithout(isa::bulkCopyFamily, {"tensor", "cluster", "L2"})) {
    if (holds(opcode, "reduce")) add(bulkProbe(opcode, storingBody(opcode + " [%tensor], [%m], 256")), opcode);
  }
  const std::tuple<const char*, const char*, MapType> reductions[] = {
      {".add", "u32", MapType::u32},   {".add", "u64", MapType::u64},   {".add", "f16", MapType::f16},
      {".add", "bf16", MapType::bf16}, {".add", "f32", MapType::f32},   {".add", "ftz.f32", MapType::f32Flushed},
      {".add", "f64", MapType::f64},   {".min", "s32", MapType::s32},   {".max", "s64", MapType::s64},
      {".min", "f16", MapType::f16},   {".max", "bf16", MapType::bf16}, {".inc", "u32", MapType::u32},
      {".dec", "u32", MapType::u32},   {".and", "u32", MapType::u32},   {".or", "u64", MapType::u64},
      {".xor", "u32", MapType::u32}};
  for (const auto& [reduction, name, type] : reductions) {
    const std::string form = fmt::format("{}.{}", reduction, name);
    add(tensorStore(form, denseMap(type, {8, 6}, {8, 4}), {0, 0}, reduction), form);
  }
}

/// As Triton does it: from zeros in shared memory, to the first bytes of `tensor`, which are wiped at the end.
Probe madeMapProbe() {
  std::string body = "mad.wide.u32 %x1, %t, 4, %m; st.shared.u32 [%x1], 0; bar.sync 0; add.u64 %x2, %tensor, 256; ";
  const auto replace = [&](std::string_view field, std::string_view operands, int bits = 32) {
    body += fmt::format("@%p3 tensormap.replace.tile.{}.shared::cta.b1024.b{} [%m], {}; ", field, bits, operands);
  };
  replace("global_address", "%x2", 64);
  replace("global_stride", "0, 96", 64);
  for (const auto& [field, operands] :
       std::initializer_list<std::pair<const char*, const char*>>{{"rank", "1"},
                                                                  {"box_dim", "0, 32"},
                                                                  {"box_dim", "1, 9"},
                                                                  {"global_dim", "0, 40"},
                                                                  {"global_dim", "1, 12"},
                                                                  {"element_stride", "0, 1"},
                                                                  {"element_stride", "1, 1"},
                                                                  {"elemtype", "10"},
                                                                  {"interleave_layout", "0"},
                                                                  {"swizzle_mode", "2"},
                                                                  {"fill_mode", "1"}}) {
    replace(field, operands);
  }
  body +=
      "bar.warp.sync -1; tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned "
      "[%tensor], [%m], 128;"
      " fence.proxy.tensormap::generic.release.gpu; fence.proxy.tensormap::generic.acquire.gpu [%tensor], 128; "
      "bar.sync 0; ";
  body += loadingBody(
      32 * 9 * 2,
      "cp.async.bulk.tensor.2d.shared::cta.global.mbarrier::complete_tx::bytes [%m+1024], [%tensor, {16, 5}], [bar]");
  return bulkProbe("a map that the kernel makes",
                   body + "st.shared.u32 [%x1], 0; mad.wide.u32 %x1, %t, 4, %tensor; st.global.u32 [%x1], 0;");
}

}  // namespace

std::vector<Probe> bulkCopyProbes() {
  const std::string policy = "createpolicy.fractional.L2::evict_last.b64 %x1, 1.0; ";
  std::vector<Probe> probes = {
      bulkProbe(
          "bulk load",
          "@%p3 cp.async.bulk.prefetch.L2.global [%tensor], 64; " +
              loadingBody(
                  208,
                  "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%m+48], [%tensor+16], 208, [bar]")),
      bulkProbe("bulk load with a cache policy",
                policy + loadingBody(32,
                                     "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint "
                                     "[%m], [%tensor], 32, [bar], %x1")),
      bulkProbe(
          "bulk store",
          policy +
              storingBody("cp.async.bulk.global.shared::cta.bulk_group.L2::cache_hint [%tensor+32], [%m+16], 80, %x1")),
      madeMapProbe()};
  addTileProbes(probes);
  addIm2colProbes(probes);
  addInterleavedProbes(probes);
  addReductionProbes(probes);
  return probes;
}

std::vector<Probe> tensorMapProbes() {
  std::vector<Probe> probes;
  const auto add = [&](const std::string& name, const TensorMap& map) {
    probes.push_back({.name = "tensor map with " + name, .architecture = "90", .tensor = {0}, .map = map});
  };
  const auto vary = [&](const char* name, const TensorMap& map, std::initializer_list<int64_t> values, auto set) {
    for (const int64_t value : values)
      add(fmt::format("{} {}", name, value), changed(map, [&](TensorMap& each) { set(each, value); }));
  };
  const TensorMap tile = denseMap(MapType::u16, {64, 8, 8, 2, 2}, {32, 2, 2, 1, 1}),
                  pixels = pixelMap({16, 6, 5, 3}, 16, 64, {0, 0}, {0, 0});
  const int64_t large = int64_t{1} << 32;
  vary("type", tile, {12, 13, 16}, [](TensorMap& map, int64_t value) { map.type = MapType(value); });
  vary("address", tile, {8, 16}, [](TensorMap& map, int64_t value) { map.address = value; });
  vary("extent", tile, {0, 1, large, large + 1}, [](TensorMap& map, int64_t value) { map.extents[4] = value; });
  vary("stride", tile, {0, 16, 136, (large << 8) - 16, large << 8},
       [](TensorMap& map, int64_t value) { map.strides[0] = value; });
  vary("row", tile, {0, 4, 8, 256, 264}, [](TensorMap& map, int64_t value) { map.box[0] = value; });
  vary("height", tile, {0, 256, 257}, [](TensorMap& map, int64_t value) { map.box[1] = value; });
  vary("rows of 64 bytes in 64 times", tile, {56, 57, 58, 64, 256}, [](TensorMap& map, int64_t value) {
    map.box = {32, 64, uint16_t(value), 1, 1};
  });
  vary("step", tile, {0, 8, 9}, [](TensorMap& map, int64_t value) { map.steps[1] = value; });
  vary("first step", tile, {0, 2, 9}, [](TensorMap& map, int64_t value) { map.steps[0] = value; });
  vary("swizzle", tile, {1, 2, 3, 4, 7}, [](TensorMap& map, int64_t value) { map.swizzle = value; });
  vary("promotion", tile, {3, 4}, [](TensorMap& map, int64_t value) { map.promotion = value; });
  vary("fill", tile, {1, 2}, [](TensorMap& map, int64_t value) { map.fill = value; });
  const TensorMap interleaved = changed(tile, [](TensorMap& map) { map.interleave = 2; });
  vary("interleave", tile, {1, 3}, [](TensorMap& map, int64_t value) { map.interleave = value; });
  vary("interleave 2 and swizzle", interleaved, {0, 1, 2}, [](TensorMap& map, int64_t value) { map.swizzle = value; });
  vary("interleave 2 and address", interleaved, {16, 32}, [](TensorMap& map, int64_t value) { map.address = value; });
  vary("interleave 2 and row", interleaved, {1, 8}, [](TensorMap& map, int64_t value) { map.box[0] = value; });
  vary("interleave 2 and rank", interleaved, {2, 3},
       [](TensorMap& map, int64_t value) { map.lastDimension = value - 1; });
  vary("im2col of rank", pixels, {2, 3}, [](TensorMap& map, int64_t value) { map.lastDimension = value - 1; });
  vary("channels", pixels, {0, 4, 256, 264}, [](TensorMap& map, int64_t value) { map.box[0] = value; });
  vary("pixels", pixels, {0, 1024, 1025}, [](TensorMap& map, int64_t value) { map.box[1] = value; });
  vary("lower corner", pixels, {-129, -128, 5, 6},
       [](TensorMap& map, int64_t value) { map.lowerCorner[0] = int16_t(value); });
  vary("upper corner", pixels, {-5, -4, 127, 128},
       [](TensorMap& map, int64_t value) { map.upperCorner[1] = int16_t(value); });
  return probes;
}

}  // namespace wc::test
