// The passes that a lowered function goes through before it runs.
#pragma once

#include <functional>
#include <string_view>

#include "emulator/passes/ir.hpp"

namespace wc::passes {

/// Takes the text of a function after each pass.
using Dump = std::function<void(std::string_view text)>;

Function runPasses(const ptx::Module& module, const ptx::Function& syntax, const isa::LoweredFunction& lowered,
                   const Dump& dump, bool isToolkitCall = false);

}  // namespace wc::passes
