#include "engine/forms/expression.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

#include <fmt/format.h>

#include "base/errors.hpp"

namespace wc::engine {
namespace {

bool isDigitAt(std::string_view text, size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '9'; }
bool startsName(unsigned char c) { return std::isalpha(c) != 0 || c == '_'; }
bool continuesName(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; }
bool isBlank(unsigned char c) { return std::isspace(c) != 0; }

template <class Work>
auto pointingAt(std::string_view text, size_t at, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(withCaret(error.what(), text, at));
  }
}

}  // namespace

const Rational* valueIn(const Bindings& bindings, std::string_view name) {
  const auto found = std::ranges::find(bindings, name, &Binding::name);
  return found == bindings.end() ? nullptr : &found->value;
}

std::string bindingsText(const Bindings& bindings) {
  std::string text;
  for (const auto& [name, value] : bindings)
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", name, value.text());
  return text;
}

std::string withCaret(std::string_view cause, std::string_view text, size_t at) {
  constexpr size_t reach = 48;
  const size_t first = at - std::min(at, reach);
  const std::string_view lead = first > 0 ? "..." : "";
  std::string shown(text.substr(first, 2 * reach));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  const size_t column =
      std::ranges::count_if(text.substr(first, at - first), [](unsigned char c) { return (c & 0xc0) != 0x80; });
  return fmt::format("{}\n  {}{}{}\n  {}^", cause, lead, shown, first + shown.size() < text.size() ? "..." : "",
                     std::string(lead.size() + column, ' '));
}

/// By recursive descent:
///   sum = product {("+" | "-") product}        product = signed {("*" | "/") signed}
///   signed = ("+" | "-") signed | operand ["^" signed]
///   operand = number | name | function "(" sum {"," sum} ")" | "(" sum ")"
class Expression::Parser {
 public:
  explicit Parser(Expression& made)
      : made_(made), text_(std::string_view(made.source_).substr(0, made.end_)), at_(made.begin_) {}

  static std::optional<Kind> functionNamed(std::string_view name) {
    constexpr auto functions = std::to_array<std::pair<std::string_view, Kind>>(
        {{"ceil", Kind::ceil}, {"floor", Kind::floor}, {"log2", Kind::log2}, {"min", Kind::min}, {"max", Kind::max}});
    for (const auto& [known, kind] : functions) {
      if (known == name) return kind;
    }
    return std::nullopt;
  }

  void parse() {
    sum();
    if (at_ < text_.size()) fail(next() == ')' ? "this bracket closes none" : "expected one of + - * / ^");
  }

 private:
  static constexpr uint32_t deepest = 128;

  [[noreturn]] void fail(std::string_view cause) const { throw InputError(withCaret(cause, made_.source_, at_)); }

