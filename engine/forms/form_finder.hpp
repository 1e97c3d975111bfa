// Finds the formula behind a count that was taken at several sizes. docs/forms.md says what it tries.
//
// Some sizes are held out. The others alone give a short list of candidates, and the simplest of those that is also
// exact at the held-out sizes is the answer.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/forms/combinations.hpp"

namespace wc::engine {

class FormFinder {
 public:
  static constexpr size_t mostVariables = 3;

  /// Each size is different, and binds the same variables in the same order.
  explicit FormFinder(const std::vector<Bindings>& sizes, const FormHints& hints = {});
  FormFinder(const FormFinder&) = delete;
  FormFinder& operator=(const FormFinder&) = delete;

  /// `values` has one for each size. The form is in the syntax of Expression.
  std::optional<std::string> find(std::span<const uint64_t> values) const;

  bool isHeldOut(size_t size) const;
  /// Whether the sizes are so few that they could not confirm an everyday form.
  bool needsMoreSizes() const;

 private:
  using Sum = std::vector<WeightedTerm>;

  bool canBeConfirmed(const Sum& sum) const;
  bool holdsEverywhere(const std::string& form, std::span<const uint64_t> values) const;

  std::vector<size_t> valueCounts_;  ///< Of each variable.
  std::vector<size_t> order_;        ///< Indices of the sizes: first those that are searched.
  size_t searched_ = 0;
  std::vector<Bindings> sizes_;  ///< In that order.
  std::optional<Vocabulary> vocabulary_;
  std::vector<Term> terms_;
  std::vector<std::vector<Term>> bases_;
  std::vector<TermSpan> polynomials_;  ///< Over those.
};

}  // namespace wc::engine
