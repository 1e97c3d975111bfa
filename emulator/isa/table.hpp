// The table of every instruction that we support, gathered from the families.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "emulator/isa/syntax.hpp"
#include "emulator/ptx/module.hpp"

namespace wc::isa {

// Each is defined in the file of its name.
extern const Family integerFamily, carryFamily, bitFieldFamily, logicFamily, compareFamily;
extern const Family floatingFamily, approximateFamily, halfFamily, convertFamily;
extern const Family moveFamily, memoryFamily, stackFamily, hintFamily, controlFamily, barrierFamily;
extern const Family atomicFamily, warpFamily, asynchronousFamily, matrixMemoryFamily, matrixProductFamily;
extern const Family packedFamily, clusterFamily, bulkCopyFamily, warpgroupFamily, textureFamily;

std::span<const Family* const> families();

/// The row that lowers `instruction`. Throws InputError, saying what does not fit, if there is none.
const Row& rowFor(const ptx::Instruction& instruction, const Ptx& source);

/// One line for each row, with its choices written out, under the name of its family.
std::string supportedInstructions();

}  // namespace wc::isa