  char next() {
    while (at_ < text_.size() && isBlank(text_[at_])) ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  void binary(Kind kind, void (Parser::*rightSide)()) {
    const size_t sign = at_++;
    (this->*rightSide)();
    made_.steps_.push_back({kind, sign, sign + 1});
  }

  void sum() {
    product();
    while (next() == '+' || next() == '-') binary(next() == '+' ? Kind::add : Kind::subtract, &Parser::product);
  }

  void product() {
    signedPower();
    while (next() == '*' || next() == '/') binary(next() == '*' ? Kind::multiply : Kind::divide, &Parser::signedPower);
  }

  void signedPower() {
    const char sign = next();
    if (++depth_ > deepest) fail(fmt::format("nested more than {} deep", deepest));
    if (sign == '-' || sign == '+') {
      const size_t begin = at_++;
      signedPower();
      if (sign == '-') made_.steps_.push_back({Kind::negate, begin, begin + 1});
    } else {
      operand();
      if (next() == '^') binary(Kind::power, &Parser::signedPower);
    }
    --depth_;
  }

  void operand() {
    if (isDigitAt(text_, at_) || next() == '.') return number();
    if (startsName(next())) return nameOrCall();
    if (next() != '(') fail("expected a number, a name or '('");
    ++at_;
    sum();
    close();
  }

  void close() {
    if (next() != ')') fail("expected ')'");
    ++at_;
  }

  /// A count may be pasted from a report, with its commas, but not where they part arguments.
  bool atGroupOfDigits() const {
    return openCalls_ == 0 && text_[at_] == ',' && isDigitAt(text_, at_ + 1) && isDigitAt(text_, at_ + 2) &&
           isDigitAt(text_, at_ + 3) && !isDigitAt(text_, at_ + 4);
  }

  void number() {
    const size_t begin = at_;
    std::string digits;
    const auto atSignOfExponent = [&] {
      return (text_[at_] == '-' || text_[at_] == '+') && (digits.ends_with('e') || digits.ends_with('E')) &&
             digits.find_first_of("xX") == std::string::npos;
    };
    for (; at_ < text_.size() && (continuesName(text_[at_]) || atGroupOfDigits() || atSignOfExponent()); ++at_) {
      if (text_[at_] != ',') digits += text_[at_];
    }
    const Rational value = pointingAt(made_.source_, begin, [&] { return Rational::parse(digits); });
    made_.steps_.push_back({Kind::number, begin, at_, value});
  }

  void nameOrCall() {
    const size_t begin = at_;
    while (at_ < text_.size() && continuesName(text_[at_])) ++at_;
    const std::string_view name = text_.substr(begin, at_ - begin);
    if (next() != '(') return made_.steps_.push_back({Kind::name, begin, begin + name.size()});

    const std::optional<Kind> function = functionNamed(name);
    if (!function) {
      at_ = begin;
      fail(fmt::format("no function is named '{}'; the functions are ceil, floor, log2, min and max", name));
    }
    ++at_;
    ++openCalls_;
    sum();
    const bool takesSeveral = *function >= Kind::add;
    if (takesSeveral && next() != ',') fail(fmt::format("expected ',' and another argument for {}", name));
    while (takesSeveral && next() == ',') binary(*function, &Parser::sum);
    close();
    --openCalls_;
    if (!takesSeveral) made_.steps_.push_back({*function, begin, at_});
  }

  Expression& made_;
  std::string_view text_;
  size_t at_;
  uint32_t depth_ = 0, openCalls_ = 0;
};

Expression::Expression(std::string_view text, size_t begin, size_t end)
    : source_(text), begin_(begin), end_(std::min(end, text.size())) {
  Parser(*this).parse();
}

bool Expression::isFunction(std::string_view name) { return Parser::functionNamed(name).has_value(); }

Rational Expression::apply(Kind kind, const Rational& a, const Rational& b) {
  switch (kind) {
    case Kind::number:
    case Kind::name: break;
    case Kind::negate: return -a;
    case Kind::ceil: return a.ceil();
    case Kind::floor: return a.floor();
    case Kind::log2: return a.log2();
    case Kind::add: return a + b;
    case Kind::subtract: return a - b;
    case Kind::multiply: return a * b;
    case Kind::divide: return a / b;
    case Kind::power: return a.power(b);
    case Kind::min: return std::min(a, b);
    case Kind::max: return std::max(a, b);
  }
  return a;
}

Rational Expression::evaluate(const Lookup& lookup) const {
  std::vector<Rational> stack;
  for (const Step& step : steps_) {
    pointingAt(source_, step.begin, [&] {
      if (step.kind <= Kind::name) return stack.push_back(step.kind == Kind::name ? lookup(textAt(step)) : step.number);
      const Rational last = stack.back();
      if (step.kind >= Kind::add) stack.pop_back();
      stack.back() = apply(step.kind, stack.back(), last);
    });
  }
  return stack.back();
}

Rational Expression::evaluate(const Bindings& bindings) const {
  return evaluate([&](const std::string& name) {
    if (const Rational* value = valueIn(bindings, name)) return *value;
    throw InputError(fmt::format("no --let before this names '{}'", name));
  });
}

void Expression::forEachName(const std::function<void(const std::string&)>& visit) const {
  for (const Step& step : steps_) {
    if (step.kind == Kind::name) pointingAt(source_, step.begin, [&] { visit(textAt(step)); });
  }
}

std::string Expression::text(const std::map<std::string, std::string>& replacements) const {
  std::string written;
  size_t copied = begin_;
  for (const Step& step : steps_) {
    const auto replacement = step.kind == Kind::name ? replacements.find(textAt(step)) : replacements.end();
    if (replacement == replacements.end()) continue;
    written.append(source_, copied, step.begin - copied).append(replacement->second);
    copied = step.end;
  }
  written.append(source_, copied, end_ - copied);
  std::erase_if(written, isBlank);
  return written;
}

std::vector<Expression> Expression::roundings() const {
  std::vector<Expression> calls;
  for (const Step& step : steps_) {
    if (step.kind == Kind::ceil || step.kind == Kind::floor) calls.emplace_back(source_, step.begin, step.end);
  }
  return calls;
}

}  // namespace wc::engine
