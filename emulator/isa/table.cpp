#include "emulator/isa/table.hpp"

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "emulator/isa/video.hpp"

namespace wc::isa {
namespace {

constexpr const Family* allFamilies[] = {
    // clang-format off
    &integerFamily, &carryFamily, &bitFieldFamily, &logicFamily, &compareFamily,
    &floatingFamily, &approximateFamily, &halfFamily, &convertFamily, &packedFamily, &videoFamily, &scalarVideoFamily,
    &moveFamily, &memoryFamily, &stackFamily, &hintFamily, &controlFamily, &barrierFamily,
    &atomicFamily, &warpFamily, &asynchronousFamily, &matrixMemoryFamily, &matrixProductFamily,
    &clusterFamily, &bulkCopyFamily, &warpgroupFamily, &textureFamily,
    // clang-format on
};

struct ParsedRow {
  const Row* row;
  Syntax syntax;
};

std::span<const ParsedRow> rowsNamed(std::string_view name) {
  static const auto index = [] {
    std::unordered_map<std::string_view, std::vector<ParsedRow>> rows;
    for (const Family* family : allFamilies) {
      for (const Row& row : family->rows) {
        const Syntax syntax(row, *family);
        rows[syntax.name()].push_back({&row, syntax});
      }
    }
    return rows;
  }();
  const auto found = index.find(name);
  return found == index.end() ? std::span<const ParsedRow>() : found->second;
}

std::string_view whyAbsent(std::string_view name) {
  const auto among = [&](std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  if (among({"txq", "istypep", "sured", "suq"}))
    return "of textures and surfaces, only fetches and stores are emulated";
  if (name == "multimem") return "memory that several GPUs share is not emulated";
  if (among({"tcgen05", "clusterlaunchcontrol"})) return "it came after sm_90a, the last architecture that is emulated";
  return "PTX has no such instruction up to sm_90a";
}

std::string whyNoRowFits(const Opcode& opcode, std::span<const ParsedRow> rows) {
  if (rows.empty()) return std::string(whyAbsent(opcode.name));
  for (const std::string_view modifier : opcode.modifiers) {
    if (std::none_of(rows.begin(), rows.end(), [&](const ParsedRow& row) { return row.syntax.knows(modifier); })) {
      return fmt::format("no emulated form of {} takes .{}", opcode.name, modifier);
    }
  }
  return fmt::format("no emulated form of {} has this combination of modifiers", opcode.name);
}

}  // namespace

std::span<const Family* const> families() { return allFamilies; }

const Row& rowFor(const ptx::Instruction& instruction, const Ptx& source) {
  const Opcode opcode(instruction.opcode);
  const std::span<const ParsedRow> rows = rowsNamed(opcode.name);
  const Row* withOtherOperands = nullptr;
  for (const ParsedRow& candidate : rows) {
    if (!candidate.syntax.accepts(opcode)) continue;
    if (candidate.syntax.takesOperands(instruction.operands.size())) return *candidate.row;
    withOtherOperands = candidate.row;
  }
  ptx::refuse(source, instruction.position,
              withOtherOperands != nullptr
                  ? fmt::format("{} has the wrong number of operands ({}); its form is: {}", instruction.opcode,
                                instruction.operands.size(), withOtherOperands->syntax)
                  : fmt::format("{} is not supported: {}", instruction.opcode, whyNoRowFits(opcode, rows)));
}

std::string supportedInstructions() {
  std::string text;
  for (const Family* family : allFamilies) {
    text += fmt::format("{}{}\n", text.empty() ? "" : "\n", family->name);
    for (const Row& row : family->rows) text += fmt::format("  {}\n", Syntax(row, *family).spelledOut());
  }
  return text;
}

}  // namespace wc::isa
