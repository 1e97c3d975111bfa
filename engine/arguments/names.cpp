#include "engine/arguments/names.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/demangle.hpp"
#include "base/errors.hpp"

namespace wc::engine {
namespace {

/// With -rdc, nvcc names what is static `__nv_static_N_TAG_NAME`, with a tag of N characters.
std::string withoutStaticPrefix(const std::string& name) {
  constexpr std::string_view prefix = "__nv_static_";
  if (!name.starts_with(prefix)) return name;
  uint32_t tagLength = 0;
  const char* end = std::from_chars(name.data() + prefix.size(), name.data() + name.size(), tagLength).ptr;
  const size_t start = end - name.data() + size_t{tagLength} + 2;
  return start < name.size() ? name.substr(start) : name;
}

/// Where the bracket opens that the last character closes, or the size of `text` if it closes none.
size_t openingOfLast(std::string_view text, char open, char close) {
  int depth = 0;
  for (size_t at = text.size(); at-- > 0;) {
    depth += text[at] == close ? 1 : text[at] == open ? -1 : 0;
    if (depth <= 0) return text[at] == open ? at : text.size();
  }
  return text.size();
}

std::vector<std::string> splitParameterTypes(std::string_view list) {
  std::vector<std::string> types;
  int depth = 0;
  for (size_t at = 0; at < list.size(); ++at) {
    const char c = list[at];
    depth += c == '(' || c == '<' || c == '{' ? 1 : c == ')' || c == '>' || c == '}' ? -1 : 0;
    if (types.empty()) types.emplace_back();
    if (depth == 0 && list.substr(at).starts_with(", ")) {
      types.emplace_back();
      ++at;
    } else {
      types.back() += c;
    }
  }
  std::erase(types, "");  // An empty parameter pack.
  return types;
}

/// Without spaces, and with `16u` as `16`.
std::string plainSpelling(std::string_view name) {
  std::string plain;
  bool inNumber = false;
  for (const char c : name) {
    const bool followsName =
        !plain.empty() && (std::isalnum(static_cast<unsigned char>(plain.back())) != 0 || plain.back() == '_');
    if (c == ' ' || (inNumber && (c == 'u' || c == 'l'))) continue;
    inNumber = c >= '0' && c <= '9' && (inNumber || !followsName);
    plain += c;
  }
  return plain;
}

std::string withParameters(const SourceName& source) {
  return source.parameters ? fmt::format("{}({})", source.name, fmt::join(*source.parameters, ", ")) : source.name;
}

constexpr size_t noMatch = 100;

/// 0 for the closest match.
size_t distanceOf(const std::string& ptxName, std::string_view wanted) {
  if (ptxName == wanted) return 0;
  const SourceName source = demangle(ptxName);
  const std::string plain = plainSpelling(wanted), name = plainSpelling(source.name);
  const std::array forms = {plainSpelling(withParameters(source)), name, name.substr(0, openingOfLast(name, '<', '>'))};
  for (size_t i = 0; i < forms.size(); ++i) {
    if (forms[i] == plain) return 1 + 2 * i;
    if (forms[i].ends_with("::" + plain)) return 2 + 2 * i;
  }
  return noMatch;
}

template <class Named>
std::vector<const Named*> closestTo(std::string_view wanted, const std::vector<const Named*>& candidates) {
  std::vector<const Named*> closest;
  size_t best = noMatch - 1;
  for (const Named* candidate : candidates) {
    const size_t distance = distanceOf(candidate->name, wanted);
    if (distance < best) closest.clear();
    if (distance <= best) closest.push_back(candidate);
    best = std::min(best, distance);
  }
  return closest;
}

template <class Named>
std::string listOfNames(const std::vector<const Named*>& candidates) {
  std::string list;
  for (const Named* candidate : candidates) {
    const std::string source = withParameters(demangle(candidate->name));
    list += "\n  " + source + (source == candidate->name ? "" : "  [" + candidate->name + "]");
  }
  return list;
}

template <class Named>
const Named& findOneNamed(const ptx::Module& module, std::string_view what, std::string_view name,
                          const std::vector<const Named*>& all) {
  const std::string& file = module.source.name;
  const std::vector<const Named*> found = closestTo(name, all);
  if (found.size() == 1) return *found.front();
  if (found.empty()) {
    throw InputError(fmt::format("{} has no {} named '{}'; it has{}", file, what, name,
                                 all.empty() ? " none" : ":" + listOfNames(all)));
  }
  throw InputError(fmt::format("'{}' could be any of these in {}:{}", name, file, listOfNames(found)));
}

std::vector<const ptx::Variable*> deviceVariables(const ptx::Module& module) {
  std::vector<const ptx::Variable*> variables;
  for (const ptx::Variable& variable : module.variables) {
    const bool isString = variable.name.starts_with("$str") || variable.name.starts_with("__unnamed_");
    const bool onDevice = variable.space == ptx::Space::global || variable.space == ptx::Space::constant;
    if (onDevice && !variable.isExtern && !isString) variables.push_back(&variable);
  }
  return variables;
}

}  // namespace

SourceName demangle(const std::string& ptxName) {
  const std::string name = withoutStaticPrefix(ptxName);
  const std::optional<std::string> declaration = demangled(name);
  if (!declaration) return {name};

  std::string_view text = *declaration;
  constexpr std::string_view templateResult = "void ";
  if (text.starts_with(templateResult)) text.remove_prefix(templateResult.size());
  const size_t list = openingOfLast(text, '(', ')');
  if (list == text.size()) return {std::string(text)};
  return {std::string(text.substr(0, list)), splitParameterTypes(text.substr(list + 1, text.size() - list - 2))};
}

const ptx::Function& findKernel(const ptx::Module& module, std::string_view name, std::string_view option) {
  std::vector<const ptx::Function*> kernels;
  for (const ptx::Function& function : module.functions) {
    if (function.isKernel && function.isDefined) kernels.push_back(&function);
  }
  if (kernels.empty()) {
    throw InputError(module.source.name +
                     " has no kernel; a __global__ template is compiled only if it is instantiated");
  }
  if (!name.empty()) return findOneNamed(module, "kernel", name, kernels);
  if (kernels.size() == 1) return *kernels.front();
  throw InputError(fmt::format("{} has {} kernels; choose one with {}:{}", module.source.name, kernels.size(), option,
                               listOfNames(kernels)));
}

std::vector<const ptx::Variable*> variablesNamed(const ptx::Module& module, std::string_view name) {
  return closestTo(name, deviceVariables(module));
}

const ptx::Variable& findVariable(const ptx::Module& module, std::string_view name) {
  return findOneNamed(module, "__device__ or __constant__ variable", name, deviceVariables(module));
}

}  // namespace wc::engine
