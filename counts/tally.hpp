// The analysis that counts. It keeps Counts for each instruction; those of a line and of the launch are their sums.
// `workgroups` belongs to no instruction, so it is 0 everywhere but in the total.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "counts/access_sample.hpp"
#include "counts/counts.hpp"
#include "emulator/exec/observer.hpp"

namespace wc::counts {

struct MachineInstruction;

/// One instruction, as reached from one line of the user's source.
struct SiteCounts {
  exec::Site site;
  SourceLine source;
  std::string opcode;  ///< "ld.shared.f32"
  uint32_t ptxLine = 0;
  Counts counts;
  uint64_t warps = 0;     ///< Those for which its guard held.
  uint64_t issues = 0;    ///< As in Executions.
  uint32_t warpMask = 0;  ///< Likewise.
  AccessSample globalSample, sharedSample;
  /// If it leads a merged shared access: what that costs. The sample is then of that access too.
  uint64_t mergedWavefronts = 0, mergedConflicts = 0;
  bool isMatrix = false;   ///< Moves a fragment, in a layout that the programmer cannot choose.
  bool mergeable = false;  ///< A shared load that ptxas merges with a neighbour.

  /// Of a bulk copy, the only thing that moves global bytes with no request.
  uint64_t bulkBytes() const { return counts.globalRequests() == 0 ? counts.globalBytes : 0; }

  /// Adds what the same site did on another worker or in another launch.
  void add(const SiteCounts& other);
};

struct LineCounts {
  SourceLine source;
  Counts counts;
};

/// Adds to `lines`, which is in order of file and line and stays so.
void addToLine(std::vector<LineCounts>& lines, const SourceLine& source, const Counts& counts);

struct Profile {
  Counts total;
  std::vector<LineCounts> lines;  ///< In order of file and line.
  std::vector<SiteCounts> sites;  ///< Those that were issued, in the order of their instructions.
  bool inexact = false;           ///< An instruction ran whose bits a GPU is free to choose.
};

/// Adds the elements, bytes and requests of an access, `times` over. An atomic is neither a load nor a store.
void countAccess(Counts& counts, const exec::Access& access, uint64_t times);
/// Adds the executions of an instruction that does `work`.
void countExecutions(Counts& counts, const isa::Work& work, const exec::Executions& executions);

class Tally final : public exec::Analysis {
 public:
  /// With `optimizes` it also counts the accesses that ptxas merges.
  explicit Tally(bool optimizes = false);
  ~Tally() override;

  exec::Interests interests() const override { return {.totals = true}; }
  void beginLaunch(const exec::LaunchView& launch) override;
  exec::Observer& addObserver() override;
  void endLaunch(FindingSet& findings) override;

  /// Of the last launch.
  Profile& profile() { return profile_; }
  const exec::Program& program() const { return *program_; }

 private:
  class Worker;

  bool optimizes_;
  const exec::Program* program_ = nullptr;
  const MachineInstruction* machine_ = nullptr;  ///< One for each instruction, if it optimizes.
  std::span<const exec::InstructionInfo> instructions_;
  exec::SimdLevel simd_ = exec::SimdLevel::portable;
  std::vector<std::unique_ptr<Worker>> workers_;
  Profile profile_;
};

}  // namespace wc::counts
