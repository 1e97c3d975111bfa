// Which line of the user's source an instruction belongs to.
#pragma once

#include <string_view>
#include <vector>

#include "emulator/launch/finding.hpp"
#include "emulator/ptx/module.hpp"

namespace wc::exec {

struct Attribution {
  SourceLine source;
  bool inToolkit = false;  ///< No line of the user's was found, so the blame goes to whoever called the function.
};

/// One for each instruction. Without line information the lines are those of the PTX text.
std::vector<Attribution> attributeInstructions(const ptx::Module& module, const ptx::Function& function);

bool isToolkitHeader(std::string_view path);

}  // namespace wc::exec
