// What a thread may still do to order an access before the next barrier of its whole workgroup. The less there is, the
// fewer witnesses the race checks must keep.
#pragma once

#include "emulator/passes/ir.hpp"

namespace wc::passes {

enum class SyncAhead : uint8_t {
  none,
  warp,  ///< It may meet other lanes of its warp.
  any,   ///< It may release, or meet other warps at a barrier with a count.
};

/// What this operation itself does.
SyncAhead syncOf(const isa::Operation& operation);

/// For each of the function's instructions. What its callers and callees do is not counted.
std::vector<SyncAhead> findSyncAhead(const std::vector<BasicBlock>& blocks, size_t instructions);

}  // namespace wc::passes
