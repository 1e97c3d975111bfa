// Each file here is compiled twice, so that every faulty kernel has a correct twin. Above a kernel,
//   launch: GRID BLOCK [+SHARED] ARGUMENT...    is its launch, with arguments as `warpcount run` takes them;
//   finds: SEVERITY KIND MARK... ["WORDS"]      is a finding of the faulty twin, on the lines that end in those marks.
// The faulty twin must give exactly these findings, and the correct one none.
#pragma once

#define KERNEL extern "C" __global__ void

constexpr bool buggy = BUGGY;
constexpr unsigned allLanes = 0xffffffff;
