// Occupancy and the roofline as text.
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "report/table.hpp"
#include "report/text.hpp"

namespace wc::report {
namespace {

std::string residencyText(const counts::Occupancy& occupancy) {
  if (occupancy.blocksPerSm == 0) {
    return fmt::format("the kernel cannot launch, for want of {}", nameOf(occupancy.limitedBy));
  }
  return fmt::format("{}{:.0f}%, {} and {} of {} warps on each SM, limited by {}",
                     occupancy.needs.registers ? "" : "at most ", 100 * occupancy.fraction(),
                     counted(occupancy.blocksPerSm, "block"), occupancy.warpsPerSm, occupancy.mostWarpsPerSm,
                     nameOf(occupancy.limitedBy));
}

std::string supplyText(counts::Resource resource, const counts::BlockNeeds& needs, const counts::GpuModel& gpu) {
  const auto both = [](uint64_t asked, uint64_t supply) {
    return fmt::format("{} a block, {} an SM", grouped(asked), grouped(supply));
  };
  switch (resource) {
    case counts::Resource::warps: return both((needs.threads + lanesPerWarp - 1) / lanesPerWarp, gpu.warpsPerSm);
    case counts::Resource::threads:
      return fmt::format("{}, at most {} a block", both(needs.threads, gpu.threadsPerSm), grouped(gpu.threadsPerBlock));
    case counts::Resource::blocks: return both(1, gpu.blocksPerSm);
    case counts::Resource::registers:
      return fmt::format("{} a thread, {} an SM, at most {} a thread", grouped(needs.registers.value_or(0)),
                         grouped(gpu.registersPerSm), gpu.registersPerThread);
    case counts::Resource::sharedMemory:
      return fmt::format("{} and {} reserved a block, {} an SM", counted(needs.sharedBytes, "byte"),
                         grouped(gpu.reservedSharedBytes), grouped(gpu.sharedBytesPerSm));
    case counts::Resource::barriers: return both(needs.barriers, gpu.barriersPerSm);
  }
  return {};
}

std::string registersText(const engine::GpuFit& fit) {
  const auto& registers = fit.occupancy.needs.registers;
  if (!registers) return "Registers are unknown without a ptxas that builds this PTX for it";
  const std::string spills =
      fit.spilledBytes == 0 ? "" : fmt::format(", {} spilled", counted(fit.spilledBytes, "byte"));
  return fmt::format("{} a thread{}", counted(*registers, "register"), spills);
}

std::string_view peakNameOf(isa::Precision precision) {
  constexpr std::array<std::string_view, isa::precisionCount> names = {"float32",
                                                                       "float64",
                                                                       "float16",
                                                                       "tensor cores'",
                                                                       "tensor cores' tf32",
                                                                       "tensor cores' float64",
                                                                       "tensor cores' integer",
                                                                       "tensor cores' 8-bit float"};
  return names[static_cast<size_t>(precision)];
}

std::string rooflineText(const engine::LaunchResult& result) {
  const counts::Roofline roofline = engine::rooflineOf(result);
  const bool hasBulkCopies = roofline.traffic.bytes > result.counts.globalSectors() * counts::sectorBytes;
  const std::string_view bytesCounted = result.estimate ? "DRAM traffic"
                                        : hasBulkCopies ? "bulk copies and global sectors"
                                                        : "global sectors";
  if (roofline.traffic.bytes == 0) return fmt::format("no {}, so bandwidth is no limit", bytesCounted);
  if (roofline.flops == 0) {
    return fmt::format("no flops for {} of {}, so bandwidth is the only roof", counted(roofline.traffic.bytes, "byte"),
                       bytesCounted);
  }
  return fmt::format("{}-bound, at {} flops a byte of {}; the {} ridge is at {}",
                     roofline.computeBound() ? "compute" : "memory", rounded(roofline.intensity()), bytesCounted,
                     peakNameOf(roofline.precision), rounded(roofline.ridge()));
}

/// Where loads are served, and what the rarer kinds of access cost.
std::string memoryText(const counts::MemoryTraffic& memory) {
  std::vector<std::string> parts;
  if (memory.l2ReadSectors > memory.l1ReadSectors) {
    parts.push_back(fmt::format("bulk copies and loads ask L2 for {}", counted(memory.l2ReadSectors, "sector")));
  } else if (memory.l1ReadSectors != 0) {
    parts.push_back(fmt::format("loads ask L1 for {} and L2 for {}", counted(memory.l1ReadSectors, "sector"),
                                grouped(memory.l2ReadSectors)));
  }
  if (memory.atomicSectors != 0)
    parts.push_back(fmt::format("atomics take {}", counted(memory.atomicSectors, "sector")));
  if (memory.localSectors != 0) {
    const std::string spills =
        memory.spillSectors == 0 ? "" : fmt::format(", {} of them for spills", grouped(memory.spillSectors));
    parts.push_back(fmt::format("local memory takes {}{}", counted(memory.localSectors, "sector"), spills));
  }
  if (memory.constantPasses > memory.constantRequests) {
    parts.push_back(fmt::format("constant loads take {} passes a request",
                                rounded(counts::perUnit(memory.constantPasses, memory.constantRequests))));
  }
  if (memory.dramReadBytes != 0) parts.push_back(fmt::format("DRAM sends {}", counted(memory.dramReadBytes, "byte")));
  return parts.empty() ? "" : wrapped(fmt::format("Modelled from cold caches: {}.", fmt::join(parts, "; ")), "", "  ");
}

}  // namespace

std::string occupancyText(const counts::Occupancy& occupancy, const counts::GpuModel& gpu) {
  std::vector<Row> rows = {{"", "blocks"}};
  rows.reserve(occupancy.limits.size() + 1);
  for (const counts::BlockLimit& limit : occupancy.limits) {
    rows.push_back({std::string(nameOf(limit.resource)), grouped(limit.blocks),
                    limit.blocks == occupancy.blocksPerSm ? "binds" : "",
                    supplyText(limit.resource, occupancy.needs, gpu)});
  }
  return fmt::format("Occupancy on {}: {}.\n\n{}", gpu.name, residencyText(occupancy), tableText(rows, "lrll"));
}

std::string fitText(const engine::LaunchResult& result) {
  if (!result.fit) return {};
  const engine::GpuFit& fit = *result.fit;
  return wrapped(
             fmt::format("Occupancy on {}: {}. {}.", fit.gpu.name, residencyText(fit.occupancy), registersText(fit)),
             "", "  ") +
         (result.estimate ? memoryText(result.estimate->memory) : "") +
         wrapped(fmt::format("Roofline: {}.", rooflineText(result)), "", "  ");
}

}  // namespace wc::report
