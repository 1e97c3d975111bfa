// Clusters: where their blocks lie, and every way from one block into the shared memory of the next.
#include <tuple>

#include <fmt/core.h>

#include "emulator/isa/table.hpp"
#include "tests/emulator/warp/probes/probe.hpp"

namespace wc::test {
namespace {

constexpr uint32_t clusterProbeBlocks = 8, wordsPerBlock = 128;

/// Two clusters of four. %r1 is the next rank, %x5 that block's memory, %x6 the thread's 16 bytes of it, and %x7 its
/// `bar`.
Probe neighbourProbe(const std::string& name, const std::string& body, uint32_t results = 1) {
  return {
      .name = name,
      .body = fmt::format(
          "{}mov.u32 %r0, %cluster_ctarank; add.u32 %r1, %r0, 1; rem.u32 %r1, %r1, 4; mapa.shared::cluster.u64 %x5, "
          "%m, %r1;"
          " mad.wide.u32 %x6, %t, 16, %x5; mapa.shared::cluster.u64 %x7, bar, %r1; fence.mbarrier_init.release.cluster;"
          " barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned; {} barrier.cluster.arrive.release; "
          "barrier.cluster.wait.acquire;",
          prepareBulk, body),
      .operands = reducedWords(name, 4 * lanesPerWarp * clusterProbeBlocks, 1),
      .results = results,
      .memory = reducedWords(name, wordsPerBlock * clusterProbeBlocks, 2),
      .place = Probe::Memory::shared,
      .architecture = "90a",
      .grid = {clusterProbeBlocks},
      .cluster = Dim3{4}};
}

Probe deliveryProbe(const std::string& name, uint32_t bytes, const std::string& send) {
  return neighbourProbe(
      name, fmt::format("@%p3 mbarrier.arrive.expect_tx.shared.b64 _, [bar], {}; {};{}", bytes, send, awaitBulk));
}

Probe registersProbe(const std::string& name, std::optional<Dim3> cluster, bool fixesCluster) {
  Probe probe{.name = "cluster registers, " + name,
              .threads = 1,
              .memory = std::vector<uint32_t>(48),
              .architecture = "90",
              .grid = {4, 3, 4},
              .cluster = cluster,
              .fixesCluster = fixesCluster};
  for (const char* vector : {"clusterid", "nclusterid", "cluster_ctaid", "cluster_nctaid"}) {
    for (const char axis : {'x', 'y', 'z'})
      probe.body += fmt::format("mov.u32 %d{}, %{}.{}; ", probe.results++, vector, axis);
  }
  probe.body +=
      "mov.u32 %d12, %cluster_ctarank; mov.u32 %d13, %cluster_nctarank; mov.pred %p0, %is_explicit_cluster; selp.u32 "
      "%d14, 1, 0, %p0;";
  probe.results += 3;
  return probe;
}

void addDeliveryProbes(std::vector<Probe>& probes) {
  const std::string wide = "mov.b64 %x1, {%a0, %a1}; mov.b64 %x2, {%a2, %a3}; ";
  const std::tuple<const char*, const char*, uint32_t> stores[] = {{"u32", "%a0", 4},
                                                                   {"b64", "%x1", 8},
                                                                   {"v2.f32", "{%a0, %a1}", 8},
                                                                   {"v4.b32", "{%a0, %a1, %a2, %a3}", 16},
                                                                   {"v2.u64", "{%x1, %x2}", 16}};
  for (const auto& [type, values, bytes] : stores) {
    const std::string opcode = fmt::format("st.async.shared::cluster.mbarrier::complete_tx::bytes.{}", type);
    probes.push_back(
        deliveryProbe(opcode, lanesPerWarp * bytes, fmt::format("{}{} [%x6], {}, [%x7]", wide, opcode, values)));
  }
  for (const std::string& opcode : opcodesWithout(isa::clusterFamily, {"st.async", "mapa", "getctarank"})) {
    if (!holds(opcode, "shared::cluster")) continue;
    const bool isWide = opcode.ends_with("64");
    probes.push_back(deliveryProbe(opcode, lanesPerWarp * (isWide ? 8 : 4),
                                   fmt::format("{}{} [%x6], {}, [%x7]", wide, opcode, isWide ? "%x1" : "%a0")));
  }
  for (const std::string& opcode : opcodesWithout(isa::bulkCopyFamily, {"global", "tensor", "group"})) {
    probes.push_back(deliveryProbe(opcode, 240, "@%p3 " + opcode + " [%x5+256], [%m+16], 240, [%x7]"));
  }

  // Ranks 0 and 1 each send to two blocks, of which one is not theirs.
  const std::string senders =
      "setp.lt.and.u32 %p1, %r0, 2, %p3; shl.b16 %h0, 5, %r0; shl.b32 %r2, %r0, 4; mad.wide.u32 %x1, %r2, 1, %tensor; "
      "@%p1 ";
  const std::string how = "shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%m+128], ";
  probes.push_back(
      deliveryProbe("multicast of a range", 96, senders + "cp.async.bulk." + how + "[%x1], 96, [bar], %h0"));
  probes.back().tensor = countingHalves(0, 256);
  probes.push_back(deliveryProbe("multicast of a tile", 96,
                                 senders + "cp.async.bulk.tensor.2d." + how + "[%tensor, {%r2, 1}], [bar], %h0"));
  probes.back().tensor = countingHalves(0, 256);
  probes.back().map = TensorMap{.type = TensorMap::Type::u16,
                                .lastDimension = 1,
                                .strides = {128},
                                .extents = {64, 8},
                                .box = {16, 3},
                                .steps = {1, 1}};
}

}  // namespace

std::vector<Probe> clusterProbes() {
  const std::string generic = "cvta.shared.u64 %x1, %m; mapa.u64 %x2, %x1, %r1; ";
  std::vector<Probe> probes = {
      registersProbe("without one", std::nullopt, true),
      registersProbe("fixed by the kernel", Dim3{2, 3, 1}, true),
      registersProbe("given at the launch", Dim3{2, 1, 4}, false),
      neighbourProbe("loads from the next block", "ld.shared::cluster.v4.u32 {%d0, %d1, %d2, %d3}, [%x6];", 4),
      neighbourProbe(
          "stores to the next block",
          "st.shared::cluster.u8 [%x6+1], %a0; st.relaxed.cluster.shared::cluster.v2.u32 [%x6+8], {%a1, %a2};"),
      neighbourProbe(
          "atomics in the next block",
          "atom.shared::cluster.exch.b32 %d0, [%x6+4], %a0; red.relaxed.cluster.shared::cluster.add.u32 [%x5], %a1;"),
      neighbourProbe("each lane to another block",
                     generic + "rem.u32 %r2, %t, 4; mapa.u64 %x2, %x2, %r2; mad.wide.u32 %x2, %t, 16, %x2; ld.u32 %d0, "
                               "[%x2]; atom.add.u32 _, [%x2+4], %a0;"),
      neighbourProbe("ranks and spaces of addresses",
                     generic + "getctarank.u64 %d0, %x2; getctarank.u64 %d1, %x1; mov.u32 %r2, staged; "
                               "mapa.shared::cluster.u32 %r2, %r2, 2; getctarank.shared::cluster.u32 %d2, %r2;"
                               " isspacep.shared %p0, %x2; selp.u32 %d3, 1, 0, %p0; isspacep.shared::cluster %p0, %x2; "
                               "selp.u32 %d4, 1, 0, %p0;"
                               " mapa.u64 %x3, %x2, %r0; setp.eq.u64 %p0, %x3, %x1; selp.u32 %d5, 1, 0, %p0; "
                               "cvta.to.shared::cluster.u64 %x3, %x2; ld.shared::cluster.u32 %d6, [%x3];",
                     7),
      neighbourProbe("an arrival in the next block",
                     std::string("st.shared::cluster.u32 [%x6], %a0; bar.sync 0; @%p3 "
                                 "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%x7];") +
                         awaitBulk + "ld.shared.u32 %d1, [%m+16];",
                     2),
      neighbourProbe(
          "a relaxed barrier between fences",
          "st.shared::cluster.u32 [%x6], %a0; fence.acq_rel.cluster; fence.release.sync_restrict::shared::cta.cluster; "
          "barrier.cluster.arrive.relaxed;"
          " barrier.cluster.wait; fence.acquire.sync_restrict::shared::cluster.cluster; ld.shared.u32 %d0, [%m+16];")};
  addDeliveryProbes(probes);
  return probes;
}

}  // namespace wc::test
