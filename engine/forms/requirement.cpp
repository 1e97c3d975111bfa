#include "engine/forms/requirement.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "counts/counts.hpp"
#include "engine/arrays/elements.hpp"
#include "engine/results/waiver.hpp"

namespace wc::engine {
namespace {

using ResultJson = nlohmann::ordered_json;

/// A bound that is one whole number may be written as C writes it, with spaces and commas anywhere.
Expression parseBound(std::string_view text, size_t begin, size_t end) {
  std::string digits(text.substr(begin, end - begin));
  std::erase_if(digits, [](char c) { return c == ' ' || c == ','; });
  const auto number = parseNumber(digits);
  if (number && fits(*number, ElementType::u64)) return Expression(std::to_string(static_cast<uint64_t>(*number)));
  return Expression(text, begin, end);
}

/// Namespaces and template arguments may be left out.
bool matchesName(const std::string& pattern, const std::string& name) {
  const std::string plain = name.substr(0, name.find('<'));
  return name == pattern || plain == pattern || name.ends_with("::" + pattern) || plain.ends_with("::" + pattern) ||
         fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

const ResultJson& memberOf(const ResultJson& parent, std::string_view key, std::string_view path) {
  if (parent.is_object() && parent.contains(key)) return parent[std::string(key)];
  const auto index = wholeNumber<size_t>(key);
  if (parent.is_array() && index && *index < parent.size()) return parent[*index];
  std::string cause = fmt::format("the result has no '{}'", path);
  if (parent.is_object()) {
    std::vector<std::string> keys;
    for (const auto& item : parent.items()) keys.push_back(item.key());
    cause += fmt::format("; in place of '{}' it has {}", key, fmt::join(keys, ", "));
  }
  throw InputError(cause);
}

/// A count stands for its path, under "counts".
Rational numberAt(const ResultJson& scope, const std::string& path) {
  const bool isCount = std::ranges::count(counts::metrics(), path, &counts::Metric::key) != 0;
  const ResultJson* found = isCount ? &scope.at("counts") : &scope;
  for (const std::string_view key : splitAt(path, '.')) found = &memberOf(*found, key, path);
  if (found->is_number_unsigned()) return {found->get<uint64_t>()};
  if (found->is_boolean()) return {found->get<bool>() ? 1 : 0};
  if (found->is_number()) return Rational::nearest(found->get<double>());
  throw InputError(fmt::format("'{}' is {}", path, found->is_null() ? "not known" : "not a number"));
}

}  // namespace

Requirement::Requirement(Expression left, std::string_view relation, Expression right)
    : left_(std::move(left)), right_(std::move(right)), relation_(relation == "=" ? "==" : relation) {}

Requirement Requirement::parse(std::string_view text) {
  const size_t end = std::min(text.size(), text.find('@')), start = std::min(end, text.find_first_of("<>=!"));
  Expression left(text, 0, start);
  for (const std::string_view relation : {"<=", ">=", "==", "!=", "<", ">", "="}) {
    if (!text.substr(start).starts_with(relation)) continue;
    Requirement requirement(std::move(left), relation, parseBound(text, start + relation.size(), end));
    for (size_t at = end; at < text.size();) {
      const size_t begin = at + 1;
      at = std::min(text.size(), text.find('@', begin));
      requirement.addPlace(text, begin, at);
    }
    return requirement;
  }
  throw InputError(
      withCaret("expected one of < <= == != >= >, as in 'globalLoads<=4096'; a shell needs the quotes", text, start));
}

void Requirement::addPlace(std::string_view text, size_t begin, size_t end) {
  std::string place(text.substr(begin, end - begin));
  place.erase(place.find_last_not_of(' ') + 1).erase(0, place.find_first_not_of(' '));
  const auto refuse = [&](std::string_view cause) { return InputError(withCaret(cause, text, begin)); };
  if (place.empty()) throw refuse("expected a kernel, a buffer or FILE:LINE");
  places_ += " @" + place;

  const size_t colon = place.rfind(':');
  if (colon == std::string::npos || (colon > 0 && place[colon - 1] == ':')) return names_.push_back(place);
  const std::vector<std::string_view> range = splitAt(std::string_view(place).substr(colon + 1), '-');
  const auto first = wholeNumber<uint32_t>(range.front()), last = wholeNumber<uint32_t>(range.back());
  if (colon == 0 || range.size() > 2 || !first || !last || *first > *last) {
    throw refuse("expected FILE:LINE or FILE:FIRST-LAST");
  }
  if (lines_) throw refuse("it is held to lines already");
  lines_ = {place.substr(0, colon), *first, *last};
}

void Requirement::checkNames(const Bindings& lets) const {
  const auto check = [&](const std::string& name) {
    if (valueIn(lets, name) != nullptr || name == "launches" || name == "emulationSeconds" || name == "cost" ||
        name == "activeLanes" || name.find('.') != std::string::npos) {
      return;
    }
    try {
      counts::metricNamed(name);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}; --let gives other names", error.what()));
    }
  };
  left_.forEachName(check);
  right_.forEachName(check);
}

std::vector<const ResultJson*> Requirement::scopeIn(const ResultJson& kernel) const {
  std::vector<const ResultJson*> scope;
  for (const std::string& name : names_) {
    if (matchesName(name, kernel.at("kernel")) || name == kernel.at("launch").at("entry")) continue;
    if (!kernel.contains("buffers")) return {};
    const size_t before = scope.size();
    for (const auto& buffer : kernel["buffers"].items()) {
      if (matchesName(name, buffer.key()) && std::ranges::count(scope, &buffer.value()) == 0) {
        scope.push_back(&buffer.value());
      }
    }
    if (scope.size() == before) return {};
  }
  if (!lines_) return scope.empty() ? std::vector{&kernel} : scope;
  if (!scope.empty())
    throw InputError(fmt::format("'{}' can be held to a buffer or to lines, but not to both", text()));
  for (const ResultJson& line : kernel.at("lines")) {
    const uint32_t number = line.at("line");
    if (number >= lines_->first && number <= lines_->last &&
        isFileOf(lines_->file, line.at("file").get<std::string>())) {
      scope.push_back(&line);
    }
  }
  return scope;
}

std::optional<Verdict> Requirement::judge(const ResultJson& kernel, const Bindings& lets) const {
  const std::vector<const ResultJson*> scope = scopeIn(kernel);
  if (scope.empty()) return std::nullopt;
  const auto lookup = [&](const std::string& name) {
    if (const Rational* value = valueIn(lets, name)) return *value;
    if (lines_ && name.ends_with("workgroups"))
      throw InputError(fmt::format("'{}': a line has no count of workgroups", text()));
    Rational sum;
    for (const ResultJson* part : scope) sum = sum + numberAt(*part, name);
    return sum;
  };
  Verdict verdict{.condition = text(), .actual = left_.evaluate(lookup), .bound = right_.evaluate(lookup)};
  verdict.ok = verdict.actual == verdict.bound
                   ? relation_ != "!=" && relation_.ends_with('=')
                   : relation_ == "!=" || relation_.starts_with(verdict.actual < verdict.bound ? '<' : '>');

  const bool isCountAgainstNumber =
      right_.isNumber() && std::ranges::count(counts::metrics(), left_.text(), &counts::Metric::key) != 0;
  if (isCountAgainstNumber) return verdict;
  if (!left_.isNumber() || right_.isNumber()) verdict.sides.push_back({left_.text(), verdict.actual});
  if (!right_.isNumber()) verdict.sides.push_back({right_.text(), verdict.bound});
  const auto explain = [&](const std::string& name) {
    const auto isIn = [&](const auto& list) { return std::ranges::count(list, name, &Verdict::Figure::text) != 0; };
    if (!isIn(verdict.sides) && !isIn(verdict.figures)) verdict.figures.push_back({name, lookup(name)});
  };
  left_.forEachName(explain);
  right_.forEachName(explain);
  return verdict;
}

std::string Requirement::text() const {
  return fmt::format("{}{}{}{}", left_.text(), relation_, right_.text(), places_);
}

}  // namespace wc::engine
