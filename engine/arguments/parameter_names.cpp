#include "engine/arguments/parameter_names.hpp"

#include <algorithm>
#include <cctype>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/input.hpp"
#include "base/split.hpp"
#include "engine/arguments/names.hpp"

namespace wc::engine {
namespace {

bool isInIdentifier(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80; }

/// Takes off the next word or mark, past spaces and comments. Empty at the end.
std::string_view takeSourceToken(std::string_view& rest) {
  const auto skip = [&](size_t count) { rest.remove_prefix(std::min(count, rest.size())); };
  for (skip(rest.find_first_not_of(" \t\r\n\\")); rest.starts_with("//") || rest.starts_with("/*");
       skip(rest.find_first_not_of(" \t\r\n\\"))) {
    const std::string_view closer = rest.starts_with("//") ? "\n" : "*/";
    skip(rest.find(closer, 2));
    skip(closer.size());
  }
  const size_t length = std::ranges::find_if_not(rest, isInIdentifier) - rest.begin();
  const std::string_view token = rest.substr(0, std::max<size_t>(length, 1));
  skip(token.size());
  return token;
}

/// "tiled" for "ns::tiled<16>".
std::string unqualifiedName(const ptx::Function& kernel) {
  std::string name = demangle(kernel.name).name;
  name.erase(std::min(name.size(), name.find('<')));
  return name.substr(name.rfind(':') + 1);
}

std::vector<std::string> namesInSource(const ptx::Module& module, const ptx::Function& kernel) {
  // The loads of the parameters come first, and have the line of the kernel's name.
  if (kernel.instructions.empty() || kernel.instructions.front().location == ptx::none) return {};
  const ptx::Location& place = module.locations[kernel.instructions.front().location];
  if (place.file >= module.files.size() || !isFile(module.files[place.file])) return {};
  try {
    const std::string text = readText(module.files[place.file]);
    const std::vector<std::string_view> lines = splitAt(text, '\n');
    if (place.line == 0 || place.line > lines.size()) return {};
    return declaredNames({lines[place.line - 1].data(), text.data() + text.size()}, unqualifiedName(kernel));
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

std::vector<std::string> declaredNames(std::string_view source, std::string_view function) {
  const auto skipPast = [&](std::string_view wanted) {
    for (std::string_view token; token != wanted && !source.empty();) token = takeSourceToken(source);
  };
  skipPast(function);
  skipPast("(");
  // A parameter's name is its last word, but for those in [] or <> and in its default value.
  std::vector<std::string> names(1);
  int parentheses = 0, brackets = 0;
  bool inDefault = false;
  while (!source.empty()) {
    const std::string_view token = takeSourceToken(source);
    parentheses += static_cast<int>(token == "(") - static_cast<int>(token == ")");
    brackets += static_cast<int>(token == "[" || token == "<") - static_cast<int>(token == "]" || token == ">");
    if (parentheses < 0) return names;
    if (brackets > 0 || token.empty()) continue;
    if (token == "," && parentheses == 0) {
      names.emplace_back();
      inDefault = false;
    }
    inDefault |= token == "=";
    if (!inDefault && isInIdentifier(token.front())) names.back() = token;
  }
  return {};
}

std::vector<std::string> parameterNames(const ptx::Module& module, const ptx::Function& kernel) {
  std::vector<std::string> names = namesInSource(module, kernel);
  if (names.size() == kernel.parameters.size()) return names;
  names.clear();
  for (const uint32_t index : kernel.parameters) names.push_back(kernel.variables[index].name);
  return names;
}

}  // namespace wc::engine
