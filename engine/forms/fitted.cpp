#include "engine/forms/fitted.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "engine/forms/form_finder.hpp"

namespace wc::engine {
namespace {

bool variesIn(std::span<const FitRun> runs, const std::string& name) {
  return std::ranges::any_of(
      runs, [&](const FitRun& run) { return *valueIn(run.lets, name) != *valueIn(runs[0].lets, name); });
}

FormHints hintsFrom(std::span<const Let> lets, std::span<const std::string> words, std::span<const FitRun> runs) {
  std::vector<Expression> expressions;
  std::map<std::string, std::string> definitions;
  std::set<uint64_t> divisors;
  for (const Let& let : lets) {
    const Rational first = *valueIn(runs[0].lets, let.name);
    if (!variesIn(runs, let.name)) {
      definitions[let.name] = first.isWhole() ? first.text() : '(' + first.text() + ')';
      if (first.isWhole() && first > Rational(0) && first <= Rational(UINT32_MAX)) divisors.insert(first.numerator());
    } else if (let.hasOneValue()) {
      expressions.push_back(let.items[0].first);
      definitions[let.name] = '(' + let.items[0].first.text(definitions) + ')';
    }
  }
  for (const std::string& word : words)
    std::ranges::move(placeholdersIn(word, runs[0].lets), std::back_inserter(expressions));
  for (size_t axis = 0; axis < runs[0].block.size(); ++axis) {
    const uint64_t side = runs[0].block[axis];
    if (std::ranges::all_of(runs, [&](const FitRun& run) { return run.block[axis] == side; })) divisors.insert(side);
  }

  FormHints hints{{divisors.begin(), divisors.end()}};
  for (const Expression& expression : expressions) {
    for (const Expression& rounding : expression.roundings()) hints.roundings.push_back(rounding.text(definitions));
  }
  return hints;
}

}  // namespace

std::vector<std::string> variablesAmong(std::span<const Let> lets) {
  std::vector<std::string> names;
  for (const Let& let : lets) {
    if (!let.hasOneValue()) names.push_back(let.name);
  }
  if (names.size() <= FormFinder::mostVariables) return names;
  throw InputError(fmt::format("a form has at most {} variables, but {} each have several values",
                               FormFinder::mostVariables, fmt::join(names, ", ")));
}

FittedForms fitForms(std::span<const Let> lets, std::span<const std::string> words, std::vector<FitRun> runs) {
  std::vector<std::string> variables = variablesAmong(lets);
  std::erase_if(variables, [&](const std::string& name) { return !variesIn(runs, name); });
  std::vector<Bindings> sizes(runs.size());
  for (size_t index = 0; index < runs.size(); ++index) {
    for (const std::string& name : variables) sizes[index].push_back({name, *valueIn(runs[index].lets, name)});
  }
  const FormFinder finder(sizes, hintsFrom(lets, words, runs));

  using Outcome = FittedForms::Outcome;
  FittedForms fitted;
  std::map<std::vector<uint64_t>, std::optional<std::string>> known;
  for (const counts::Metric& metric : counts::metrics()) {
    std::vector<uint64_t> values;
    bool dependsOnData = false;
    for (const FitRun& run : runs) {
      values.push_back(run.counts.*metric.member);
      dependsOnData = dependsOnData || (run.onOtherData && (*run.onOtherData).*metric.member != values.back());
    }
    if (dependsOnData) {
      fitted.forms.push_back({&metric, Outcome::dependsOnData});
      continue;
    }
    if (!known.contains(values)) known[values] = finder.find(values);
    const std::optional<std::string>& form = known[values];
    const Outcome lacking = finder.needsMoreSizes() ? Outcome::needsMoreSizes : Outcome::noneFits;
    fitted.forms.push_back({&metric, form ? Outcome::found : lacking, form.value_or("")});
  }
  for (size_t index = 0; index < runs.size(); ++index) {
    fitted.sizes.push_back({std::move(sizes[index]), std::move(runs[index]), finder.isHeldOut(index)});
  }
  return fitted;
}

}  // namespace wc::engine
