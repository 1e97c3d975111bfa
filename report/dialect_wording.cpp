#include "report/dialect_wording.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/advice_wording.hpp"
#include "report/finding_wording.hpp"
#include "report/race_wording.hpp"

namespace wc::report {
namespace {

struct Term {
  Dialect dialect;
  std::string_view cuda, own;
};

/// Longer phrases come before their parts.
constexpr auto glossary = std::to_array<Term>({
    {Dialect::triton, "__syncthreads()", "tl.debug_barrier()"},
    {Dialect::triton, "compute it in size_t", "convert it with .to(tl.int64) before multiplying"},
    {Dialect::triton, "a host pointer, freed memory", "a CPU tensor, a freed one"},
    {Dialect::triton, "'global_smem'", "shared memory"},
    {Dialect::triton, "fill the buffer before the launch, or assign to the element before adding to it",
     "make the tensor with torch.zeros, or mask the load"},
    {Dialect::numba, "__syncthreads()", "cuda.syncthreads()"},
    {Dialect::numba, "__syncwarp()", "cuda.syncwarp()"},
    {Dialect::numba, "__threadfence()", "cuda.threadfence()"},
    {Dialect::numba, "__ballot_sync()", "cuda.ballot_sync()"},
    {Dialect::numba, " threadIdx.x", " cuda.threadIdx.x"},
    {Dialect::numba, "use an atomic", "use cuda.atomic.add or another atomic"},
    {Dialect::numba, "volatile or atomic", "atomic"},
    {Dialect::numba, "make it volatile", "use the value that the atomic returns"},
    {Dialect::numba, "atomicMin or atomicMax", "cuda.atomic.min or max"},
    {Dialect::numba, "compute it in size_t", "compute it in int64"},
    {Dialect::numba, "16 bytes at once, as a float4 does", "several elements, in a loop over cuda.gridsize(1)"},
    {Dialect::numba, "call cudaStreamSynchronize on", "call synchronize() on"},
    {Dialect::numba, "cudaEventRecord", "event.record"},
    {Dialect::numba, "cudaStreamWaitEvent", "event.wait"},
    {Dialect::pytorch, "call cudaStreamSynchronize on", "call synchronize() on"},
    {Dialect::pytorch, "cudaEventRecord", "record_event()"},
    {Dialect::pytorch, "cudaStreamWaitEvent", "wait_event(), or wait_stream(),"},
});

std::string programText(const Geometry& geometry, const Dim3& block) {
  if (geometry.grid.z > 1) return fmt::format("program ({}, {}, {})", block.x, block.y, block.z);
  return geometry.grid.y > 1 ? fmt::format("program ({}, {})", block.x, block.y) : fmt::format("program {}", block.x);
}

std::string_view tritonVerb(AccessKind kind) {
  return kind == AccessKind::atomic ? "atomically updates" : kind == AccessKind::store ? "stores" : "loads";
}

std::string_view tritonCure(const cause::Race& race, bool acrossPrograms) {
  using Hazard = cause::Race::Hazard;
  const bool bothStore = race.earlier.kind == AccessKind::store && race.later.kind == AccessKind::store;
  if (race.hazard == Hazard::sameValue)
    return "both store the same value, so this is harmless for as long as they do; mask off all but one";
  if (race.hazard == Hazard::notAcquired)
    return "a flag puts them in order, but its atomics are relaxed; give them sem=\"acq_rel\"";
  if (race.hazard == Hazard::firstGuess)
    return "that is harmless if the load only starts a tl.atomic_cas loop, or spares a tl.atomic_min or tl.atomic_max";
  if (acrossPrograms) {
    return "programs run in any order: give each its own elements with its offsets and its mask, or use tl.atomic_add "
           "or another atomic, or two launches";
  }
  return bothStore ? "a program's threads do not keep step: store to each element once, use tl.atomic_add, or put "
                     "tl.debug_barrier() between two stores"
                   : "a program's threads do not keep step; put tl.debug_barrier() between the two";
}

/// An author of Triton thinks of programs, and does not choose which thread has which element.
std::string tritonWording(const cause::Race& race, const FindingSite& earlier, const FindingSite& later) {
  const bool acrossPrograms = race.earlierIsUnknown || earlier.block != later.block;
  const std::string first = race.earlierIsUnknown ? "another program" : programText(race.geometry, earlier.block);
  return fmt::format("{}{} {} {} on line {} and {} {} it on {}, with nothing to order them; {}",
                     acrossPrograms ? "" : "one thread of ", first, tritonVerb(race.earlier.kind),
                     elementText(race.place), earlier.source.line,
                     acrossPrograms ? programText(race.geometry, later.block) : "another", tritonVerb(race.later.kind),
                     lineText(later, earlier), tritonCure(race, acrossPrograms));
}

std::optional<std::string_view> tritonCure(counts::Advice::Cure cure) {
  using Cure = counts::Advice::Cure;
  switch (cure) {
    case Cure::widenBlock:
    case Cure::splitFields:
    case Cure::swapAxes:
      return "Let one axis of the tile run along memory, for 32 bytes or more: pass a contiguous tensor, or load a "
             "two-dimensional tile and use tl.trans.";
    case Cure::joinArrays:
    case Cure::orderIndices: return "Order the data or the offsets so that neighbours in the tile lie together.";
    case Cure::spreadIndices:
    case Cure::oddStride:
    case Cure::swizzle:
    case Cure::padRows:
      return "Triton lays out shared memory itself, so try other block sizes or another num_warps, or avoid the "
             "tl.trans, tl.reshape or reduction that moves the tile.";
    case Cure::alignBranches: return "Choose block sizes that give every thread an element, or a smaller num_warps.";
    case Cure::combineFirst: return "Reduce the tile first, with tl.sum or the like, and send one atomic for all.";
    case Cure::tile: return "Use larger blocks, so that each tile that is loaded serves more results.";
    case Cure::takeSeveral:
      return "Use a larger block or a smaller num_warps, and sizes that are multiples of 16 or tl.multiple_of, so that "
             "each thread loads 16 bytes at once.";
    case Cure::freeRegisters: return "Use smaller blocks, a larger num_warps or fewer num_stages.";
    case Cure::moreBlocks: return "Launch more programs: use smaller blocks, or split the reduced axis among them.";
    default: return std::nullopt;
  }
}

}  // namespace

std::string translated(std::string text, Dialect dialect) {
  for (const Term& term : glossary) {
    for (size_t at = 0; term.dialect == dialect && (at = text.find(term.cuda, at)) != std::string::npos;) {
      text.replace(at, term.cuda.size(), term.own);
      at += term.own.size();
    }
  }
  return text;
}

std::optional<std::string> wordingIn(Dialect dialect, const Finding& finding) {
  if (dialect == Dialect::cuda) return std::nullopt;
  if (const auto* race = std::get_if<cause::Race>(&finding.cause);
      race != nullptr && dialect == Dialect::triton && finding.kind == FindingKind::globalRace) {
    return tritonWording(*race, finding.sites[0], finding.sites[1]);
  }
  if (const auto* fault = std::get_if<cause::OutOfBounds>(&finding.cause);
      fault != nullptr && fault->access.space == Space::global && dialect != Dialect::pytorch) {
    return translated(messageOf({.cause = *fault}), dialect) +
           (dialect == Dialect::triton ? "; check its offsets, and give it a mask such as mask=offsets < n"
                                       : "; check the index, and guard it as with `if i < array.size`");
  }
  if (const auto* copy = std::get_if<cause::UndefinedCopy>(&finding.cause)) {
    return fmt::format("{} reads {} of '{}' that {} (of {}, the first at offset {}){}", copy->call,
                       counted(copy->undefined, "byte"), copy->allocation.name,
                       copy->origin ? "hold an undefined value" : "nothing has written", grouped(copy->copied),
                       copy->firstOffset,
                       copy->origin ? "; " + originText(*copy->origin)
                                    : "; check that the grid covers all of it, or start from zeros");
  }
  return std::nullopt;
}

std::string cureText(const counts::Advice& advice, Dialect dialect) {
  const std::optional<std::string_view> own = dialect == Dialect::triton ? tritonCure(advice.cure) : std::nullopt;
  return own ? std::string(*own) : translated(cureText(advice), dialect);
}

}  // namespace wc::report
