#include "emulator/isa/syntax.hpp"

#include <algorithm>
#include <cstdint>

#include "base/split.hpp"

namespace wc::isa {
namespace {

std::string_view membersOf(std::string_view word, const Family& family) {
  for (const std::span<const ModifierSet> sets : {family.sets, std::span<const ModifierSet>(commonSets)}) {
    for (const ModifierSet& set : sets) {
      if (set.name == word) return set.members;
    }
  }
  return word;
}

/// True for a type, such as u4 or bf16x2, and for a matrix layout.
bool keepsItsPlace(std::string_view modifier) {
  const std::string_view letters = modifier.substr(0, modifier.find_first_of("0123456789"));
  if (letters == modifier) return modifier == "row" || modifier == "col";
  return letters == "b" || letters == "u" || letters == "s" || letters == "f" || letters == "bf" || letters == "tf" ||
         letters == "e";
}

}  // namespace

Opcode::Opcode(std::string_view text) : modifiers(splitAt(text, '.')) {
  name = modifiers.front();
  modifiers.erase(modifiers.begin());
}

bool Syntax::Slot::offers(std::string_view modifier) const {
  constexpr std::string_view rows = "m64n";
  if (modifier.starts_with(rows) && choices.front().starts_with(rows)) {
    const size_t depth = modifier.find_first_not_of("0123456789", rows.size());
    return depth != std::string_view::npos && modifier.substr(depth) == choices.front().substr(rows.size() + 1);
  }
  return std::find(choices.begin(), choices.end(), modifier) != choices.end();
}

Syntax::Syntax(const Row& row, const Family& family) {
  const std::string_view opcode = row.syntax.substr(0, row.syntax.find(' '));
  operands_ = row.syntax.substr(opcode.size());
  name_ = opcode.substr(0, opcode.find_first_of(".{"));
  for (const std::string_view piece : Opcode(opcode).modifiers) {
    Slot& slot = slots_.emplace_back();
    slot.optional = piece.find('}') != std::string_view::npos;
    for (const std::string_view word : splitAt(piece.substr(0, piece.find_first_of("{}")), '|')) {
      const auto members = splitAt(membersOf(word, family), '|');
      slot.choices.insert(slot.choices.end(), members.begin(), members.end());
    }
  }
  countOperands();
}

void Syntax::countOperands() {
  if (operands_.empty()) return;
  fewestOperands_ = mostOperands_ = 1;
  int depth = 0;  // A comma inside a vector, "{a, b}", separates no operands.
  char previous = ' ';
  for (const char letter : operands_) {
    depth += (letter == '{' ? 1 : 0) - (letter == '}' ? 1 : 0);
    if (letter == ',' && depth == 0) ++fewestOperands_;
    if (letter == ',' && (depth == 0 || previous == '{')) ++mostOperands_;
    previous = letter;
  }
}

bool Syntax::accepts(const Opcode& opcode) const {
  uint64_t filled = 0;
  const auto isFilled = [&](size_t slot) { return (filled >> slot & 1) != 0; };
  size_t afterLastPlaced = 0;
  for (const std::string_view modifier : opcode.modifiers) {
    const bool placed = keepsItsPlace(modifier);
    size_t slot = placed ? afterLastPlaced : 0;
    while (slot < slots_.size() && (isFilled(slot) || !slots_[slot].offers(modifier))) ++slot;
    if (slot == slots_.size()) return false;
    filled |= uint64_t{1} << slot;
    if (placed) afterLastPlaced = slot + 1;
  }
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    if (!isFilled(slot) && !slots_[slot].optional) return false;
  }
  return opcode.name == name_;
}

bool Syntax::knows(std::string_view modifier) const {
  return std::any_of(slots_.begin(), slots_.end(), [&](const Slot& slot) { return slot.offers(modifier); });
}

std::vector<std::string> Syntax::opcodes() const {
  std::vector<std::string> all = {std::string(name_)};
  for (const Slot& slot : slots_) {
    std::vector<std::string> longer;
    for (const std::string& start : all) {
      if (slot.optional) longer.push_back(start);
      for (const std::string_view choice : slot.choices) longer.emplace_back(start).append(".").append(choice);
    }
    all = std::move(longer);
  }
  return all;
}

std::string Syntax::spelledOut() const {
  std::string text(name_);
  for (const Slot& slot : slots_) {
    text += slot.optional ? "{." : ".";
    for (const std::string_view choice : slot.choices) text.append(choice).append("|");
    text.pop_back();
    if (slot.optional) text += '}';
  }
  return text.append(operands_);
}

}  // namespace wc::isa
