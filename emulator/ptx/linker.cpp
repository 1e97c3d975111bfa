#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "emulator/ptx/module.hpp"

namespace wc::ptx {
namespace {

/// Gives the variables or the functions of all files their places in the joint module.
class LinkTable {
 public:
  template <class Item, class IsDefinition>
  LinkTable(const std::vector<Module>& files, std::vector<Item> Module::*items, IsDefinition isDefinition) {
    std::map<std::string, uint32_t> definitions;
    uint32_t place = 0;
    for (const Module& file : files) {
      for (const Item& item : file.*items) {
        if (isDefinition(item) && !isPrivate(item.name)) definitions.emplace(item.name, place);
        ++place;
      }
    }
    place = 0;
    for (const Module& file : files) {
      std::vector<uint32_t>& places = places_.emplace_back();
      for (const Item& item : file.*items) {
        const auto definition = definitions.find(item.name);
        places.push_back(definition != definitions.end() ? definition->second : place);
        ++place;
      }
    }
  }

  uint32_t placeOf(size_t file, uint32_t index) const { return places_[file][index]; }

 private:
  /// nvcc makes the names of static things unique to their file, except for the literals that it invents.
  static bool isPrivate(const std::string& name) { return name.starts_with('$') || name.starts_with("__unnamed"); }

  std::vector<std::vector<uint32_t>> places_;
};

/// Rewrites one file's indices and line numbers for the joint module.
struct Renumbering {
  const LinkTable &variables, &functions;
  size_t file;
  uint32_t firstLine, firstFile, firstLocation;

  static void shift(uint32_t& index, uint32_t by) { index = index == none ? index : index + by; }

  void apply(Operand& operand) const {
    operand.position.line += firstLine;
    if (operand.kind == Operand::Kind::moduleVariable) operand.index = variables.placeOf(file, operand.index);
    if (operand.kind == Operand::Kind::function) operand.index = functions.placeOf(file, operand.index);
    for (Operand& element : operand.elements) apply(element);
  }

  void apply(Variable& variable) const {
    variable.position.line += firstLine;
    for (Relocation& relocation : variable.relocations) {
      relocation.target = (relocation.isFunction ? functions : variables).placeOf(file, relocation.target);
    }
  }

  void apply(Function& function) const {
    function.position.line += firstLine;
    for (Variable& variable : function.variables) apply(variable);
    for (Instruction& instruction : function.instructions) {
      instruction.position.line += firstLine;
      shift(instruction.location, firstLocation);
      for (Operand& operand : instruction.operands) apply(operand);
    }
  }

  void apply(Location& location) const {
    shift(location.file, firstFile);
    shift(location.inlinedAt, firstLocation);
  }

  template <class Item>
  void append(std::vector<Item>& items, std::vector<Item>& joint) const {
    for (Item& item : items) {
      apply(item);
      joint.push_back(std::move(item));
    }
  }
};

}  // namespace

Module linkModules(std::vector<Module> files) {
  if (files.size() == 1) return std::move(files.front());
  const LinkTable variables(files, &Module::variables, [](const Variable& item) { return !item.isExtern; });
  const LinkTable functions(files, &Module::functions, [](const Function& item) { return item.isDefined; });

  const Module& first = files.at(0);
  Module joint{{first.source.name, ""}, first.versionMajor, first.versionMinor, first.target};
  uint32_t lines = 0;
  for (size_t index = 0; index < files.size(); ++index) {
    Module& file = files[index];
    const Renumbering renumbering{variables,
                                  functions,
                                  index,
                                  lines,
                                  static_cast<uint32_t>(joint.files.size()),
                                  static_cast<uint32_t>(joint.locations.size())};
    renumbering.append(file.locations, joint.locations);
    renumbering.append(file.variables, joint.variables);
    renumbering.append(file.functions, joint.functions);
    joint.files.insert(joint.files.end(), file.files.begin(), file.files.end());
    joint.source.text += file.source.text + '\n';
    lines += std::ranges::count(file.source.text, '\n') + 1;
  }
  return joint;
}

}  // namespace wc::ptx
