#include "engine/forms/let.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "counts/counts.hpp"

namespace wc::engine {
namespace {

constexpr size_t mostCombinations = 4096;

void checkRoomForAnother(size_t combinations) {
  if (combinations < mostCombinations) return;
  throw InputError(fmt::format("these values make more than {} runs", grouped(mostCombinations)));
}

bool isInLetName(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

void checkLetName(std::string_view name, std::string_view text) {
  const bool isName = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0;
  if (!isName || name.size() == text.size() || !std::ranges::all_of(name, isInLetName)) {
    throw InputError(fmt::format("'{}' is not NAME=VALUE[,VALUE...], as in n=64,128", text));
  }
  const bool isCount = std::ranges::count(counts::metrics(), name, &counts::Metric::key) != 0;
  if (isCount || Expression::isFunction(name)) {
    throw InputError(fmt::format("'{}' is the name of a {}; choose another", name, isCount ? "count" : "function"));
  }
}

Let::Item parseLetItem(std::string_view text, size_t begin, size_t end) {
  const std::string_view upToEnd = text.substr(0, end);
  const size_t dots = upToEnd.find("..", begin), colon = std::min(end, upToEnd.find(':', begin));
  if (dots > colon) return {Expression(text, begin, end)};
  Let::Item item{Expression(text, begin, dots), Expression(text, dots + 2, colon)};
  if (colon == end) return item;
  item.multiplies = upToEnd.substr(colon + 1).starts_with('x');
  item.step.emplace(text, colon + (item.multiplies ? 2 : 1), end);
  return item;
}

std::vector<Rational> valuesOf(const Let& let, const Bindings& earlier) {
  std::vector<Rational> values;
  for (const Let::Item& item : let.items) {
    const Rational first = item.first.evaluate(earlier), last = item.last ? item.last->evaluate(earlier) : first;
    const Rational step = item.step ? item.step->evaluate(earlier) : Rational(1);
    const auto after = [&](const Rational& value) { return item.multiplies ? value * step : value + step; };
    if (last < first || after(first) <= first || step <= Rational(0)) {
      throw InputError(fmt::format("{} cannot rise from {} to {} by {} {}", let.name, first.text(), last.text(),
                                   item.multiplies ? "a factor of" : "steps of", step.text()));
    }
    for (Rational value = first; value <= last; value = after(value)) {
      checkRoomForAnother(values.size());
      if (std::ranges::count(values, value) == 0) values.push_back(value);
    }
  }
  return values;
}

bool usesBoundName(std::string_view text, const Bindings& bindings) {
  for (auto at = text.begin(); at != text.end(); at = std::find_if(at, text.end(), isInLetName)) {
    const auto start = std::exchange(at, std::find_if_not(at, text.end(), isInLetName));
    if (valueIn(bindings, std::string_view(start, at)) != nullptr) return true;
  }
  return false;
}

/// Calls `visit(place of the opening brace, place of the closing one)`.
template <class Visit>
void forEachPlaceholder(std::string_view word, const Bindings& bindings, Visit visit) {
  for (size_t open = word.find('{'); open != std::string_view::npos; open = word.find('{', open + 1)) {
    const size_t close = word.find_first_of("{}:=;", open + 1);
    if (close == std::string_view::npos || word[close] != '}') continue;
    if (usesBoundName(word.substr(open + 1, close - open - 1), bindings)) visit(open, close);
  }
}

}  // namespace

Let Let::parse(std::string_view text) {
  Let let{std::string(text.substr(0, text.find('=')))};
  checkLetName(let.name, text);
  int brackets = 0;
  for (size_t begin = let.name.size() + 1, at = begin; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] == ',' && brackets == 0)) {
      let.items.push_back(parseLetItem(text, std::exchange(begin, at + 1), at));
    } else {
      brackets += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    }
  }
  return let;
}

std::vector<Bindings> combinationsOf(std::span<const Let> lets) {
  std::vector<Bindings> combinations(1);
  for (const Let& let : lets) {
    if (valueIn(combinations[0], let.name) != nullptr) throw InputError(fmt::format("'{}' is named twice", let.name));
    for (const Bindings& earlier : std::exchange(combinations, {})) {
      for (const Rational& value : valuesOf(let, earlier)) {
        checkRoomForAnother(combinations.size());
        combinations.emplace_back(earlier).push_back({let.name, value});
      }
    }
  }
  return combinations;
}

std::vector<Expression> placeholdersIn(std::string_view word, const Bindings& bindings) {
  std::vector<Expression> placeholders;
  forEachPlaceholder(word, bindings,
                     [&](size_t open, size_t close) { placeholders.emplace_back(word, open + 1, close); });
  return placeholders;
}

std::string fillPlaceholders(std::string_view word, const Bindings& bindings) {
  std::string filled;
  size_t copied = 0;
  forEachPlaceholder(word, bindings, [&](size_t open, size_t close) {
    const Expression expression(word, open + 1, close);
    const Rational value = expression.evaluate(bindings);
    // As in C, a fraction is meant only if one went in.
    bool takesFraction = expression.text().find('.') != std::string::npos;
    expression.forEachName([&](const std::string& name) { takesFraction |= !valueIn(bindings, name)->isWhole(); });
    if (!value.isWhole() && !takesFraction) {
      const std::string cause =
          fmt::format("with {} this is {}; round it with ceil() or floor(), or write 1.0 for a fraction",
                      bindingsText(bindings), value.text());
      throw InputError(withCaret(cause, word, open));
    }
    filled.append(word.substr(copied, open - copied));
    filled += value.isWhole() ? value.text() : fmt::format("{}", value.toDouble());
    copied = close + 1;
  });
  return filled.append(word.substr(copied));
}

}  // namespace wc::engine
