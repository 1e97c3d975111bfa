// Replays one workgroup's trace through its share of an SM's L1 cache.
// A line stays until about that many others have come in since it was last touched.
// Stores go through to L2.
#pragma once

#include <cstdint>
#include <vector>

#include "counts/caches/trace.hpp"

namespace wc::counts {

/// Of one stream.
struct L1Outcome {
  double missedSectors = 0, missedLines = 0, missedRequests = 0;  ///< What loads had to ask L2 for.
  double firstSectors = 0, firstLines = 0;                        ///< What the workgroup had not touched before.
  /// Of those, what DRAM would send for reads: it sends sectors in pairs, and none that the workgroup has written.
  double fetchedSectors = 0;
  double writtenSectors = 0, writtenWords = 0;  ///< Each once.
  double evictedSectors = 0;                    ///< Missed, though the workgroup had them before,
  double evictedDistance = 0;                   ///< and the sum of how many lines before.
  double passesAtHottest = 0;  ///< Of atomics: its passes, if every line had as many as the one with most.
  double backSteps = 0;        ///< Touches of a lower line than the last, within a request.
  uint64_t lowestLine = UINT64_MAX, highestLine = 0;
};

/// One for each of the trace's streams.
std::vector<L1Outcome> replay(const WorkgroupTrace& trace, double capacityLines);

}  // namespace wc::counts
