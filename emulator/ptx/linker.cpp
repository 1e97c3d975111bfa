#include "emulator/ptx/linker.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

namespace wc::ptx {
namespace {

/// Gives the variables or the functions of all files their places in the joint module.
class LinkTable {
 public:
  template <class Item, class IsDefinition>
  LinkTable(const std::vector<ptx::Module>& files, std::vector<Item> ptx::Module::*items, IsDefinition isDefinition) {
    std::map<std::string, uint32_t> definitions;
    uint32_t place = 0;
    for (const ptx::Module& file : files) {
      for (const Item& item : file.*items) {
        if (isDefinition(item) && !isPrivate(item.name)) definitions.emplace(item.name, place);
        ++place;
      }
    }
    place = 0;
    for (const ptx::Module& file : files) {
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

  static void shift(uint32_t& index, uint32_t by) { index = index == ptx::none ? index : index + by; }

  void apply(ptx::Operand& operand) const {
    operand.position.line += firstLine;
    if (operand.kind == ptx::Operand::Kind::moduleVariable) operand.index = variables.placeOf(file, operand.index);
    if (operand.kind == ptx::Operand::Kind::function) operand.index = functions.placeOf(file, operand.index);
    for (ptx::Operand& element : operand.elements) apply(element);
  }

  void apply(ptx::Variable& variable) const {
    variable.position.line += firstLine;
    for (ptx::Relocation& relocation : variable.relocations) {
      relocation.target = (relocation.isFunction ? functions : variables).placeOf(file, relocation.target);
    }
  }

  void apply(ptx::Function& function) const {
    function.position.line += firstLine;
    for (ptx::Variable& variable : function.variables) apply(variable);
    for (ptx::Instruction& instruction : function.instructions) {
      instruction.position.line += firstLine;
      shift(instruction.location, firstLocation);
      for (ptx::Operand& operand : instruction.operands) apply(operand);
    }
  }

  void apply(ptx::Location& location) const {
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

ptx::Module linkModules(std::vector<ptx::Module> files) {
  if (files.size() == 1) return std::move(files.front());
  const LinkTable variables(files, &ptx::Module::variables, [](const ptx::Variable& item) { return !item.isExtern; });
  const LinkTable functions(files, &ptx::Module::functions, [](const ptx::Function& item) { return item.isDefined; });

  const ptx::Module& first = files.at(0);
  ptx::Module joint{{first.source.name, ""}, first.versionMajor, first.versionMinor, first.target};
  uint32_t lines = 0;
  for (size_t index = 0; index < files.size(); ++index) {
    ptx::Module& file = files[index];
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
    lines += std::count(file.source.text.begin(), file.source.text.end(), '\n') + 1;
  }
  return joint;
}

}  // namespace wc::ptx
