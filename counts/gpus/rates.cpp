#include "counts/gpus/rates.hpp"

#include <array>

namespace wc::counts {
namespace {

constexpr auto rateTable = std::to_array<RateFigure>({
    {"launchMicroseconds", &Rates::launchMicroseconds},
    {"blocksPerMicrosecond", &Rates::blocksPerMicrosecond},
    {"blockLatency", &Rates::blockLatency},
    {"warpStartCycles", &Rates::warpStartCycles},
    {"float32Cycles", &Rates::float32Cycles},
    {"float64Cycles", &Rates::float64Cycles},
    {"float16Cycles", &Rates::float16Cycles},
    {"integerCycles", &Rates::integerCycles},
    {"multiplyCycles", &Rates::multiplyCycles},
    {"specialCycles", &Rates::specialCycles},
    {"shuffleCycles", &Rates::shuffleCycles},
    {"barrierCycles", &Rates::barrierCycles},
    {"tensorFlopsPerCycle", &Rates::tensorFlopsPerCycle},
    {"wavefrontCycles", &Rates::wavefrontCycles},
    {"tagCycles", &Rates::tagCycles},
    {"constantCycles", &Rates::constantCycles},
    {"sharedFloatAtomicCycles", &Rates::sharedFloatAtomicCycles},
    {"arithmeticLatency", &Rates::arithmeticLatency},
    {"float64Latency", &Rates::float64Latency},
    {"specialLatency", &Rates::specialLatency},
    {"shuffleLatency", &Rates::shuffleLatency},
    {"tensorLatency", &Rates::tensorLatency},
    {"branchLatency", &Rates::branchLatency},
    {"barrierLatency", &Rates::barrierLatency},
    {"sharedLatency", &Rates::sharedLatency},
    {"l1Latency", &Rates::l1Latency},
    {"l2Latency", &Rates::l2Latency},
    {"dramLatency", &Rates::dramLatency},
    {"l2ReadSectorsPerCycle", &Rates::l2ReadSectorsPerCycle},
    {"l2ReadLinesPerCycle", &Rates::l2ReadLinesPerCycle},
    {"l2WriteSectorsPerCycle", &Rates::l2WriteSectorsPerCycle},
    {"l2AtomicSectorsPerCycle", &Rates::l2AtomicSectorsPerCycle},
    {"l2UsableBytes", &Rates::l2UsableBytes},
    {"dramReadBytesPerCycle", &Rates::dramReadBytesPerCycle},
    {"dramCopyBytesPerCycle", &Rates::dramCopyBytesPerCycle},
    {"dramLinesPerCycle", &Rates::dramLinesPerCycle},
    {"integerAtomicCycles", &Rates::integerAtomicCycles},
    {"floatAtomicCycles", &Rates::floatAtomicCycles},
    {"tensor8FlopsPerCycle", &Rates::tensor8FlopsPerCycle},
    {"warpgroupFlopsPerCycle", &Rates::warpgroupFlopsPerCycle},
    {"warpgroupLatency", &Rates::warpgroupLatency},
    {"bulkLoadLatency", &Rates::bulkLoadLatency},
    {"bulkStoreLatency", &Rates::bulkStoreLatency},
    {"bulkCopyCycles", &Rates::bulkCopyCycles},
    {"bulkLineCycles", &Rates::bulkLineCycles},
    {"l2SharedSectorsPerCycle", &Rates::l2SharedSectorsPerCycle},
    {"clusterBarrierLatency", &Rates::clusterBarrierLatency},
    {"clusterBarrierCycles", &Rates::clusterBarrierCycles},
});
static_assert(sizeof(Rates) == rateTable.size() * sizeof(double), "every rate needs a row");

}  // namespace

std::span<const RateFigure> rateFigures() { return rateTable; }

}  // namespace wc::counts
