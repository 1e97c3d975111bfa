// Passes that remove work which a GPU does for free or not at all. PTX is full of it, since ptxas is left to clean up.
#pragma once

#include "emulator/passes/ir.hpp"

namespace wc::passes {

/// Readers of a copy read the original instead.
void propagateCopies(Function& function);

/// Drops the computations that nobody reads, and likewise the result of an atomic, which then cannot tell its thread
/// anything, and the predicate of a shuffle.
void dropUnusedResults(Function& function);

/// In a kernel, moves what is the same in every workgroup to Function::invariants: the parameters, and all that follows
/// from them and from the threads' own indices.
void hoistInvariants(Function& function);

}  // namespace wc::passes
