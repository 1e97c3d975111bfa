#include "report/advice_wording.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/format.h>

#include "base/text.hpp"
#include "engine/arguments/names.hpp"

namespace wc::report {

std::string_view nameOf(counts::Advice::Kind kind) {
  constexpr std::array<std::string_view, 3> names = {"uncoalesced", "bank-conflict", "divergence"};
  return names.at(static_cast<size_t>(kind));
}

std::string causeText(const counts::Advice& advice) {
  if (advice.kind == counts::Advice::Kind::divergence) {
    return fmt::format("Divergence, {} of {} branches split their warp: the kernel keeps {} of 32 lanes active.",
                       grouped(advice.divergentBranches), grouped(advice.branches), rounded(advice.activeLanes));
  }
  const auto& [isShared, requests, transfers, needed, sample] = advice.access;
  const std::string_view what = sample.isLoad ? "loads" : "stores";
  const std::string figures =
      fmt::format("{} {} a request where {} would do", rounded(counts::perUnit(transfers, requests)),
                  isShared ? "wavefronts" : "sectors", rounded(counts::perUnit(needed, requests)));
  if (isShared) {
    return fmt::format("A {}-way bank conflict on {}, {}: {}.", rounded(counts::perUnit(transfers, needed)), what,
                       figures, layoutText(sample));
  }
  if (advice.access.spansAllocations())
    return fmt::format("Uncoalesced {}, {}: the lanes point into different allocations.", what, figures);
  return fmt::format("Uncoalesced {} {} '{}', {}: {}.", what, sample.isLoad ? "from" : "to",
                     engine::demangle(sample.buffer).name, figures, layoutText(sample));
}

std::string cureText(const counts::Advice& advice) {
  using Cure = counts::Advice::Cure;
  switch (advice.cure) {
    case Cure::joinArrays: return "Keep the data of a warp's threads side by side in one array.";
    case Cure::orderIndices: return "Order the data or the indices so that a warp's elements lie together.";
    case Cure::widenBlock: return "Make the block wider in x, or give each thread a wider element.";
    case Cure::splitFields:
      return "Give neighbouring lanes neighbouring elements: use an array for each field, or one vector access.";
    case Cure::swapAxes: return "Let threadIdx.x run along the contiguous axis, or go through a tile in shared memory.";
    case Cure::spreadIndices: return "Spread the indices over the banks, which repeat every 128 bytes.";
    case Cure::oddStride: return "Give neighbouring lanes neighbouring elements, or make the stride odd.";
    case Cure::swizzle: return "Choose a row length, or a swizzle, that puts the runs in different banks.";
    case Cure::padRows:
      return fmt::format("Pad each row by {} bytes, so that a column runs through all the banks.",
                         std::max<uint32_t>(counts::bankBytes, advice.access.sample.bytes));
    case Cure::alignBranches: return "Arrange the work so that the 32 threads of a warp take the same path.";
  }
  return {};
}

std::string layoutText(const counts::AccessSample& sample) {
  const auto stride = counts::strideOf(sample);
  if (!stride) return "the lanes are scattered";
  if (stride->runLanes == 1) return "one lane is active";
  const auto distance = [](int64_t bytes) { return counted(std::abs(bytes), "byte"); };
  const bool adjoin = std::abs(stride->step) == sample.bytes;
  if (stride->jump && (adjoin || stride->step == 0)) {
    const std::string runs = fmt::format("runs of {} lanes {}", stride->runLanes,
                                         adjoin ? "touch neighbouring elements" : "share an address");
    return *stride->jump == 0 ? runs + ", the same in each run"
                              : fmt::format("{}, and the runs are {} apart", runs, distance(*stride->jump));
  }
  if (stride->step == 0) return "all lanes share an address";
  if (adjoin) return "neighbouring lanes touch neighbouring elements";
  return fmt::format("neighbouring lanes are {} apart{}", distance(stride->step),
                     stride->jump ? fmt::format(", in runs of {}", stride->runLanes) : "");
}

}  // namespace wc::report
