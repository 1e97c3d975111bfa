// A condition on a kernel's result, as --require takes it: "globalLoads <= 2*n^3/T", "bankConflicts==0 @scan.cu:16".
// It is judged on the result's JSON, so that every number there has a name. All of it throws InputError.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "engine/forms/expression.hpp"
#include "engine/results/verdict.hpp"

namespace wc::engine {

class Requirement {
 public:
  /// EXPRESSION RELATION EXPRESSION [@PLACE...], where a place is a kernel, a buffer, FILE:LINE or FILE:FIRST-LAST.
  static Requirement parse(std::string_view text);

  /// Before a run: refuses a name that no result has.
  void checkNames(const Bindings& lets) const;
  /// Whether a place may be a buffer, whose counts must then be kept.
  bool mayNameBuffer() const { return !names_.empty(); }

  /// Empty if it is held to a place that this kernel lacks.
  std::optional<Verdict> judge(const nlohmann::ordered_json& kernel, const Bindings& lets) const;
  std::string text() const;

 private:
  struct Lines {
    std::string file;
    uint32_t first = 0, last = 0;
  };

  Requirement(Expression left, std::string_view relation, Expression right);
  void addPlace(std::string_view text, size_t begin, size_t end);
  /// The objects whose numbers add up to the values of names.
  std::vector<const nlohmann::ordered_json*> scopeIn(const nlohmann::ordered_json& kernel) const;

  Expression left_, right_;
  std::string_view relation_;       ///< One of < <= == != >= >
  std::vector<std::string> names_;  ///< Each of a kernel or of a buffer.
  std::optional<Lines> lines_;
  std::string places_;  ///< As they were written.
};

}  // namespace wc::engine
