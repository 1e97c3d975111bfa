#include "emulator/passes/pipeline.hpp"

#include <fmt/format.h>

#include "emulator/passes/control_flow.hpp"
#include "emulator/passes/counted_loops.hpp"
#include "emulator/passes/loose_nans.hpp"
#include "emulator/passes/peephole.hpp"
#include "emulator/passes/print.hpp"
#include "emulator/passes/redundancy.hpp"
#include "emulator/passes/slots.hpp"

namespace wc::passes {
namespace {

struct Pass {
  std::string_view name;
  void (*run)(Function&);
};

constexpr Pass pipeline[] = {
    {"lay-out-blocks", layOutBlocks},
    {"propagate-copies", propagateCopies},
    {"drop-unused-results", dropUnusedResults},
    {"find-counted-loops", findCountedLoops},
    {"hoist-invariants", hoistInvariants},
    {"fuse-pairs", fusePairs},
    {"fuse-dot-products", fuseDotProducts},
    {"loosen-nans", loosenNans},
    {"assign-slots", assignSlots},
};

}  // namespace

Function runPasses(const ptx::Module& module, const ptx::Function& syntax, const isa::LoweredFunction& lowered,
                   const Dump& dump, bool isToolkitCall) {
  Function function = splitIntoBlocks(lowered);
  function.syntax = &syntax;
  function.isToolkitCall = isToolkitCall;
  const auto show = [&](std::string_view stage) {
    if (dump) dump(fmt::format("; {} after {}\n{}\n", syntax.name, stage, print(function, module, syntax)));
  };
  show("lowering");
  for (const Pass& pass : pipeline) {
    pass.run(function);
    show(pass.name);
  }
  return function;
}

}  // namespace wc::passes
