// The updates that atomics and reducing bulk copies have in common.
#pragma once

#include "emulator/isa/operation.hpp"

namespace wc::isa {

class Decoder;

using Reduction = BulkCopy::Reduction;

/// `copy` if the instruction names none.
Reduction reductionOf(const Decoder& d);

/// `update(value in memory, operand)`, or null if the type has no such reduction. An f32 sum keeps subnormals.
Scalar updateOf(Reduction reduction, ptx::Type type);

}  // namespace wc::isa
