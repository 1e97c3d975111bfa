// Occupancy and the roofline as text.
#include <fmt/format.h>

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

std::string positionText(const counts::Roofline& roofline, std::string_view bytesCounted) {
  return fmt::format("{} flops a byte counting {} ({}-bound)", rounded(roofline.intensity()), bytesCounted,
                     roofline.computeBound() ? "compute" : "memory");
}

std::string rooflineText(const engine::GpuFit& fit, const counts::Counts& counts) {
  const counts::Roofline uncached = fit.uncached(counts);
  if (uncached.traffic.bytes == 0) return "no global load or store, so bandwidth is no limit";
  if (uncached.flops == 0) {
    return fmt::format("no flops for {} of global sectors, so bandwidth is the only roof",
                       counted(uncached.traffic.bytes, "byte"));
  }
  const auto cached = fit.cached(counts);
  return fmt::format("{}{}; the {} ridge is at {}", positionText(uncached, "every global sector"),
                     cached ? ", " + positionText(*cached, "each buffer once") : "",
                     uncached.onTensorCores ? "tensor cores'" : "float32", rounded(uncached.ridge()));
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
         wrapped(fmt::format("Roofline: {}.", rooflineText(fit, result.counts)), "", "  ");
}

}  // namespace wc::report
