// What closed forms are made of. A term is a product of powers of atoms, such as n^2*ceil(n/T), and has a cost by
// which simpler ones come first.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/forms/expression.hpp"
#include "engine/forms/residue.hpp"

namespace wc::engine {

/// What the launch suggests that a kernel rounds. It changes only what is tried, and how soon.
struct FormHints {
  std::vector<uint64_t> divisors;      ///< Such as the sides of a block.
  std::vector<std::string> roundings;  ///< Such as "ceil((n-2)/14)", in the variables alone.
};

struct Term {
  std::vector<int8_t> exponents;  ///< For each atom.
  uint32_t cost = 0;
  Column values;
};

struct WeightedTerm {
  Rational coefficient;
  const Term* term = nullptr;
};

class Vocabulary {
 public:
  /// Each size binds the same variables in the same order. Terms get values at the first `rows` sizes.
  Vocabulary(std::span<const Bindings> sizes, size_t rows, const FormHints& hints);

  /// Cheapest first. None is a multiple of an earlier one, so ceil(n/16) is absent where 16 divides every n.
  std::vector<Term> cheapestTerms(size_t most) const;
  /// For each of some small sets of atoms, their monomials from the lowest degree up.
  std::vector<std::vector<Term>> polynomialBases() const;

  /// Its exponents, but for those of the atoms that depend on this variable alone.
  std::vector<int8_t> apartFrom(size_t variable, const Term& term) const;
  /// In the syntax of Expression, the fastest-growing term first.
  std::string textOf(std::vector<WeightedTerm> sum) const;

 private:
  struct Atom {
    std::string text;
    std::vector<std::string> names;
    double largest = 0;
  };

  /// What a term may be multiplied by: an atom, its inverse, or a quotient. Each use costs 1, and the first more.
  struct Factor {
    Term term;
    uint32_t firstCost = 0;
  };

  void addRoundings(const std::string& quotient, uint32_t firstCost);
  void addAtom(const std::string& text, uint32_t firstCost);
  void addQuotient(const Term& above, const Term& below, uint32_t firstCost);
  bool addFactor(Term term, uint32_t firstCost);
  Term one() const;
  Term times(Term term, const Factor& factor) const;
  static uint32_t costOfUsing(const Factor& factor, const Term& term);
  std::vector<Term> monomialsOf(const std::vector<const Factor*>& factors, bool byTotalDegree) const;

  std::span<const Bindings> sizes_;
  size_t rows_;
  std::vector<Atom> atoms_;      ///< The variables come first.
  std::vector<Factor> factors_;  ///< Cheapest first.
};

}  // namespace wc::engine
