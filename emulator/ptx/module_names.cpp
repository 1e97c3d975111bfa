#include "emulator/ptx/module_names.hpp"

#include <utility>

#include <fmt/format.h>

#include "emulator/ptx/bounds.hpp"
#include "emulator/ptx/declaration.hpp"

namespace wc::ptx {

std::optional<Symbol> ModuleNames::find(std::string_view name) const {
  const auto entry = symbols_.find(std::string(name));
  return entry == symbols_.end() ? std::nullopt : std::optional(entry->second);
}

void ModuleNames::failTwice(std::string_view name, Position position, Position earlier) const {
  lexer_.fail(position, fmt::format("{} is already defined on line {}", quote(name), earlier.line));
}

void ModuleNames::declare(Function function) {
  const Symbol fresh{Operand::Kind::function, static_cast<uint32_t>(module_.functions.size())};
  const auto [entry, isNew] = symbols_.try_emplace(function.name, fresh);
  if (isNew) return module_.functions.push_back(std::move(function));

  const Symbol known = entry->second;
  if (known.kind != fresh.kind) failTwice(function.name, function.position, module_.variables[known.index].position);
  Function& earlier = module_.functions[known.index];
  if (!function.isDefined) return;
  if (earlier.isDefined) failTwice(function.name, function.position, earlier.position);
  earlier = std::move(function);
}

void ModuleNames::declare(Variable variable, const std::vector<Token>& relocationNames) {
  const Symbol fresh{Operand::Kind::moduleVariable, static_cast<uint32_t>(module_.variables.size())};
  const auto [entry, isNew] = symbols_.try_emplace(variable.name, fresh);
  if (isNew) {
    addUnlisted(std::move(variable), relocationNames);
    return;
  }
  const Symbol known = entry->second;
  if (known.kind != fresh.kind) failTwice(variable.name, variable.position, module_.functions[known.index].position);
  Variable& earlier = module_.variables[known.index];
  if (variable.isExtern) return;
  if (!earlier.isExtern) failTwice(variable.name, variable.position, earlier.position);
  earlier = std::move(variable);
  awaitRelocations(known.index, relocationNames);
}

uint32_t ModuleNames::addUnlisted(Variable variable, const std::vector<Token>& relocationNames) {
  const auto index = static_cast<uint32_t>(module_.variables.size());
  module_.variables.push_back(std::move(variable));
  awaitRelocations(index, relocationNames);
  return index;
}

void ModuleNames::awaitRelocations(uint32_t variable, const std::vector<Token>& names) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (module_.variables[variable].relocations[i].target == none) pending_.push_back({variable, i, names[i]});
  }
}

void ModuleNames::alias(const Token& name, const Token& aliasee) {
  const auto functionNamed = [&](const Token& token) {
    const Symbol symbol = require(token.text, token.position);
    if (symbol.kind != Operand::Kind::function) lexer_.fail(token.position, quote(token.text) + " is not a function");
    return symbol.index;
  };
  const uint32_t function = functionNamed(name);
  if (module_.functions[function].isDefined) failTwice(name.text, name.position, module_.functions[function].position);
  aliasees_[function] = aliaseeOf(functionNamed(aliasee));
}

std::vector<Variable> ModuleNames::parseVariables(const Specifiers& specifiers, const Declarator& declarator,
                                                  std::vector<Token>& relocationNames) {
  Variable variable = makeVariable(lexer_, specifiers, declarator);
  std::vector<Variable> variables;
  if (declarator.range) {
    // Each name is a copy of the stem, so a long stem counts as several.
    imply(*declarator.range * (1 + variable.name.size() / sizeof(Variable)), variable.position);
    variables.assign(*declarator.range, variable);
    for (size_t i = 0; i < variables.size(); ++i) variables[i].name += std::to_string(i);
    return variables;
  }
  if (!specifiers.isExtern && lexer_.accept("=")) {
    relocationNames =
        parseInitializer(lexer_, specifiers, declarator, bounds::initializedBytes - initializedBytes_, variable);
    initializedBytes_ += variable.initial.size();
    for (Relocation& relocation : variable.relocations) relocation.target = none;
  }
  variables.push_back(std::move(variable));
  return variables;
}

void ModuleNames::imply(uint64_t count, Position position) {
  impliedNames_ += count;
  if (impliedNames_ > bounds::impliedNames) {
    lexer_.fail(position, fmt::format("ranges and lists of targets may stand for at most {} names in a module",
                                      bounds::impliedNames));
  }
}

Symbol ModuleNames::require(std::string_view name, Position position) const {
  const auto symbol = find(name);
  if (!symbol) lexer_.fail(position, quote(name) + " is not declared");
  return *symbol;
}

uint32_t ModuleNames::aliaseeOf(uint32_t function) const {
  const auto entry = aliasees_.find(function);
  return entry == aliasees_.end() ? function : entry->second;
}

/// From sm_80 on, a GPU keeps a little shared memory in each block for libraries such as cooperative groups. Special
/// registers tell where it is; here they become the address of a variable that the module is given.
void ModuleNames::resolveReservedSharedMemory(Operand& operand) {
  constexpr uint64_t bytes = 288;
  constexpr std::string_view prefix = "%reserved_smem_offset_";
  if (!operand.name.starts_with(prefix)) return;
  const std::string part = operand.name.substr(prefix.size());
  const bool isEnd = part == "end" || part == "cap";
  if (!isEnd && part != "begin" && part != "0" && part != "1") return;
  if (reservedSharedMemory_ == none) {
    reservedSharedMemory_ = addUnlisted(
        {.name = "reserved shared memory", .space = Space::shared, .bytes = bytes, .alignment = 16, .isArray = true},
        {});
  }
  operand = {.kind = Operand::Kind::moduleVariable,
             .index = reservedSharedMemory_,
             .offset = isEnd ? static_cast<int64_t>(bytes) : 0,
             .position = operand.position};
}

void ModuleNames::resolve(Operand& operand) {
  for (Operand& element : operand.elements) resolve(element);
  if (operand.kind == Operand::Kind::special) resolveReservedSharedMemory(operand);
  if (operand.kind != Operand::Kind::function) return;
  if (operand.index == none) {
    const Symbol symbol = require(std::exchange(operand.name, {}), operand.position);
    operand.kind = symbol.kind;
    operand.index = symbol.index;
  }
  if (operand.kind == Operand::Kind::function) operand.index = aliaseeOf(operand.index);
}

void ModuleNames::finish() {
  for (const PendingRelocation& pending : pending_) {
    const Symbol symbol = require(pending.name.text, pending.name.position);
    Relocation& relocation = module_.variables[pending.variable].relocations[pending.relocation];
    relocation.isFunction = symbol.kind == Operand::Kind::function;
    relocation.target = relocation.isFunction ? aliaseeOf(symbol.index) : symbol.index;
  }
  for (Function& function : module_.functions) {
    for (Instruction& instruction : function.instructions) {
      for (Operand& operand : instruction.operands) resolve(operand);
    }
  }
}

}  // namespace wc::ptx
