// How fast each part of a GPU is. Each figure is what one microbenchmark of `calibrate` measures.
// A cycle is one of the model's clock. `rateFigures()` is the one list of their keys.
#pragma once

#include <span>
#include <string_view>

namespace wc::counts {

struct Rates {
  double launchMicroseconds = 0;  ///< An empty kernel, among others in a stream.
  double blocksPerMicrosecond = 0;
  double blockLatency = 0, warpStartCycles = 0;  ///< From a block's end to its successor's first instruction.

  // The cycles for which one warp's instruction takes up an SM's pipe.
  double float32Cycles = 0, float64Cycles = 0, float16Cycles = 0, integerCycles = 0, multiplyCycles = 0;
  double specialCycles = 0, shuffleCycles = 0, barrierCycles = 0;
  double tensorFlopsPerCycle = 0;  ///< Of an SM, with mma on 16-bit floats.

  // Likewise for a wavefront, a line's tag, one address of constant memory, and a turn of a float atomic's loop.
  double wavefrontCycles = 0, tagCycles = 0, constantCycles = 0, sharedFloatAtomicCycles = 0;

  // The cycles until a result can be used.
  double arithmeticLatency = 0, float64Latency = 0, specialLatency = 0, shuffleLatency = 0, tensorLatency = 0;
  double branchLatency = 0, barrierLatency = 0;
  double sharedLatency = 0, l1Latency = 0, l2Latency = 0, dramLatency = 0;

  // Of the whole GPU.
  double l2ReadSectorsPerCycle = 0, l2ReadLinesPerCycle = 0, l2WriteSectorsPerCycle = 0, l2AtomicSectorsPerCycle = 0;
  double l2UsableBytes = 0;  ///< Data that is read again and again is half as fast from this size on.
  double dramReadBytesPerCycle = 0, dramCopyBytesPerCycle = 0, dramLinesPerCycle = 0;
  double integerAtomicCycles = 0, floatAtomicCycles = 0;  ///< Between atomics on one address.

  // Only Hopper can measure the rest. Other GPUs have the H100's.
  double tensor8FlopsPerCycle = 0;                          ///< Of an SM, with mma on 8-bit floats.
  double warpgroupFlopsPerCycle = 0, warpgroupLatency = 0;  ///< Likewise with wgmma on 16 bits, and until a wait ends.
  double bulkLoadLatency = 0, bulkStoreLatency = 0;         ///< Of one line, from and to L2.
  double bulkCopyCycles = 0, bulkLineCycles = 0;  ///< What a copy, or each line, takes of an SM's copy engine.
  double l2SharedSectorsPerCycle = 0;             ///< Where many SMs copy the same data at once.
  double clusterBarrierLatency = 0, clusterBarrierCycles = 0;  ///< If it releases. The second is for each warp.
};

struct RateFigure {
  std::string_view key;
  double Rates::*member;
};

std::span<const RateFigure> rateFigures();

}  // namespace wc::counts
