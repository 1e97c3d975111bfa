#include "engine/forms/terms.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"

namespace wc::engine {
namespace {

constexpr size_t mostAtoms = 96;
constexpr int highestPower = 6;
// What a factor's first use costs.
constexpr uint32_t plainCost = 0, likelyCost = 1, plausibleCost = 2, unlikelyCost = 3;

/// The same for columns that are multiples of each other, and 0 for one of zeros.
uint64_t directionOf(const Column& column) {
  return (projectionOf(column, column.size(), 0) * projectionOf(column, column.size(), 1).inverse()).bits;
}

std::string productText(const std::vector<std::string>& factors) { return fmt::format("{}", fmt::join(factors, "*")); }

}  // namespace

Vocabulary::Vocabulary(std::span<const Bindings> sizes, size_t rows, const FormHints& hints)
    : sizes_(sizes), rows_(rows) {
  for (const Binding& variable : sizes[0]) addAtom(variable.name, plainCost);
  const std::vector<Atom> variables = atoms_;
  const std::vector<Factor> plain = factors_;
  for (size_t above = 0; above < variables.size(); ++above) {
    for (size_t below = 0; below < variables.size(); ++below) {
      const auto divides = [&](const Bindings& size) {
        return size[below].value != Rational(0) && (size[above].value / size[below].value).isWhole();
      };
      const std::string quotient = variables[above].text + '/' + variables[below].text;
      if (std::ranges::all_of(sizes, divides)) {
        addQuotient(plain[above].term, plain[below].term, plainCost);
      } else if (variables[above].largest < variables[below].largest) {
        addRoundings(quotient, unlikelyCost);
      } else {
        const size_t ceiling = factors_.size();
        addRoundings(quotient, likelyCost);
        if (factors_.size() == ceiling) continue;
        addFactor(times(factors_[ceiling].term, plain[below]), likelyCost);  // The size, padded to whole tiles.
      }
    }
  }
  for (const std::string& rounding : hints.roundings) {
    addAtom(rounding, likelyCost);
    // With both, a form can count the one block that is ragged.
    addAtom((rounding.starts_with("ceil") ? "floor" : "ceil") + rounding.substr(rounding.find('(')), plausibleCost);
  }
  for (size_t index = 0; index < variables.size(); ++index) {
    const std::string& name = variables[index].text;
    addAtom(fmt::format("log2({})", name), likelyCost);
    addRoundings(fmt::format("log2({})", name), plausibleCost);
    for (const uint64_t divisor : hints.divisors) addRoundings(fmt::format("{}/{}", name, divisor), likelyCost);
    addRoundings(name + "/32", plausibleCost);
    addQuotient(one(), plain[index].term, variables.size() == 1 ? likelyCost : plausibleCost);
  }
  constexpr uint64_t largestDivisor = 4096;
  for (uint64_t divisor = 2; divisor <= largestDivisor; divisor *= 2) {
    for (const Atom& variable : variables) {
      if (divisor < variable.largest) addRoundings(fmt::format("{}/{}", variable.text, divisor), unlikelyCost);
    }
  }
  std::ranges::stable_sort(factors_, {}, &Factor::firstCost);
}

void Vocabulary::addRoundings(const std::string& quotient, uint32_t firstCost) {
  addAtom(fmt::format("ceil({})", quotient), firstCost);
  addAtom(fmt::format("floor({})", quotient), firstCost + 1);
}

void Vocabulary::addAtom(const std::string& text, uint32_t firstCost) {
  if (atoms_.size() == mostAtoms) return;
  const Expression expression(text);
  const bool isVariable = expression.isName();
  Atom atom{text};
  Term term = one();
  for (size_t row = 0; row < sizes_.size(); ++row) {
    Rational value;
    try {
      value = expression.evaluate(sizes_[row]);
    } catch (const InputError&) {
      return;  // As log2(0), it has no value at one of the sizes.
    }
    if (!value.isWhole() && !isVariable) return;
    if (row < rows_) term.values[row] = Residue::of(value);
    atom.largest = std::max(atom.largest, value.toDouble());
  }
  expression.forEachName([&](const std::string& name) { atom.names.push_back(name); });
  term.exponents[atoms_.size()] = 1;
  if (isVariable) {
    factors_.push_back({std::move(term), firstCost});
  } else if (!addFactor(std::move(term), firstCost)) {
    return;
  }
  atoms_.push_back(std::move(atom));
}

void Vocabulary::addQuotient(const Term& above, const Term& below, uint32_t firstCost) {
  if (std::ranges::count(below.values, Residue{}) != 0) return;
  Term quotient = above;
  for (size_t atom = 0; atom < mostAtoms; ++atom) quotient.exponents[atom] -= below.exponents[atom];
  for (size_t row = 0; row < rows_; ++row) quotient.values[row] = above.values[row] * below.values[row].inverse();
  addFactor(std::move(quotient), firstCost);
}

bool Vocabulary::addFactor(Term term, uint32_t firstCost) {
  const uint64_t direction = directionOf(term.values);
  const auto isAlike = [&](const Factor& known) { return directionOf(known.term.values) == direction; };
  if (direction == 0 || direction == directionOf(one().values) || std::ranges::any_of(factors_, isAlike)) return false;
  factors_.push_back({std::move(term), firstCost});
  return true;
}

Term Vocabulary::one() const { return {std::vector<int8_t>(mostAtoms), 0, Column(rows_, Residue{1})}; }

uint32_t Vocabulary::costOfUsing(const Factor& factor, const Term& term) {
  const bool isInTerm =
      std::inner_product(term.exponents.begin(), term.exponents.end(), factor.term.exponents.begin(), 0) > 0;
  return isInTerm ? 1 : 1 + factor.firstCost;
}

Term Vocabulary::times(Term term, const Factor& factor) const {
  term.cost += costOfUsing(factor, term);
  for (size_t atom = 0; atom < atoms_.size(); ++atom) term.exponents[atom] += factor.term.exponents[atom];
  for (size_t row = 0; row < rows_; ++row) term.values[row] = term.values[row] * factor.term.values[row];
  return term;
}

// Dijkstra's algorithm, from 1, with a multiplication for each edge.
std::vector<Term> Vocabulary::cheapestTerms(size_t most) const {
  constexpr uint32_t highestCost = 12;
  std::vector<Term> terms = {one()};
  std::set<uint64_t> directions = {0, directionOf(terms[0].values)};
  std::set<std::vector<int8_t>> tried;
  for (uint32_t cost = 1; cost <= highestCost; ++cost) {
    const size_t cheaper = terms.size();
    for (const Factor& factor : factors_) {
      for (size_t index = 0; index < cheaper && terms.size() < most; ++index) {
        const Term& known = terms[index];
        if (known.cost + 1 + factor.firstCost < cost || known.cost + costOfUsing(factor, known) != cost) continue;
        Term term = times(known, factor);
        const bool isTooHigh =
            std::ranges::any_of(term.exponents, [](int power) { return std::abs(power) > highestPower; });
        if (isTooHigh || !tried.insert(term.exponents).second) continue;
        if (directions.insert(directionOf(term.values)).second) terms.push_back(std::move(term));
      }
    }
  }
  return terms;
}

std::vector<Term> Vocabulary::monomialsOf(const std::vector<const Factor*>& factors, bool byTotalDegree) const {
  constexpr size_t mostMonomials = 36;
  const auto rankOf = [&](const std::vector<int>& powers) {
    const int total = std::reduce(powers.begin(), powers.end()), highest = std::ranges::max(powers);
    return std::pair(byTotalDegree ? std::pair(total, highest) : std::pair(highest, total), powers);
  };
  const std::vector<int> none(factors.size());
  std::map<decltype(rankOf(none)), Term> waiting = {{rankOf(none), one()}};
  std::vector<Term> monomials;
  while (!waiting.empty() && monomials.size() < std::min(mostMonomials, rows_)) {
    auto next = waiting.extract(waiting.begin());
    for (size_t index = 0; index < factors.size(); ++index) {
      std::vector<int> powers = next.key().second;
      if (++powers[index] <= highestPower) waiting.try_emplace(rankOf(powers), times(next.mapped(), *factors[index]));
    }
    monomials.push_back(std::move(next.mapped()));
  }
  return monomials;
}

std::vector<std::vector<Term>> Vocabulary::polynomialBases() const {
  constexpr size_t mostMixed = 7;
  constexpr int mostInBasis = 4;
  const size_t likely =
      std::ranges::count_if(factors_, [](const Factor& each) { return each.firstCost <= likelyCost; });
  const size_t mixed = std::min(likely, mostMixed);
  std::vector<std::vector<Term>> bases;
  for (uint32_t subset = 1; subset < 1U << mixed; ++subset) {
    if (std::popcount(subset) > mostInBasis) continue;
    std::vector<const Factor*> chosen;
    for (size_t index = 0; index < mixed; ++index) {
      if ((subset >> index & 1) != 0) chosen.push_back(&factors_[index]);
    }
    bases.push_back(monomialsOf(chosen, true));
    if (chosen.size() > 1) bases.push_back(monomialsOf(chosen, false));
  }
  for (size_t other = mixed; other < factors_.size(); ++other) {
    std::vector<const Factor*> chosen = {&factors_[other]};
    for (size_t variable = 0; variable < sizes_[0].size(); ++variable) chosen.push_back(&factors_[variable]);
    bases.push_back(monomialsOf(chosen, true));
  }
  return bases;
}

std::vector<int8_t> Vocabulary::apartFrom(size_t variable, const Term& term) const {
  std::vector<int8_t> exponents = term.exponents;
  for (size_t atom = 0; atom < atoms_.size(); ++atom) {
    const std::vector<std::string>& names = atoms_[atom].names;
    if (std::ranges::count(names, atoms_[variable].text) == std::ssize(names)) exponents[atom] = 0;
  }
  return exponents;
}

std::string Vocabulary::textOf(std::vector<WeightedTerm> sum) const {
  const auto growthOf = [&](const WeightedTerm& part) {
    double growth = 0;
    for (size_t atom = 0; atom < atoms_.size(); ++atom) {
      growth += part.term->exponents[atom] * std::log(std::max(2.0, atoms_[atom].largest));
    }
    return growth;
  };
  std::ranges::stable_sort(sum, std::greater(), growthOf);
  std::string text;
  for (const auto& [coefficient, term] : sum) {
    const bool isNegative = coefficient < Rational(0);
    const Rational size = isNegative ? -coefficient : coefficient;
    std::vector<std::string> above, below;
    if (size.numerator() != 1) above.push_back(Rational(size.numerator()).text());
    if (!size.isWhole()) below.push_back(Rational(size.denominator()).text());
    for (size_t atom = 0; atom < atoms_.size(); ++atom) {
      const int power = std::abs(term->exponents[atom]);
      if (power == 0) continue;
      (term->exponents[atom] > 0 ? above : below)
          .push_back(atoms_[atom].text + (power > 1 ? fmt::format("^{}", power) : ""));
    }
    text += text.empty() ? (isNegative ? "-" : "") : (isNegative ? " - " : " + ");
    text += above.empty() ? "1" : productText(above);
    if (!below.empty()) text += below.size() == 1 ? '/' + below[0] : "/(" + productText(below) + ')';
  }
  return text.empty() ? "0" : text;
}

}  // namespace wc::engine
