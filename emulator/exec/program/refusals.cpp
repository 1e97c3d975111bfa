#include "emulator/exec/program/refusals.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "emulator/exec/program/source_lines.hpp"
#include "emulator/isa/needs.hpp"

namespace wc::exec {

std::string listRefusals(const ptx::Module& module, const ptx::Function& kernel) {
  struct Refusal {
    std::string form;
    SourceLine first;
    uint32_t times = 1;
  };
  std::vector<Refusal> refusals;
  for (const ptx::Function* function : isa::functionsReachedFrom(module, kernel)) {
    const std::vector<Attribution> attributions = attributeInstructions(module, *function);
    for (const uint32_t index : isa::refusedInstructions(module, *function)) {
      Refusal refusal{function->instructions[index].opcode, attributions[index].source};
      const auto known = std::ranges::find(refusals, refusal.form, &Refusal::form);
      if (known != refusals.end()) {
        ++known->times;
      } else {
        refusals.push_back(std::move(refusal));
      }
    }
  }
  if (refusals.empty() || (refusals.size() == 1 && refusals[0].first.file == module.source.name)) return "";
  std::string text = "\nall that the kernel needs and the emulator refuses:";
  for (const auto& [form, first, times] : refusals) {
    text += fmt::format("\n  {}:{}: {}{}", first.file, first.line, form,
                        times > 1 ? fmt::format(" ({} times)", times) : "");
  }
  return text;
}

}  // namespace wc::exec
