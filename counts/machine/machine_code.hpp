// The normal build of a kernel, as a model: what each PTX instruction becomes once ptxas has merged, contracted, folded
// and predicated, and which others it must wait for. It is worked out once for each kernel.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "counts/machine/data_flow.hpp"
#include "counts/machine/expansion.hpp"

namespace wc::counts {

/// An instruction's part in a merged access.
struct Merge {
  enum class Role : uint8_t { alone, leads, follows };

  Role role = Role::alone;
  uint8_t bytes = 0;   ///< Of the merged access, for which the one that leads stands.
  uint8_t offset = 0;  ///< Where that one's own bytes start in it.
};

/// An instruction's part in work that goes on while its warp does.
struct Asynchrony {
  enum class Role : uint8_t {
    // clang-format off
    plain, threadCopy, bulkLoad, bulkStore, storeWait, product, productCommit, productWait, mbarrierTest, clusterRelease
    // clang-format on
  };

  Role role = Role::plain;
  uint32_t pendingGroups = 0;  ///< Of a wait.
  uint32_t sharedBytes = 0;    ///< What each warp of a wgmma reads.
  bool inWaitLoop = false;     ///< One that only waits for an mbarrier.
  bool leadsToTest = false;    ///< It runs there even if the first test succeeds.
};

struct MachineInstruction {
  enum class Fusion : uint8_t { none, product, sum };

  isa::InstructionClass what;
  Expansion code;
  Merge merge;
  Asynchrony asynchrony;
  Fusion fusion = Fusion::none;  ///< A product that is gone, or the sum that has become a multiply-add.
  bool isPredicated = false;     ///< A branch that is gone: every warp issues the instructions that it would skip,
  float skipped = 0;             ///< which are so many.
  bool startsRegion = false;     ///< No instruction is moved from here up into the code before.
  float turnsAtOnce = 1;  ///< Of a load or branch in a loop that ptxas unrolls: so many turns wait for it together.
  bool isGuarded = false;
  uint32_t loopHead = ptx::none;         ///< Of a branch that goes back.
  uint32_t nextTurnsReader = ptx::none;  ///< The first to use its result in the loop's next turn.
  bool readsSpecial = false;             ///< It fetches an index of the thread or block, which takes as long as a load.
  bool hasResult = false;
  bool fencesGpu = false;
  bool increments =
      false;  ///< An atomic that adds 1, for which the lanes on one address are counted and added at once.
  /// What it waits for: the writers of its operands, and a store that it may not pass. They come before it.
  std::vector<uint32_t> inputs;
};

/// One for each of LaunchView::instructions.
using MachineCode = std::vector<MachineInstruction>;

/// About how many registers ptxas gives a thread.
uint32_t likelyRegisters(const exec::Program& program);

/// Valid as long as the program.
const MachineCode& machineCodeOf(const exec::Program& program);

}  // namespace wc::counts
