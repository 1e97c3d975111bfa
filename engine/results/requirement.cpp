#include "engine/results/requirement.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "engine/arrays/elements.hpp"

namespace wc::engine {

Requirement Requirement::parse(std::string_view text) {
  std::string compact(text);
  std::erase_if(compact, [](char c) { return c == ' ' || c == ','; });  // A count may be pasted from a report.
  const size_t start = std::min(compact.size(), compact.find_first_of("<>=!"));
  const std::string_view rest = std::string_view(compact).substr(start);

  for (const std::string_view relation : {"<=", ">=", "==", "!=", "<", ">", "="}) {
    if (!rest.starts_with(relation)) continue;
    const counts::Metric& metric = counts::metricNamed(compact.substr(0, start));
    const auto bound = parseNumber(rest.substr(relation.size()));
    if (!bound || !fits(*bound, ElementType::u64)) break;
    return {&metric, relation == "=" ? "==" : relation, static_cast<uint64_t>(*bound)};
  }
  throw InputError(
      fmt::format("'{}' is not a count, one of < <= == != >= >, and a whole number, as in "
                  "'globalLoads<=4096'; a shell needs the quotes",
                  text));
}

bool Requirement::isMetBy(const counts::Counts& counts) const {
  const uint64_t count = actual(counts);
  if (count == bound) return relation != "!=" && relation.ends_with('=');
  return relation == "!=" || relation.starts_with(count < bound ? '<' : '>');
}

std::string Requirement::text() const { return fmt::format("{}{}{}", metric->key, relation, bound); }

}  // namespace wc::engine
