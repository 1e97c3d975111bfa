#include "engine/forms/form_finder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/errors.hpp"
#include "kernels/random.hpp"

namespace wc::engine {
namespace {

/// A form must hold at this many more sizes than it has terms.
constexpr size_t spareSizes = 2;
/// Of each length. The more that are put to the held-out sizes, the likelier one passes by luck.
constexpr size_t mostCandidates = 8;
constexpr size_t mostSearchedSizes = 96, mostRows = 128;
/// How many terms a sum of each length is chosen from, so that each search takes about as long.
constexpr std::array<size_t, mostSparseTerms + 1> termsForLength = {0, 3000, 3000, 400, 90, 40};
/// Likewise where only the spare sizes can tell a form from a coincidence.
constexpr size_t termsForFewSizes = 100;

std::vector<Rational> distinctValues(const std::vector<Bindings>& sizes, size_t variable) {
  std::set<Rational> values;
  for (const Bindings& size : sizes) values.insert(size[variable].value);
  return {values.begin(), values.end()};
}

/// Every fourth value of the variable that has the most, from the largest down; and the largest of any other that can
/// spare it.
std::vector<bool> chooseHeldOut(const std::vector<Bindings>& sizes, const std::vector<size_t>& valueCounts) {
  constexpr size_t stride = 4, enoughToSpareOne = 5;
  const size_t richest = std::ranges::max_element(valueCounts) - valueCounts.begin();
  std::vector<bool> heldOut(sizes.size());
  for (size_t variable = 0; variable < valueCounts.size(); ++variable) {
    const std::vector<Rational> values = distinctValues(sizes, variable);
    for (size_t size = 0; size < sizes.size(); ++size) {
      const size_t rank = std::ranges::lower_bound(values, sizes[size][variable].value) - values.begin();
      const size_t fromTop = values.size() - 1 - rank;
      if (variable == richest ? rank > 0 && fromTop % stride == 0 : fromTop == 0 && values.size() >= enoughToSpareOne) {
        heldOut[size] = true;
      }
    }
  }
  return heldOut;
}

/// Whether these terms could take any value at some size and leave the others as they are. That size then sets a
/// coefficient alone, and nothing checks it.
bool restsOnOneSize(const std::vector<WeightedTerm>& sum) {
  const size_t rows = sum[0].term->values.size();
  TermSpan span(rows);
  for (const WeightedTerm& part : sum) span.add(*part.term);
  for (size_t row = 0; row < rows; ++row) {
    Column spike(rows);
    spike[row] = {1};
    if (span.holds(spike)) return true;
  }
  return false;
}

double complexityOf(const std::vector<WeightedTerm>& sum) {
  constexpr double bitsForOneFactor = 6;
  double complexity = 0;
  for (const auto& [coefficient, term] : sum) {
    const double bits = std::log2(std::abs(static_cast<double>(coefficient.numerator() * coefficient.denominator())));
    complexity += term->cost + bits / bitsForOneFactor;
  }
  return complexity;
}

}  // namespace

FormFinder::FormFinder(const std::vector<Bindings>& sizes, const FormHints& hints) : order_(sizes.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  for (size_t variable = 0; variable < sizes[0].size(); ++variable) {
    valueCounts_.push_back(distinctValues(sizes, variable).size());
  }
  if (sizes.size() <= spareSizes) return;

  // Shuffled, so that where there are too many to search, those left out share no remainder.
  kernels::Mulberry32 random(1);
  for (size_t last = order_.size() - 1; last > 0; --last) std::swap(order_[last], order_[random.next() % (last + 1)]);
  const std::vector<bool> heldOut = chooseHeldOut(sizes, valueCounts_);
  std::stable_partition(order_.begin(), order_.end(), [&](size_t size) { return !heldOut[size]; });
  searched_ = std::min<size_t>(mostSearchedSizes, std::count(heldOut.begin(), heldOut.end(), false));
  for (const size_t size : order_) sizes_.push_back(sizes[size]);

  vocabulary_.emplace(sizes_, std::min(mostRows, sizes_.size()), hints);
  terms_ = vocabulary_->cheapestTerms(termsForLength[1]);
  bases_ = vocabulary_->polynomialBases();
  for (const std::vector<Term>& basis : bases_) {
    TermSpan& span = polynomials_.emplace_back(searched_);
    for (const Term& term : basis) span.add(term);
  }
}

bool FormFinder::isHeldOut(size_t size) const {
  return std::ranges::find(order_, size) >= order_.begin() + searched_ && searched_ > 0;
}

bool FormFinder::needsMoreSizes() const {
  constexpr size_t sizesForEachVariable = 8, valuesOfEachVariable = 3;
  return order_.size() < sizesForEachVariable * valueCounts_.size() || valueCounts_.empty() ||
         std::ranges::min(valueCounts_) < valuesOfEachVariable;
}

std::optional<std::string> FormFinder::find(std::span<const uint64_t> values) const {
  if (searched_ == 0) return std::nullopt;
  if (std::ranges::count(values, 0) == std::ssize(values)) return "0";
  Column target;
  for (size_t row = 0; row < searched_; ++row) target.push_back(Residue::of({values[order_[row]]}));

  std::map<size_t, std::vector<Sum>> byLength;
  for (const TermSpan& span : polynomials_) {
    if (auto sum = span.express(target)) byLength[sum->size()].push_back(std::move(*sum));
  }
  for (size_t length = 1; length <= searched_ && length + spareSizes <= sizes_.size(); ++length) {
    std::vector<Sum>& sums = byLength[length];
    if (length <= mostSparseTerms && length < searched_) {
      size_t choice = std::min(terms_.size(), termsForLength[length]);
      if (length + spareSizes == sizes_.size()) choice = std::min(choice, termsForFewSizes);
      std::ranges::move(sparseSums({terms_.data(), choice}, length, target, searched_), std::back_inserter(sums));
    }
    std::ranges::stable_sort(sums, {}, complexityOf);
    std::set<std::string> tried;
    for (const Sum& sum : sums) {
      if (tried.size() == mostCandidates) break;
      if (!canBeConfirmed(sum)) continue;
      const auto [form, isNew] = tried.insert(vocabulary_->textOf(sum));
      if (isNew && holdsEverywhere(*form, values)) return *form;
    }
  }
  return std::nullopt;
}

/// Two values of T agree with any a + b*T, however many values n has. So terms that differ only in one variable must be
/// fewer than its values. Likewise sizes that the terms cannot tell apart count as one.
bool FormFinder::canBeConfirmed(const Sum& sum) const {
  for (size_t variable = 0; variable < valueCounts_.size(); ++variable) {
    std::map<std::vector<int8_t>, size_t> alike;
    for (const WeightedTerm& part : sum) {
      if (++alike[vocabulary_->apartFrom(variable, *part.term)] >= valueCounts_[variable]) return false;
    }
  }
  std::set<std::vector<uint64_t>> distinctRows;
  for (size_t row = 0; row < sum[0].term->values.size(); ++row) {
    std::vector<uint64_t> values;
    values.reserve(sum.size());
    for (const WeightedTerm& part : sum) values.push_back(part.term->values[row].bits);
    if (std::ranges::count(values, 0) != std::ssize(values)) distinctRows.insert(std::move(values));
  }
  const bool isConstant = sum.size() == 1 && sum[0].term->cost == 0;
  return isConstant || (distinctRows.size() >= sum.size() + std::min(sum.size(), spareSizes) && !restsOnOneSize(sum));
}

/// By the text itself and in exact fractions, as --require would judge it.
bool FormFinder::holdsEverywhere(const std::string& form, std::span<const uint64_t> values) const {
  const Expression expression(form);
  try {
    for (size_t row = sizes_.size(); row-- > 0;) {
      if (expression.evaluate(sizes_[row]) != Rational(values[order_[row]])) return false;
    }
  } catch (const InputError&) {
    return false;  // It overflows, or divides by zero.
  }
  return true;
}

}  // namespace wc::engine
