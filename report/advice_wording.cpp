#include "report/advice_wording.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/format.h>

#include "base/text.hpp"
#include "engine/arguments/names.hpp"
#include "report/source_text.hpp"

namespace wc::report {
namespace {

std::string bufferText(const counts::LineAccess& access) { return engine::demangle(access.sample.buffer).name; }

std::string wasteText(const counts::LineAccess& access) {
  const std::string_view what = access.kind == AccessKind::atomic ? "atomics"
                                : access.kind == AccessKind::load ? "loads"
                                                                  : "stores";
  const std::string_view unit = access.space == Space::shared     ? "wavefronts"
                                : access.space == Space::constant ? "passes"
                                                                  : "sectors";
  const std::string figures =
      fmt::format("{} {} a request where {} would do", rounded(counts::perUnit(access.transfers, access.requests)),
                  unit, rounded(counts::perUnit(access.needed, access.requests)));
  if (access.space == Space::constant) return fmt::format("Constant loads from different addresses, {}.", figures);
  if (access.space == Space::shared) {
    const std::string ways = rounded(counts::perUnit(access.transfers, access.needed));
    const bool startsWithVowel = ways.starts_with("8") || ways.starts_with("11") || ways.starts_with("18");
    return fmt::format("{} {}-way bank conflict on {}, {}: {}.", startsWithVowel ? "An" : "A", ways, what, figures,
                       layoutText(access.sample));
  }
  if (access.spansAllocations())
    return fmt::format("Uncoalesced {}, {}: the lanes point into different allocations.", what, figures);
  return fmt::format("Uncoalesced {} {} '{}', {}: {}.", what, access.kind == AccessKind::load ? "from" : "to",
                     bufferText(access), figures, layoutText(access.sample));
}

}  // namespace

std::string_view nameOf(counts::Advice::Kind kind) {
  constexpr auto names =
      std::to_array<std::string_view>({"uncoalesced", "bank-conflict", "divergence", "scattered-constants",
                                       "contended-atomics", "reuse", "wider-loads", "spills", "idle-gpu", "division"});
  return names.at(static_cast<size_t>(kind));
}

std::string causeText(const counts::Advice& advice) {
  using Kind = counts::Advice::Kind;
  const counts::LineAccess& access = advice.access;
  switch (advice.kind) {
    case Kind::uncoalesced:
    case Kind::bankConflict:
    case Kind::scatteredConstants: return wasteText(access);
    case Kind::divergence:
      return fmt::format("Divergence, {} of {} branches split their warp: the kernel keeps {} of 32 lanes active.",
                         grouped(advice.divergentBranches), grouped(advice.branches), rounded(advice.activeLanes));
    case Kind::contendedAtomics:
      return fmt::format("Contended atomics: {} queue for the same few addresses of '{}'.",
                         counted(access.requests, "request"), bufferText(access));
    case Kind::reuse:
      return fmt::format("Repeated loads from '{}': each sector is asked for {} times.", bufferText(access),
                         rounded(access.sectors / access.distinctSectors));
    case Kind::widerLoads:
      return fmt::format("Narrow loads from '{}', {} a lane, keep too little data under way.", bufferText(access),
                         counted(access.sample.bytes, "byte"));
    case Kind::spills:
      return fmt::format("ptxas spills {} of each thread's registers, which adds about {} of local memory.",
                         counted(advice.amount, "byte"), counted(advice.beside, "sector"));
    case Kind::idleGpu:
      return fmt::format("The GPU is mostly idle: the grid has {} where it could hold {}.",
                         counted(advice.amount, "block"), grouped(advice.beside));
    case Kind::division:
      return fmt::format("Integer division by a variable takes {:.0f}% of the instructions: a GPU has no divider.",
                         100 * counts::perUnit(advice.amount, advice.beside));
  }
  return {};
}

std::string savingText(double saving) {
  return fmt::format("That is predicted to save about {:.0f}%.", std::min(100 * saving, 99.0));
}

std::string inliningText(const counts::Advice& advice) {
  std::string text;
  for (const SourceLine& place : advice.inlining)
    text += (text.empty() ? "The access is at " : ", inlined at ") + placeText(place);
  return text + '.';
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
    case Cure::leaveConstantMemory: return "Keep a table that lanes index apart in global or shared memory.";
    case Cure::combineFirst: return "Combine the values of a warp or a block first, and send one atomic for all.";
    case Cure::tile:
      return "Keep a tile in shared memory, or let each thread compute several results from what it loads.";
    case Cure::takeSeveral: return "Let each thread take 16 bytes at once, as a float4 does.";
    case Cure::freeRegisters: return "Allow more registers with looser launch bounds, or keep fewer values live.";
    case Cure::moreBlocks: return "Split the work over more threads and blocks.";
    case Cure::smallerBlocks:
      return fmt::format("Launch the same threads in blocks of {}, so that they reach more SMs.", advice.threads);
    case Cure::avoidDivision:
      return "Use a mask or a shift for a power of two, make the divisor a constant, or step the index instead.";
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
