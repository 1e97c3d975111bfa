// Writes a column as a sum of multiples of terms. Both ways look only at the first `rows` values of each.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/forms/terms.hpp"

namespace wc::engine {

/// All that some terms can add up to. They must outlive it.
class TermSpan {
 public:
  explicit TermSpan(size_t rows) : rows_(rows) {}

  /// Does nothing if the earlier terms add up to this one.
  void add(const Term& term);
  bool holds(const Column& column) const { return reduce(column).pivot == rows_; }
  /// Without the terms that it does not need. Empty if there is no such sum with small coefficients.
  std::optional<std::vector<WeightedTerm>> express(const Column& target) const;

 private:
  /// A row of the echelon form: `values` is 1 at `pivot`, and is the sum of `weights[i]` times term i.
  struct Reduced {
    Column values, weights;
    size_t pivot = 0;
  };

  /// What is left of a column once multiples of the basis are taken off it, with the weights of what was added.
  Reduced reduce(const Column& column) const;

  size_t rows_;
  std::vector<const Term*> terms_;
  std::vector<Reduced> basis_;
};

inline constexpr size_t mostSparseTerms = 5;

/// Sums of exactly `count` of these terms that give the target, those with the earliest terms first; it stops after a
/// few hundred. There must be more rows than `count`. The time grows as the number of terms to the power count - 1.
std::vector<std::vector<WeightedTerm>> sparseSums(std::span<const Term> terms, size_t count, const Column& target,
                                                  size_t rows);

}  // namespace wc::engine
