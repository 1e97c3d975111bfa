#include "counts/timing/demands.hpp"

#include <algorithm>
#include <cmath>

#include "counts/gpus/fit.hpp"

namespace wc::counts {
namespace {

/// An SM has four schedulers, each of which issues one instruction a cycle.
constexpr double schedulers = 4;
/// The flops of the mma whose latency is measured.
constexpr double measuredMmaFlops = 2048;
/// A warp waits two cycles for each further wavefront, as data leaves at half the banks' width.
constexpr double wavefrontLatency = 2;

/// Atomics within so many neighbouring lines queue at the same slice of L2, and at the same adder in it.
constexpr double linesPerSlice = 8, linesPerAdder = 4;

double latencyOfCode(const MachineInstruction& machine, const Rates& rates) {
  const Expansion& code = machine.code;
  if (machine.readsSpecial) return rates.sharedLatency;
  const double plain = code.instructions() - code.parallel - code.float64 - code.special;
  return std::max(0.0, plain) * rates.arithmeticLatency + code.float64 * rates.float64Latency +
         code.special * rates.specialLatency;
}

/// As many as would take the tensor cores as long.
double flopsOf16Bits(const MachineInstruction& machine, const isa::Work& work, const GpuModel& gpu) {
  return work.tensorFlops * peakGflopsOf(isa::Precision::tensor16, gpu) / peakGflopsOf(machine.what.precision, gpu);
}

/// Until a request's last sector is there.
double latencyOfReads(const SiteTraffic& traffic, const Rates& rates) {
  const double pastL1 = traffic.l2Requests / traffic.requests;
  if (pastL1 == 0) return rates.l1Latency;
  const double fromDram = std::min(1.0, traffic.warmReadSectors / traffic.l2Sectors);
  const double pastL2 = 1 - std::pow(1 - fromDram, traffic.l2Lines / traffic.l2Requests);
  return std::lerp(rates.l1Latency, std::lerp(rates.l2Latency, rates.dramLatency, pastL2), pastL1);
}

/// The whole GPU's cycles.
double dramCycles(const SiteTraffic& traffic, const Rates& rates) {
  // A copy's writes also pay for turning the bus around.
  const double read = 1 / rates.dramReadBytesPerCycle, write = 2 / rates.dramCopyBytesPerCycle - read;
  return std::max(sectorBytes * (traffic.warmReadSectors * read + traffic.warmWriteSectors * write),
                  traffic.warmLines / rates.dramLinesPerCycle);
}

/// Returns their latency.
double addSharedAtomics(Demand& demand, const SiteTraffic& traffic, const MachineInstruction& machine,
                        const Rates& rates) {
  // There is no float atomic on shared memory, so each lane tries compare-and-swap until it wins.
  if (machine.what.isFloat) {
    demand[Limit::loadPath] += traffic.passes * rates.sharedFloatAtomicCycles;
    return traffic.passes / traffic.requests * (2 * rates.sharedLatency + 2 * rates.branchLatency);
  }
  const double passes = machine.increments ? traffic.wavefronts : traffic.passes;
  demand[Limit::loadPath] += passes * rates.wavefrontCycles;
  return rates.sharedLatency + wavefrontLatency * passes / traffic.requests;
}

void addGlobalAtomics(Demand& demand, const SiteTraffic& traffic, const MachineInstruction& machine,
                      const GpuModel& gpu) {
  const Rates& rates = gpu.rates;
  // ptxas combines a warp's ones, or its 32-bit integers, before it sends them to one address.
  const bool combines = !machine.what.isFloat && (!machine.what.wide || machine.increments);
  const double passes = traffic.passes - (combines ? traffic.uniformPasses : 0);
  const double turn = machine.what.isFloat ? rates.floatAtomicCycles : rates.integerAtomicCycles;
  const auto shareOf = [&](double lines) {
    return traffic.atomicLines > 0 ? std::min(1.0, lines / traffic.atomicLines) : 0;
  };
  const double queue = std::max({traffic.hottestLineShare * turn, shareOf(linesPerAdder) * turn,
                                 shareOf(linesPerSlice) * rates.integerAtomicCycles});
  demand[Limit::atomics] += gpu.multiprocessors * passes * queue;
  demand[Limit::l2Writes] +=
      gpu.multiprocessors * (traffic.sectors + std::max(0.0, passes - traffic.lines)) / rates.l2AtomicSectorsPerCycle;
}

}  // namespace

SiteLoad loadOfInstruction(const MachineInstruction& machine, const isa::Work& work, double warps, double instructions,
                           const GpuModel& gpu) {
  const Rates& rates = gpu.rates;
  const Expansion& code = machine.code;
  SiteLoad load{.latency = latencyOfCode(machine, rates)};
  Demand& demand = load.demand;
  demand[Limit::issue] = instructions / schedulers;
  demand[Limit::float32] = warps * code.float32 * rates.float32Cycles;
  demand[Limit::float64] = warps * code.float64 * rates.float64Cycles;
  demand[Limit::float16] = warps * code.float16 * rates.float16Cycles;
  demand[Limit::integer] = warps * code.integer * rates.integerCycles;
  demand[Limit::multiply] = warps * code.multiply * rates.multiplyCycles;
  demand[Limit::special] = warps * code.special * rates.specialCycles;
  if (machine.what.kind == ClassKind::shuffle) {
    demand[Limit::loadPath] = warps * rates.shuffleCycles;
    load.latency = rates.shuffleLatency;
  } else if (machine.what.kind == ClassKind::barrier) {
    demand[Limit::barriers] = warps * rates.barrierCycles;
  } else if (machine.asynchrony.role == Asynchrony::Role::product) {
    // A narrow product waits for its factors, which shared memory sends a line at a time.
    const double reading = load.background[Limit::loadPath] =
        warps * machine.asynchrony.sharedBytes * rates.wavefrontCycles / lineBytes;
    load.background[Limit::tensor] =
        std::max(warps * flopsOf16Bits(machine, work, gpu) / rates.warpgroupFlopsPerCycle, reading);
  } else if (work.tensorFlops != 0) {
    const double flops = machine.what.precision == isa::Precision::tensor8
                             ? work.tensorFlops * rates.tensorFlopsPerCycle / rates.tensor8FlopsPerCycle
                             : flopsOf16Bits(machine, work, gpu);
    demand[Limit::tensor] = warps * flops / rates.tensorFlopsPerCycle;
    load.latency = rates.tensorLatency * std::clamp(flops / measuredMmaFlops, 1.0, 2.0);
  }
  return load;
}

void addTraffic(SiteLoad& load, const SiteTraffic& traffic, const MachineInstruction& machine, double requests,
                const GpuModel& gpu) {
  if (traffic.requests == 0) return;
  const Rates& rates = gpu.rates;
  Demand& demand = load.demand;
  double latency = 0;
  if (traffic.space == Space::constant) {
    if (machine.code.instructions() == 0) return;
    // One address for the whole warp is fetched into a uniform register, at no cost to speak of.
    const double turns = traffic.passes > traffic.requests ? traffic.passes : 0;
    demand[Limit::constantCache] += turns * rates.constantCycles;
    latency = rates.sharedLatency + turns / traffic.requests * rates.constantCycles;
  } else if (traffic.space == Space::shared) {
    latency = addSharedAtomics(demand, traffic, machine, rates);
  } else {
    const double cycles = std::max(traffic.wavefronts * rates.wavefrontCycles, traffic.lines * rates.tagCycles);
    demand[Limit::loadPath] += cycles;
    demand[Limit::dram] += gpu.multiprocessors * dramCycles(traffic, rates);
    if (traffic.kind == AccessKind::store) {
      // Byte masks travel as one more sector.
      demand[Limit::l2Writes] +=
          gpu.multiprocessors * (traffic.sectors + traffic.partialLines) / rates.l2WriteSectorsPerCycle;
      return;
    }
    if (traffic.kind == AccessKind::atomic) {
      addGlobalAtomics(demand, traffic, machine, gpu);
    } else {
      demand[Limit::l2Reads] += gpu.multiprocessors * std::max(traffic.l2Sectors / rates.l2ReadSectorsPerCycle,
                                                               traffic.l2Lines / rates.l2ReadLinesPerCycle);
    }
    latency = latencyOfReads(traffic, rates) + wavefrontLatency * std::max(0.0, cycles / traffic.requests - 1);
  }
  load.latency += latency * traffic.requests / requests;
  load.isFar = true;
}

void addCopies(SiteLoad& load, std::span<const SiteTraffic> traffic, double sharedBytes, const GpuModel& gpu) {
  const Rates& rates = gpu.rates;
  Demand& demand = load.background;
  double copies = 0, lines = 0;
  for (const SiteTraffic& each : traffic) {
    if (each.requests == 0 || each.space != Space::global) continue;
    demand[Limit::dram] += gpu.multiprocessors * dramCycles(each, rates);
    if (each.kind == AccessKind::load) {
      const double repeated = std::max(0.0, each.l2Sectors - each.distinctSectors);
      demand[Limit::l2Reads] += gpu.multiprocessors * ((each.l2Sectors - repeated) / rates.l2ReadSectorsPerCycle +
                                                       repeated / rates.l2SharedSectorsPerCycle);
      // The measured time includes the copy's issue and a turn of the wait, which have sites of their own.
      const double ofSites = rates.bulkCopyCycles + rates.sharedLatency + rates.branchLatency;
      const double longer = each.isBulk ? std::max(0.0, rates.bulkLoadLatency - ofSites - rates.l2Latency) : 0;
      load.copyLatency = std::max(load.copyLatency, latencyOfReads(each, rates) + longer);
    } else {
      const double rate = each.kind == AccessKind::store ? rates.l2WriteSectorsPerCycle : rates.l2AtomicSectorsPerCycle;
      demand[Limit::l2Writes] += gpu.multiprocessors * (each.sectors + each.partialLines) / rate;
    }
    if (!each.isBulk) continue;
    copies += each.requests;
    lines += each.lines;
  }
  demand[Limit::copyEngine] =
      std::max(copies * rates.bulkCopyCycles, std::max(lines, sharedBytes / lineBytes) * rates.bulkLineCycles);
}

void addSharedAccesses(SiteLoad& load, double wavefronts, bool isLoad, double warps, const GpuModel& gpu) {
  load.demand[Limit::loadPath] += wavefronts * gpu.rates.wavefrontCycles;
  if (!isLoad) return;
  load.latency += gpu.rates.sharedLatency + wavefrontLatency * std::max(0.0, wavefronts / warps - 1);
  load.isFar = true;
}

}  // namespace wc::counts
