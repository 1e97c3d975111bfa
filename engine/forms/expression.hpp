// Arithmetic over names, as --require and --let take it and as `fit` writes it: "2*n^2*ceil(n/T)".
// Every error is an InputError that quotes the text, with a caret under the place.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/forms/rational.hpp"

namespace wc::engine {

struct Binding {
  std::string name;
  Rational value;

  bool operator==(const Binding&) const = default;
};

using Bindings = std::vector<Binding>;

/// Null if the name is not bound.
const Rational* valueIn(const Bindings& bindings, std::string_view name);
/// "n = 64, T = 16"
std::string bindingsText(const Bindings& bindings);

/// `cause`, and under it the text with a caret at that byte.
std::string withCaret(std::string_view cause, std::string_view text, size_t at);

class Expression {
 public:
  /// May throw InputError, to which the caret is added.
  using Lookup = std::function<Rational(const std::string& name)>;

  /// Of the part of `text` from `begin` up to `end`. Errors quote all of it.
  explicit Expression(std::string_view text, size_t begin = 0, size_t end = std::string_view::npos);

  static bool isFunction(std::string_view name);

  Rational evaluate(const Lookup& lookup) const;
  Rational evaluate(const Bindings& bindings) const;
  /// Calls `visit` with each name, as often as it is written. Its errors get a caret too.
  void forEachName(const std::function<void(const std::string&)>& visit) const;
  bool isName() const { return steps_.size() == 1 && steps_[0].kind == Kind::name; }
  bool isNumber() const { return steps_.size() == 1 && steps_[0].kind == Kind::number; }

  /// Without spaces, and with other text in place of these names.
  std::string text(const std::map<std::string, std::string>& replacements = {}) const;
  /// Its parts that are calls of ceil or floor.
  std::vector<Expression> roundings() const;

 private:
  class Parser;

  enum class Kind : uint8_t {
    number,
    name,
    negate,
    ceil,
    floor,
    log2,
    add,  // From here on they take two operands.
    subtract,
    multiply,
    divide,
    power,
    min,
    max
  };

  /// `begin` and `end` span a number, a name, an operator or a whole call.
  struct Step {
    Kind kind{};
    size_t begin = 0, end = 0;
    Rational number;
  };

  static Rational apply(Kind kind, const Rational& a, const Rational& b);
  std::string textAt(const Step& step) const { return source_.substr(step.begin, step.end - step.begin); }

  std::string source_;
  size_t begin_, end_;
  std::vector<Step> steps_;  ///< In postfix order, so that no length of text can exhaust the stack.
};

}  // namespace wc::engine
